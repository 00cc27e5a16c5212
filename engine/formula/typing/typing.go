// Package typing resolves a parsed formula's names and types, and builds its expr. Its errors are syntax.Errors,
// which hold a place in the formula, or errors that already show one.
package typing

import (
	"fmt"
	"slices"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/formula/syntax"
)

// Typed is an expression ready to plan.
type Typed struct {
	Text   string
	Root   *expr.Node
	Inputs []expr.Input
	Notes  []string // how each foreign function is called
}

// typer keeps its first error and goes on with nulls, so that only its callers need check.
type typer struct {
	expr.Builder
	Env
	notes []string
	err   error
}

func newTyper(formula string, env Env) *typer {
	return &typer{Builder: expr.Builder{Formula: formula}, Env: env}
}

// Expression types a formula.
func Expression(formula string, tree *syntax.Node, env Env) (Typed, error) {
	t := newTyper(formula, env)
	root := t.expression(tree, nil)
	if root.Type == expr.Null {
		root = t.cast(root, dtype.Object, tree.At)
	}
	return t.result(tree, root)
}

func (t *typer) result(tree *syntax.Node, root *expr.Node) (Typed, error) {
	return Typed{Text: t.source(tree), Root: root, Inputs: t.Inputs, Notes: t.notes}, t.err
}

func (t *typer) source(n *syntax.Node) string { return t.Formula[n.Start:n.End] }

func (t *typer) null() *expr.Node { return t.Literal(expr.Null, nil) }

// checked returns n, or notes the error.
func (t *typer) checked(n *expr.Node, err error) *expr.Node {
	if err == nil {
		return n
	}
	if t.err == nil {
		t.err = expr.Locate(t.Formula, t.At, err)
	}
	return t.null()
}

func (t *typer) failf(at int, format string, args ...any) *expr.Node {
	t.At = at
	return t.checked(nil, fmt.Errorf(format, args...))
}

// expression types a node. The hint is the type that its parent wants, or nil.
func (t *typer) expression(n *syntax.Node, hint *dtype.Type) *expr.Node {
	if t.err != nil {
		return t.null()
	}
	switch t.At = n.At; n.Kind {
	case syntax.Literal:
		return t.Constant(library.Unbox(n.Value))
	case syntax.Time:
		value, err := library.ParseTimeLiteral(n.Text)
		if err != nil {
			return t.checked(nil, err)
		}
		return t.Constant(value)
	case syntax.Name, syntax.Field:
		return t.member(n)
	case syntax.Unary:
		if n.Text == "!" {
			return t.Not(t.condition(n.Args[0]))
		}
		return t.apply(n.Text, n.At, t.expression(n.Args[0], nil))
	case syntax.Binary:
		return t.binary(n, hint)
	case syntax.Conditional:
		return t.conditional(n, hint)
	case syntax.Cast:
		class := t.class(n)
		return t.cast(t.expression(n.Args[0], class), class, n.At)
	case syntax.InstanceOf:
		class := t.class(n)
		return t.bind(n.At, t.expressions(n.Args), false, func(t *typer, args []*expr.Node) *expr.Node {
			return library.InstanceOf(&t.Builder, args[0], class)
		})
	case syntax.Index:
		return t.index(n, hint)
	case syntax.Call:
		return t.call(n, hint)
	case syntax.New:
		return t.apply("new "+library.SimpleName(n.Text), n.At, t.expressions(n.Args)...)
	default:
		return t.array(n)
	}
}

func (t *typer) expressions(nodes []*syntax.Node) []*expr.Node {
	typed := make([]*expr.Node, len(nodes))
	for i, n := range nodes {
		typed[i] = t.expression(n, nil)
	}
	return typed
}

// apply calls a library function or an operator.
func (t *typer) apply(name string, at int, args ...*expr.Node) *expr.Node {
	if !slices.ContainsFunc(args, undecided) { // spares the closure
		t.At = at
		return t.applyKnown(name, args)
	}
	if t.Scope != nil && isComparison(name) {
		return t.compareUndecided(name, at, args)
	}
	return t.bind(at, args, name != "isNull", func(t *typer, args []*expr.Node) *expr.Node { return t.applyKnown(name, args) })
}

func (t *typer) class(n *syntax.Node) *dtype.Type {
	t.At = n.At
	class, err := library.Class(n.Text)
	if err != nil {
		t.checked(nil, err)
		return dtype.ArrayOf(dtype.Object)
	}
	return class
}

func (t *typer) cast(x *expr.Node, to *dtype.Type, at int) *expr.Node {
	t.At = at
	if x.Type == dtype.PyObject && to != dtype.PyObject && to != dtype.Object {
		x = t.unwrap(x, to)
	}
	return t.checked(library.Cast(&t.Builder, x, to))
}

func (t *typer) condition(n *syntax.Node) *expr.Node {
	x := t.expression(n, dtype.Bool)
	if x.Type != dtype.Bool && x.Type != expr.Null && !undecided(x) {
		return t.failf(n.At, "expected a boolean, but this has the type %s", library.TypeName(x.Type))
	}
	return t.cast(x, dtype.Bool, n.At)
}

