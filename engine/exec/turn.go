package derive

import "deephavengo/engine/exec"

// turn is a lock whose waiters can be interrupted, since its holder may run foreign code for any length of time.
type turn chan struct{}

func newTurn() turn {
	t := make(turn, 1)
	t.give()
	return t
}

func (t turn) take(ctx *exec.Context) error {
	select {
	case <-t:
		return nil
	default:
		return ctx.Wait(t)
	}
}

func (t turn) give() { t <- struct{}{} }
