package aggregate

import (
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// Value is a type that a Reducer can take or give: a long, a double or a String.
type Value interface{ int64 | float64 | string }

// Reducer is an aggregation of your own. Each group has a state, which starts as the zero value and is given the
// group's values that are not null. A group without any has the result null.
type Reducer[S any, X, R Value] struct {
	Add func(state *S, x X)
	// Remove, if set, undoes Add, and the order of the values must then not matter. Without it values come in row order,
	// and a group that changes other than at its end starts again.
	Remove func(state *S, x X)
	Result func(state *S) R
}

// Custom returns the aggregation of columns, given as `Result = Input`, by a reducer.
func Custom[S any, X, R Value](r Reducer[S, X, R], columns ...string) Aggregation {
	a := Aggregation{Kind: "custom", Columns: columns}
	a.native = func(in input) (reducer, error) {
		switch t, takes := in.Type(), typeOf[X](); {
		case t == takes, takes == dtype.Double && isNumber(t), takes == dtype.Long && t.Kind.Fixed() && !t.IsFloating():
			return &nativeReducer[S, X, R]{Reducer: r}, nil
		default:
			return nil, unsuitable(a, in)
		}
	}
	return a
}

func typeOf[T Value]() *dtype.Type {
	switch any(new(T)).(type) {
	case *int64:
		return dtype.Long
	case *float64:
		return dtype.Double
	default:
		return dtype.String
	}
}

type nativeReducer[S any, X, R Value] struct {
	Reducer[S, X, R]
	// perSlot has a byte more than the state, since an array needs elements of some size.
	perSlot[struct {
		state S
		_     byte
	}]
}

func (n *nativeReducer[S, X, R]) describe() (*dtype.Type, bool) { return typeOf[R](), n.Remove != nil }

func (n *nativeReducer[S, X, R]) step(s *vec.Scratch, slots []int32, values []vec.Vector, sign int64) {
	apply := n.Add
	if sign < 0 {
		apply = n.Remove
	}
	for i, x := range vec.Values[X](converted(s, values[0], typeOf[X]())) {
		apply(&n.Values[slots[i]].state, x)
	}
}

// converted returns values that the user may keep.
func converted(s *vec.Scratch, v vec.Vector, to *dtype.Type) vec.Vector {
	switch to {
	case dtype.Long:
		return vec.Of(to, widen[int64](s, v))
	case dtype.Double:
		return vec.Of(to, widen[float64](s, v))
	default:
		texts := vec.Take[string](s, v.Len())
		for i, text := range v.Strings(s) {
			texts[i] = strings.Clone(text)
		}
		return vec.Of(to, texts)
	}
}

func (n *nativeReducer[S, X, R]) results(s *vec.Scratch, slots []int32) vec.Vector {
	results := vec.Take[R](s, len(slots))
	for i, slot := range slots {
		results[i] = n.Result(&n.Values[slot].state)
	}
	return vec.Of(typeOf[R](), results)
}
