package typing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/eval"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

// pythonCallCost is in nanoseconds per row.
const pythonCallCost = 100

// foreign binds a function of the scope. Keywords is nil or has a name, perhaps "", per argument.
func (t *typer) foreign(function Function, name string, args []*expr.Node, keywords []string, hint *dtype.Type) *expr.Node {
	if t.err != nil {
		return t.null()
	}
	site := CallSite{Name: name, Args: make([]Argument, len(args)), Hint: hint}
	for i, arg := range args {
		site.Args[i] = Argument{Type: arg.Type, Constant: arg.Value}
		if keywords != nil {
			site.Args[i].Keyword = keywords[i]
		}
	}
	bound, err := function.Bind(site)
	if err != nil {
		return t.checked(nil, err)
	}
	if note := name + ": " + bound.How; !slices.Contains(t.notes, note) {
		t.notes = append(t.notes, note)
	}
	if bound.Inline != nil {
		return t.checked(bound.Inline(&t.Builder, args))
	}
	f := &expr.Func{
		Name: "foreign " + name + strings.Join(keywords, ","), Result: bound.Result, Traits: expr.Foreign | expr.CanFail,
		Cost: cmp.Or(bound.Cost, pythonCallCost), TakesCodes: true,
	}
	if !bound.Pure {
		f.Traits |= expr.Impure
	}
	if !bound.Parallel {
		f.Traits |= expr.Serial
	}
	f.Kernel = func(c expr.Call) vec.Vector {
		var dst vec.Vector
		if c.Dst.Len() == c.N && f.Result.Kind.Fixed() {
			dst = c.Out()
		}
		result, err := bound.Call(c.S, c.N, c.Args, dst)
		if err != nil {
			return c.Fail(err)
		}
		return result
	}
	return t.Apply(f, args...)
}

// undecided reports whether only a node's values can tell what operators mean for it.
func undecided(n *expr.Node) bool { return n.Type == expr.Dynamic || n.Type == dtype.PyObject }

// unwrap looks inside an opaque object.
func (t *typer) unwrap(x *expr.Node, hint *dtype.Type) *expr.Node {
	if t.Scope == nil {
		return x
	}
	return t.foreign(t.Scope.Member(Unwrap, ""), "an object's value", []*expr.Node{x}, nil, hint)
}

// bind builds an expression of the arguments: now if their types are known, else for each chunk from its types.
func (t *typer) bind(at int, args []*expr.Node, unwrap bool, build func(*typer, []*expr.Node) *expr.Node) *expr.Node {
	t.At = at
	for i, arg := range args {
		if unwrap && arg.Type == dtype.PyObject {
			args[i] = t.unwrap(arg, nil)
		}
	}
	if !slices.ContainsFunc(args, func(arg *expr.Node) bool { return arg.Type == expr.Dynamic }) {
		return build(t, args)
	}
	late := &lateBinding{scope: t.Scope, build: build}
	// What gets built may be anything, a method with side effects included.
	const traits = expr.Impure | expr.CanFail | expr.Foreign | expr.Serial
	return t.Apply(&expr.Func{Result: expr.Dynamic, Traits: traits, Cost: 1, TakesCodes: true, Kernel: late.run}, args...)
}

// compareUndecided leaves to the scope two objects, an object and an array, and an object that holds no value of ours.
func (t *typer) compareUndecided(op string, at int, args []*expr.Node) *expr.Node {
	isObject := func(n *expr.Node) bool { return n.Type == dtype.PyObject }
	isScalar := func(n *expr.Node) bool { return !isObject(n) && n.Type.Elem == nil }
	compare := func(t *typer, args []*expr.Node) *expr.Node {
		if slices.ContainsFunc(args, isObject) {
			return t.foreign(t.Scope.Member(Comparison, op), op, args, nil, nil)
		}
		return t.applyKnown(op, args)
	}
	return t.bind(at, args, false, func(t *typer, args []*expr.Node) *expr.Node {
		return t.bind(at, args, slices.ContainsFunc(args, isScalar), compare)
	})
}

// lateBinding keeps a plan for each list of argument types that it has met.
type lateBinding struct {
	scope Scope
	build func(*typer, []*expr.Node) *expr.Node
	plans sync.Map
}

func (l *lateBinding) run(c expr.Call) vec.Vector {
	var types strings.Builder
	for _, arg := range c.Args {
		fmt.Fprintf(&types, "%p", arg.Type)
	}
	plan, known := l.plans.Load(types.String())
	if !known {
		t := newTyper(c.Formula, Env{Scope: l.scope})
		args := make([]*expr.Node, len(c.Args))
		for i, arg := range c.Args {
			args[i] = t.Read(expr.Input{Offset: int64(i)}, arg.Type)
			if arg.Type == expr.Null {
				args[i] = t.null()
			} else if c.Node.Args[i].Op == expr.Constant {
				args[i] = t.Constant(c.Node.Args[i].Value)
			}
		}
		t.At = c.Node.At
		root := l.build(t, args)
		if t.err != nil {
			return c.Fail(t.err)
		}
		if root.Type != expr.Dynamic && slices.ContainsFunc(args, func(arg *expr.Node) bool { return arg.Type == expr.Null }) {
			root = library.ForgetTypeOfNulls(&t.Builder, root)
		}
		plan = eval.NewPlan(c.Formula, root)
		l.plans.Store(types.String(), plan)
	}
	return plan.(*eval.Plan).Eval(c.S, arguments{c.N, c.Args}, vec.Vector{})
}

type arguments struct {
	n      int
	values []vec.Vector
}

func (a arguments) Len() int { return a.n }

func (a arguments) Input(_ *vec.Scratch, index int) vec.Vector { return a.values[index] }
