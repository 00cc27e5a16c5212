package graph

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// CycleStats is the work of one cycle, listeners included.
type CycleStats struct {
	Number uint64
	Start  time.Time
	Time   time.Duration
	// Nodes is how many nodes ran, and Rows how many rows changed in them.
	Nodes, Rows int
}

// Nodes returns the nodes in the order of their making. They are valid while the caller holds the lock.
func (g *Graph) Nodes() []*Node {
	g.topology.Lock()
	defer g.topology.Unlock()
	return slices.SortedFunc(maps.Keys(g.nodes), func(a, b *Node) int { return cmp.Compare(a.ID, b.ID) })
}

// WatchCycles calls watch at the end of each cycle, on the cycle's goroutine, until stop is called. Watch must not
// call the graph.
func (g *Graph) WatchCycles(watch func(CycleStats)) (stop func()) {
	g.topology.Lock()
	defer g.topology.Unlock()
	g.watchers = append(g.watchers, &watch)
	return func() {
		g.topology.Lock()
		defer g.topology.Unlock()
		g.watchers = slices.DeleteFunc(g.watchers, func(other *func(CycleStats)) bool { return other == &watch })
	}
}

func (g *Graph) tellWatchers() {
	g.topology.Lock()
	defer g.topology.Unlock()
	if len(g.watchers) == 0 {
		return
	}
	stats := CycleStats{Number: g.Cycles(), Start: g.cycle.start, Time: time.Since(g.cycle.start), Nodes: len(g.cycle.ran)}
	for _, n := range g.cycle.ran {
		stats.Rows += n.rows
	}
	for _, watch := range g.watchers {
		(*watch)(stats)
	}
}

func (g *Graph) enrol(n *Node) {
	g.topology.Lock()
	defer g.topology.Unlock()
	g.lastID++
	n.ID, g.nodes[n] = g.lastID, struct{}{}
}

func (g *Graph) forget(n *Node) {
	g.topology.Lock()
	defer g.topology.Unlock()
	delete(g.nodes, n)
}
