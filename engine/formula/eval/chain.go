package eval

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

func chainable(n *expr.Node) bool { return n.Op == expr.Apply && n.Func.Chained != kernel.Take }

// inChain reports whether a node's values are needed only by the arithmetic above it.
func (w *worker) inChain(n *expr.Node) bool {
	return chainable(n) && n.PerRow && w.steps[n.ID].slot == 0 && w.steps[n.ID].memo == 0
}

// chain evaluates a tree of arithmetic on doubles in one pass. The result is null where any leaf is.
func (w *worker) chain(n *expr.Node, dst vec.Vector) vec.Vector {
	firstLink, firstLeaf := len(w.links), len(w.args)
	w.link(n)
	for _, leaf := range w.args[firstLeaf:] {
		w.links = append(w.links, w.linkTo(kernel.Nullify, leaf))
	}
	c := expr.Call{S: w.s, N: w.n, Dst: dst, Node: n}
	out := c.Out()
	out.NoNulls = !kernel.Chain(vec.Values[float64](out), w.links[firstLink:])
	clear(w.links[firstLink:])
	w.links = w.links[:firstLink]
	w.release(w.args[firstLeaf:])
	return out
}

// link appends the links that leave a node's value running. Leaves are evaluated from left to right.
func (w *worker) link(n *expr.Node) {
	action, left, right := n.Func.Chained, n.Args[0], n.Args[1]
	var last kernel.Link
	switch {
	case !w.inChain(right):
		if w.inChain(left) {
			w.link(left)
		} else {
			first := w.leaf(kernel.Take, left)
			w.links = append(w.links, first)
		}
		last = w.leaf(action, right)
	case w.inChain(left):
		saved := w.newStrip()
		w.link(left)
		w.links = append(w.links, kernel.Strip(kernel.Save, saved))
		w.link(right)
		last = kernel.Strip(swapped(action), saved)
	default:
		last = w.leaf(swapped(action), left)
		w.link(right)
	}
	w.links = append(w.links, last)
}

func swapped(action kernel.Action) kernel.Action {
	switch action {
	case kernel.Minus:
		return kernel.From
	case kernel.Over:
		return kernel.Into
	default:
		return action
	}
}

// leaf evaluates an operand, and stacks it if it may hold nulls.
func (w *worker) leaf(action kernel.Action, n *expr.Node) kernel.Link {
	v := w.value(n, vec.Vector{})
	if v.Type != dtype.Double { // only after a failure
		v = w.s.Nulls(dtype.Double, 1)
	}
	if !v.NoNulls {
		w.args = append(w.args, v)
	}
	return w.linkTo(action, v)
}

func (w *worker) linkTo(action kernel.Action, v vec.Vector) kernel.Link {
	values := vec.Values[float64](v)
	if len(values) == w.n {
		return kernel.Column(action, values, w.n)
	}
	repeated := w.newStrip()
	mem.Fill(repeated[:], values[0])
	return kernel.Strip(action, repeated)
}

func (w *worker) newStrip() *[kernel.StripRows]float64 {
	return (*[kernel.StripRows]float64)(vec.Take[float64](w.s, kernel.StripRows))
}
