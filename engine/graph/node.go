package graph

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
)

// Role says when in a cycle a node runs, and on which goroutine.
type Role uint8

// The roles.
const (
	// Parallel nodes may run at the same time as others.
	Parallel Role = iota
	// Alone is for nodes that call foreign code, build tables or change their parents. Nothing else runs meanwhile.
	Alone
	// Listener nodes run in turn, after every table is up to date.
	Listener
)

// Behaviour is what a node does. The graph calls it with the lock held.
type Behaviour interface {
	// Update runs at most once in a cycle, after a parent changed or the node was woken. It returns the number of
	// rows that changed.
	Update(ctx *exec.Context) (rows int, err error)
	// Failed is told, once, that the node or an ancestor failed. Update is not called again.
	Failed(ctx *exec.Context, err error)
	// Commit ends each cycle in which Update ran.
	Commit()
	// Close frees the node's state, between cycles.
	Close()
}

// Node is a vertex of the graph. It holds its parents, and lives until its last release.
type Node struct {
	mem.Ref
	Behaviour Behaviour
	// ID rises with each node of the graph.
	ID int64
	// Label names the node in reports.
	Label string
	// OnObserved, if set, is called once, when the node or a descendant is first read, awaited or listened to.
	OnObserved func()

	// Kept, if set, is set before any other goroutine knows the node.
	Kept *Kept

	// Selective makes a change reach only the children that Update names with Choose. A failure reaches all.
	Selective bool

	graph *Graph
	role  Role
	level int
	// parents counts the references to each parent. It, children and level are guarded by the graph's topology lock.
	parents  map[*Node]int
	children []*Node
	// placeIn is the node's position among each parent's children.
	placeIn map[*Node]int

	// State of the running cycle.
	fired     []*Node
	chosen    []*Node
	pending   bool
	running   bool
	settledAt uint64
	rows      int

	woken    bool // guarded by the graph's inbox lock
	observed atomic.Bool
	failure  atomic.Pointer[error]
	version  atomic.Uint64
	stats    Stats
	// seen has, for each reader, the last cycle whose result it saw.
	seen     map[uint64]uint64
	seenLock sync.Mutex
	alarm    *time.Timer
}

// Stats is the work that a node has done.
type Stats struct {
	Updates, Rows int64
	Time          time.Duration
}

// Attach adds a node, which first runs in the next cycle. The caller holds the lock, unless there are no parents.
func (g *Graph) Attach(label string, role Role, behaviour Behaviour, parents ...*Node) *Node {
	n := &Node{Behaviour: behaviour, Label: label, graph: g, role: role, parents: map[*Node]int{}, placeIn: map[*Node]int{}}
	n.OnFree(func() { g.retire(n) })
	for _, parent := range parents {
		n.AddParent(parent)
	}
	g.enrol(n)
	return n
}

// AddParent makes n depend on parent. A node that calls it from Update is Alone, and has entered the parent.
func (n *Node) AddParent(parent *Node) {
	parent.Retain()
	if n.observed.Load() {
		parent.Observe()
	}
	n.graph.topology.Lock()
	defer n.graph.topology.Unlock()
	if n.parents[parent]++; n.parents[parent] == 1 {
		n.placeIn[parent] = len(parent.children)
		parent.children = append(parent.children, n)
		n.raiseAbove(parent)
	}
}

func (n *Node) raiseAbove(parent *Node) {
	if n.level <= parent.level {
		n.level = parent.level + 1
		for _, child := range n.children {
			child.raiseAbove(n)
		}
	}
}

// DropParent undoes one AddParent. The parent stays readable until the cycle ends.
func (n *Node) DropParent(parent *Node) {
	n.graph.topology.Lock()
	if n.parents[parent]--; n.parents[parent] == 0 {
		last := len(parent.children) - 1
		moved, place := parent.children[last], n.placeIn[parent]
		parent.children[place], moved.placeIn[parent] = moved, place
		parent.children = slices.Delete(parent.children, last, last+1)
		delete(n.parents, parent)
		delete(n.placeIn, parent)
	}
	n.graph.topology.Unlock()
	parent.Release()
}

// Parents lists each parent once for each AddParent.
func (n *Node) Parents() []*Node {
	n.graph.topology.Lock()
	defer n.graph.topology.Unlock()
	var list []*Node
	for parent, count := range n.parents {
		for range count {
			list = append(list, parent)
		}
	}
	return list
}

// Graph returns the node's graph.
func (n *Node) Graph() *Graph { return n.graph }

// Choose, called at most once for a child during a selective node's Update, makes the child run in this cycle.
func (n *Node) Choose(child *Node) { n.chosen = append(n.chosen, child) }

// Fired returns, during Update, the parents that changed in this cycle.
func (n *Node) Fired() []*Node { return n.fired }

// Err returns why the node failed, or nil.
func (n *Node) Err() error {
	if err := n.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Version is the number of the last cycle that changed or failed the node, once that cycle's listeners have run.
func (n *Node) Version() uint64 { return n.version.Load() }

// Stats needs the lock.
func (n *Node) Stats() Stats { return n.stats }

// Charge adds time that was spent for the node outside its Update, on the cycle's goroutine.
func (n *Node) Charge(spent time.Duration) { n.stats.Time += spent }

// Wake asks for a cycle in which the node runs. Any goroutine may call it, and it never blocks.
func (n *Node) Wake() {
	g := n.graph
	g.inbox.Lock()
	if !n.woken {
		n.woken, g.woken = true, append(g.woken, n)
	}
	g.inbox.Unlock()
	g.signal()
}

// WakeIn is Wake after a delay, in place of the one asked for before. Only the node's maker and its Update call it.
func (n *Node) WakeIn(delay time.Duration) {
	n.graph.inbox.Lock()
	defer n.graph.inbox.Unlock()
	if n.alarm == nil {
		n.alarm = time.AfterFunc(delay, n.Wake)
	} else {
		n.alarm.Reset(delay)
	}
}

// Observed reports whether Observe was called on the node or a descendant.
func (n *Node) Observed() bool { return n.observed.Load() }

// Observe records that somebody looks at the node's rows.
func (n *Node) Observe() {
	if n.observed.Load() || n.observed.Swap(true) {
		return
	}
	if n.OnObserved != nil {
		n.OnObserved()
	}
	for _, parent := range n.Parents() {
		parent.Observe()
	}
}
