package library

import (
	"math/big"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// The Go types that stand for the types which share a kind with a number. A Duration is a time.Duration.
type (
	instant   int64
	localTime int64
	localDate int32
)

// typeOf maps the Go type of a parameter or result to its formula type.
func typeOf[T any]() *dtype.Type {
	switch any((*T)(nil)).(type) {
	case *bool:
		return dtype.Bool
	case *int8:
		return dtype.Byte
	case *uint16:
		return dtype.Char
	case *int16:
		return dtype.Short
	case *int32:
		return dtype.Int
	case *int64:
		return dtype.Long
	case *float32:
		return dtype.Float
	case *float64:
		return dtype.Double
	case *string:
		return dtype.String
	case *instant:
		return dtype.Instant
	case *time.Duration:
		return dtype.Duration
	case *localTime:
		return dtype.LocalTime
	case *localDate:
		return dtype.LocalDate
	case *dtype.PeriodValue:
		return dtype.Period
	case *time.Time:
		return dtype.ZonedDateTime
	case **time.Location:
		return dtype.ZoneID
	case *dtype.Decimal:
		return dtype.BigDecimal
	case **big.Int:
		return dtype.BigInteger
	case *vec.Vector:
		return sequence
	}
	panic("library: no formula type for a Go type")
}

func types(list ...*dtype.Type) []*dtype.Type { return list }

// Rough costs in nanoseconds per row.
const (
	simdCost   = 0.15
	scalarCost = 3
	stringCost = 10
)

// chunked defines a function by a kernel that handles nulls itself.
func chunked(names, doc string, params []*dtype.Type, result *dtype.Type, cost float64, k expr.Kernel) signature {
	return signature{names: names, doc: doc, params: params, Func: expr.Func{Result: result, Cost: cost, Kernel: k}}
}

// macro defines a function in terms of others.
func macro(names, doc string, params []*dtype.Type, result *dtype.Type, expand func(b *expr.Builder, args []*expr.Node) *expr.Node) signature {
	return checkedMacro(names, doc, params, result, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
		return expand(b, args), nil
	})
}

// checkedMacro is macro for a function that can refuse its arguments.
func checkedMacro(names, doc string, params []*dtype.Type, result *dtype.Type, expand expander) signature {
	return signature{names: names, doc: doc, params: params, Func: expr.Func{Result: result}, expand: expand}
}

func (sig signature) with(traits expr.Traits) signature {
	sig.Traits |= traits
	return sig
}

func (sig signature) inPlace() signature {
	sig.InPlace = true
	return sig
}

func (sig signature) repeating() signature {
	sig.variadic = true
	return sig
}

// strict makes a kernel that sees no nulls give null wherever an argument is null.
func strict(k expr.Kernel) expr.Kernel {
	return func(c expr.Call) vec.Vector {
		var valid []uint64
		for _, arg := range c.Args {
			if arg.NoNulls {
				continue
			}
			nulls := masked.New(c.S, arg.Len())
			masked.Nulls(nulls, arg)
			switch count := kernel.Count(nulls); {
			case count == arg.Len():
				return c.Node.Nothing(c.S)
			case count > 0 && valid == nil:
				valid = nulls
				kernel.MaskNot(valid, nulls, c.N)
			case count > 0:
				kernel.MaskAndNot(valid, valid, nulls)
			}
		}
		if valid == nil {
			return k(c)
		}
		packed := c
		packed.N, packed.Dst, packed.Args = kernel.Count(valid), vec.Vector{}, make([]vec.Vector, len(c.Args))
		if packed.N == 0 {
			return c.Node.Nothing(c.S)
		}
		for i, arg := range c.Args {
			packed.Args[i] = masked.Compress(c.S, valid, arg)
			packed.Args[i].NoNulls = true
		}
		results, out := k(packed), c.Out()
		out.FillNull()
		masked.Expand(out, valid, results)
		return out
	}
}

// operand reads a vector and a scalar alike.
type operand[T any] struct {
	values []T
	keep   int // all ones for a vector, zero for a scalar
}

func (o operand[T]) at(row int) T { return o.values[row&o.keep] }

