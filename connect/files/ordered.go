package files

import (
	"sync"

	"deephavengo/engine/exec"
)

// partsPerWorker lets workers run ahead of a slow part, and bounds the memory that waits for it.
const partsPerWorker = 4

// InOrder prepares parts on all workers, and runs the functions that they return one at a time, in order. A part
// has its buffer to itself until its function has run.
func InOrder[B any](ctx *exec.Context, parts int, prepare func(ctx *exec.Context, buffer *B, part int) (emit func() error, err error)) error {
	ahead := partsPerWorker * ctx.Workers
	buffers := make([]B, ahead)
	q := &queue{ready: make([]func() error, parts+1), emitted: make([]chan struct{}, parts)}
	for part := range q.emitted {
		q.emitted[part] = make(chan struct{})
	}
	return exec.For(ctx, parts, func(ctx *exec.Context, _, part int) (err error) {
		sound := false
		defer func() {
			if !sound {
				q.abandon()
			}
		}()
		if part >= ahead {
			if err := ctx.Wait(q.emitted[part-ahead]); err != nil || q.isAbandoned() {
				return err
			}
		}
		emit, err := prepare(ctx, &buffers[part%ahead], part)
		if err == nil {
			err = q.offer(part, emit)
		}
		sound = err == nil
		return err
	})
}

type queue struct {
	sync.Mutex
	ready []func() error
	// emitted has a channel for each part, which is closed when it is written or never will be.
	emitted          []chan struct{}
	next             int
	emitting, gaveUp bool
}

// offer emits all the parts whose turn has come, unless another worker is at it.
func (q *queue) offer(part int, emit func() error) (err error) {
	q.Lock()
	defer q.Unlock()
	if q.ready[part] = emit; q.emitting {
		return nil
	}
	q.emitting = true
	for !q.gaveUp && q.ready[q.next] != nil {
		if err := q.unlocked(q.ready[q.next]); err != nil || q.gaveUp {
			return err
		}
		q.ready[q.next] = nil // it may hold the part's bytes
		close(q.emitted[q.next])
		q.next++
	}
	q.emitting = false
	return nil
}

func (q *queue) unlocked(work func() error) error {
	q.Unlock()
	defer q.Lock()
	return work()
}

func (q *queue) abandon() {
	q.Lock()
	defer q.Unlock()
	for part := q.next; part < len(q.emitted) && !q.gaveUp; part++ {
		close(q.emitted[part])
	}
	q.gaveUp = true
}

func (q *queue) isAbandoned() bool {
	q.Lock()
	defer q.Unlock()
	return q.gaveUp
}
