package typing

import (
	"math"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/formula/syntax"
	"deephavengo/engine/vec"
)

// Filter types each of the conditions that && joins at the top of a filter.
func Filter(formula string, tree *syntax.Node, env Env) ([]Typed, error) {
	parts := conjuncts(nil, tree)
	all := make([]Typed, len(parts))
	for i, part := range parts {
		t := newTyper(formula, env)
		var root *expr.Node
		switch {
		case part.Kind == syntax.Match:
			root = t.match(part)
		case part == tree && t.comparesColumnWithValue(tree):
			root = t.cast(t.comparison(tree), dtype.Bool, tree.At)
		default:
			root = t.condition(part)
		}
		var err error
		if all[i], err = t.result(part, root); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func conjuncts(found []*syntax.Node, n *syntax.Node) []*syntax.Node {
	if n.Kind == syntax.Binary && n.Text == "&&" {
		return conjuncts(conjuncts(found, n.Args[0]), n.Args[1])
	}
	return append(found, n)
}

func (t *typer) comparesColumnWithValue(n *syntax.Node) bool {
	return n.Kind == syntax.Binary && isComparison(n.Text) && n.Args[0].Kind == syntax.Name &&
		t.columnType(n.Args[0].Text) != nil && t.columnType(n.Args[0].Text).Elem == nil && len(n.Args[1].Args) == 0
}

// comparison types a whole filter of the form Column op value. The value takes the column's type if it can, so
// that F == 1.1 finds the float 1.1.
func (t *typer) comparison(n *syntax.Node) *expr.Node {
	column := t.expression(n.Args[0], nil)
	value := t.matchValue(n.Args[1], column.Type)
	if value.Op != expr.Constant || column.Type == dtype.PyObject {
		return t.operator(n, column, value)
	}
	if equality := n.Text[0] == '=' || n.Text == "!="; equality && value.Type.Elem != nil {
		return t.among(n.At, column, n.Args[1:], []*expr.Node{value}, syntax.MatchMode{Not: n.Text == "!="})
	}
	if converted, ok := library.MatchValue(value.Value, column.Type); ok && value.Type != expr.Null {
		value = t.Constant(converted)
	}
	return t.operator(n, column, value)
}

// matchValue types a value for a column. For a string column, single quotes hold a string.
func (t *typer) matchValue(n *syntax.Node, column *dtype.Type) *expr.Node {
	if n.Kind == syntax.Time && column == dtype.String {
		return t.Literal(dtype.String, n.Text)
	}
	return t.expression(n, nil)
}

func (t *typer) match(n *syntax.Node) *expr.Node {
	name := n.Args[0]
	if t.columnType(name.Text) == nil {
		return t.failf(name.At, "there is no column named %s.%s", name.Text, t.suggest(name.Text, nil))
	}
	column, values := t.expression(name, nil), make([]*expr.Node, len(n.Args)-1)
	for i, value := range n.Args[1:] {
		if value.Kind == syntax.Name && value.Text == "NaN" && column.Type.IsFloating() {
			values[i] = t.Literal(dtype.Double, math.NaN())
		} else {
			values[i] = t.matchValue(value, column.Type)
		}
	}
	return t.among(n.At, column, n.Args[1:], values, n.Value.(syntax.MatchMode))
}

// among tests a column against constants and the members of constant collections.
func (t *typer) among(at int, column *expr.Node, written []*syntax.Node, values []*expr.Node, mode syntax.MatchMode) *expr.Node {
	if column.Type == dtype.PyObject && t.Scope != nil && !mode.IgnoreCase && len(values) > 0 {
		return t.amongObjects(at, column, values, mode.Not)
	}
	var members []any
	for i, value := range values {
		if value.Op != expr.Constant {
			return t.failf(written[i].At, "a match filter takes literals and variables; compare columns with ==")
		}
		given := value.Value
		if collection, ok := given.Get(0).(vec.Vector); ok && column.Type.Elem == nil {
			given = collection
		}
		for j := range given.Len() {
			member, ok := library.MatchValue(given.Slice(j, j+1), column.Type)
			if !ok {
				return t.failf(written[i].At, "%s is not a value of the column's type, %s",
					library.Format(given, j), library.TypeName(column.Type))
			}
			members = append(members, member.Get(0))
		}
	}
	set := vec.Make(column.Type, len(members))
	for i, member := range members {
		set.Set(i, member)
	}
	t.At = at
	found := t.checked(library.In(&t.Builder, column, set, mode.IgnoreCase))
	if mode.Not && t.err == nil {
		return t.Not(found)
	}
	return found
}

// amongObjects leaves the test to the scope, since an object may equal a value of any type.
func (t *typer) amongObjects(at int, column *expr.Node, values []*expr.Node, negate bool) (found *expr.Node) {
	t.At = at
	for _, value := range values {
		op := "=="
		if value.Type.Elem != nil {
			op = "in"
		}
		test := t.foreign(t.Scope.Member(Comparison, op), op, []*expr.Node{column, value}, nil, nil)
		if t.err != nil {
			return test
		} else if found != nil {
			test = t.Logic(expr.Or, found, test)
		}
		found = test
	}
	if negate {
		return t.Not(found)
	}
	return found
}
