package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
)

// Where a partition starts, other than at an offset.
const (
	SeekToBeginning = -1
	// DontSeek starts where the group left off, or else where auto.offset.reset says.
	DontSeek  = -2
	SeekToEnd = -3
	// OtherPartitions is the key of the offset for partitions that have none of their own.
	OtherPartitions = -1
)

// creationTakes is how long a topic may stay unknown after it was asked for.
const creationTakes = 3 * time.Second

// positions has the next offset of each partition.
type positions map[int32]int64

// partitionsOf lists a topic's partitions. If create is set and the broker allows it, a missing topic is made.
func (c *Connection) partitionsOf(ctx context.Context, topic string, create bool) ([]int32, error) {
	request, asked := kmsg.NewPtrMetadataRequest(), kmsg.NewMetadataRequestTopic()
	asked.Topic = &topic
	request.Topics, request.AllowAutoTopicCreation = append(request.Topics, asked), create
	for start := time.Now(); ; {
		response, err := request.RequestWith(ctx, c)
		if err != nil {
			return nil, err
		}
		var partitions []int32
		for _, t := range response.Topics {
			err = kerr.ErrorForCode(t.ErrorCode)
			for _, p := range t.Partitions {
				partitions = append(partitions, p.Partition)
			}
		}
		if err == nil {
			return slices.Sorted(slices.Values(partitions)), nil
		}
		if unknown := errors.Is(err, kerr.UnknownTopicOrPartition); !kerr.IsRetriable(err) || unknown && (!create || time.Since(start) > creationTakes) {
			return nil, fault.Input("Kafka topic %q: %w", topic, err)
		}
		if !waits.Sleep(ctx, 20*time.Millisecond) {
			return nil, ctx.Err()
		}
	}
}

// bounds returns the first and the next offset of each partition, once all have leaders.
func (c *Consumer) bounds(ctx context.Context, partitions []int32) (first, next positions, err error) {
	read := func(listed kadm.ListedOffsets, err error) (positions, error) {
		found := positions{}
		for _, p := range partitions {
			offset, listed := listed.Lookup(c.topic, p)
			if found[p], err = offset.Offset, cmp.Or(err, offset.Err); !listed {
				err = cmp.Or[error](err, kerr.UnknownTopicOrPartition)
			}
		}
		return found, err
	}
	listEnds := c.admin.ListEndOffsets
	if c.readCommitted {
		listEnds = c.admin.ListCommittedOffsets
	}
	for {
		if first, err = read(c.admin.ListStartOffsets(ctx, c.topic)); err == nil {
			next, err = read(listEnds(ctx, c.topic))
		}
		if !kerr.IsRetriable(err) || !waits.Sleep(ctx, 50*time.Millisecond) {
			return first, next, err
		}
		c.ForceMetadataRefresh()
	}
}

// locate turns each partition's start into an offset now, so that nothing produced after the call is missed.
func (c *Consumer) locate(ctx context.Context, spec Consume, create bool, reset string) (positions, error) {
	partitions, err := c.partitionsOf(ctx, c.topic, create)
	if err != nil {
		return nil, err
	}
	for _, p := range slices.Concat(spec.Partitions, slices.DeleteFunc(slices.Collect(maps.Keys(spec.Offsets)), func(p int32) bool { return p == OtherPartitions })) {
		if !slices.Contains(partitions, p) {
			return nil, fault.Input("Kafka topic %q has the partitions 0 to %d, and no %d", c.topic, len(partitions)-1, p)
		}
	}
	if spec.Partitions != nil {
		partitions = spec.Partitions
	}
	first, next, err := c.bounds(ctx, partitions)
	if err != nil {
		return nil, err
	}
	var committed kadm.OffsetResponses
	if c.group != "" {
		if committed, err = c.admin.FetchOffsets(ctx, c.group); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
			return nil, fmt.Errorf("group %s: %w", c.group, err)
		}
	}
	starts := positions{}
	for _, p := range partitions {
		start, given := spec.Offsets[p]
		if !given {
			if start, given = spec.Offsets[OtherPartitions]; !given {
				start = DontSeek
			}
		}
		if start == DontSeek {
			kept, found := committed.Lookup(c.topic, p)
			switch {
			case found && kept.Err != nil:
				return nil, fmt.Errorf("group %s: %w", c.group, kept.Err)
			case found && kept.At >= 0 && kept.At <= next[p]:
				start = kept.At
			case reset == "none":
				return nil, fault.Input("partition %d has no committed offset, and auto.offset.reset is none", p)
			case reset == "earliest":
				start = SeekToBeginning
			default:
				start = SeekToEnd
			}
		}
		switch {
		case start == SeekToBeginning:
			start = first[p]
		case start == SeekToEnd:
			start = next[p]
		case start < 0 || start > next[p]:
			return nil, fault.Input("partition %d of Kafka topic %q has no offset %d: it runs from %d to %d", p, c.topic, start, first[p], next[p])
		}
		starts[p] = start
	}
	return starts, nil
}

// commit stores, for the group, how far the graph has read.
func (c *Consumer) commit(ctx context.Context) {
	if c.settle(); !c.commits || maps.Equal(c.shown, c.committed) {
		return
	}
	var offsets kadm.Offsets
	for p, offset := range c.shown {
		offsets.AddOffset(c.topic, p, offset, -1)
	}
	if err := c.admin.CommitAllOffsets(ctx, c.group, offsets); err == nil {
		c.committed = c.shown
	} else if !errors.Is(err, context.Canceled) {
		c.warn(fmt.Sprintf("offsets were not committed for the group %s: %v", c.group, err))
	}
}
