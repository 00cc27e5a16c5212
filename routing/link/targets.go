package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
	"deephavengo/routing/config"
	"deephavengo/routing/store"
)

const (
	// behindTime is how long servers get to fetch the rows that they lack from each other.
	behindTime = 5 * time.Second
	// lagPause is the wait before asking a server again that cannot take the next rows yet.
	lagPause = 20 * time.Millisecond
	callTime = time.Minute
	// surveyTime is how long the other servers have to tell a new writer how far they are.
	surveyTime = 3 * time.Second
	// checkEvery is how often a writer looks whether it is stuck.
	checkEvery = 250 * time.Millisecond
)

// target is what a writer knows of a server's copy.
type target struct {
	known  bool
	rows   int64
	sealed bool
	// slow is set while a call takes so long that acknowledgements do not wait for it.
	slow    bool
	problem error
}

// supervise keeps a goroutine for each server that accepts the location.
func (w *Writer) supervise(ctx context.Context) {
	var senders Crew[string]
	configs, checks := w.network.Source.Watch(ctx), time.NewTicker(checkEvery)
	defer checks.Stop()
	for open := true; open; {
		var c *config.Config
		select {
		case c, open = <-configs:
		case <-checks.C:
		}
		w.mutex.Lock()
		if c != nil {
			w.retarget(ctx, c, &senders)
		}
		if w.failure = cmp.Or(w.failure, w.stuck()); !open {
			w.failure = cmp.Or(w.failure, errWriterClosed)
		}
		w.settle()
		w.mutex.Unlock()
	}
}

func (w *Writer) retarget(ctx context.Context, c *config.Config, senders *Crew[string]) {
	var names []string
	if aggregator := c.Aggregator(Locate(c, w.location)); aggregator != nil && w.options.ViaAggregator {
		names = append(names, aggregator.Name)
	} else {
		for _, s := range c.Acceptors(Locate(c, w.location)) {
			names = append(names, s.Name)
		}
	}
	maps.DeleteFunc(w.targets, func(name string, _ *target) bool { return !slices.Contains(names, name) })
	senders.Keep(ctx, names, func(name string) func(context.Context) {
		t := &target{known: w.options.Fresh && w.base == 0 && w.acknowledged == 0}
		w.targets[name] = t
		return func(ctx context.Context) { w.feed(ctx, name, t) }
	})
}

// stuck returns why the writer should give up, or nil.
func (w *Writer) stuck() error {
	if len(w.waiting) == 0 {
		return nil
	}
	waited, behind := time.Since(w.progressedAt), false
	var causes []error
	for name, t := range w.targets {
		switch {
		case t.problem != nil:
			causes = append(causes, t.problem)
		case t.sealed:
			causes = append(causes, fmt.Errorf("%s waits for a merge that stopped; run it again", name))
		case t.known && t.rows < w.windowStart():
			causes, behind = append(causes, fmt.Errorf("%s has only %d of the rows before them", name, t.rows)), true
		}
	}
	switch patience := w.options.Patience; {
	case patience > 0 && waited > patience:
		return fault.Input("no server has stored the rows of %v within %v: %w", w.location, patience,
			cmp.Or(errors.Join(causes...), errors.New("none that accepts them has answered")))
	case patience == 0 && waited > behindTime && behind && len(causes) == len(w.targets):
		return ErrBehind
	}
	return nil
}

// heardEnough reports whether a new writer knows where to resume.
func (w *Writer) heardEnough() bool {
	some, all := false, true
	for _, t := range w.targets {
		some, all = some || t.known, all && (t.known || t.slow || t.problem != nil)
	}
	return some && all
}

// due returns the blocks that a target can take next.
func (w *Writer) due(t *target) []block.Block {
	if !t.known || t.sealed || t.rows < w.windowStart() {
		return nil
	}
	rest, n := w.window[sort.Search(len(w.window), func(i int) bool { return w.window[i].End() > t.rows }):], 0
	for bytes := 0; n < len(rest) && bytes < callBytes; n++ {
		bytes += len(rest[n])
	}
	return slices.Clone(rest[:n])
}

// feed sends a target what it lacks, one call at a time, so that blocks gather while it syncs.
func (w *Writer) feed(ctx context.Context, name string, t *target) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	needed := func() bool { return !t.known || len(w.window) > 0 && t.rows < w.next-w.base }
	for w.await(waiter(ctx), needed) == nil && w.failure == nil && ctx.Err() == nil {
		l, blocks, server := w.location, w.due(t), w.network.Server(name)
		status, err := w.call(ctx, t, func(ctx context.Context) (store.Status, error) { return server.Append(ctx, l, blocks) })
		pause := time.Duration(0)
		switch {
		case l != w.location || ctx.Err() != nil:
		case err != nil:
			if _, remote := server.(peer); !remote && w.options.Patience > 0 && len(w.targets) == 1 && !errors.Is(err, ErrUnreachable) {
				w.failure = err
			} else if t.problem == nil {
				w.network.Log.Warn("a server does not take rows; trying again", "server", name, "location", l.String(), "error", err)
			}
			t.problem, pause = err, retryPause
		case status.State >= store.Closed:
			w.nextGeneration(status.Final.Progress)
		default:
			if t.known && status.Rows == t.rows {
				pause = lagPause
			} else if status.Rows > t.rows {
				w.progressedAt = time.Now()
			}
			*t = target{known: true, rows: status.Rows, sealed: status.State == store.Sealed}
			w.learn(status.Progress)
		}
		if w.settle(); pause > 0 {
			w.mutex.Unlock()
			waits.Sleep(ctx, pause)
			w.mutex.Lock()
		}
	}
}

// call releases the mutex while a target answers.
func (w *Writer) call(ctx context.Context, t *target, ask func(context.Context) (store.Status, error)) (_ store.Status, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	straggling := time.AfterFunc(stragglerTime, func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		t.slow = t.slow || ctx.Err() == nil
		w.settle()
	})
	defer straggling.Stop()
	w.mutex.Unlock()
	defer func() {
		w.mutex.Lock()
		t.slow = false
	}()
	defer fault.Recover(&err)
	return ask(ctx)
}
