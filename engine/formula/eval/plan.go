// Package eval runs typed formulas over chunks. Whatever a row can observe happens as if it were evaluated alone:
// a node that is not safe runs on exactly the rows that reach it, once each.
package eval

import (
	"sync"
	"sync/atomic"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// Chunk gives a plan its rows.
type Chunk interface {
	// Len is the number of rows.
	Len() int
	// Input returns the formula's input of that index. A plan asks at most once per call, and only when some row
	// needs it. The cell of a whole column is immutable, and stays the same vec.Vector until the column changes:
	// results that depend on it alone are kept until then.
	Input(s *vec.Scratch, index int) vec.Vector
}

// Plan is a formula ready to run. Any number of goroutines may use it at once.
type Plan struct {
	root    *expr.Node
	formula string
	steps   []step       // by node ID
	wholes  []*expr.Node // the whole columns that steps with perTable read
	slots   int
	memos   int
	// tables has, by memo, the one that a worker last completed.
	tables     []atomic.Pointer[codeTable]
	valueMemos int

	lanes [4]lane
}

// lane has idle workers. Threads that shared one would pass its lock, and the workers' memos, between their caches.
type lane struct {
	_     [64]byte
	mutex sync.Mutex
	idle  []*worker
}

// step is how a node is evaluated. Indices start at 1, and 0 means none.
type step struct {
	seen bool
	slot int32 // where a value that is needed twice is kept during a chunk
	// A memo keeps results between chunks: per dictionary code or, with perTable, for all rows.
	memo     int32
	perTable bool
	// A value memo keeps the strings that a function made of one number.
	valueMemo int32
}

// NewPlan plans the evaluation of a node of that formula.
func NewPlan(formula string, root *expr.Node) *Plan {
	p := &Plan{root: root, formula: formula, steps: make([]step, root.ID+1)}
	p.visit(root, false)
	p.tables = make([]atomic.Pointer[codeTable], p.memos+1)
	return p
}

func (p *Plan) visit(n *expr.Node, underMemo bool) {
	st := &p.steps[n.ID]
	if n.Op == expr.Constant {
		return
	}
	if st.slot == 0 && (st.seen || n.Op == expr.Read) {
		p.slots++
		st.slot = int32(p.slots)
	}
	if !underMemo && st.memo == 0 && n.Op != expr.Read && n.Traits&^expr.CanFail == 0 && n.Type != expr.Dynamic {
		if st.perTable = !n.PerRow; st.perTable || readsOneString(n) {
			p.memos++
			st.memo = int32(p.memos)
		}
	}
	if st.seen {
		return
	}
	if st.seen = true; spelledArgument(n) >= 0 {
		p.valueMemos++
		st.valueMemo = int32(p.valueMemos)
	}
	if n.Op == expr.Read && !n.PerRow {
		p.wholes = append(p.wholes, n)
	}
	for _, arg := range n.Args {
		p.visit(arg, underMemo || st.memo != 0)
	}
}

// readsOneString leaves out a column's test for null, which is faster on the codes than looking them up.
func readsOneString(n *expr.Node) bool {
	tested, _ := nullTest(n)
	return n.Sole != nil && n.Sole.Type == dtype.String && tested != n.Sole
}

// PerCode returns the nodes that run once per distinct value of a dictionary column.
func (p *Plan) PerCode() []*expr.Node {
	var found []*expr.Node
	p.Walk(func(n *expr.Node) {
		if st := p.steps[n.ID]; st.memo != 0 && !st.perTable {
			found = append(found, n)
		}
	})
	return found
}

// Walk visits each node once, parents first.
func (p *Plan) Walk(visit func(*expr.Node)) {
	seen := make([]bool, len(p.steps))
	var walk func(n *expr.Node)
	walk = func(n *expr.Node) {
		if !seen[n.ID] {
			seen[n.ID] = true
			visit(n)
			for _, arg := range n.Args {
				walk(arg)
			}
		}
	}
	walk(p.root)
}

// Cost estimates nanoseconds per row, supposing that string columns have few distinct values.
func (p *Plan) Cost() float64 {
	if p.steps[p.root.ID].memo != 0 {
		return lookupCost
	}
	return p.root.Cost
}

// Eval returns the chunk's values, or one that stands for all. They may be in dst, which may be empty.
func (p *Plan) Eval(s *vec.Scratch, chunk Chunk, dst vec.Vector) vec.Vector {
	w := p.start(s, chunk)
	v := w.value(p.root, dst)
	p.finish(w)
	return v
}

// Filter clears the mask's rows where the formula is not true. Rows already clear count as never evaluated.
func (p *Plan) Filter(s *vec.Scratch, chunk Chunk, mask []uint64) {
	w := p.start(s, chunk)
	w.restrict(mask, p.root)
	p.finish(w)
}

// All returns a mask of the chunk's every row.
func All(s *vec.Scratch, chunk Chunk) []uint64 {
	mask := masked.New(s, chunk.Len())
	kernel.MaskAll(mask, chunk.Len())
	return mask
}

func (p *Plan) start(s *vec.Scratch, chunk Chunk) *worker {
	var w *worker
	l := p.laneOf(s)
	l.mutex.Lock()
	if last := len(l.idle) - 1; last >= 0 {
		w, l.idle = l.idle[last], l.idle[:last]
	}
	l.mutex.Unlock()
	if w == nil {
		w = p.newWorker()
		w.memos, w.byValue = make([]memo, p.memos+1), make([]valueMemo, p.valueMemos)
	}
	w.begin(s, chunk)
	return w
}

func (p *Plan) finish(w *worker) {
	l := p.laneOf(w.s)
	w.end()
	l.mutex.Lock()
	l.idle = append(l.idle, w)
	l.mutex.Unlock()
}

func (p *Plan) laneOf(s *vec.Scratch) *lane {
	if s.Ctx == nil {
		return &p.lanes[0]
	}
	return &p.lanes[s.Ctx.Lane%len(p.lanes)]
}
