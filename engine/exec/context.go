// Package exec runs work on all cores and lets the caller stop it. A panic in any task comes back as an error.
package exec

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"deephavengo/engine/fault"
)

// pollEvery bounds how long a request to stop goes unseen, and how often the host is asked.
const pollEvery = 20 * time.Millisecond

// Tuning sets how work is cut up. Results never depend on it, and tests vary it to prove that.
type Tuning struct {
	// ChunkRows is the most rows in a chunk. At 4,096 a formula's vectors stay in the L2 cache.
	ChunkRows int
	Workers   int
}

// Context is the state of one call into the engine. It belongs to one goroutine; For gives each worker its own.
type Context struct {
	Tuning
	// Locked is set while the call holds the update graph's lock, or runs on behalf of one that does.
	Locked bool
	// Reader tells one caller from another, such as by thread, for waits that depend on what it has read.
	Reader uint64
	// Turn is the last turn taken by the call, or by one on whose behalf it runs.
	Turn *Turn

	// Lane differs between the workers of one loop, for spreading them over locks.
	Lane int

	poll     func() error
	lastPoll time.Time
	stopped  *atomic.Bool
	parent   *Context
}

// New returns a context that asks poll, now and then and only on the calling goroutine, whether to stop.
// A nil poll never stops.
func New(poll func() error) *Context {
	return &Context{Tuning: Tuning{ChunkRows: 4096, Workers: runtime.GOMAXPROCS(0)}, poll: poll}
}

// From returns a context that stops when ctx is done.
func From(ctx context.Context) *Context { return New(ctx.Err) }

// WithChunkRows returns a context for the same call with another chunk size.
func (c *Context) WithChunkRows(rows int) *Context {
	resized := *c
	resized.ChunkRows = rows
	return &resized
}

// Err says whether to stop. Call it between chunks.
func (c *Context) Err() error {
	for at := c; at != nil; at = at.parent {
		if at.stopped != nil && at.stopped.Load() {
			return fault.ErrCancelled
		}
	}
	if c.poll == nil {
		return nil
	}
	if c.lastPoll.IsZero() {
		c.lastPoll = time.Now()
	} else if time.Since(c.lastPoll) >= pollEvery {
		c.lastPoll = time.Now()
		return c.poll()
	}
	return nil
}

// Wait blocks until done yields or is closed, or the call is stopped.
func (c *Context) Wait(done <-chan struct{}) error {
	ticker := time.NewTicker(pollEvery / 2)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return nil
		case <-ticker.C:
			if err := c.Err(); err != nil {
				return err
			}
		}
	}
}
