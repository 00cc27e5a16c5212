package exec

import "deephavengo/engine/fault"

// Turn is a lock whose waiters can be stopped, for a holder that may work or run foreign code for any length of time.
type Turn struct {
	free chan struct{}
	// outer is the turn that the holder took before this one.
	outer *Turn
}

// NewTurn returns a turn that nobody holds.
func NewTurn() *Turn {
	t := &Turn{free: make(chan struct{}, 1)}
	t.free <- struct{}{}
	return t
}

// Take waits for the turn. It refuses a call made on behalf of the holder, which would wait for ever.
func (t *Turn) Take(ctx *Context) error {
	for held := ctx.Turn; held != nil; held = held.outer {
		if held == t {
			return fault.Input("a function cannot read the table that it is computing")
		}
	}
	select {
	case <-t.free:
	default:
		if err := ctx.Wait(t.free); err != nil {
			return err
		}
	}
	t.outer, ctx.Turn = ctx.Turn, t
	return nil
}

// Give ends the turn, which is the last that the context took.
func (t *Turn) Give(ctx *Context) {
	t.outer, ctx.Turn = nil, t.outer
	t.free <- struct{}{}
}
