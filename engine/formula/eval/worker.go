package eval

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// worker is the state of one goroutine's use of a plan.
type worker struct {
	*Plan
	s     *vec.Scratch
	chunk Chunk
	n     int // rows in the innermost selection

	selections []selection
	kept       []kept // by slot
	replaced   []replaced
	args       []vec.Vector  // a stack
	links      []kernel.Link // a stack

	memos   []memo // nil in the worker that fills another's memos
	byValue []valueMemo
	filler  *worker
	seen    []any // the cells of Plan.wholes that the memos were computed from

	tentative bool // set while the worker, or its filler, evaluates entries that no row may have
}

// selection narrows evaluation to some of the rows of the selection around it.
type selection struct {
	mask     []uint64
	outerN   int
	replaced int // the length of worker.replaced on entry
}

// kept is a node's values for the rows of the selection at some depth.
type kept struct {
	value vec.Vector
	depth int
}

type replaced struct {
	slot int32
	kept
}

func (p *Plan) newWorker() *worker { return &worker{Plan: p, kept: make([]kept, p.slots+1)} }

func (w *worker) begin(s *vec.Scratch, chunk Chunk) { w.s, w.chunk, w.n = s, chunk, chunk.Len() }

// end drops all that points into the chunk.
func (w *worker) end() {
	clear(w.kept)
	clear(w.replaced[:cap(w.replaced)])
	w.s, w.chunk = nil, nil
}

// narrow selects the count rows that the mask holds, until widen.
func (w *worker) narrow(mask []uint64, count int) {
	w.selections = append(w.selections, selection{mask, w.n, len(w.replaced)})
	w.n = count
}

func (w *worker) widen() {
	last := w.selections[len(w.selections)-1]
	for i := len(w.replaced) - 1; i >= last.replaced; i-- {
		w.kept[w.replaced[i].slot] = w.replaced[i].kept
	}
	w.selections, w.replaced, w.n = w.selections[:len(w.selections)-1], w.replaced[:last.replaced], last.outerN
}

// value returns the node's values for the selected rows, or one that stands for all. They may be in dst.
func (w *worker) value(n *expr.Node, dst vec.Vector) vec.Vector {
	if n.Op == expr.Constant {
		return n.Value
	}
	slot := w.steps[n.ID].slot
	if slot == 0 {
		return w.recall(n, dst)
	}
	if n.Op == expr.Read && w.kept[slot].value.Type == nil {
		w.kept[slot] = kept{value: w.chunk.Input(w.s, n.Input)}
	}
	old, depth := w.kept[slot], len(w.selections)
	v := old.value
	switch {
	case v.Type == nil:
		v = w.recall(n, vec.Vector{})
	case old.depth == depth:
		return v
	default:
		for _, selected := range w.selections[old.depth:] {
			v = masked.Compress(w.s, selected.mask, v)
		}
	}
	if depth > 0 {
		w.replaced = append(w.replaced, replaced{slot, old})
	}
	w.kept[slot] = kept{v, depth}
	return v
}

// compute evaluates a node whose values are not at hand.
func (w *worker) compute(n *expr.Node, dst vec.Vector) vec.Vector {
	switch {
	case n.Op == expr.If:
		return w.choose(n, dst)
	case chainable(n) && n.PerRow:
		return w.chain(n, dst)
	case n.Op == expr.Apply:
		c := w.prepare(n, dst)
		defer w.release(c.Args)
		if w.stopped() {
			return n.Nothing(w.s)
		}
		if at := w.steps[n.ID].valueMemo; at != 0 && w.memos != nil {
			return w.byValue[at-1].run(c)
		}
		return c.Run()
	case n.Op == expr.Not && !neverNull(n):
		return w.negate(w.value(n.Args[0], vec.Vector{}))
	}
	c := expr.Call{S: w.s, N: w.n, Dst: dst, Node: n}
	return c.Bools(w.computeMask(n))
}

// stopped reports whether the chunk has failed. No function runs after that, so none sees the nulls that stand in.
func (w *worker) stopped() bool { return w.s.Err() != nil }

// prepare evaluates a call's arguments. Release them after the call.
func (w *worker) prepare(n *expr.Node, dst vec.Vector) expr.Call {
	c := expr.Call{S: w.s, N: 1, Dst: dst, Node: n, Formula: w.formula, Tentative: w.tentative}
	if n.Func.Traits&expr.Impure != 0 {
		c.N = w.n
	}
	base, lend := len(w.args), n.Func.InPlace
	for _, arg := range n.Args {
		var into vec.Vector
		// Building the first argument in the result's place lets a chain of operators use one buffer.
		if lend && arg.Op > expr.Read && arg.Type.Kind == n.Type.Kind && w.steps[arg.ID].slot == 0 {
			if c.Dst.Len() != w.n {
				c.Dst = w.s.New(n.Type, w.n)
			}
			into, lend = c.Dst, false
		}
		v := w.value(arg, into)
		if v.Dict != nil && !n.Func.TakesCodes {
			v = v.Flat(w.s)
		}
		c.N, w.args = max(c.N, v.Len()), append(w.args, v)
	}
	c.Args = w.args[base:]
	return c
}

func (w *worker) release(args []vec.Vector) {
	w.args = w.args[:len(w.args)-len(args)]
	clear(args)
}

func (w *worker) negate(v vec.Vector) vec.Vector {
	out := w.s.New(dtype.Bool, v.Len())
	out.NoNulls = v.NoNulls
	negated := vec.Values[int8](out)
	for i, b := range vec.Values[int8](v) {
		negated[i] = b ^ (b>>7 + 1) // flips the low bit unless the sign bit says null
	}
	return out
}
