package main

// #include "queue.h"
import "C"

import (
	"context"
	"encoding/binary"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"deephavengo/engine/fault"
	"deephavengo/queue"
)

// queuedEvent is a Python object, a row of a block, or the bytes of a durable queue.
type queuedEvent struct {
	object object // owned; nil unless the event is an object
	body   *eventBody
	number int64 // a row's position in its block; for an object, when it was put
}

// eventBody is what the rows of a block share, or what a stored event has.
type eventBody struct {
	block  *kept
	rows   atomic.Int64 // those of the block that are still queued
	stored string
	putAt  int64
}

type queuedItem = queue.Item[string, queuedEvent]

var queueEpoch = time.Now()

// queueClock is nanoseconds since 1970, at half the cost of time.Now.
func queueClock() int64 { return queueEpoch.UnixNano() + int64(time.Since(queueEpoch)) }

func (e *queuedEvent) putAt() int64 {
	if e.body != nil {
		return e.body.putAt
	}
	return e.number
}

func (b *eventBody) dropRows(count int) {
	if b.block != nil && b.rows.Add(-int64(count)) == 0 {
		b.block.release()
	}
}

func (e *queuedEvent) dropLater() {
	if e.body != nil {
		e.body.dropRows(1)
	} else {
		decrefLater(e.object)
	}
}

// describe returns what Python needs to rebuild an event: a new reference to an object, and a row or -1.
func (e *queuedEvent) describe() (any, int64) {
	switch {
	case e.body == nil:
		return incref(e.object), -1
	case e.body.block != nil:
		return e.body.block.reference(), e.number
	}
	return []byte(e.body.stored), -1
}

// eventOf needs the GIL. A durable queue's payload is bytes.
func (q *virtualQueue) eventOf(payload object) (queuedEvent, error) {
	if !q.durable {
		return queuedEvent{object: incref(payload), number: queueClock()}, nil
	}
	stored, err := contentsOf(payload)
	return queuedEvent{body: &eventBody{stored: stored, putAt: queueClock()}}, err
}

// checkStored refuses what the first byte of a stored value says cannot be loaded. See queue/_codec.py.
func checkStored(value []byte, allowPickle bool) error {
	switch {
	case len(value) == 0 || !strings.ContainsRune("jrp", rune(value[0])):
		return fault.Input("it holds values that a Go program or a later release wrote")
	case value[0] == 'p' && !allowPickle:
		return fault.Input("it holds pickled values, which can run code when loaded; if you trust it, pass allow_pickle=True")
	}
	return nil
}

func eventCodec(allowPickle bool) queue.Codec[queuedEvent] {
	return queue.Codec[queuedEvent]{
		Append: func(dst []byte, e *queuedEvent) []byte {
			return append(binary.LittleEndian.AppendUint64(dst, uint64(e.body.putAt)), e.body.stored...)
		},
		Decode: func(src []byte) (queuedEvent, error) {
			if err := checkStored(src[min(8, len(src)):], allowPickle); err != nil {
				return queuedEvent{}, err
			}
			return queuedEvent{body: &eventBody{stored: string(src[8:]), putAt: int64(binary.LittleEndian.Uint64(src))}}, nil
		},
	}
}

func stateCodec(allowPickle bool) queue.Codec[string] {
	return queue.Codec[string]{
		Append: func(dst []byte, state *string) []byte { return append(dst, *state...) },
		Decode: func(src []byte) (string, error) { return string(src), checkStored(src, allowPickle) },
	}
}

//export dhQueueOffer
func dhQueueOffer(queueHandle *C.PyObject, text *C.char, size C.Py_ssize_t, number C.longlong, event *C.PyObject) bool {
	var key string
	if text != nil {
		key = string(rune(C.DH_KEY_TEXT)) + unsafe.String((*byte)(unsafe.Pointer(text)), size)
	} else {
		key = integerKey(int64(number))
	}
	q := handles[queueHandle].value.(*virtualQueue)
	return q.TryPut(key, queuedEvent{object: event, number: queueClock()})
}

const fullWarning = "a put has been waiting for room in a queue: see whether it is consumed, and whether a key is parked"

func init() {
	registerOnQueue("queue_put", func(c *call, q *virtualQueue) (any, error) {
		keys, events := argument(c, 1, listOf(queueKeyOf)), argument(c, 2, listOf(q.eventOf))
		items := make([]queuedItem, min(len(keys), len(events)))
		for i := range items {
			items[i] = queuedItem{Key: keys[i], Event: events[i]}
		}
		done, err := c.within(c.integer(3), fullWarning, func(ctx context.Context) error { return q.PutBatch(ctx, items) })
		if !done && len(events) == 1 { // objects come one at a time
			events[0].dropLater()
		}
		return done, err
	})
	registerOnQueue("queue_put_rows", putRows)
}

// putRows puts the rows of a block, in which each key's rows lie together.
func putRows(c *call, q *virtualQueue) (any, error) {
	keys, counts := argument(c, 1, listOf(queueKeyOf)), []byte(argument(c, 2, contentsOf))
	body := &eventBody{block: keep(c.object(3)), putAt: queueClock()}
	body.rows.Store(1)
	defer body.dropRows(1)
	return c.within(c.integer(4), fullWarning, func(ctx context.Context) error {
		events, row := make([]queuedEvent, 0, 1024), int64(0)
		for i, key := range keys {
			for end := row + int64(binary.NativeEndian.Uint64(counts[8*i:])); row < end; events = events[:0] {
				for ; row < end && len(events) < cap(events); row++ {
					events = append(events, queuedEvent{body: body, number: row})
				}
				body.rows.Add(int64(len(events))) // after an error, Go's collector frees the block
				if err := q.PutAll(ctx, key, events); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
