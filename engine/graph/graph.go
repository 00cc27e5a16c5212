// Package graph runs cycles: it updates each node whose parents changed, parents first. Readers see whole cycles only.
package graph

import (
	"context"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
)

// everyShare is the weight of the exclusive lock; a reader takes 1.
const everyShare = 1 << 30

// watchFor is how long a busy graph looks out for more work before it sleeps: a few times the cost of waking it.
const watchFor = 100 * time.Microsecond

// Graph is a set of live tables that tick together. An idle graph uses no CPU.
type Graph struct {
	// Tuning and OnFailure are set before the graph is used.
	Tuning exec.Tuning
	// OnFailure is told of each node that fails by itself, with the lock held.
	OnFailure func(label string, err error)

	// lock is first come, first served, so that readers run between cycles however busy the graph is.
	lock      *semaphore.Weighted
	stepping  *semaphore.Weighted
	topology  sync.Mutex // also guards nodes, lastID and watchers
	nodes     map[*Node]struct{}
	lastID    int64
	watchers  []*func(CycleStats)
	cycle     cycle
	count     atomic.Uint64
	published atomic.Uint64 // the last cycle whose listeners have run

	inbox    sync.Mutex
	woken    []*Node
	retired  []*Node
	finished chan struct{} // closed when a cycle's listeners have run; made on demand

	start       sync.Once
	work        chan struct{}
	manual      atomic.Bool
	wokeWaiter  atomic.Bool
	stopped     atomic.Bool
	minInterval atomic.Int64
}

// New returns a graph that starts a cycle as soon as a source has data.
func New() *Graph {
	return &Graph{
		Tuning:    exec.New(nil).Tuning,
		OnFailure: func(label string, err error) { slog.Error("table failed", "table", label, "cause", err) },
		lock:      semaphore.NewWeighted(everyShare),
		stepping:  semaphore.NewWeighted(1),
		nodes:     map[*Node]struct{}{},
		work:      make(chan struct{}, 1),
	}
}

// SetManual turns automatic cycles off or on. While they are off, only Step runs one.
func (g *Graph) SetManual(manual bool) {
	g.manual.Store(manual)
	g.signal()
}

// Manual reports whether automatic cycles are off.
func (g *Graph) Manual() bool { return g.manual.Load() }

// SetMinInterval sets the least time from the start of one automatic cycle to the start of the next.
func (g *Graph) SetMinInterval(interval time.Duration) {
	g.minInterval.Store(int64(interval))
	g.signal()
}

// Cycles is the number of cycles begun.
func (g *Graph) Cycles() uint64 { return g.count.Load() }

// Stop ends all ticking for good. It interrupts a running cycle, and waits for it unless ctx is stopped first.
func (g *Graph) Stop(ctx *exec.Context) error {
	g.stopped.Store(true)
	g.signal()
	g.announce()
	if ctx.Locked {
		return nil
	}
	if err := acquire(ctx, g.stepping, 1); err != nil {
		return err
	}
	g.stepping.Release(1)
	return nil
}

func (g *Graph) signal() {
	g.start.Do(func() { go g.run() })
	select {
	case g.work <- struct{}{}:
	default:
	}
}

func (g *Graph) run() {
	// Foreign code in listeners keeps state per thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var lastStart time.Time
	for busy := false; ; {
		// A goroutine that this one has just woken waits for its core, so it must not watch then.
		busy = g.awaitWork(!g.wokeWaiter.Swap(false) && busy)
		if g.stopped.Load() {
			return
		}
		early := time.Duration(g.minInterval.Load()) - time.Since(lastStart)
		if early > 0 {
			time.AfterFunc(early, g.signal)
			<-g.work
			g.signal()
			continue
		}
		lastStart = time.Now()
		if err := g.step(exec.New(nil), !g.manual.Load()); err != nil {
			g.OnFailure("the update graph", err)
		}
	}
}

// awaitWork reports whether work came soon. If it did last time too, it watches for it before it sleeps.
func (g *Graph) awaitWork(busy bool) bool {
	start := time.Now()
	for busy && time.Since(start) < watchFor {
		select {
		case <-g.work:
			return true
		default:
		}
	}
	<-g.work
	return time.Since(start) < watchFor && g.Tuning.Workers > 1
}

