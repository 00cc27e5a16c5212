package queue_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"deephavengo/queue"
)

func TestAFailedEventLeavesNothingAndIsRetriedAtTheHead(t *testing.T) {
	var failures []queue.Failure[string, int]
	q := open(t, options{Stages: 2, OnFailure: func(f queue.Failure[string, int]) { failures = append(failures, f) }})
	q.put("a", 1, 2, 3)
	must(t, q.Consume(2, recording(func(t *tx, event int) error {
		t.Emit("b", 10*event)
		if event == 2 && len(failures) == 0 {
			return errPlanned
		} else if event == 2 && len(failures) == 1 {
			panic("planned")
		}
		return nil
	}), recording(nil)))
	q.join()
	q.expect(0, "a", 1, 2, 3)
	q.expect(1, "b", 10, 20, 30)
	if f := failures[1]; len(failures) != 2 || f.Event != 2 || f.Attempts != 2 || !strings.Contains(f.Err.Error(), "panicked: planned") {
		t.Fatal(failures)
	}
}

func TestBackoffDoubles(t *testing.T) {
	q, start := open(t, options{Retry: queue.Retry{Attempts: 4, Backoff: 5 * time.Millisecond}}), time.Now()
	q.put("a", 1)
	must(t, q.Consume(1, failOn(1)))
	if q.joinHeld(); time.Since(start) < 35*time.Millisecond {
		t.Fatal("the attempts came too soon")
	}
}

func TestAParkedKeyKeepsItsOrder(t *testing.T) {
	q := open(t, options{})
	q.put("a", 1, 2, 3)
	q.put("b", 4)
	must(t, q.Consume(2, failOn(2)))
	q.joinHeld()
	q.expect(0, "b", 4)
	q.Resume("a")
	q.joinHeld()
	q.expect(0, "a", 1)
	if b := q.Backlog(); len(b) != 1 || b[0].Status != "parked" || b[0].Attempts != 5 || !errors.Is(b[0].Err, errPlanned) {
		t.Fatal(b)
	}
	if skipped, err := q.Skip("a"); err != nil || len(skipped) != 1 || skipped[0].Event != 2 {
		t.Fatal(skipped, err)
	}
	q.join()
	q.expect(0, "a", 1, 3)
}

func TestABadEventIsSingledOutOfItsBatch(t *testing.T) {
	q := open(t, options{Retry: queue.Retry{DeadLetter: true}})
	var want []int
	for i := range 100 {
		if q.put("a", i); i != 41 {
			want = append(want, i)
		}
	}
	must(t, q.Consume(2, func(t *tx, events []int) error {
		if t.State = append(t.State, events...); slices.Contains(events, 41) {
			clear(events)
			return errPlanned
		}
		return nil
	}))
	q.join()
	q.expect(0, "a", want...)
	if dead := q.DeadLetters(); len(dead) != 1 || dead[0].Event != 41 || dead[0].Attempts != 5 {
		t.Fatal(dead)
	}
}

func TestAYieldingHandlerKeepsWhatItDid(t *testing.T) {
	q := open(t, options{Retry: queue.Retry{Attempts: 1}})
	must(t, q.PutAll(t.Context(), "a", []int{1, 2, 3}))
	must(t, q.Consume(1, func(t *tx, events []int) error {
		t.State = append(t.State, events[0])
		t.Keep(1)
		t.State = append(t.State, -1)
		return queue.ErrYield
	}))
	q.join()
	q.expect(0, "a", 1, 2, 3)
}

func TestInPlaceStateIsUndone(t *testing.T) {
	q := open(t, options{InPlace: true, Retry: queue.Retry{DeadLetter: true}})
	must(t, q.Load(0, "a", []int{0}))
	q.put("a", 1, 2, 4)
	must(t, q.Consume(1, queue.Each(func(t *tx, event *int) error {
		t.State[0] += *event
		t.OnRollback(func() { t.State[0] -= *event })
		if *event == 2 {
			return errPlanned
		}
		return nil
	})))
	q.join()
	q.expect(0, "a", 5)
}

func TestTheBreakerStopsAStage(t *testing.T) {
	q := open(t, options{Breaker: queue.Breaker{Keys: 3, Cooldown: time.Hour}})
	for i := range 50 {
		q.put(fmt.Sprint(i), 1)
	}
	must(t, q.Consume(1, failOn(1)))
	eventually(t, func() bool { return q.Stages()[0].BreakerOpen })
	must(t, q.Close())
	if tried := slices.DeleteFunc(q.Backlog(), func(k queue.KeyStatus[string, int]) bool { return k.Attempts == 0 }); len(tried) != 3 {
		t.Fatal(tried)
	}
}

func TestTheBreakerClosesAfterASuccess(t *testing.T) {
	q := open(t, options{Breaker: queue.Breaker{Keys: 3, Cooldown: time.Millisecond}, Retry: queue.Retry{Attempts: 1 << 20, MaxBackoff: 1}})
	var healthy atomic.Bool
	for i := range 50 {
		q.put(fmt.Sprint(i), 1)
	}
	must(t, q.Consume(3, recording(func(*tx, int) error {
		if healthy.Load() {
			return nil
		}
		return errPlanned
	})))
	eventually(t, func() bool { return q.Stages()[0].BreakerOpen })
	healthy.Store(true)
	if q.join(); q.Stages()[0] != (queue.StageStatus{Handled: 50}) {
		t.Fatal(q.Stages())
	}
}

func TestHandlersPutIntoAFullQueue(t *testing.T) {
	q := open(t, options{Capacity: 1})
	must(t, q.Consume(1, queue.Each(func(t *tx, depth *int) error {
		if *depth > 0 {
			t.Put("a", *depth-1)
			t.Put("b", *depth-1)
		}
		return nil
	})))
	q.put("a", 8)
	if q.join(); q.Stages()[0].Handled != 511 {
		t.Fatal(q.Stages())
	}
}
