package queue

import (
	"encoding/binary"
	"errors"
	"fmt"

	"deephavengo/connect/wal"
	"deephavengo/engine/fault"
)

// Log records and snapshots are both lists of steps; docs/queues.md describes them.
const (
	formatVersion = 1
	snapshotKind  = "queue snapshot"
	snapshotName  = "snapshot"
)

const (
	stepPut     = iota + 1 // key, event: acknowledged, and waiting for stepPublish
	stepPublish            // the waiting puts join the first stage
	stepEvent              // stage, key, event
	stepTake               // stage, key, count
	stepState              // stage, key, state
	stepForget             // stage, key: its state is gone
	stepDead               // stage, key, event, attempts, error
	stepClear              // count of dead letters
)

var errMalformed = fmt.Errorf("%w: a queue's record makes no sense", wal.ErrDamaged)

// format writes steps.
type format[K comparable, E, S any] struct{ *Options[K, E, S] }

func (f format[K, E, S]) put(dst []byte, item *Item[K, E]) []byte {
	return appendField(appendField(append(dst, stepPut), &f.Keys, &item.Key), &f.Events, &item.Event)
}

func (f format[K, E, S]) about(dst []byte, step byte, stage int, key *K) []byte {
	return appendField(append(dst, step, byte(stage)), &f.Keys, key)
}

func (f format[K, E, S]) event(dst []byte, stage int, key *K, event *E) []byte {
	return appendField(f.about(dst, stepEvent, stage, key), &f.Events, event)
}

func (f format[K, E, S]) take(dst []byte, stage int, key *K, count int) []byte {
	return binary.AppendUvarint(f.about(dst, stepTake, stage, key), uint64(count))
}

func (f format[K, E, S]) state(dst []byte, stage int, key *K, state *S) []byte {
	if isZero(state) {
		return f.about(dst, stepForget, stage, key)
	}
	return appendField(f.about(dst, stepState, stage, key), &f.States, state)
}

func (f format[K, E, S]) dead(dst []byte, letter *Failure[K, E]) []byte {
	dst = appendField(f.about(dst, stepDead, letter.Stage, &letter.Key), &f.Events, &letter.Event)
	text := letter.Err.Error()
	return append(binary.AppendUvarint(binary.AppendUvarint(dst, uint64(letter.Attempts)), uint64(len(text))), text...)
}

func (f format[K, E, S]) burial(dst []byte, letter *Failure[K, E]) []byte {
	return f.dead(f.take(dst, letter.Stage, &letter.Key, 1), letter)
}

// encodeTurn writes what a turn commits.
func (f format[K, E, S]) encodeTurn(dst []byte, tx *Tx[K, E, S], failure *Failure[K, E]) []byte {
	if f.InPlace {
		return dst
	}
	if tx.kept > 0 {
		dst = f.state(f.take(dst, tx.Stage, &tx.Key, tx.kept), tx.Stage, &tx.Key, &tx.State)
	}
	for i := 0; i < len(tx.emitted) && tx.Stage+1 < f.Stages; i++ {
		dst = f.event(dst, tx.Stage+1, &tx.emitted[i].Key, &tx.emitted[i].Event)
	}
	for i := range tx.puts {
		dst = f.event(dst, 0, &tx.puts[i].Key, &tx.puts[i].Event)
	}
	if failure != nil && failure.Outcome == DeadLettered {
		dst = f.burial(dst, failure)
	}
	return dst
}

// recovery replays steps into a queue that nothing else uses yet.
type recovery[K comparable, E, S any] struct {
	queue   *Queue[K, E, S]
	waiting []Item[K, E]
}

func (c *recovery[K, E, S]) publish() {
	for i := range c.waiting {
		c.queue.force(0, &c.waiting[i])
	}
	c.waiting = cut(c.waiting, 0)
}

func (c *recovery[K, E, S]) replay(steps []byte) error {
	q, r := c.queue, &reader{rest: steps}
	for len(r.rest) > 0 && r.err == nil {
		switch step := r.number(); step {
		case stepPut:
			c.waiting = append(c.waiting, Item[K, E]{readField(r, &q.options.Keys), readField(r, &q.options.Events)})
		case stepPublish:
			c.publish()
		case stepClear:
			q.dead = q.dead[min(r.number(), uint64(len(q.dead))):]
		case stepEvent, stepTake, stepState, stepForget, stepDead:
			stage, key := r.number(), readField(r, &q.options.Keys)
			if stage >= uint64(q.options.Stages) {
				return fault.Input("the stored queue has more stages than %d", q.options.Stages)
			}
			c.replayOn(r, step, int(stage), key)
		default:
			return errMalformed
		}
	}
	return r.err
}

func (c *recovery[K, E, S]) replayOn(r *reader, step uint64, stage int, key K) {
	q := c.queue
	switch step {
	case stepEvent:
		q.force(stage, &Item[K, E]{key, readField(r, &q.options.Events)})
	case stepTake:
		q.change(stage, key, func(s *shard[K, E, S], g *segment[K, E, S]) {
			if count := r.number(); count <= uint64(g.count) {
				s.consume(g, int(count))
			} else {
				r.err = errMalformed
			}
		})
	case stepState, stepForget:
		var state S
		if step == stepState {
			state = readField(r, &q.options.States)
		}
		q.change(stage, key, func(_ *shard[K, E, S], g *segment[K, E, S]) { g.state = state })
	case stepDead:
		q.dead = append(q.dead, Failure[K, E]{
			Stage: stage, Key: key, Outcome: DeadLettered,
			Event: readField(r, &q.options.Events), Attempts: int(r.number()), Err: errors.New(string(r.bytes())),
		})
	}
}
