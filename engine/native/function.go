package native

import (
	"math/bits"
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/vec"
)

// closureCost is rough nanoseconds per row.
const closureCost = 5

// function is a closure. bind decodes a chunk's arguments, and returns the closure's value by row.
type function[R Value] struct {
	params []*dtype.Type
	pure   bool
	bind   func(s *vec.Scratch, args []vec.Vector) func(row int) R
}

// Option is a promise about a closure.
type Option uint8

// Pure promises that a closure has no side effect and depends on its arguments alone. It may then run on all cores,
// and once for rows that are alike. Any other closure runs once for each row, in row order.
const Pure Option = 1

func define[R Value](options []Option, params []*dtype.Type, bind func(*vec.Scratch, []vec.Vector) func(int) R) Entry {
	return Entry{value: formula.Value{Function: function[R]{params, slices.Contains(options, Pure), bind}}}
}

// Func0 returns a function without arguments.
func Func0[R Value](f func() R, options ...Option) Entry {
	return define(options, nil, func(*vec.Scratch, []vec.Vector) func(int) R { return func(int) R { return f() } })
}

// Func1 returns a function of one argument. A null argument gives null without a call, and a panic becomes an error.
func Func1[A, R Value](f func(A) R, options ...Option) Entry {
	first := codecOf[A]()
	return define(options, []*dtype.Type{first.typ}, func(s *vec.Scratch, args []vec.Vector) func(int) R {
		a := first.read(s, args[0])
		return func(row int) R { return f(a[row]) }
	})
}

// Func2 is Func1 for two arguments.
func Func2[A, B, R Value](f func(A, B) R, options ...Option) Entry {
	first, second := codecOf[A](), codecOf[B]()
	return define(options, []*dtype.Type{first.typ, second.typ}, func(s *vec.Scratch, args []vec.Vector) func(int) R {
		a, b := first.read(s, args[0]), second.read(s, args[1])
		return func(row int) R { return f(a[row], b[row]) }
	})
}

// Func3 is Func1 for three arguments.
func Func3[A, B, C, R Value](f func(A, B, C) R, options ...Option) Entry {
	first, second, third := codecOf[A](), codecOf[B](), codecOf[C]()
	return define(options, []*dtype.Type{first.typ, second.typ, third.typ}, func(s *vec.Scratch, args []vec.Vector) func(int) R {
		a, b, c := first.read(s, args[0]), second.read(s, args[1]), third.read(s, args[2])
		return func(row int) R { return f(a[row], b[row], c[row]) }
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
	call := func(s *vec.Scratch, n int, args []vec.Vector, _ vec.Vector) (_ vec.Vector, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fault.Input("%s panicked: %v", site.Name, cause)
			}
		}()
		return f.call(s, n, args, result)
	}
	return formula.Bound{Result: result.typ, Pure: f.pure, Parallel: f.pure, How: "a Go closure", Cost: closureCost, Call: call}, nil
}

func (f function[R]) call(s *vec.Scratch, n int, args []vec.Vector, result codec[R]) (vec.Vector, error) {
	nulls, own, full := masked.New(s, n), masked.New(s, n), slices.Clone(args)
	clear(nulls)
	for i, arg := range args {
		if arg.Len() != n {
			full[i] = vec.Repeat(s, arg, n)
		}
		masked.Nulls(own, full[i])
		for word := range nulls {
			nulls[word] |= own[word]
		}
	}
	valueAt := f.bind(s, full)
	if err := s.Err(); err != nil {
		return vec.Vector{}, err
	}
	values := make([]R, n)
	for row := range values {
		if nulls[row/64]>>(row%64)&1 == 0 {
			values[row] = valueAt(row)
		}
	}
	out, err := result.encode(values)
	for word, mask := range nulls {
		for ; mask != 0; mask &= mask - 1 {
			out.Set(word*64+bits.TrailingZeros64(mask), nil)
		}
	}
	return out, err
}
