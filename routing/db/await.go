package db

import (
	"context"
	"errors"
	"io"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
)

// detach runs work that goes on even if ctx stops.
func detach(ctx *exec.Context, work func() error) error {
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

// await runs work with a context that ends when ctx stops.
func await(ctx *exec.Context, work func(context.Context) error) error {
	call, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	defer func() { cancel(); <-ended }()
	return detach(ctx, func() error {
		defer close(ended)
		return work(call)
	})
}

func closeInto(err *error, c io.Closer) { *err = errors.Join(*err, c.Close()) }
