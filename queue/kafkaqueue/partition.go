package kafkaqueue

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
	"golang.org/x/sync/errgroup"

	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
	"deephavengo/queue"
)

const (
	// commitPause lets work gather, since a transaction costs four round trips whatever it holds.
	commitPause = 20 * time.Millisecond
	// commitTimeout bounds a transaction, and so how long one that a dead member left can hold up readers.
	commitTimeout = 30 * time.Second
)

// partition is one spell of owning a partition. After any failure it is thrown away, and the next starts from Kafka.
type partition struct {
	ledger
	member     *Member
	number     int32
	client     *kgo.Client
	id         string // of its transactions
	handling   context.Context
	disconnect func()
}

// runPartition returns when none of the partition's keys is running, after a failure or once assigned has ended.
func (m *Member) runPartition(assigned context.Context, number int32) (err error) {
	defer fault.Recover(&err)
	if number >= m.topics.partitions {
		return m.repartitioned()
	}
	p := &partition{ledger: newLedger(), member: m, number: number, id: fmt.Sprint(m.topics.states, "-", number)}
	// Later versions of this request belong to a protocol that the client runs only for its own group consumer.
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(int16(kmsg.TxnOffsetCommit), 4)
	p.client, err = m.newClient(append(readCommitted(), kgo.MaxVersions(versions), kgo.TransactionalID(p.id),
		kgo.TransactionTimeout(commitTimeout), kgo.RecordPartitioner(partitioner{m.topics.states}))...)
	if err != nil {
		return err
	}
	p.disconnect = sync.OnceFunc(p.client.Close)
	defer func() { go p.disconnect() }()
	if err := p.restore(assigned); err != nil {
		return err
	}

	// A commit that is under way when the partition is revoked goes on, since the client cannot resume one.
	committing, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(assigned, func() {
		if !errors.Is(context.Cause(assigned), errLost) {
			waits.Sleep(committing, farewell)
		}
		cancel()
	})()
	tasks, handling := errgroup.WithContext(assigned)
	p.handling = handling
	tasks.Go(func() error { return p.feed(handling) })
	tasks.Go(func() error { return p.keepCommitting(handling, committing) })
	err = tasks.Wait()
	m.forget(p)
	if err != nil || errors.Is(context.Cause(assigned), errLost) {
		return err
	}
	return p.commit(committing)
}

func (m *Member) forget(p *partition) {
	// The queue closes only after every partition has ended, so this cannot fail.
	_ = m.queue.Drop(context.Background(), func(e *entry) bool { return e.partition == p })
}

func readCommitted() []kgo.Opt {
	return []kgo.Opt{
		// The markers of transactions show that a reader has reached the end.
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(), kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchMaxWait(500 * time.Millisecond), kgo.FetchMaxBytes(4 << 20),
	}
}

func (p *partition) restore(ctx context.Context) error {
	m := p.member
	if topic, err := m.describe(ctx, m.Topic); err != nil {
		return err
	} else if topic.TopicID != m.topics.id {
		return fault.Input("the topic %s was deleted and made anew", m.Topic)
	}
	if _, _, err := p.client.ProducerID(ctx); err != nil { // ends the last owner's transaction, and fences it
		return err
	}
	ends, err := offsets(ctx, m.topics.states, kadm.NewClient(p.client).ListEndOffsets)
	if err != nil {
		return err
	}
	start := kgo.NewOffset().AtStart()
	p.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{m.topics.states: {p.number: start}})
	err = m.readStates(ctx, p.client, map[int32]int64{}, map[int32]int64{p.number: ends[p.number]}, func(s stored) {
		if s.isProgress {
			start, p.next = kgo.NewOffset().At(s.offset), s.offset
		} else {
			p.load(p, s)
		}
	})
	p.client.RemoveConsumePartitions(map[string][]int32{m.topics.states: {p.number}})
	p.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{m.Topic: {p.number: start}})
	return err
}

func (p *partition) feed(ctx context.Context) (err error) {
	defer fault.Recover(&err)
	var items []queue.Item[*entry, Event]
	for {
		fetches := p.client.PollRecords(ctx, 4096)
		if err = fetches.Err(); err == nil {
			items = p.admit(p, items[:0], fetches.Records())
			err = p.member.queue.PutBatch(ctx, items)
			clear(items)
		}
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, kerr.OffsetOutOfRange):
			return fmt.Errorf("partition %d has deleted events that were not handled: %w", p.number, err)
		case err != nil:
			return err
		}
	}
}

func (p *partition) keepCommitting(handling, committing context.Context) (err error) {
	defer fault.Recover(&err)
	for {
		if err := p.commit(committing); err != nil {
			return err
		}
		waits.Sleep(handling, commitPause)
		select {
		case <-handling.Done():
			return nil
		case <-p.changed:
		}
	}
}

func (p *partition) commit(ctx context.Context) error {
	m := p.member
	changes, emitted, progress, changed := p.take()
	if !changed {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, p.disconnect)() // nothing else ends the wait for a record that is in flight
	for _, s := range append(changes, stored{isProgress: true, offset: progress}) {
		emitted = append(emitted, s.record(&m.topics, p.number))
	}
	if err := p.client.BeginTransaction(); err != nil {
		return err
	}
	if err := p.client.ProduceSync(ctx, emitted...).FirstErr(); err != nil {
		return err
	}
	if err := p.commitOffset(ctx, progress); err != nil {
		return err
	}
	return p.client.EndTransaction(ctx, kgo.TryCommit)
}

// commitOffset adds the group's offset to the transaction, for Join and for Kafka's tools. It names no generation,
// as the transaction's ID does the fencing, and so a rebalance does not disturb the partitions that stay.
func (p *partition) commitOffset(ctx context.Context, offset int64) (err error) {
	add, commit := kmsg.NewPtrAddOffsetsToTxnRequest(), kmsg.NewPtrTxnOffsetCommitRequest()
	if add.ProducerID, add.ProducerEpoch, err = p.client.ProducerID(ctx); err != nil {
		return err
	}
	add.TransactionalID, add.Group = p.id, p.member.Group
	added, err := add.RequestWith(ctx, p.client)
	if err == nil {
		err = kerr.ErrorForCode(added.ErrorCode)
	}
	if err != nil {
		return err
	}
	commit.TransactionalID, commit.Group, commit.ProducerID, commit.ProducerEpoch = p.id, add.Group, add.ProducerID, add.ProducerEpoch
	commit.Topics = []kmsg.TxnOffsetCommitRequestTopic{{
		Topic:      p.member.Topic,
		Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{{Partition: p.number, Offset: offset, LeaderEpoch: -1}},
	}}
	committed, err := commit.RequestWith(ctx, p.client)
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(committed.Topics[0].Partitions[0].ErrorCode)
}

// partitioner keeps states beside their events, and places emitted records as the Java client does.
type partitioner struct{ states string }

func (p partitioner) ForTopic(topic string) kgo.TopicPartitioner {
	if topic == p.states {
		return kgo.ManualPartitioner().ForTopic(topic)
	}
	return kgo.StickyKeyPartitioner(nil).ForTopic(topic)
}
