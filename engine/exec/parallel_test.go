package exec

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func withWorkers(poll func() error) *Context {
	ctx := New(poll)
	ctx.Workers = 4
	return ctx
}

func TestEachTaskRunsOnceAndTheFirstErrorWins(t *testing.T) {
	var runs [500]atomic.Int32
	err := For(withWorkers(nil), len(runs), func(_ *Context, _, i int) error {
		if runs[i].Add(1); i >= 300 {
			return fmt.Errorf("task %d", i)
		}
		return nil
	})
	for i := range 301 {
		if runs[i].Load() != 1 {
			t.Fatalf("task %d ran %d times", i, runs[i].Load())
		}
	}
	if err == nil || err.Error() != "task 300" {
		t.Fatalf("error %v", err)
	}
}

func TestPanicBecomesAnError(t *testing.T) {
	err := For(withWorkers(nil), 100, func(*Context, int, int) error { panic("broken") })
	if err == nil || !strings.Contains(err.Error(), "broken") {
		t.Fatalf("error %v", err)
	}
}

func TestInterruptStopsAllWorkers(t *testing.T) {
	interrupt := errors.New("interrupt")
	err := For(withWorkers(func() error { return interrupt }), 8, func(ctx *Context, _, _ int) error {
		for ; ; time.Sleep(time.Millisecond) {
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	})
	if !errors.Is(err, interrupt) {
		t.Fatalf("error %v", err)
	}
}
