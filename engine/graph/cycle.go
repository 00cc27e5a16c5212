package graph

import (
	"fmt"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
)

// parallelRows is the least input, in rows over all nodes of a level, that repays waking other threads.
const parallelRows = 16 << 10

// cycle is the state of the running cycle. Its slices are reused.
type cycle struct {
	ctx       *exec.Context
	start     time.Time
	levels    [][]*Node
	listeners []*Node
	ran       []*Node
	after     []func()
	updating  bool
	// alone is set while a node runs that may ask for other nodes to be brought up to date.
	alone bool
}

// Step runs one cycle on the calling goroutine, if any source has data.
func (g *Graph) Step(ctx *exec.Context) error {
	if ctx.Locked {
		return fault.Input("cannot run a cycle from a listener, from a formula or while holding the graph's lock")
	}
	return g.step(ctx, true)
}

func (g *Graph) step(caller *exec.Context, update bool) (err error) {
	defer fault.Recover(&err)
	if err := acquire(caller, g.stepping, 1); err != nil {
		return err
	}
	defer g.stepping.Release(1)
	if g.idle(update) {
		return nil
	}
	if err := acquire(caller, g.lock, everyShare); err != nil {
		return err
	}
	held := int64(everyShare)
	defer func() { g.lock.Release(held) }()
	g.closeRetired()
	if !update || g.stopped.Load() || !g.begin() {
		return nil
	}
	c := &g.cycle
	g.updateTables()
	if len(c.listeners) > 0 {
		// Other threads may read meanwhile, so a listener can wait for one of them.
		g.lock.Release(everyShare - 1)
		held = 1
		g.runListeners()
		g.publish()
		g.lock.Release(1)
		held = 0
		if err := acquire(c.ctx, g.lock, everyShare); err != nil {
			return nil // the graph was stopped
		}
		held = everyShare
	} else {
		g.publish()
	}
	for _, n := range c.ran {
		n.Behaviour.Commit()
		clear(n.fired)
		n.fired = n.fired[:0]
	}
	clear(c.ran)
	c.ran = c.ran[:0]
	g.closeRetired()
	return nil
}

func (g *Graph) idle(update bool) bool {
	g.inbox.Lock()
	defer g.inbox.Unlock()
	return len(g.retired) == 0 && (!update || len(g.woken) == 0)
}

func (g *Graph) begin() bool {
	g.inbox.Lock()
	defer g.inbox.Unlock()
	if len(g.woken) == 0 {
		return false
	}
	g.count.Add(1)
	g.cycle.start = time.Now()
	g.cycle.ctx = exec.New(func() error {
		if g.stopped.Load() {
			return fault.ErrCancelled
		}
		return nil
	})
	g.cycle.ctx.Tuning, g.cycle.ctx.Locked = g.Tuning, true
	for _, n := range g.woken {
		if n.woken = false; n.Behaviour != nil {
			g.schedule(n)
		}
	}
	clear(g.woken)
	g.woken = g.woken[:0]
	return true
}

func (g *Graph) schedule(n *Node) {
	if n.pending || n.Err() != nil {
		return
	}
	n.pending = true
	if n.role == Listener {
		g.cycle.listeners = append(g.cycle.listeners, n)
	} else {
		g.enqueue(n)
	}
}

func (g *Graph) enqueue(n *Node) {
	c := &g.cycle
	for len(c.levels) <= n.level {
		c.levels = append(c.levels, nil)
	}
	c.levels[n.level] = append(c.levels[n.level], n)
}

func (g *Graph) updateTables() {
	c := &g.cycle
	c.updating = true
	defer func() { c.updating = false }()
	for level := 0; level < len(c.levels); level++ {
		if len(c.levels[level]) == 0 {
			continue
		}
		// Nodes that run alone go first, since they may raise the level of others.
		for i := 0; i < len(c.levels[level]); i++ { //nolint:intrange // the level may grow meanwhile
			if n := c.levels[level][i]; n.pending && n.level == level && n.role == Alone {
				g.runAlone(n)
			}
		}
		together := c.levels[level][:0]
		for _, n := range c.levels[level] {
			if n.pending && n.level > level {
				g.enqueue(n)
			} else if n.pending {
				together = append(together, n)
			}
		}
		g.runTogether(together)
		clear(c.levels[level])
		c.levels[level] = c.levels[level][:0]
	}
}

func (g *Graph) runAlone(n *Node) {
	c := &g.cycle
	wasAlone := c.alone
	c.alone = true
	g.update(c.ctx, n)
	c.alone = wasAlone
	g.finish(n)
}