func (t *typer) binary(n *syntax.Node, hint *dtype.Type) *expr.Node {
	switch n.Text {
	case "&&":
		return t.Logic(expr.And, t.condition(n.Args[0]), t.condition(n.Args[1]))
	case "||":
		return t.Logic(expr.Or, t.condition(n.Args[0]), t.condition(n.Args[1]))
	}
	left, right := t.expression(n.Args[0], nil), t.expression(n.Args[1], nil)
	if hint == dtype.Bool && left.Type.Elem != nil && right.Type.Elem != nil { // A condition needs one answer.
		switch n.Text {
		case "=", "==":
			return t.apply(".equals", n.At, left, right)
		case "!=":
			return t.Not(t.apply(".equals", n.At, left, right))
		}
	}
	return t.operator(n, left, right)
}

func (t *typer) operator(n *syntax.Node, left, right *expr.Node) *expr.Node {
	op := n.Text
	if op == "=" {
		op = "=="
	}
	if (op == "==" || op == "!=") && (left.Type == expr.Null || right.Type == expr.Null) {
		if left.Type == expr.Null {
			left = right
		}
		isNull := t.cast(t.apply("isNull", n.At, left), dtype.Bool, n.At)
		if op == "!=" {
			return t.Not(isNull)
		}
		return isNull
	}
	result := t.apply(op, n.At, left, right)
	if isComparison(op) && result.Type.Elem == nil {
		return t.cast(result, dtype.Bool, n.At)
	}
	return result
}

func isComparison(op string) bool {
	return slices.Contains([]string{"=", "==", "!=", "<", "<=", ">", ">="}, op)
}

func (t *typer) conditional(n *syntax.Node, hint *dtype.Type) *expr.Node {
	condition, yes, no := t.condition(n.Args[0]), t.expression(n.Args[1], hint), t.expression(n.Args[2], hint)
	if t.At = n.At; yes.Type == expr.Dynamic || no.Type == expr.Dynamic {
		return t.If(condition, yes, no)
	}
	common := library.Common(yes.Type, no.Type)
	if common == nil {
		return t.failf(n.At, "the two branches have unrelated types, %s and %s",
			library.TypeName(yes.Type), library.TypeName(no.Type))
	}
	return t.If(condition, t.cast(yes, common, n.At), t.cast(no, common, n.At))
}

func (t *typer) array(n *syntax.Node) *expr.Node {
	class, args := t.class(n), t.expressions(n.Args)
	for i, arg := range args {
		want := class.Elem
		if n.Kind == syntax.ArraySized {
			want = dtype.Long
		}
		narrows := arg.Op == expr.Constant && arg.Type == dtype.Int && (want.IsIntegral() || want == dtype.Char)
		if !narrows && !undecided(arg) && library.Common(arg.Type, want) != want {
			return t.failf(n.Args[i].At, "expected %s, but this has the type %s", library.TypeName(want), library.TypeName(arg.Type))
		}
		args[i] = t.cast(arg, want, n.Args[i].At)
	}
	if t.At = n.At; n.Kind == syntax.ArraySized {
		return library.SizedArray(&t.Builder, class, args)
	}
	return library.ArrayOf(&t.Builder, class, args)
}

func (t *typer) index(n *syntax.Node, hint *dtype.Type) *expr.Node {
	array, subscript := n.Args[0], n.Args[1]
	position, signed := subscript, subscript.Kind == syntax.Binary && (subscript.Text == "+" || subscript.Text == "-")
	if signed {
		position = subscript.Args[0]
	}
	column, isWhole := strings.CutSuffix(array.Text, "_")
	if array.Kind != syntax.Name || !isWhole || t.columnType(array.Text) != nil || t.columnType(column) == nil ||
		position.Kind != syntax.Name || position.Text != "i" && position.Text != "ii" || t.columnType(position.Text) != nil {
		return t.item(n, t.expression(array, nil), t.expression(subscript, nil), hint)
	}
	// Column_[i + constant] reads one neighbour, which stays cheap and right as the table ticks.
	input := expr.Input{Kind: expr.Column, Name: column}
	if signed {
		offset := t.expression(subscript.Args[1], nil)
		if offset.Op != expr.Constant || !offset.Type.IsIntegral() || !offset.Value.NoNulls {
			return t.item(n, t.expression(array, nil), t.operator(subscript, t.expression(position, nil), offset), hint)
		}
		if input.Offset = t.cast(offset, dtype.Long, n.At).Value.Get(0).(int64); subscript.Text == "-" {
			input.Offset = -input.Offset
		}
	}
	return t.Read(input, t.columnType(column))
}

func (t *typer) item(n *syntax.Node, array, index *expr.Node, hint *dtype.Type) *expr.Node {
	return t.reach(Item, "[]", n, []*expr.Node{array, index}, nil, hint)
}
