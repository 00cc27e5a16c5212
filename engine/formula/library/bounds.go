package library

import (
	"errors"
	"math"
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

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
		extreme[int32](name, doc+" Nulls are skipped.", op),
		narrow(name, dtype.Byte, 2).repeating(), narrow(name, dtype.Short, 2).repeating(), narrow(name, dtype.Char, 2).repeating(),
		extreme[int64](name, "", op), extreme[float32](name, "", op), extreme[float64](name, "", op),
		javaExtreme[int32](java+",Integer."+name, doc+" Null counts as the lowest value.", op), javaExtreme[int64](java+",Long."+name, "", op),
		javaExtreme[float32](java+",Float."+name, "", op), javaExtreme[float64](java+",Double."+name, "", op),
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
				if bins[i] = T(math.Floor(float64(bin))); upper {
					bins[i] = T(math.Ceil(float64(bin)))
				}
			}
			kernel.Arith(kernel.Mul, bins, bins, widths, false)
			return out
		}
		if kernel.Arith(kernel.LowerBin, bins, values, widths, false); upper {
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
	t := typeOf[T]()
	return chunked("clamp", doc, types(t, t, t), t, 3*simdCost, func(c expr.Call) vec.Vector {
		x, low, high := vec.Values[T](c.Args[0]), vec.Values[T](c.Args[1]), vec.Values[T](c.Args[2])
		out, crossed := c.Out(), masked.New(c.S, max(len(low), len(high)))
		if kernel.Compare(kernel.Gt, crossed, low, high); kernel.Count(crossed) > 0 {
			return c.Fail(errors.New("the lower limit is above the upper"))
		}
		clamped, nulls := vec.Values[T](out), masked.New(c.S, c.N)
		kernel.Arith(kernel.Min, clamped, x, high, false)
		kernel.Arith(kernel.Max, clamped, clamped, low, false)
		masked.Nulls(nulls, expanded(c.S, c.Args[0], c.N))
		kernel.Blend(clamped, nulls, x, clamped)
		return out
	}).with(expr.CanFail)
}

func inRange(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
	above, err := comparison(b, kernel.Ge, args[0], args[1])
	if err != nil {
		return nil, err
	}
	below, err := comparison(b, kernel.Le, args[0], args[2])
	if err != nil {
		return nil, err
	}
	return b.Logic(expr.And, b.Not(testNull(b, args[0])), b.Logic(expr.And, above, below)), nil
}