func (g *Graph) runTogether(nodes []*Node) {
	rows := 0
	for _, n := range nodes {
		for _, parent := range n.fired {
			rows += parent.rows
		}
	}
	if len(nodes) > 1 && rows >= parallelRows*g.Tuning.ChunkRows/4096 {
		// The only possible error is that the graph was stopped.
		_ = exec.For(g.cycle.ctx, len(nodes), func(ctx *exec.Context, _, i int) error {
			g.update(ctx, nodes[i])
			return nil
		})
	} else {
		for _, n := range nodes {
			g.update(g.cycle.ctx, n)
		}
	}
	for _, n := range nodes {
		g.finish(n)
	}
}

func (g *Graph) update(ctx *exec.Context, n *Node) {
	n.rows = 0
	for _, parent := range n.fired {
		if err := parent.Err(); err != nil {
			g.fail(ctx, n, err)
			return
		}
	}
	start := time.Now()
	n.running = true
	err := func() (err error) {
		defer fault.Recover(&err)
		n.rows, err = n.Behaviour.Update(ctx)
		return err
	}()
	n.running = false
	n.stats = Stats{n.stats.Updates + 1, n.stats.Rows + int64(n.rows), n.stats.Time + time.Since(start)}
	if err != nil {
		if !g.stopped.Load() {
			g.OnFailure(n.Label, err)
		}
		g.fail(ctx, n, fmt.Errorf("%s failed: %w", n.Label, err))
	}
}

func (g *Graph) fail(ctx *exec.Context, n *Node, cause error) {
	n.failure.Store(&cause)
	var ignored error // a node that has failed has nowhere to report a second failure
	defer fault.Recover(&ignored)
	n.Behaviour.Failed(ctx, cause)
}

func (g *Graph) finish(n *Node) {
	n.pending = false
	g.cycle.ran = append(g.cycle.ran, n)
	if n.rows == 0 && n.Err() == nil {
		return
	}
	g.topology.Lock()
	defer g.topology.Unlock()
	reached := n.children
	if n.Selective && n.Err() == nil {
		reached, n.chosen = n.chosen, nil
	}
	for _, child := range reached {
		if child.Err() == nil {
			child.fired = append(child.fired, n)
			g.schedule(child)
		}
	}
}

// settleAll runs the nodes and their ancestors ahead of their turn, for code that reads them in mid-cycle.
func (g *Graph) settleAll(nodes []*Node) error {
	if !g.cycle.updating {
		return nil
	}
	if !g.cycle.alone {
		return fault.Input("a live table cannot be used from inside this operation's update")
	}
	for _, n := range nodes {
		if n.settledAt == g.Cycles() {
			continue
		}
		if n.running {
			return fault.Input("%s cannot use its own result, or a table derived from it, while it updates", n.Label)
		}
		if err := g.settleAll(n.Parents()); err != nil {
			return err
		}
		if n.pending {
			g.runAlone(n)
		}
		n.settledAt = g.Cycles()
	}
	return nil
}

// AfterListeners, called from a listener, runs task when the cycle's other listeners have run. Deltas are still
// readable then.
func (g *Graph) AfterListeners(task func()) { g.cycle.after = append(g.cycle.after, task) }

func (g *Graph) runListeners() {
	c := &g.cycle
	listeners := c.listeners
	defer func() {
		clear(listeners)
		c.listeners, c.after = listeners[:0], nil
	}()
	for _, n := range listeners {
		g.update(c.ctx, n)
		g.finish(n)
	}
	for _, task := range c.after {
		task()
	}
}

func (g *Graph) publish() {
	for _, n := range g.cycle.ran {
		if n.rows > 0 || n.Err() != nil {
			n.version.Store(g.Cycles())
		}
	}
	g.tellWatchers()
	g.published.Store(g.Cycles())
	g.announce()
}

// Flush blocks until a cycle has taken in all that woke a node before the call, and its listeners have run. It returns
// at once where that could never happen: in manual mode, and when the caller holds the lock.
func (g *Graph) Flush(ctx *exec.Context) error {
	if ctx.Locked || g.Manual() {
		return nil
	}
	return g.AwaitCycle(ctx, g.DueCycle())
}

// DueCycle is the number of the cycle that takes in the last of what has woken a node so far.
func (g *Graph) DueCycle() uint64 {
	g.inbox.Lock()
	defer g.inbox.Unlock()
	if len(g.woken) > 0 {
		return g.Cycles() + 1
	}
	return g.Cycles()
}

// AwaitCycle blocks until the listeners of that cycle have run, in manual mode too.
func (g *Graph) AwaitCycle(ctx *exec.Context, number uint64) error {
	_, err := g.Await(ctx, -1, func() bool { return g.published.Load() >= number })
	return err
}