// read views an argument. Objects must not be null, unless T is any.
func read[T any](v vec.Vector) operand[T] {
	o := operand[T]{keep: -min(v.Len()-1, 1)}
	if _, boxed := any((*T)(nil)).(*any); boxed || v.Kind() != dtype.Any {
		o.values = vec.Values[T](v)
		return o
	}
	o.values = make([]T, v.Len())
	for i, cell := range vec.Values[any](v) {
		o.values[i] = cell.(T)
	}
	return o
}

// produce returns the results that fill writes.
func produce[R any](c expr.Call, fill func(out []R) error) vec.Vector {
	out := c.Out()
	var results []R
	if out.Kind() == dtype.Any {
		results = make([]R, c.N)
	} else {
		results = vec.Values[R](out)
	}
	if err := fill(results); err != nil {
		return c.Fail(err)
	}
	if out.Kind() == dtype.Any {
		for i, result := range results {
			vec.Values[any](out)[i] = result
		}
	}
	return out
}

// perRow defines a function that gives null for null, by a loop over rows that have none.
func perRow[R any](names, doc string, params []*dtype.Type, fill func(args []vec.Vector, out []R) error) signature {
	cost := float64(scalarCost)
	if !params[0].Kind.Fixed() || !typeOf[R]().Kind.Fixed() {
		cost = stringCost
	}
	return chunked(names, doc, params, typeOf[R](), cost, strict(func(c expr.Call) vec.Vector {
		return produce(c, func(out []R) error { return fill(c.Args, out) })
	}))
}

// fn1 defines a function by its value for one row. Null gives null.
func fn1[A, R any](names, doc string, f func(A) R) signature {
	return perRow(names, doc, types(typeOf[A]()), func(args []vec.Vector, out []R) error {
		a := read[A](args[0])
		for i := range out {
			out[i] = f(a.at(i))
		}
		return nil
	})
}

func fn2[A, B, R any](names, doc string, f func(A, B) R) signature {
	return perRow(names, doc, types(typeOf[A](), typeOf[B]()), func(args []vec.Vector, out []R) error {
		a, b := read[A](args[0]), read[B](args[1])
		for i := range out {
			out[i] = f(a.at(i), b.at(i))
		}
		return nil
	})
}

func fn3[A, B, C, R any](names, doc string, f func(A, B, C) R) signature {
	sig := try3(names, doc, func(a A, b B, c C) (R, error) { return f(a, b, c), nil })
	sig.Traits = 0
	return sig
}

// try1 is fn1 for a function that can fail.
func try1[A, R any](names, doc string, f func(A) (R, error)) signature {
	return perRow(names, doc, types(typeOf[A]()), func(args []vec.Vector, out []R) (err error) {
		a := read[A](args[0])
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = f(a.at(i))
		}
		return err
	}).with(expr.CanFail)
}

func try2[A, B, R any](names, doc string, f func(A, B) (R, error)) signature {
	return perRow(names, doc, types(typeOf[A](), typeOf[B]()), func(args []vec.Vector, out []R) (err error) {
		a, b := read[A](args[0]), read[B](args[1])
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = f(a.at(i), b.at(i))
		}
		return err
	}).with(expr.CanFail)
}

func try3[A, B, C, R any](names, doc string, f func(A, B, C) (R, error)) signature {
	return perRow(names, doc, types(typeOf[A](), typeOf[B](), typeOf[C]()), func(args []vec.Vector, out []R) (err error) {
		a, b, c := read[A](args[0]), read[B](args[1]), read[C](args[2])
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = f(a.at(i), b.at(i), c.at(i))
		}
		return err
	}).with(expr.CanFail)
}

// nullable reports whether any argument may hold a null.
func nullable(args []vec.Vector) bool {
	for i := range args {
		if !args[i].NoNulls {
			return true
		}
	}
	return false
}

// constantOf returns a node's value if it is a constant that is not null.
func constantOf[T any](n *expr.Node) (value T, ok bool) {
	if n.Op != expr.Constant || n.Value.Get(0) == nil {
		return value, false
	}
	return read[T](n.Value).at(0), true
}
