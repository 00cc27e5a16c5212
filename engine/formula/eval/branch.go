package eval

import (
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// In nanoseconds per row: looking a dictionary code up, and compressing inputs and spreading a result.
const (
	lookupCost    = 0.2
	narrowingCost = 0.8
)

func neverNull(n *expr.Node) bool {
	switch n.Op {
	case expr.Not:
		return neverNull(n.Args[0])
	case expr.Apply:
		return n.Func.Predicate != nil
	default:
		return n.Op == expr.And || n.Op == expr.Or
	}
}

// mask returns a writable mask of the selected rows where a boolean node is true.
func (w *worker) mask(n *expr.Node) []uint64 {
	if w.steps[n.ID].slot == 0 {
		if m, codes := w.codeMemo(n); m != nil && m.table != nil {
			return m.table.mask(w.s, codes)
		} else if m != nil {
			return w.lookUp(n, m, codes)
		}
		if neverNull(n) && !w.steps[n.ID].perTable {
			return w.computeMask(n)
		}
	}
	mask, v := masked.New(w.s, w.n), w.value(n, vec.Vector{})
	if bools := vec.Values[int8](v); len(bools) == w.n {
		kernel.FromBools(mask, bools)
	} else {
		masked.Fill(mask, w.n, bools[0] == 1)
	}
	return mask
}

// computeMask evaluates a node that is never null.
func (w *worker) computeMask(n *expr.Node) []uint64 {
	if n.Op == expr.Apply {
		c, mask := w.prepare(n, vec.Vector{}), masked.New(w.s, w.n)
		defer w.release(c.Args)
		if w.stopped() {
			clear(mask)
		} else if n.Func.Predicate(c, mask[:kernel.Words(c.N)]); c.N < w.n {
			masked.Fill(mask, w.n, mask[0] != 0)
		}
		return mask
	}
	mask := w.mask(n.Args[0])
	switch n.Op {
	case expr.Not:
		kernel.MaskNot(mask, mask, w.n)
	case expr.And:
		w.restrict(mask, n.Args[1])
	default:
		rest := w.complement(mask)
		w.restrict(rest, n.Args[1])
		kernel.MaskOr(mask, mask, rest)
	}
	return mask
}

func (w *worker) complement(mask []uint64) []uint64 {
	rest := masked.New(w.s, w.n)
	kernel.MaskNot(rest, mask, w.n)
	return rest
}

// worthAllRows reports whether to evaluate a node on all selected rows when only count of them need it.
func (w *worker) worthAllRows(n *expr.Node, count int) bool {
	if count == w.n || !n.Safe() {
		return count == w.n
	}
	if n.Cost*float64(w.n-count) <= narrowingCost*float64(w.n/8+count) {
		return true
	}
	return w.steps[n.ID].memo != 0 && (w.steps[n.ID].perTable || memorable(w.value(n.Sole, vec.Vector{})))
}

// restrict clears the rows of the mask where a node is not true.
func (w *worker) restrict(mask []uint64, n *expr.Node) {
	count := kernel.Count(mask)
	if count == 0 {
		return
	}
	if w.worthAllRows(n, count) {
		kernel.MaskAnd(mask, mask, w.mask(n))
		return
	}
	w.narrow(mask, count)
	kernel.MaskKeep(mask, w.mask(n))
	w.widen()
}

// branch evaluates a node for the rows of a mask. Packed tells whether the result holds only those rows.
func (w *worker) branch(n *expr.Node, mask []uint64, count int, dst vec.Vector) (v vec.Vector, packed bool) {
	if packed = !w.worthAllRows(n, count); packed {
		dst = vec.Vector{}
		w.narrow(mask, count)
		defer w.widen()
	}
	return w.value(n, dst).Flat(w.s), packed
}

// nullTest returns the x of a node that is isNull(x) or its opposite, and nil for any other.
func nullTest(n *expr.Node) (x *expr.Node, negated bool) {
	if negated = n.Op == expr.Not; negated {
		n = n.Args[0]
	}
	if n.Op != expr.Apply || !n.Func.TestsNull {
		return nil, false
	}
	return n.Args[0], negated
}

// chooseByNull needs no mask for a choice between cheap numbers by whether another of their kind is null.
func (w *worker) chooseByNull(n *expr.Node, dst vec.Vector) (_ vec.Vector, ok bool) {
	tested, negated := nullTest(n.Args[0])
	yes, no := n.Args[1], n.Args[2]
	if tested == nil || !n.Safe() || n.Cost > narrowingCost || !n.Type.Kind.Fixed() || tested.Type.Kind != n.Type.Kind {
		return dst, false
	}
	if negated {
		yes, no = no, yes
	}
	x := w.value(tested, vec.Vector{})
	if x.NoNulls || x.Len() != w.n {
		if !x.NoNulls && x.Get(0) == nil {
			no = yes
		}
		return w.value(no, dst), true
	}
	c := expr.Call{S: w.s, N: w.n, Dst: dst, Node: n}
	out, kept := c.Out(), x
	if no != tested {
		kept = w.value(no, out)
	}
	out.NoNulls = !masked.BlendNulls(out, x, w.value(yes, vec.Vector{}), kept)
	return out, true
}

func (w *worker) choose(n *expr.Node, dst vec.Vector) vec.Vector {
	if out, ok := w.chooseByNull(n, dst); ok {
		return out
	}
	taken := w.mask(n.Args[0])
	count := kernel.Count(taken)
	switch count {
	case w.n:
		return w.value(n.Args[1], dst)
	case 0:
		return w.value(n.Args[2], dst)
	}
	others := w.complement(taken)
	// One branch is computed in the result's place, so that its arithmetic overlaps the wait for that memory.
	var yesDst, noDst vec.Vector
	if n.Type != expr.Dynamic && n.Type.Kind.Fixed() {
		if yesDst = dst; n.Args[2].Cost > n.Args[1].Cost {
			yesDst, noDst = noDst, yesDst
		}
	}
	yes, yesPacked := w.branch(n.Args[1], taken, count, yesDst)
	no, noPacked := w.branch(n.Args[2], others, w.n-count, noDst)
	c := expr.Call{S: w.s, N: w.n, Dst: dst, Node: n, Formula: w.formula}
	var out vec.Vector
	if n.Type == expr.Dynamic {
		out = w.s.New(library.Widen(yes.Type, no.Type), w.n)
		yes, no = library.Convert(w.s, yes, out.Type), library.Convert(w.s, no, out.Type)
	} else {
		out = c.Out()
	}
	switch {
	case !yesPacked && !noPacked:
		masked.Blend(out, taken, yes, no)
	case !yesPacked:
		masked.Blend(out, taken, yes, yes)
	case !noPacked:
		masked.Blend(out, taken, no, no)
	}
	if yesPacked {
		masked.Expand(out, taken, yes)
	}
	if noPacked {
		masked.Expand(out, others, no)
	}
	out.NoNulls = yes.NoNulls && no.NoNulls
	return out
}
