package main

// #include "queue.h"
import "C"

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"sync"
	"time"
	"unsafe"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/queue"
)

// queueSettings are those of VirtualQueue.
type queueSettings struct {
	Path                          string
	Stages, Capacity, KeyCapacity int
	Retry                         queue.Retry
	Breaker                       queue.Breaker
	SnapshotBytes                 int64
	AllowPickle                   bool
}

// virtualQueue is a VirtualQueue. In memory, Python keeps the states; a durable queue has them here, encoded.
type virtualQueue struct {
	*queue.Queue[string, queuedEvent, string]
	durable bool
	// workers holds a *queueWorker for each queue.Tx.Worker. The GIL guards it.
	workers []*queueWorker
	dropped sync.Once
}

func init() {
	register("queue_open", openQueue)
	register("queue_copier", func(c *call) (any, error) { return checked(C.dh_queue_copy_function(c.object(0))) })
	registerOnQueue("queue_join", func(c *call, q *virtualQueue) (any, error) {
		done, err := c.within(c.integer(1), "", q.Join)
		if errors.Is(err, queue.ErrHeld) {
			return err.Error(), nil
		} else if !done {
			return nil, err
		}
		return "", nil
	})
	registerOnQueue("queue_stop", func(_ *call, q *virtualQueue) (any, error) {
		q.Stop()
		return nil, nil
	})
	registerOnQueue("queue_close", func(c *call, q *virtualQueue) (any, error) {
		return nil, c.run(func(*exec.Context) error { return q.close() })
	})
	registerOnQueue("queue_pause", func(c *call, q *virtualQueue) (any, error) {
		if key, paused := c.queueKey(1), c.flag(2); c.err == nil && paused {
			q.Pause(key)
		} else if c.err == nil {
			q.Resume(key)
		}
		return nil, nil
	})
	registerOnQueue("queue_skip", func(c *call, q *virtualQueue) (any, error) {
		key := c.queueKey(1)
		return compute(c, func(*exec.Context) (int, error) {
			skipped, err := q.Skip(key)
			return len(skipped), err
		})
	})
	registerOnQueue("queue_set_priority", func(c *call, q *virtualQueue) (any, error) {
		if key, priority := c.queueKey(1), c.integer(2); c.err == nil {
			q.SetPriority(key, queue.Priority(priority))
		}
		return nil, nil
	})
}

// registerOnQueue registers an entry whose first argument is a queue.
func registerOnQueue(name string, run func(*call, *virtualQueue) (any, error)) {
	register(name, func(c *call) (any, error) {
		q, err := valueOf[*virtualQueue](c.object(0))
		if err != nil {
			return nil, err
		}
		return run(c, q)
	})
}

func openQueue(c *call) (any, error) {
	var s queueSettings
	c.decode(0, &s)
	q, err := compute(c, func(*exec.Context) (q *virtualQueue, err error) {
		q = &virtualQueue{durable: s.Path != ""}
		q.Queue, err = queue.Open(queue.Options[string, queuedEvent, string]{
			Path: s.Path, Stages: s.Stages, Capacity: s.Capacity, KeyCapacity: s.KeyCapacity,
			Retry: s.Retry, Breaker: s.Breaker, SnapshotBytes: s.SnapshotBytes,
			Events: eventCodec(s.AllowPickle), States: stateCodec(s.AllowPickle), OnFailure: q.onFailure,
		})
		return q, err
	})
	if err != nil {
		return nil, err
	}
	wrapped, err := handle{value: q, release: q.free}.toPython()
	if err != nil {
		return nil, err
	}
	offer, err := checked(C.dh_queue_offer_function(wrapped))
	if err != nil {
		decref(wrapped)
		return nil, err
	}
	return tuple{wrapped, offer}, nil
}

func (q *virtualQueue) close() error {
	err := q.Close()
	q.dropped.Do(func() { q.Pending(func(_ int, _ string, e *queuedEvent) { e.dropLater() }) })
	return err
}

func (q *virtualQueue) free() {
	logFailure("closing a queue", q.close())
	for _, letter := range q.DeadLetters() {
		letter.Event.dropLater()
	}
}

func (c *call) queueKey(i int) string { return argument(c, i, queueKeyOf) }

func queueKeyOf(name object) (string, error) {
	switch C.dh_queue_key_kind(name) {
	case C.DH_KEY_TEXT:
		text, err := textOf(name)
		return string(rune(C.DH_KEY_TEXT)) + text, err
	case C.DH_KEY_INTEGER:
		number, err := integerOf(name)
		return integerKey(number), err
	}
	encoded, err := contentsOf(name)
	return string(rune(C.DH_KEY_ENCODED)) + encoded, err
}

func integerKey(number int64) string {
	key := [24]byte{C.DH_KEY_INTEGER}
	return string(strconv.AppendInt(key[:1], number, 10))
}

func queueName(key string) (object, error) { return checked(C.dh_queue_name(charsOf(key))) }

func charsOf(text string) (*C.char, C.Py_ssize_t) {
	return (*C.char)(unsafe.Pointer(unsafe.StringData(text))), C.Py_ssize_t(len(text))
}

// contentsOf copies a bytes object.
func contentsOf(o object) (string, error) {
	start := C.PyBytes_AsString(o)
	if start == nil {
		return "", takeException()
	}
	return string(unsafe.Slice((*byte)(unsafe.Pointer(start)), C.PyBytes_Size(o))), nil
}

// warnAfter is how long a put waits before the log says why.
const warnAfter = 10 * time.Second

// polledWait is a context for the queue's waits, which ask Err every few milliseconds on the waiting thread.
type polledWait struct {
	context.Context
	call    *exec.Context
	start   time.Time
	timeout time.Duration
	warning string
}

var errTimedOut = fault.Input("the time ran out")

func (w *polledWait) Err() error {
	waited := time.Since(w.start)
	if w.timeout >= 0 && waited >= w.timeout {
		return errTimedOut
	}
	if w.warning != "" && waited > warnAfter {
		slog.Warn(w.warning)
		w.warning = ""
	}
	return w.call.Err()
}

// within runs work that may wait, until Ctrl-C or for timeout nanoseconds if that is not negative.
func (c *call) within(timeout int64, warning string, work func(context.Context) error) (done bool, err error) {
	err = c.run(func(ctx *exec.Context) error {
		return work(&polledWait{context.Background(), ctx, time.Now(), time.Duration(timeout), warning})
	})
	if errors.Is(err, errTimedOut) {
		return false, nil
	}
	return err == nil, err
}
