package kafkaqueue

import (
	"context"
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/engine/fault"
	"deephavengo/queue"
)

// MaxRecordBytes bounds a key with its state, or with a value that is emitted. Brokers take a little more by default.
const MaxRecordBytes = 999_000

// Event is the value of one of the topic's records.
type Event struct {
	Value  []byte
	Offset int64
	// For what a handler emits.
	topic, key string
}

// A Handler gets the next events of one key. If it fails, nothing that it did through tx takes effect, except what it
// has kept. After a takeover it may be run again on events whose effects were not yet committed.
type Handler func(tx Tx, events []Event) error

// newState is what a turn has set. Between turns a state is in its entry, and the queue forgets the key.
type newState struct {
	value string
	set   bool
}

// Tx is the transaction of one turn.
type Tx struct {
	turn *queue.Tx[*entry, Event, newState]
}

// Key is the key of the events.
func (tx Tx) Key() string { return tx.turn.Key.key }

// State is the key's state, which starts empty.
func (tx Tx) State() string {
	if tx.turn.State.set {
		return tx.turn.State.value
	}
	return tx.turn.Key.state
}

// SetState replaces the state. A key whose state is empty takes no room.
func (tx Tx) SetState(state string) error {
	err := checkSize("state", len(tx.Key())+len(state))
	if err == nil {
		tx.turn.State = newState{state, true}
	}
	return err
}

// Emit sends a record to a topic that exists, in the transaction that commits the state. It keeps value.
func (tx Tx) Emit(topic, key string, value []byte) error {
	err := checkSize("emitted record", len(key)+len(value))
	if err == nil {
		err = tx.turn.Key.partition.member.checkTopic(topic)
	}
	if err == nil {
		tx.turn.Emit(nil, Event{Value: value, topic: topic, key: key})
	}
	return err
}

// Keep says that the turn's first n events are done, so that a later failure is that of the next.
func (tx Tx) Keep(n int) { tx.turn.Keep(n) }

// Owned reports whether this member still has the key. It is so when a turn starts. A slow handler should ask between
// events, and if not, keep those that it has done and return queue.ErrYield.
func (tx Tx) Owned() bool {
	p := tx.turn.Key.partition
	return p.member.lease.holds() && p.handling.Err() == nil
}

func checkSize(what string, size int) error {
	if size > MaxRecordBytes {
		return fault.Input("the %s has %d bytes with its key, and may have %d", what, size, MaxRecordBytes)
	}
	return nil
}

// checkTopic makes a wrong name fail its key, where it would otherwise fail the whole partition's transaction.
func (m *Member) checkTopic(topic string) error {
	if _, known := m.targets.Load(topic); known {
		return nil
	}
	return m.client.Ask(m.running, func(ctx context.Context) error {
		_, err := m.describe(ctx, topic)
		if err == nil {
			m.targets.Store(topic, true)
		}
		return err
	})
}

func (m *Member) adapt(handler Handler) queue.Handler[*entry, Event, newState] {
	return func(turn *queue.Tx[*entry, Event, newState], events []Event) error {
		if p := turn.Key.partition; !m.lease.await(p.handling) {
			p.abandon(turn.Key)
			return nil
		}
		return handler(Tx{turn}, events)
	}
}

func (m *Member) onCommit(c queue.Commit[*entry, Event, newState]) {
	if c.Dead {
		return
	}
	records := make([]*kgo.Record, len(c.Emitted))
	for i, emitted := range c.Emitted {
		records[i] = &kgo.Record{Topic: emitted.Event.topic, Key: []byte(emitted.Event.key), Value: emitted.Event.Value}
	}
	c.Key.partition.finish(c.Key, len(c.Events), *c.State, records...)
	*c.State = newState{}
}

func (m *Member) onFailure(f queue.Failure[*entry, Event]) {
	if f.Outcome != queue.DeadLettered {
		return
	}
	const mostErrorBytes = 512
	p, cause := f.Key.partition, f.Err.Error()
	p.finish(f.Key, 1, newState{}, &kgo.Record{
		Topic: m.DeadLetterTopic, Key: []byte(f.Key.key), Value: f.Event.Value,
		Headers: []kgo.RecordHeader{
			{Key: "error", Value: []byte(cause[:min(len(cause), mostErrorBytes)])},
			{Key: "partition", Value: strconv.AppendInt(nil, int64(p.number), 10)},
			{Key: "offset", Value: strconv.AppendInt(nil, f.Event.Offset, 10)},
		},
	})
	m.queue.ClearDeadLetters(2) // Kafka keeps them; the queue adds this one after the call
}
