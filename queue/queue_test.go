package queue_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"deephavengo/queue"
)

// Most tests have string keys, int events, and the handled events as the state.
type (
	options = queue.Options[string, int, []int]
	tx      = queue.Tx[string, int, []int]
	handler = queue.Handler[string, int, []int]
	item    = queue.Item[string, int]
)

type fixture struct {
	*queue.Queue[string, int, []int]
	t *testing.T
}

var errPlanned = errors.New("planned")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, o options) fixture {
	t.Helper()
	if !o.InPlace {
		o.Clone = slices.Clone
	}
	if o.Retry.Backoff == 0 {
		o.Retry.Backoff = time.Microsecond
	}
	o.States = intsCodec
	q, err := queue.Open(o)
	must(t, err)
	t.Cleanup(func() { _ = q.Close() })
	return fixture{q, t}
}

func (f fixture) put(key string, events ...int) {
	f.t.Helper()
	for _, event := range events {
		must(f.t, f.Put(f.t.Context(), key, event))
	}
}

func (f fixture) join() { f.t.Helper(); must(f.t, f.Join(f.t.Context())) }

func (f fixture) joinHeld() {
	f.t.Helper()
	if err := f.Join(f.t.Context()); !errors.Is(err, queue.ErrHeld) {
		f.t.Fatalf("Join returned %v", err)
	}
}

func (f fixture) expect(stage int, key string, want ...int) {
	f.t.Helper()
	if got, _ := f.State(stage, key); !slices.Equal(got, want) {
		f.t.Fatalf("the state of %s is %v, not %v", key, got, want)
	}
}

// recording appends each event to the state, and then runs after.
func recording(after func(t *tx, event int) error) handler {
	return queue.Each(func(t *tx, event *int) error {
		if t.State = append(t.State, *event); after == nil {
			return nil
		}
		return after(t, *event)
	})
}

func failOn(bad int) handler {
	return recording(func(_ *tx, event int) error {
		if event == bad {
			return errPlanned
		}
		return nil
	})
}

func eventually(t *testing.T, met func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !met(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the condition was never met")
		}
	}
}

func TestABlockedKeyHoldsUpNoOther(t *testing.T) {
	q, release := open(t, options{}), make(chan struct{})
	defer close(release)
	q.put("slow", 1, 2)
	var handled atomic.Int32
	must(t, q.Consume(2, recording(func(t *tx, _ int) error {
		if t.Key == "slow" {
			<-release
		}
		handled.Add(1)
		return nil
	})))
	for i := range 500 {
		q.put(fmt.Sprint(i), i)
		if i%10 == 0 {
			eventually(t, func() bool { return int(handled.Load()) == i+1 })
		}
	}
}

// keysInOrder handles everything with one worker, and returns the key of each event.
func keysInOrder(q fixture) (order []string) {
	must(q.t, q.Consume(1, recording(func(t *tx, _ int) error {
		if order = append(order, t.Key); t.Key == "hot" {
			time.Sleep(200 * time.Microsecond) // quicker turns may follow one another
		}
		return nil
	})))
	q.join()
	return order
}

func TestAHotKeyGetsOneBatchPerRound(t *testing.T) {
	q := open(t, options{Batch: 4})
	q.put("hot", make([]int, 100)...)
	for i := range 20 {
		q.put(fmt.Sprint(i), i)
	}
	if rest := keysInOrder(q)[24:]; slices.ContainsFunc(rest, func(key string) bool { return key != "hot" }) {
		t.Fatal("a key waited for more than one batch:", rest)
	}
}

func TestPrioritiesOrderKeysAndStarveNone(t *testing.T) {
	q := open(t, options{Batch: 1})
	q.put("low", 1)
	q.put("normal", 1)
	q.put("high", make([]int, 100)...)
	q.SetPriority("high", queue.High)
	q.SetPriority("low", queue.Low)
	if order := keysInOrder(q); slices.Index(order, "normal") != 7 || slices.Index(order, "low") != 63 {
		t.Fatal(order)
	}
}

func TestCapacityIsExact(t *testing.T) {
	for _, capacity := range []int{2, 10, 5000} {
		q := open(t, options{Capacity: capacity})
		fill := func(key func(int) string) (n int) {
			for ; q.TryPut(key(n), n); n++ {
			}
			return n
		}
		one, others := fill(func(int) string { return "one" }), fill(func(i int) string { return fmt.Sprint(i) })
		if one != capacity/2 || others != capacity/2 {
			t.Fatalf("capacity %d took %d and %d", capacity, one, others)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		if err := q.Put(ctx, "more", 0); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
		cancel()
		var waiting sync.WaitGroup
		waiting.Go(func() { _ = q.Put(t.Context(), "more", 7) })
		must(t, q.Consume(2, recording(nil)))
		waiting.Wait()
		q.join()
		q.expect(0, "more", 7)
	}
}

func TestCloseEndsAWaitingPut(t *testing.T) {
	q, result := open(t, options{Capacity: 1}), make(chan error)
	q.put("a", 1)
	go func() { result <- q.Put(t.Context(), "a", 2) }()
	must(t, q.Close())
	if err := <-result; !errors.Is(err, queue.ErrClosed) {
		t.Fatal(err)
	}
}

func TestPauseAndResume(t *testing.T) {
	q := open(t, options{})
	q.put("a", 1)
	q.Pause("a")
	q.put("a", 2)
	q.put("b", 3)
	must(t, q.Consume(2, recording(nil)))
	q.joinHeld()
	q.expect(0, "a")
	if b := q.Backlog(); len(b) != 1 || b[0].Status != "paused" || b[0].Events != 2 || b[0].Head != 1 {
		t.Fatal(b)
	}
	q.Resume("a")
	q.join()
	q.expect(0, "a", 1, 2)
}

func TestLoadAndDrop(t *testing.T) {
	q, started, release := open(t, options{Batch: 1}), make(chan struct{}), make(chan struct{})
	must(t, q.Load(0, "kept", []int{1}))
	must(t, q.Consume(2, recording(func(t *tx, _ int) error {
		if t.Key == "dropped" {
			close(started)
			<-release
		}
		return nil
	})))
	q.put("kept", 2)
	q.put("dropped", 1, 2)
	<-started
	var once sync.Once
	must(t, q.Drop(t.Context(), func(key string) bool {
		once.Do(func() { close(release) })
		return key == "dropped"
	}))
	q.join()
	q.expect(0, "dropped")
	q.expect(0, "kept", 1, 2)
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, o := range []options{{}, {InPlace: true, Stages: 9}, {InPlace: true, Batch: -1}, {InPlace: true, Path: t.TempDir()}} {
		if _, err := queue.Open(o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}

func Example() {
	q, _ := queue.Open(queue.Options[string, int, int]{})
	defer q.Close() //nolint:errcheck // nothing can fail in memory
	_ = q.Consume(4, queue.Each(func(tx *queue.Tx[string, int, int], size *int) error {
		tx.State += *size
		return nil
	}))
	_ = q.Put(context.Background(), "AAPL", 100)
	_ = q.Put(context.Background(), "AAPL", 20)
	_ = q.Join(context.Background())
	fmt.Println(q.State(0, "AAPL"))
	// Output: 120 true
}
