package exec

import (
	"sync/atomic"

	"deephavengo/engine/fault"
)

// Turn is a lock whose waiters can be stopped, for a holder that may work or run foreign code for any length of time.
type Turn struct {
	free chan struct{}
	// holder is the holder's Context.Reader, or 0.
	holder atomic.Uint64
}

// NewTurn returns a turn that nobody holds.
func NewTurn() *Turn {
	t := &Turn{free: make(chan struct{}, 1)}
	t.Give()
	return t
}

// Take waits for the turn. It refuses a call from the holder's own thread, which would wait for ever.
func (t *Turn) Take(ctx *Context) error {
	select {
	case <-t.free:
	default:
		if ctx.Reader != 0 && ctx.Reader == t.holder.Load() {
			return fault.Input("a function cannot read the table that it is computing")
		}
		if err := ctx.Wait(t.free); err != nil {
			return err
		}
	}
	t.holder.Store(ctx.Reader)
	return nil
}

// Give ends the turn.
func (t *Turn) Give() {
	t.holder.Store(0)
	t.free <- struct{}{}
}
