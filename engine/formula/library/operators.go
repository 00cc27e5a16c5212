package library

import (
	"errors"
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

var errDivisionByZero = errors.New("division of an integer by zero")

// arithmeticKernel never promises NoNulls, since a result may happen to be the sentinel.
func arithmeticKernel[T dtype.Number](op kernel.Op, propagatesNull bool) expr.Kernel {
	return func(c expr.Call) vec.Vector {
		out := c.Out()
		if !kernel.Arith(op, vec.Values[T](out), vec.Values[T](c.Args[0]), vec.Values[T](c.Args[1]), propagatesNull && nullable(c.Args)) {
			return c.Fail(errDivisionByZero)
		}
		return out
	}
}

func arithmetic[T dtype.Number](names, doc string, op kernel.Op) signature {
	t := typeOf[T]()
	sig := chunked(names, doc, types(t, t), t, simdCost, arithmeticKernel[T](op, true)).inPlace()
	if t == dtype.Double {
		sig.Chained = chained[op]
	}
	return sig
}

var chained = map[kernel.Op]kernel.Action{kernel.Add: kernel.Plus, kernel.Sub: kernel.Minus, kernel.Mul: kernel.Times, kernel.Div: kernel.Over}

// dividing is arithmetic that fails on zero, and so is safe with any other constant divisor.
func dividing[T int32 | int64](names, doc string, op kernel.Op) signature {
	sig := arithmetic[T](names, doc, op)
	safe := sig.Func
	safe.Cost = 1
	fallible := safe
	fallible.Traits, fallible.Cost = expr.CanFail, scalarCost
	sig.expand = func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
		if divisor, ok := constantOf[T](args[1]); ok && divisor != 0 {
			return b.Apply(&safe, args...), nil
		}
		return b.Apply(&fallible, args...), nil
	}
	return sig
}

func forIntegers(names, doc string, op kernel.Op) []signature {
	return []signature{arithmetic[int32](names, doc, op), arithmetic[int64](names, "", op)}
}

func forNumbers(names, doc string, op kernel.Op) []signature {
	return append(forIntegers(names, doc, op), arithmetic[float32](names, "", op), arithmetic[float64](names, "", op))
}

func unary[T dtype.Number](names, doc string, loop func(dst, a []T, nullable bool)) signature {
	return chunked(names, doc, types(typeOf[T]()), typeOf[T](), simdCost, func(c expr.Call) vec.Vector {
		out := c.Out()
		loop(vec.Values[T](out), vec.Values[T](c.Args[0]), nullable(c.Args))
		return out
	}).inPlace()
}

// quotient divides in double, unless the divisor is a float and the dividend is no double.
func quotient() signature {
	single, double := arithmetic[float32]("/", "", kernel.Div).Func, arithmetic[float64]("/", "", kernel.Div).Func
	return macro("/,divide", "Division. Integers give a double.", types(number, number), number, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		f := &double
		if args[1].Type == dtype.Float && args[0].Type != dtype.Double {
			f = &single
		}
		return b.Apply(f, convert(b, args[0], f.Result), convert(b, args[1], f.Result))
	})
}

// shifts keep the type of their left side, whatever that of the count.
func shifts(names, doc string, op kernel.Op) []signature {
	return append(forIntegers(names, doc, op), macro(names, "", types(dtype.Int, dtype.Long), dtype.Int, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return call(b, names, args[0], convert(b, args[1], dtype.Int))
	}))
}

func operators() []signature {
	complement := func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return call(b, "^", args[0], b.Literal(dtype.Int, int32(-1)))
	}
	return slices.Concat(
		forNumbers("+,plus", "Addition. Integers wrap.", kernel.Add),
		forNumbers("-,minus", "Subtraction.", kernel.Sub),
		forNumbers("*,multiply", "Multiplication.", kernel.Mul),
		[]signature{
			quotient(),
			dividing[int32]("%,remainder", "The remainder, with the sign of the dividend.", kernel.Mod), dividing[int64]("%,remainder", "", kernel.Mod),
			arithmetic[float32]("%,remainder", "", kernel.Mod), arithmetic[float64]("%,remainder", "", kernel.Mod),
			unary("-,negate", "Negation.", kernel.Neg[int32]), unary("-,negate", "", kernel.Neg[int64]),
			unary("-,negate", "", kernel.Neg[float32]), unary("-,negate", "", kernel.Neg[float64]),
			macro("+", "The number itself.", types(number), number, func(b *expr.Builder, args []*expr.Node) *expr.Node {
				return convert(b, args[0], promoted(args))
			}),
			macro("~", "Flips every bit.", types(dtype.Int), dtype.Int, complement), macro("~", "", types(dtype.Long), dtype.Long, complement),
		},
		forIntegers("&,binaryAnd", "Bitwise and.", kernel.And), forIntegers("|,binaryOr", "Bitwise or.", kernel.Or),
		forIntegers("^,xor", "Bitwise exclusive or.", kernel.Xor),
		[]signature{
			fn2("&", "Logic that evaluates both sides, and gives null for null.", func(a, b bool) bool { return a && b }),
			fn2("|", "", func(a, b bool) bool { return a || b }),
			fn2("^", "", func(a, b bool) bool { return a != b }),
		},
		shifts("<<", "Shifts left.", kernel.Shl), shifts(">>", "Shifts right, keeping the sign.", kernel.Shr),
		shifts(">>>", "Shifts right, filling with zeros.", kernel.UShr),
		comparisons(),
	)
}
