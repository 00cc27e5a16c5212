package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
)

const (
	// mostHeldBytes of decoded records may wait for the graph before the consumer stops fetching.
	mostHeldBytes = 32 << 20
	// mostBatchCells bounds the memory of a batch whose records are far smaller than their rows.
	mostBatchCells = 4 << 20
	// deliveryBytes is charged for each delivery, however small, for its columns' own upkeep.
	deliveryBytes = 4 << 10
	// choresGet bounds a commit or a look for new partitions, during which nothing is read.
	choresGet = 2 * time.Second
)

// delivery is a batch that the graph has not yet taken.
type delivery struct {
	// added is the number of rows up to its end.
	added int64
	bytes int
	next  positions
}

// Run reads until ctx is done or the table ends, then commits and disconnects. A failure goes to the table.
func (c *Consumer) Run(ctx context.Context) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(c.tableEnded, stop)()
	if err := c.poll(ctx); ctx.Err() == nil {
		c.Rows.Fail(err)
	}
	chore(context.WithoutCancel(ctx), c.commit)
	c.Close()
}

func chore(ctx context.Context, do func(context.Context)) {
	ctx, cancel := context.WithTimeout(ctx, choresGet)
	defer cancel()
	do(ctx)
}

func (c *Consumer) poll(ctx context.Context) (err error) {
	defer fault.Recover(&err)
	work, committedAt, discoveredAt := exec.From(ctx), time.Now(), time.Now()
	for ctx.Err() == nil {
		wait := c.discoverEvery - time.Since(discoveredAt)
		if c.commits {
			wait = min(wait, c.commitEvery-time.Since(committedAt))
		}
		untilChores, cancel := context.WithTimeout(ctx, wait)
		if c.awaitRoom(untilChores) {
			err = c.take(work, c.PollRecords(untilChores, mostBatchCells/len(c.layout.Types)))
		}
		if cancel(); err != nil {
			return err
		}
		if time.Since(committedAt) >= c.commitEvery {
			chore(ctx, c.commit)
			committedAt = time.Now()
		}
		if time.Since(discoveredAt) >= c.discoverEvery {
			if c.grows {
				chore(ctx, c.discover)
			}
			discoveredAt = time.Now()
		}
	}
	return ctx.Err()
}

// settle forgets the deliveries that the graph has taken, and returns a channel that closes when it takes more.
func (c *Consumer) settle() <-chan struct{} {
	delivered, more := c.Rows.Delivered()
	for len(c.queued) > 0 && c.queued[0].added <= delivered {
		c.shown, c.held, c.queued = c.queued[0].next, c.held-c.queued[0].bytes, c.queued[1:]
	}
	return more
}

func (c *Consumer) awaitRoom(ctx context.Context) bool {
	for more := c.settle(); c.held > mostHeldBytes; more = c.settle() {
		select {
		case <-more:
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// take delivers what was fetched, and then returns any error that retrying will not mend.
func (c *Consumer) take(ctx *exec.Context, fetches kgo.Fetches) (fatal error) {
	records, problems := make([]*kgo.Record, 0, fetches.NumRecords()), []problem(nil)
	missed := func(partition int32, offset int64, cause error) {
		problems = append(problems, problem{&kgo.Record{Partition: partition, Offset: offset}, cause})
	}
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if len(p.Records) > 0 {
			if from, to := c.next[p.Partition], min(p.LogStartOffset, p.Records[0].Offset); from < to {
				missed(p.Partition, from, fmt.Errorf("the broker deleted the offsets %d to %d before they were read", from, to-1))
			}
			records, c.next[p.Partition] = append(records, p.Records...), p.Records[len(p.Records)-1].Offset+1
		}
		loss, lost := errors.AsType[*kgo.ErrDataLoss](p.Err)
		batch, tooLarge := errors.AsType[*kgo.ErrDecompressTooLarge](p.Err)
		_, refused := errors.AsType[*kerr.Error](p.Err)
		switch {
		case p.Err == nil || p.Topic == "" && (errors.Is(p.Err, context.DeadlineExceeded) || errors.Is(p.Err, context.Canceled)):
		case lost:
			missed(p.Partition, loss.ResetTo, p.Err)
			c.next[p.Partition] = loss.ResetTo
		case tooLarge:
			missed(p.Partition, batch.Offset, fmt.Errorf("the batch of the offsets %d to %d holds more than %d bytes", batch.Offset, batch.NextOffset-1, mostBatchBytes))
			c.next[p.Partition] = batch.NextOffset
			c.SetOffsets(map[string]map[int32]kgo.EpochOffset{c.topic: {p.Partition: {Epoch: batch.Epoch, Offset: batch.NextOffset}}})
		case refused && !kerr.IsRetriable(p.Err) || errors.Is(p.Err, kerr.UnknownTopicID):
			fatal = fault.Input("Kafka topic %q, partition %d: %w", c.topic, p.Partition, p.Err)
		default:
			c.warn(fmt.Sprintf("partition %d: %v; trying again", p.Partition, p.Err))
		}
	})
	if len(records)+len(problems) > 0 {
		if err := c.deliver(ctx, records, problems); err != nil {
			return err
		}
	}
	return fatal
}

func (c *Consumer) deliver(ctx *exec.Context, records []*kgo.Record, problems []problem) error {
	rows, bad, err := c.layout.decode(ctx, records)
	if err != nil {
		return err
	}
	defer rows.Release()
	if c.taker != nil {
		return c.divert(ctx, rows, slices.Concat(problems, bad))
	}
	if err := c.report(ctx, slices.Concat(problems, bad)); err != nil {
		return err
	}
	if rows.Size() > 0 {
		if err := c.Rows.Add(ctx, rows); err != nil {
			return err
		}
	}
	bytes := deliveryBytes + 8*len(records)*len(c.layout.Types)
	for _, r := range records {
		bytes += len(r.Key) + len(r.Value)
	}
	c.added, c.held = c.added+int64(rows.Size()), c.held+bytes
	c.queued = append(c.queued, delivery{c.added, bytes, maps.Clone(c.next)})
	return nil
}
