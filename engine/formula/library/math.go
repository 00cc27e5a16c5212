package library

import (
	"math"
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/kernel/vmath"
	"deephavengo/engine/vec"
)

// both gives a function its two names.
func both(name string) string { return name + ",Math." + name }

func elementary(names, doc string, cost float64, loop func(dst, x []float64)) signature {
	return chunked(names, doc, types(dtype.Double), dtype.Double, cost, func(c expr.Call) vec.Vector {
		out := c.Out()
		loop(vec.Values[float64](out), vec.Values[float64](c.Args[0]))
		return out
	}).inPlace()
}

func power(c expr.Call) vec.Vector {
	out := c.Out()
	vmath.Pow(vec.Values[float64](out), vec.Values[float64](c.Args[0]), vec.Values[float64](c.Args[1]))
	return out
}

// tanh takes the arguments near zero first. Go's function treats them apart, by a branch that mixed ones mispredict.
func tanh(c expr.Call) vec.Vector {
	const nearZero = 0.625
	out, x := c.Out(), vec.Values[float64](c.Args[0])
	results, rows := vec.Values[float64](out), masked.New(c.S, c.N)
	masked.Where(rows, c.N, func(row int) bool { return math.Abs(x[row]) < nearZero })
	for range 2 {
		for row := range masked.Rows(rows) {
			results[row] = math.Tanh(x[row])
		}
		kernel.MaskNot(rows, rows, c.N)
	}
	return out
}

// nearestLong gives it as a double.
var nearestLong = elementary("round", "", simdCost, vmath.Round).Func

func rounding(names, doc string, from, to *dtype.Type) signature {
	return macro(names, doc, types(from), to, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return convert(b, b.Apply(&nearestLong, convert(b, args[0], dtype.Double)), to)
	})
}

func sign[T float32 | float64](x T) T {
	if x > 0 {
		return 1
	} else if x < 0 {
		return -1
	}
	return x
}

// narrow defines a function of a type below int by the function of ints.
func narrow(name string, t *dtype.Type, arity int) signature {
	return macro(name, "", slices.Repeat(types(t), arity), t, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		for i, arg := range args {
			args[i] = convert(b, arg, dtype.Int)
		}
		return convert(b, call(b, name, args...), t)
	})
}

func narrowForms(name string, arity int) []signature {
	return []signature{narrow(name, dtype.Byte, arity), narrow(name, dtype.Short, arity), narrow(name, dtype.Char, arity)}
}

// Go's own forms of these lose digits near 1.
func asin(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }
func acos(x float64) float64 { return 2 * math.Atan2(math.Sqrt(1-x), math.Sqrt(1+x)) }

// floatTest defines a test that null and every integer answer alike.
//
//go:noinline
func floatTest(names, doc string, test func(x float64) bool) signature {
	sig := chunked(names, doc, types(dtype.Double), dtype.Bool, 1, nil)
	sig.Predicate = func(c expr.Call, mask []uint64) {
		x := vec.Values[float64](c.Args[0])
		masked.Where(mask, c.N, func(row int) bool { return x[row] != dtype.NullDouble && test(x[row]) })
	}
	return sig
}

// copySign is for integers.
func copySign(t *dtype.Type) signature {
	return macro("copySign", "", types(t, t), t, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		size := call(b, "abs", args[0])
		signed := b.If(call(b, "<", args[1], integer(b, 0)), call(b, "-", size), size)
		return b.If(testNull(b, args[1]), args[1], signed)
	})
}

