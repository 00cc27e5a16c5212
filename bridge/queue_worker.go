package main

// #include "queue.h"
import "C"

import (
	"errors"
	"unsafe"

	"deephavengo/queue"
)

type queueTx = queue.Tx[string, queuedEvent, string]

// queueWorker is a Python thread that works for a queue. It keeps the GIL from one turn to the next, since taking it
// back from a busy thread costs milliseconds.
type queueWorker struct {
	queue     *virtualQueue
	turns     []object // by stage
	onFailure object
	payloads  []object
	spans     []int32 // for each payload, the first and the last row of a block, or two -1
}

func init() {
	registerOnQueue("queue_consume", func(c *call, q *virtualQueue) (any, error) {
		var handlers []queue.Handler[string, queuedEvent, string]
		for stage, size := range argument(c, 1, listOf(integerOf)) {
			q.SetBatch(stage, int(size))
			handlers = append(handlers, func(tx *queueTx, events []queuedEvent) error { return q.workers[tx.Worker].turn(tx, events) })
		}
		if c.err != nil {
			return nil, c.err
		}
		return nil, q.Consume(0, handlers...)
	})
	registerOnQueue("queue_work", func(c *call, q *virtualQueue) (any, error) {
		turns := argument(c, 1, listOf(func(o object) (object, error) { return o, nil }))
		// The GIL is held until Work has numbered the worker, so the numbers agree.
		q.workers = append(q.workers, &queueWorker{queue: q, turns: turns, onFailure: c.object(2)})
		C.dh_queue_work_for(c.object(0))
		return nil, q.Work(func(wait func()) {
			dropPending()
			_ = withoutGIL(func() error { wait(); return nil })
		})
	})
}

func (w *queueWorker) turn(tx *queueTx, events []queuedEvent) error {
	defer func() { w.payloads, w.spans = w.payloads[:0], w.spans[:0] }()
	extra, size := charsOf(tx.State)
	var owned C.int
	if w.queue.durable {
		defer func() {
			for _, payload := range w.payloads {
				decref(payload)
			}
		}()
		for i := range events {
			payload, err := checked(C.PyBytes_FromStringAndSize(charsOf(events[i].body.stored)))
			if err != nil {
				return err
			}
			w.payloads = append(w.payloads, payload)
		}
	} else if w.gather(events) {
		extra, size = (*C.char)(unsafe.Pointer(&w.spans[0])), C.Py_ssize_t(4*len(w.spans))
	} else {
		owned = 1
	}
	key, keySize := charsOf(tx.Key)
	result, err := checked(C.dh_queue_turn(w.turns[tx.Stage], key, keySize, &w.payloads[0], C.Py_ssize_t(len(w.payloads)), owned, unsafe.Pointer(extra), size))
	if err != nil {
		return err
	}
	done := len(events)
	if result != none {
		defer decref(result)
		done, err = w.apply(tx, result)
	} else if owned != 0 {
		return nil
	}
	dropEvents(events[:done])
	return err
}

// gather lists the events' objects, with one for each run of rows, and reports whether there are rows.
func (w *queueWorker) gather(events []queuedEvent) (rows bool) {
	for i := 0; i < len(events); i++ {
		first := &events[i]
		if first.body == nil {
			w.payloads, w.spans = append(w.payloads, first.object), append(w.spans, -1, -1)
			continue
		}
		for i+1 < len(events) && events[i+1].body == first.body && events[i+1].number == events[i].number+1 {
			i++
		}
		w.payloads, rows = append(w.payloads, first.body.block.object), true
		w.spans = append(w.spans, int32(first.number), int32(events[i].number))
	}
	return rows
}

// dropEvents needs the GIL.
func dropEvents(events []queuedEvent) {
	for i := 0; i < len(events); {
		first, start := &events[i], i
		if i++; first.body == nil {
			decref(first.object)
			continue
		}
		for i < len(events) && events[i].body == first.body {
			i++
		}
		first.body.dropRows(i - start)
	}
}

// apply reads the outcome of a turn that has more to say than "all done": see Outcome in queue/_worker.py.
func (w *queueWorker) apply(tx *queueTx, outcome object) (done int, err error) {
	c := &call{args: []object{outcome}}
	c.args = argument(c, 0, listOf(func(o object) (object, error) { return o, nil }))
	done, stepping, failure, state := int(c.integer(0)), c.flag(1), c.text(2), argument(c, 3, contentsOf)
	toFirstStage, keys := argument(c, 4, listOf(truthOf)), argument(c, 5, listOf(queueKeyOf))
	sent, rows := argument(c, 6, listOf(w.queue.eventOf)), argument(c, 7, listOf(integerOf))
	if c.err != nil {
		return 0, c.err
	}
	for i, event := range sent {
		switch {
		case rows[i] > 0:
			body := &eventBody{block: keep(event.object), putAt: event.putAt()}
			body.rows.Store(rows[i])
			decref(event.object)
			for row := range rows[i] {
				tx.Emit(keys[i], queuedEvent{body: body, number: row})
			}
		case toFirstStage[i]:
			tx.Put(keys[i], event)
		default:
			tx.Emit(keys[i], event)
		}
	}
	if tx.State = ""; state != "" {
		tx.State = state
	}
	if stepping || done > 0 {
		tx.Keep(done)
	}
	if failure != "" {
		return done, errors.New(failure)
	}
	return done, queue.ErrYield
}

// onFailure runs on a worker, with the GIL.
func (q *virtualQueue) onFailure(f queue.Failure[string, queuedEvent]) {
	described, err := describeFailure(f)
	if err == nil {
		err = discard(invoke(q.workers[f.Worker].onFailure, append(described, f.Outcome.String())...))
	}
	logFailure("recording a queue's failure", err)
}

func describeFailure(f queue.Failure[string, queuedEvent]) (tuple, error) {
	name, err := queueName(f.Key)
	payload, row := f.Event.describe()
	return tuple{f.Stage, name, payload, row, f.Attempts, f.Err.Error()}, err
}
