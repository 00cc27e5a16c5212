package waits

import (
	"context"
	"errors"
	"testing"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
)

func stopped() *exec.Context { return exec.New(func() error { return fault.ErrCancelled }) }

func TestSleepEndsWithItsContext(t *testing.T) {
	ended, end := context.WithCancel(t.Context())
	end()
	if Sleep(ended, time.Hour) || !Sleep(t.Context(), 0) {
		t.Fatal("Sleep reports the wrong cause")
	}
}

func TestAPanicIsAnError(t *testing.T) {
	if err := Join(exec.New(nil), func(context.Context) error { panic("no good") }); !errors.Is(err, fault.ErrBug) {
		t.Fatal(err)
	}
}

func TestAbandonCancelsAndDoesNotWait(t *testing.T) {
	returned := make(chan struct{})
	err := Abandon(stopped(), func(call context.Context) error {
		<-call.Done()
		returned <- struct{}{}
		return nil
	})
	if <-returned; !errors.Is(err, fault.ErrCancelled) {
		t.Fatal(err)
	}
}

func TestJoinCancelsAndWaits(t *testing.T) {
	var ended bool
	err := Join(stopped(), func(call context.Context) error {
		<-call.Done()
		ended = true
		return nil
	})
	if !ended || !errors.Is(err, fault.ErrCancelled) {
		t.Fatal(ended, err)
	}
}

func TestSignalWakesOnlyEarlierWaiters(t *testing.T) {
	var s Signal
	first, second := s.Next(), s.Next()
	s.Fire()
	<-first
	<-second
	select {
	case <-s.Next():
		t.Fatal("a later waiter woke")
	default:
	}
}
