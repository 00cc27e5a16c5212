package library

import (
	"errors"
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

// roundHalfUp leaves whole doubles. Adding a half first would misround the double just below it.
func roundHalfUp(c expr.Call) vec.Vector {
	out, x := c.S.New(dtype.Double, c.N), vec.Values[float64](c.Args[0])
	floors := vec.Values[float64](out)
	vmath.Floor(floors, x)
	for i, floor := range floors {
		var up int
		if x[i]-floor >= 0.5 {
			up = 1
		}
		floors[i] = floor + float64(up)
	}
	return out
}

func rounding(names, doc string, from, to *dtype.Type) signature {
	whole := &expr.Func{Name: "round", Result: dtype.Double, Cost: 1, Kernel: roundHalfUp}
	return macro(names, doc, types(from), to, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return convert(b, b.Apply(whole, convert(b, args[0], dtype.Double)), to)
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

// extreme is min or max, which skip nulls.
func extreme[T dtype.Number](names, doc string, op kernel.Op) signature {
	t := typeOf[T]()
	pair := &expr.Func{Name: names, Result: t, Cost: simdCost, Kernel: func(c expr.Call) vec.Vector {
		out, x, y := c.Out(), c.Args[0], c.Args[1]
		x = replaceNulls(c.S, x, y)
		y = replaceNulls(c.S, y, x)
		kernel.Arith(op, vec.Values[T](out), vec.Values[T](x), vec.Values[T](y), false)
		out.NoNulls = c.Args[0].NoNulls || c.Args[1].NoNulls
		return out
	}}
	return macro(names, doc, types(t, t), t, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		result := args[0]
		for _, arg := range args[1:] {
			result = b.Apply(pair, result, arg)
		}
		return result
	}).repeating()
}

// javaExtreme is Math.min or Math.max, to which null is the lowest value.
func javaExtreme[T dtype.Number](names, doc string, op kernel.Op) signature {
	t := typeOf[T]()
	return chunked(names, doc, types(t, t), t, simdCost, arithmeticKernel[T](op, false)).inPlace()
}

func extremes(name, doc string, op kernel.Op) []signature {
	java := "Math." + name
	return []signature{
		extreme[int8](name, doc+" Nulls are skipped.", op), extreme[int16](name, "", op), extreme[int32](name, "", op),
		extreme[int64](name, "", op), extreme[float32](name, "", op), extreme[float64](name, "", op),
		javaExtreme[int32](java, doc+" Null counts as the lowest value.", op), javaExtreme[int64](java, "", op),
		javaExtreme[float32](java, "", op), javaExtreme[float64](java, "", op),
	}
}

var errBinWidth = errors.New("a bin's width must be above zero")

// binning is lowerBin or upperBin of two numbers of one type.
func binning[T dtype.Number](b *expr.Builder, upper bool, x, width *expr.Node) *expr.Node {
	f := &expr.Func{Result: x.Type, Cost: 1, Traits: expr.CanFail}
	if w, ok := constantOf[T](width); ok && w > 0 {
		f.Traits = 0
	}
	f.Kernel = strict(func(c expr.Call) vec.Vector {
		out, values, widths := c.Out(), vec.Values[T](c.Args[0]), vec.Values[T](c.Args[1])
		if slices.Min(widths) <= 0 {
			return c.Fail(errBinWidth)
		}
		bins := vec.Values[T](out)
		if x.Type.IsFloating() {
			kernel.Arith(kernel.Div, bins, values, widths, false)
			for i, bin := range bins {
				bins[i] = T(math.Floor(float64(bin)))
			}
			kernel.Arith(kernel.Mul, bins, bins, widths, false)
		} else {
			kernel.Arith(kernel.LowerBin, bins, values, widths, false)
		}
		if upper {
			between, next := masked.New(c.S, c.N), vec.Take[T](c.S, c.N)
			kernel.Compare(kernel.Ne, between, bins, values)
			kernel.Arith(kernel.Add, next, bins, widths, false)
			kernel.Blend(bins, between, next, bins)
		}
		return out
	})
	return b.Apply(f, x, width)
}

// bins defines lowerBin and upperBin, with and without an offset.
func bins[T dtype.Number](doc string, value, width *dtype.Type) []signature {
	var all []signature
	for _, name := range []string{"lowerBin", "upperBin"} {
		expand := func(b *expr.Builder, args []*expr.Node) *expr.Node {
			if len(args) == 2 {
				return binning[T](b, name == "upperBin", args[0], args[1])
			}
			return call(b, "+", binning[T](b, name == "upperBin", call(b, "-", args[0], args[2]), args[1]), args[2])
		}
		all = append(all, macro(name, doc, types(value, width), value, expand), macro(name, "", types(value, width, width), value, expand))
		doc = ""
	}
	return all
}

func clamp[T dtype.Number](doc string) signature {
	return fn3("clamp", doc, func(x, low, high T) T { return max(low, min(x, high)) })
}

// floatTest defines a test that null and every integer answer alike.
func floatTest(names, doc string, test func(x float64) bool) signature {
	sig := chunked(names, doc, types(dtype.Double), dtype.Bool, 1, nil)
	sig.Predicate = func(c expr.Call, mask []uint64) {
		x := vec.Values[float64](c.Args[0])
		masked.Where(mask, c.N, func(row int) bool { return x[row] != dtype.NullDouble && test(x[row]) })
	}
	return sig
}

func mathFunctions() []signature {
	return slices.Concat([]signature{
		unary("abs", "The magnitude.", kernel.Abs[int8]), unary("abs", "", kernel.Abs[int16]),
		unary(both("abs"), "", kernel.Abs[int32]), unary(both("abs"), "", kernel.Abs[int64]),
		unary(both("abs"), "", kernel.Abs[float32]), unary(both("abs"), "", kernel.Abs[float64]),
		elementary(both("sin"), "Trigonometry, in radians.", 1.5, vmath.Sin),
		elementary(both("cos"), "", 1.5, vmath.Cos), elementary(both("tan"), "", 3, vmath.Tan),
		fn1(both("asin"), "", math.Asin), fn1(both("acos"), "", math.Acos), fn1(both("atan"), "", math.Atan),
		fn2(both("atan2"), "", math.Atan2),
		fn1(both("sinh"), "Hyperbolic functions.", math.Sinh), fn1(both("cosh"), "", math.Cosh), fn1(both("tanh"), "", math.Tanh),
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
		rounding("Math.round", "", dtype.Float, dtype.Int),
		macro("signum", "The sign: -1, 0 or 1.", types(dtype.Double), dtype.Int, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return convert(b, call(b, "Math.signum", args...), dtype.Int)
		}),
		fn1("Math.signum", "", sign[float32]), fn1("Math.signum", "", sign[float64]),
		fn2(both("copySign"), "The first number with the sign of the second.", math.Copysign),
		dividing[int32](both("floorDiv"), "Division that rounds down, and its remainder.", kernel.FloorDiv),
		dividing[int64](both("floorDiv"), "", kernel.FloorDiv),
		dividing[int32](both("floorMod"), "", kernel.FloorMod), dividing[int64](both("floorMod"), "", kernel.FloorMod),
		clamp[int32]("The first number, kept between the other two."), clamp[int64](""), clamp[float32](""), clamp[float64](""),
		macro("inRange", "Whether the first value is between the other two, ends included.", types(number, number, number), dtype.Bool,
			func(b *expr.Builder, args []*expr.Node) *expr.Node {
				between := b.Logic(expr.And, call(b, ">=", args[0], args[1]), call(b, "<=", args[0], args[2]))
				return b.Logic(expr.And, b.Not(call(b, "isNull", args[0])), between)
			}),
		floatTest("isNaN,Double.isNaN,Float.isNaN", "Classifies a number. All are false for null.", math.IsNaN),
		floatTest("isInf,Double.isInfinite,Float.isInfinite", "", func(x float64) bool { return math.IsInf(x, 0) }),
		floatTest("isFinite,Double.isFinite,Float.isFinite", "", func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }),
	},
		extremes("min", "The smallest.", kernel.Min), extremes("max", "The largest.", kernel.Max),
		bins[int32]("Rounds down or up to a multiple of a width, counted from zero or from an offset.", dtype.Int, dtype.Int),
		bins[int64]("", dtype.Long, dtype.Long), bins[float32]("", dtype.Float, dtype.Float), bins[float64]("", dtype.Double, dtype.Double),
	)
}