func mathFunctions() []signature {
	return slices.Concat([]signature{
		unary("abs", "The magnitude.", kernel.Abs[int8]), unary("abs", "", kernel.Abs[int16]), narrow("abs", dtype.Char, 1),
		unary(both("abs"), "", kernel.Abs[int32]), unary(both("abs"), "", kernel.Abs[int64]),
		unary(both("abs"), "", kernel.Abs[float32]), unary(both("abs"), "", kernel.Abs[float64]),
		elementary(both("sin"), "Trigonometry, in radians.", 1.5, vmath.Sin),
		elementary(both("cos"), "", 1.5, vmath.Cos), elementary(both("tan"), "", 3, vmath.Tan),
		fn1(both("asin"), "", asin), fn1(both("acos"), "", acos), fn1(both("atan"), "", math.Atan),
		fn2(both("atan2"), "", math.Atan2),
		fn1(both("sinh"), "Hyperbolic functions.", math.Sinh), fn1(both("cosh"), "", math.Cosh),
		chunked(both("tanh"), "", types(dtype.Double), dtype.Double, scalarCost, strict(tanh)),
		fn1(both("toRadians"), "Converts an angle.", func(x float64) float64 { return x * (math.Pi / 180) }),
		fn1(both("toDegrees"), "", func(x float64) float64 { return x * (180 / math.Pi) }),
		elementary(both("exp"), "Powers and roots.", 1.5, vmath.Exp), fn1(both("expm1"), "", math.Expm1),
		chunked(both("pow"), "", types(dtype.Double, dtype.Double), dtype.Double, 5, power),
		elementary(both("sqrt"), "", 0.5, vmath.Sqrt), fn1(both("cbrt"), "", math.Cbrt), fn2(both("hypot"), "", math.Hypot),
		elementary(both("log"), "Logarithms: natural, to base ten, and of one plus the argument.", 1.5, vmath.Log),
		elementary(both("log10"), "", 2, vmath.Log10), fn1(both("log1p"), "", math.Log1p),
		elementary(both("floor"), "Rounds down, up, or to the nearest with halves to even.", simdCost, vmath.Floor),
		elementary(both("ceil"), "", simdCost, vmath.Ceil), elementary(both("rint"), "", simdCost, vmath.Rint),
		rounding(both("round"), "Rounds to the nearest, halves up.", dtype.Double, dtype.Long),
		retyping("round", "", dtype.Long, dtype.Long),
		rounding("Math.round", "", dtype.Float, dtype.Int),
		macro("signum,Integer.signum,Long.signum", "The sign: -1, 0 or 1.", types(dtype.Double), dtype.Int, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return convert(b, call(b, "Math.signum", args...), dtype.Int)
		}),
		fn1("Math.signum", "", sign[float32]), fn1("Math.signum", "", sign[float64]),
		fn2(both("copySign"), "The first number with the sign of the second.", math.Copysign),
		fn2(both("copySign"), "", func(x, y float32) float32 { return float32(math.Copysign(float64(x), float64(y))) }),
		copySign(dtype.Int), copySign(dtype.Long),
	}, narrowForms("copySign", 2), []signature{
		dividing[int32](both("floorDiv"), "Division that rounds down, and its remainder.", kernel.FloorDiv),
		dividing[int64](both("floorDiv"), "", kernel.FloorDiv),
		dividing[int32](both("floorMod"), "", kernel.FloorMod), dividing[int64](both("floorMod"), "", kernel.FloorMod),
	}, narrowForms("floorDiv", 2), narrowForms("floorMod", 2), []signature{
		clamp[int32]("The first number, kept between the other two."), clamp[int64](""), clamp[float32](""), clamp[float64](""),
	}, narrowForms("clamp", 3), []signature{
		checkedMacro("inRange", "Whether the first value is between the other two, ends included.", types(anything, anything, anything), dtype.Bool, inRange),
		floatTest("isNaN,Double.isNaN,Float.isNaN,.isNaN", "Classifies a number. All are false for null.", math.IsNaN),
		floatTest("isInf,Double.isInfinite,Float.isInfinite,.isInfinite", "", func(x float64) bool { return math.IsInf(x, 0) }),
		floatTest("isFinite,Double.isFinite,Float.isFinite", "", func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }),
	},
		extremes("min", "The smallest.", kernel.Min), extremes("max", "The largest.", kernel.Max),
		bins[int32]("Rounds down or up to a multiple of a width, counted from zero or from an offset.", dtype.Int, dtype.Int),
		bins[int64]("", dtype.Long, dtype.Long), bins[float32]("", dtype.Float, dtype.Float), bins[float64]("", dtype.Double, dtype.Double),
		narrowForms("lowerBin", 2), narrowForms("lowerBin", 3), narrowForms("upperBin", 2), narrowForms("upperBin", 3),
		exactFunctions(), floatFunctions(),
	)
}
