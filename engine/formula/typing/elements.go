package typing

import (
	"deephavengo/engine/formula/eval"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

// applyKnown calls the library with arguments of known types. A function of plain values applies to each element
// of the arrays that it is given.
func (t *typer) applyKnown(name string, args []*expr.Node) *expr.Node {
	if !library.AppliesToElements(name, args) {
		return t.checked(library.Apply(&t.Builder, name, args...))
	}
	inner, elements := newTyper(t.Formula, Env{}), make([]*expr.Node, len(args))
	inner.At = t.At
	for i, arg := range args {
		elements[i] = inner.Read(expr.Input{Offset: int64(i)}, library.ElementType(arg.Type))
		if arg.Op == expr.Constant && arg.Type.Elem == nil {
			elements[i] = inner.Constant(arg.Value)
		}
	}
	root := inner.applyKnown(name, elements)
	if inner.err != nil {
		return t.checked(nil, inner.err)
	}
	plan := eval.NewPlan(t.Formula, root)
	return library.ForElements(&t.Builder, root, args, func(s *vec.Scratch, n int, values []vec.Vector) vec.Vector {
		return plan.Eval(s, arguments{n, values}, vec.Vector{})
	})
}
