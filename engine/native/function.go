package native

import (
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// closureCost is rough nanoseconds per row.
const closureCost = 5

// function is a closure. bind decodes a chunk's arguments, and returns the loop that calls the closure for the rows from lo on.
type function[R Value] struct {
	params []*dtype.Type
	pure   bool
	bind   func(s *vec.Scratch, args []vec.Vector) loop[R]
}

type loop[R any] func(results []R, lo int)

// Option is a promise about a closure.
type Option uint8

// Pure promises that a closure has no side effect and depends on its arguments alone. It may then run on all cores,
// and once for rows that are alike. Any other closure runs once for each row, in row order.
const Pure Option = 1

func define[R Value](options []Option, params []*dtype.Type, bind func(*vec.Scratch, []vec.Vector) loop[R]) Entry {
	return Entry{value: formula.Value{Function: function[R]{params, slices.Contains(options, Pure), bind}}}
}

// Func0 returns a function without arguments.
func Func0[R Value](f func() R, options ...Option) Entry {
	return define(options, nil, func(*vec.Scratch, []vec.Vector) loop[R] {
		return func(results []R, _ int) {
			for i := range results {
				results[i] = f()
			}
		}
	})
}

// Func1 returns a function of one argument. A null argument gives null without a call, and a panic becomes an error.
func Func1[A, R Value](f func(A) R, options ...Option) Entry {
	first := codecOf[A]()
	return define(options, []*dtype.Type{first.typ}, func(s *vec.Scratch, args []vec.Vector) loop[R] {
		a := first.read(s, args[0])
		return func(results []R, lo int) {
			for i := range results {
				results[i] = f(a[lo+i])
			}
		}
	})
}

// Func2 is Func1 for two arguments.
func Func2[A, B, R Value](f func(A, B) R, options ...Option) Entry {
	first, second := codecOf[A](), codecOf[B]()
	return define(options, []*dtype.Type{first.typ, second.typ}, func(s *vec.Scratch, args []vec.Vector) loop[R] {
		a, b := first.read(s, args[0]), second.read(s, args[1])
		return func(results []R, lo int) {
			for i := range results {
				results[i] = f(a[lo+i], b[lo+i])
			}
		}
	})
}

// Func3 is Func1 for three arguments.
func Func3[A, B, C, R Value](f func(A, B, C) R, options ...Option) Entry {
	first, second, third := codecOf[A](), codecOf[B](), codecOf[C]()
	return define(options, []*dtype.Type{first.typ, second.typ, third.typ}, func(s *vec.Scratch, args []vec.Vector) loop[R] {
		a, b, c := first.read(s, args[0]), second.read(s, args[1]), third.read(s, args[2])
		return func(results []R, lo int) {
			for i := range results {
				results[i] = f(a[lo+i], b[lo+i], c[lo+i])
			}
		}
	})
}

// Bind implements formula.Function.
func (f function[R]) Bind(site formula.CallSite) (bound formula.Bound, err error) {
	if len(site.Args) != len(f.params) {
		return bound, fault.Input("%s takes %d arguments, not %d", site.Name, len(f.params), len(site.Args))
	}
	for i, arg := range site.Args {
		if arg.Keyword != "" {
			return bound, fault.Input("%s takes no keyword arguments", site.Name)
		} else if !accepts(f.params[i], arg.Type) {
			return bound, fault.Input("argument %d of %s must be %s, not %s", i+1, site.Name, f.params[i], arg.Type)
		}
	}
	result := codecOf[R]()
	call := func(s *vec.Scratch, n int, args []vec.Vector, dst vec.Vector) (_ vec.Vector, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fault.Input("%s panicked: %v", site.Name, cause)
			}
		}()
		return f.call(s, n, args, result, dst)
	}
	return formula.Bound{Result: result.typ, Pure: f.pure, Parallel: f.pure, How: "a Go closure", Cost: closureCost, Call: call}, nil
}

func (f function[R]) call(s *vec.Scratch, n int, args []vec.Vector, result codec[R], dst vec.Vector) (vec.Vector, error) {
	nulls, own, full := masked.New(s, n), masked.New(s, n), slices.Clone(args)
	clear(nulls)
	for i, arg := range args {
		if arg.Len() != n {
			full[i] = vec.Repeat(s, arg, n)
		}
		masked.Nulls(own, full[i])
		kernel.MaskOr(nulls, nulls, own)
	}
	fill := f.bind(s, full)
	if err := s.Err(); err != nil {
		return vec.Vector{}, err
	}
	var values []R
	switch {
	case !result.asIs:
		values = make([]R, n)
	case dst.Len() == n:
		values = vec.Values[R](dst)
	default:
		values = vec.Take[R](s, n)
	}
	lo := 0
	for null := range masked.Rows(nulls) {
		fill(values[lo:null], lo)
		lo = null + 1
	}
	fill(values[lo:], lo)
	out, err := result.encode(values)
	if lo > 0 {
		masked.Blend(out, nulls, s.Nulls(result.typ, 1), out)
	}
	return out, err
}