// Lock takes the lock, shared or exclusive, for as long as the caller likes. While it is held no cycle advances, and
// the holder's calls must set Context.Locked.
func (g *Graph) Lock(ctx *exec.Context, exclusive bool) (unlock func(), err error) {
	weight := int64(1)
	if exclusive {
		weight = everyShare
	}
	if err := acquire(ctx, g.lock, weight); err != nil {
		return nil, err
	}
	return func() { g.lock.Release(weight) }, nil
}

// Enter makes the nodes safe to read and to build on until leave is called. It takes the lock if the call does not
// hold it. From within a cycle it first brings the nodes up to date.
func (g *Graph) Enter(ctx *exec.Context, nodes ...*Node) (leave func(), err error) {
	if ctx.Locked {
		return func() {}, g.settleAll(nodes)
	}
	if err := acquire(ctx, g.lock, 1); err != nil {
		return nil, err
	}
	ctx.Locked = true
	return func() {
		ctx.Locked = false
		g.lock.Release(1)
	}, nil
}

func acquire(ctx *exec.Context, lock *semaphore.Weighted, weight int64) error {
	if lock.TryAcquire(weight) {
		return nil
	}
	// Waiting in another goroutine keeps the place in the queue while this one watches for an interrupt.
	waiting, cancel := context.WithCancel(context.Background())
	defer cancel()
	var acquired bool
	done := make(chan struct{})
	go func() {
		acquired = lock.Acquire(waiting, weight) == nil
		close(done)
	}()
	err := ctx.Wait(done)
	if err != nil {
		cancel()
		if <-done; acquired {
			lock.Release(weight)
		}
	}
	return err
}

// Await blocks until done is true, checking after each cycle. It reports false once the timeout has passed, unless
// that is negative.
func (g *Graph) Await(ctx *exec.Context, timeout time.Duration, done func() bool) (bool, error) {
	var expired atomic.Bool
	if timeout >= 0 {
		defer time.AfterFunc(timeout, func() {
			expired.Store(true)
			g.announce()
		}).Stop()
	}
	for {
		g.inbox.Lock()
		if g.finished == nil {
			g.finished = make(chan struct{})
		}
		finished := g.finished
		g.inbox.Unlock()
		switch {
		case done():
			return true, nil
		case ctx.Locked:
			return false, fault.Input("cannot wait for an update from a listener or a formula: the update would wait for it in turn")
		case g.stopped.Load():
			return false, fault.Input("the update graph has stopped")
		case expired.Load():
			return false, nil
		}
		if err := ctx.Wait(finished); err != nil {
			return false, err
		}
		if err := ctx.Err(); err != nil {
			return false, err
		}
	}
}

func (g *Graph) announce() {
	g.inbox.Lock()
	defer g.inbox.Unlock()
	if g.finished != nil {
		g.wokeWaiter.Store(true)
		close(g.finished)
		g.finished = nil
	}
}

// retire frees a node at once if nothing holds the lock, else between cycles. It never waits.
func (g *Graph) retire(n *Node) {
	g.inbox.Lock()
	g.retired = append(g.retired, n)
	g.inbox.Unlock()
	if !g.stepping.TryAcquire(1) {
		g.signal()
		return
	}
	defer g.stepping.Release(1)
	if !g.lock.TryAcquire(everyShare) {
		g.signal()
		return
	}
	defer g.lock.Release(everyShare)
	g.closeRetired()
}

func (g *Graph) closeRetired() {
	for {
		g.inbox.Lock()
		retired := g.retired
		g.retired = nil
		g.inbox.Unlock()
		if len(retired) == 0 {
			return
		}
		for _, n := range retired {
			if n.alarm != nil {
				n.alarm.Stop()
			}
			g.forget(n)
			n.Behaviour.Close()
			n.Behaviour = nil
			for _, parent := range n.Parents() {
				n.DropParent(parent)
			}
		}
	}
}
