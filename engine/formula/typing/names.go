package typing

import (
	"slices"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/formula/syntax"
)

func (t *typer) columnType(name string) *dtype.Type {
	if t.Columns == nil {
		return nil
	}
	return t.Columns.ColumnType(name)
}

// ofTable returns what a name means in the table, or nil.
func (t *typer) ofTable(name string) *expr.Node {
	if column := t.columnType(name); column != nil {
		return t.Read(expr.Input{Kind: expr.Column, Name: name}, column)
	}
	if name, ok := strings.CutSuffix(name, "_"); ok && t.columnType(name) != nil {
		return t.Read(expr.Input{Kind: expr.WholeColumn, Name: name}, dtype.VectorOf(t.columnType(name)))
	}
	switch name {
	case "i":
		return t.cast(t.ofTable("ii"), dtype.Int, t.At)
	case "ii":
		return t.Read(expr.Input{Kind: expr.Position}, dtype.Long)
	case "k":
		return t.Read(expr.Input{Kind: expr.Key}, dtype.Long)
	}
	return nil
}

func (t *typer) lookUp(path []string) (Value, int) {
	if t.Scope == nil || t.err != nil {
		return Value{}, 0
	}
	value, used, err := t.Scope.Lookup(path)
	t.checked(nil, err)
	return value, used
}

// member types a name or a field.
func (t *typer) member(n *syntax.Node) *expr.Node {
	if n.Kind == syntax.Name {
		if x := t.ofTable(n.Text); x != nil {
			return x
		}
	}
	path := n.Path()
	if path == nil || t.ofTable(path[0]) != nil {
		return t.field(t.expression(n.Args[0], nil), n)
	}
	value, used := t.lookUp(path)
	return t.resolved(n, path, value, used)
}

// resolved types a dotted name of which the scope has resolved some parts.
func (t *typer) resolved(n *syntax.Node, path []string, value Value, used int) *expr.Node {
	if used == 0 {
		value.Constant, used = library.Constant(path)
	}
	if len(path) > max(used, 1) {
		return t.field(t.resolved(n.Args[0], path[:len(path)-1], value, used), n)
	}
	switch {
	case used == 0 && n.Text == "java":
		return t.failf(n.At, "this Java class or member is not offered; docs/functions.md lists those that are")
	case used == 0:
		return t.failf(n.At, "there is no column or variable named %s.%s", n.Text, t.suggest(n.Text, library.ConstantNames()))
	case value.Constant.Type == nil:
		return t.failf(n.At, "%s is a function; call it with (...)", t.source(n))
	}
	return t.Constant(value.Constant)
}

func (t *typer) suggest(name string, builtIn []string) string {
	var names []string
	if t.Columns != nil {
		names = append(names, t.Columns.ColumnNames()...)
	}
	if t.Scope != nil {
		names = append(names, t.Scope.Names()...)
	}
	return fault.DidYouMean(name, append(names, builtIn...))
}

func (t *typer) field(receiver *expr.Node, n *syntax.Node) *expr.Node {
	return t.reach(Attribute, n.Text, n, []*expr.Node{receiver}, nil, nil)
}

// reach types a field, method or index of args[0].
func (t *typer) reach(kind MemberKind, name string, n *syntax.Node, args []*expr.Node, keywords []string, hint *dtype.Type) *expr.Node {
	t.At = n.At
	receiver := args[0].Type
	if t.Scope != nil && (receiver == dtype.PyObject || receiver == expr.Dynamic && !library.Has(memberName(kind, name))) {
		return t.foreign(t.Scope.Member(kind, name), name, args, keywords, hint)
	}
	if receiver != expr.Dynamic {
		return t.apply(memberName(kind, name), n.At, args...)
	}
	// Only the values can tell f(X).length() of a string from that of an object.
	return t.bind(n.At, args, false, func(t *typer, args []*expr.Node) *expr.Node {
		if args[0].Type == expr.Null {
			return args[0]
		}
		return t.reach(kind, name, n, args, keywords, hint)
	})
}

func isMethod(name string) bool { return name[0] == '.' }

// memberName is the library's name for a member.
func memberName(kind MemberKind, name string) string {
	if kind == Item {
		return name
	}
	return "." + name
}

// arguments types a call's arguments after the given ones. With keywords, name=value is one, else a comparison.
func (t *typer) arguments(n *syntax.Node, withKeywords bool, given ...*expr.Node) (args []*expr.Node, keywords []string) {
	args, keywords = given, slices.Repeat([]string{""}, len(given))
	for _, arg := range n.Args[1:] {
		keyword := ""
		if name, value := arg.Keyword(); withKeywords && t.columnType(name) == nil {
			keyword, arg = name, value
		}
		args, keywords = append(args, t.expression(arg, nil)), append(keywords, keyword)
	}
	t.At = n.At
	return args, keywords
}

func (t *typer) call(n *syntax.Node, hint *dtype.Type) *expr.Node {
	callee := n.Args[0]
	path := callee.Path()
	switch {
	case callee.Kind == syntax.Field && (path == nil || t.ofTable(path[0]) != nil):
		return t.method(n, t.expression(callee.Args[0], nil), hint)
	case path == nil:
		return t.failf(n.At, "only a function or a method can be called")
	}
	if name := library.StaticName(path); library.Has(name) && !t.hasKeyword(n) && !t.shadowed(path) {
		args, _ := t.arguments(n, false)
		if !library.Accepts(name, args) {
			if value, used := t.lookUp(path); used == len(path) && value.Function != nil {
				return t.foreign(value.Function, t.source(callee), args, nil, hint)
			}
		}
		return t.apply(name, n.At, args...)
	}
	value, used := t.lookUp(path)
	name := library.StaticName(path)
	switch _, constant := library.Constant(path); {
	case used == len(path) && value.Function != nil:
		args, keywords := t.arguments(n, true)
		return t.foreign(value.Function, t.source(callee), args, keywords, hint)
	case used == len(path):
		return t.failf(n.At, "%s is not a function", t.source(callee))
	case library.Has(name):
		args, _ := t.arguments(n, false)
		return t.apply(name, n.At, args...)
	case len(path) == 1 || used == 0 && constant == 0 && library.HasStatics(name):
		return t.failf(n.At, "there is no function named %s.%s", name, t.suggest(name, slices.DeleteFunc(library.FunctionNames(), isMethod)))
	}
	return t.method(n, t.resolved(callee.Args[0], path[:len(path)-1], value, used), hint)
}

func (t *typer) shadowed(path []string) bool {
	scope, ok := t.Scope.(Shadower)
	return ok && len(path) == 1 && scope.Shadows(path[0])
}

func (t *typer) hasKeyword(call *syntax.Node) bool {
	return slices.ContainsFunc(call.Args[1:], func(arg *syntax.Node) bool {
		name, _ := arg.Keyword()
		return name != "" && t.columnType(name) == nil
	})
}

func (t *typer) method(n *syntax.Node, receiver *expr.Node, hint *dtype.Type) *expr.Node {
	args, keywords := t.arguments(n, undecided(receiver), receiver)
	return t.reach(Method, n.Args[0].Text, n, args, keywords, hint)
}
