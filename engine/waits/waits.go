// Package waits has the ways to block that a caller can stop: for a time, for a change, or for other work.
package waits

import (
	"context"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
)

// Sleep reports false if ctx ended first.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}

// Detach runs work on another goroutine and waits for it. If ctx stops first, the work goes on.
func Detach(ctx *exec.Context, work func() error) error {
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer fault.Recover(&err)
		err = work()
	}()
	if stopped := ctx.Wait(done); stopped != nil {
		return stopped
	}
	return err
}

// Abandon is Detach for work that can be cancelled. If ctx stops first, it cancels the work and returns at once.
func Abandon(ctx *exec.Context, work func(context.Context) error) error {
	call, cancel := context.WithCancel(context.Background())
	defer cancel()
	return Detach(ctx, func() error { return work(call) })
}

// Join is Abandon that returns only once the work has ended, so the work may write to the caller's variables.
func Join(ctx *exec.Context, work func(context.Context) error) error {
	ended := make(chan struct{})
	defer func() { <-ended }()
	return Abandon(ctx, func(call context.Context) error {
		defer close(ended)
		return work(call)
	})
}
