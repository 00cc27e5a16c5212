package main

// #include "bridge.h"
import "C"

import (
	"context"
	"errors"
	"time"
	"unsafe"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
	"deephavengo/queue"
	"deephavengo/queue/kafkaqueue"
)

func init() {
	register("kafka_queue", func(c *call) (any, error) {
		var options kafkaqueue.Options
		c.decode(0, &options)
		return awaitKafka(c, func(ctx context.Context) (any, error) {
			m, err := kafkaqueue.Open(ctx, options)
			return handle{value: m, release: func() { go m.Close() }, quick: true}, err //nolint:errcheck // nobody is left to tell
		})
	})
	onMember := func(name string, prepare func(c *call, m *kafkaqueue.Member) func(context.Context) (any, error)) {
		register("kafka_queue_"+name, func(c *call) (any, error) {
			return awaitKafka(c, prepare(c, argument(c, 0, valueOf[*kafkaqueue.Member])))
		})
	}
	onMember("put", func(c *call, m *kafkaqueue.Member) func(context.Context) (any, error) {
		keys, values := c.texts(1), argument(c, 2, listOf(copyBytes))
		return func(ctx context.Context) (any, error) {
			items := make([]queue.Item[string, []byte], len(keys))
			for i := range items {
				items[i].Key, items[i].Event = keys[i], values[i]
			}
			return nil, m.Put(ctx, items...)
		}
	})
	onMember("consume", func(c *call, m *kafkaqueue.Member) func(context.Context) (any, error) {
		handler, workers := kafkaHandler(keep(c.object(1)), c.text(2)), c.integer(3)
		return func(context.Context) (any, error) { return nil, m.Consume(int(workers), handler) }
	})
	onMember("state", func(c *call, m *kafkaqueue.Member) func(context.Context) (any, error) {
		key := c.text(1)
		return func(ctx context.Context) (any, error) {
			state, err := m.State(ctx, key)
			return []byte(state), err
		}
	})
	onMember("resume", func(c *call, m *kafkaqueue.Member) func(context.Context) (any, error) {
		key := c.text(1)
		return func(context.Context) (any, error) { m.Resume(key); return nil, nil }
	})
	onMember("status", func(_ *call, m *kafkaqueue.Member) func(context.Context) (any, error) {
		return func(context.Context) (any, error) {
			var partitions, parked []any
			for _, number := range m.Partitions() {
				partitions = append(partitions, int(number))
			}
			for key, cause := range m.Parked() {
				parked = append(parked, tuple{key, cause.Error()})
			}
			return tuple{partitions, parked}, nil
		}
	})
	onMember("join", func(c *call, m *kafkaqueue.Member) func(context.Context) (any, error) {
		timeout := time.Duration(c.integer(1))
		return func(ctx context.Context) (any, error) {
			if timeout >= 0 {
				var cancel func()
				ctx, cancel = context.WithTimeoutCause(ctx, timeout, errTimedOut)
				defer cancel()
			}
			err := m.Join(ctx)
			if err != nil && errors.Is(context.Cause(ctx), errTimedOut) {
				return false, nil
			}
			return true, err
		}
	})
	// At exit a handler that never returns must not hold the process: the next owner does its work again.
	onMember("leave", func(_ *call, m *kafkaqueue.Member) func(context.Context) (any, error) {
		return func(context.Context) (any, error) {
			closed := make(chan struct{})
			go func() {
				_ = m.Close() // a failure was logged when it happened
				close(closed)
			}()
			select {
			case <-closed:
			case <-time.After(2 * time.Second):
			}
			return nil, nil
		}
	})
	onMember("close", func(_ *call, m *kafkaqueue.Member) func(context.Context) (any, error) {
		return func(context.Context) (any, error) { return nil, m.Close() }
	})
}

// awaitKafka runs blocking work, which Ctrl-C cancels and does not wait for.
func awaitKafka(c *call, work func(context.Context) (any, error)) (any, error) {
	return compute(c, func(ctx *exec.Context) (any, error) {
		var result any
		if err := waits.Abandon(ctx, func(ctx context.Context) (err error) { result, err = work(ctx); return err }); err != nil {
			return nil, err
		}
		return result, nil
	})
}

// kafkaHandler calls turn(key, state, events), which returns the new state, a result for each event that it handled,
// and why the next one failed. Empty bytes stand for none.
func kafkaHandler(turn *kept, output string) kafkaqueue.Handler {
	return func(tx kafkaqueue.Tx, events []kafkaqueue.Event) error {
		values := make([]any, len(events))
		for i := range events {
			values[i] = events[i].Value
		}
		var reply [][]byte
		err := withGIL(nil, func() error {
			if !tx.Owned() { // the wait for the GIL may have been long
				return queue.ErrYield
			}
			held := turn.reference()
			defer decref(held)
			returned, err := invoke(held, []byte(tx.Key()), []byte(tx.State()), values)
			if err != nil {
				return errors.New(err.Error())
			}
			defer decref(returned)
			reply, err = listOf(copyBytes)(returned)
			return err
		})
		if err != nil {
			return err
		}
		state, results, failure := reply[0], reply[1:len(reply)-1], reply[len(reply)-1]
		err = tx.SetState(string(state))
		for _, result := range results {
			if err == nil && len(result) > 0 {
				err = tx.Emit(output, tx.Key(), result)
			}
		}
		if err != nil || len(results) == len(events) {
			return err
		}
		if tx.Keep(len(results)); len(failure) == 0 {
			return queue.ErrYield
		}
		return fault.Input("%s", failure)
	}
}

func copyBytes(o object) ([]byte, error) {
	data := C.PyBytes_AsString(o)
	if data == nil {
		return nil, takeException()
	}
	return append([]byte{}, unsafe.Slice((*byte)(unsafe.Pointer(data)), C.PyBytes_Size(o))...), nil
}
