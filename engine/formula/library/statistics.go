package library

import (
	"fmt"
	"math"
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/formula/stats"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

func familyOf[T wide]() *dtype.Type {
	if wideType[T]() == dtype.Long {
		return integers
	}
	return numbers
}

// statistic defines a function of the values that are not null. Without any it gives null.
func statistic[T wide](names, doc string, f func([]T) T) signature {
	return overCells(names, doc, types(familyOf[T]()), wideType[T](), func(c *cellCall) {
		if values := present[T](c, c.array(0)); len(values) > 0 {
			set(c, f(values))
		}
	}).spreading()
}

// paired is statistic for the pairs that have no null.
func paired[T wide](names, doc string, f func(x, y []T) T) signature {
	return overCells(names, doc, types(familyOf[T](), familyOf[T]()), wideType[T](), func(c *cellCall) {
		x, y := widened[T](c, 0, c.array(0)), widened[T](c, 1, c.array(1))
		if c.err == nil && len(x) != len(y) {
			c.err = differentLengths(len(x), len(y))
		}
		if c.err == nil && (hasNull(x) || hasNull(y)) {
			keptX, keptY, null, count := buffer[T](c, 0, len(x)), buffer[T](c, 1, len(x)), nullOf[T](), 0
			for i := range min(len(keptX), len(keptY)) {
				if x[i] != null && y[i] != null {
					keptX[count], keptY[count] = x[i], y[i]
					count++
				}
			}
			x, y = keptX[:count], keptY[:count]
		}
		if c.err == nil && len(x) > 0 {
			set(c, f(x, y))
		}
	}).with(expr.CanFail)
}

// counting counts the values that have a sign.
func counting(names, doc string, sign int, op kernel.Cmp) signature {
	zero := []float64{0}
	return ofArray(names, doc, numbers, dtype.Long, func(c *cellCall, array *vec.Vector) {
		values := present[float64](c, array)
		if len(values) <= few {
			var count int64
			for _, x := range values {
				if sign > 0 && x > 0 || sign < 0 && x < 0 || sign == 0 && x == 0 {
					count++
				}
			}
			set(c, count)
			return
		}
		defer c.S.Rewind(c.S.Mark())
		passed := masked.New(c.S, len(values))
		kernel.Compare(op, passed, values, zero)
		set(c, int64(kernel.Count(passed)))
	})
}

func countPresent(c *cellCall, array *vec.Vector) {
	count := array.Len()
	switch {
	case array.NoNulls || count == 0:
	case count <= few && array.Type.IsFloating():
		count = len(present[float64](c, array))
	case count <= few && array.Type.Kind.Fixed():
		count = len(present[int64](c, array))
	default:
		defer c.S.Rewind(c.S.Mark())
		nulls := masked.New(c.S, count)
		masked.Nulls(nulls, *array)
		count -= kernel.Count(nulls)
	}
	set(c, int64(count))
}

// middle returns the keys of the values that are not null, or only NaN's if there is one.
func (c *cellCall) middle(array *vec.Vector) []int64 {
	keys := slices.DeleteFunc(c.keys(array), func(key int64) bool { return key == dtype.NullLong })
	if array.Type.IsFloating() && slices.Contains(keys, nanKey) {
		return append(keys[:0], nanKey)
	}
	return keys
}

func median(c *cellCall, array *vec.Vector) {
	keys := c.middle(array)
	if len(keys) == 0 {
		return
	}
	value := func(key int64) float64 {
		if array.Type.IsFloating() {
			return floatOfKey(key)
		}
		return float64(key)
	}
	upper := value(stats.Select(keys, len(keys)/2))
	if len(keys)%2 == 0 {
		upper = stats.Midpoint(value(slices.Max(keys[:len(keys)/2])), upper)
	}
	set(c, upper)
}

func percentile(c *cellCall) {
	fraction, array := scalar[float64](c, 0), c.array(1)
	keys := c.middle(array)
	if len(keys) == 0 || fraction == dtype.NullDouble {
		return
	}
	if fraction < 0 || fraction > 1 || math.IsNaN(fraction) {
		c.err = fmt.Errorf("a percentile is from 0 to 1, not %v", fraction)
		return
	}
	keys[0] = stats.Select(keys, int(math.Round(fraction*float64(len(keys)-1))))
	chosen := vec.Of(dtype.Long, keys[:1])
	if array.Type.IsFloating() {
		chosen.Type, keys[0] = dtype.Double, int64(math.Float64bits(floatOfKey(keys[0])))
	}
	numeric[array.Kind()].cast(c.out.Slice(c.row, c.row+1), chosen)
}

// mapping defines a function from the last argument's elements to as many results.
func mapping[T wide](names, doc string, params []*dtype.Type, result *dtype.Type, f func(c *cellCall, out, values []T)) signature {
	return overCells(names, doc, append(params, familyOf[T]()), result, func(c *cellCall) {
		values := widened[T](c, 0, c.array(len(params)))
		if out := buffer[T](c, 1, len(values)); c.err == nil {
			f(c, out, values)
			store(c, out)
		}
	}).spreading()
}

func runningTotals[T wide](doc, diffDoc string) (totals []signature, differences signature) {
	running := func(name, doc string, result *dtype.Type, op stats.Running) signature {
		return mapping(name, doc, nil, result, func(_ *cellCall, out, values []T) { stats.Accumulate(op, out, values) })
	}
	wideArray := dtype.ArrayOf(wideType[T]())
	return []signature{
			running("cumsum", doc, wideArray, stats.RunningSum), running("cumprod", "", wideArray, stats.RunningProduct),
			running("cummin", "", sequence, stats.RunningMin), running("cummax", "", sequence, stats.RunningMax),
		}, mapping("diff", diffDoc, types(dtype.Int), sequence, func(c *cellCall, out, values []T) {
			stats.Differences(out, values, int(scalar[int32](c, 0)))
		})
}

func statistics() []signature {
	longTotals, longDifferences := runningTotals[int64]("The result so far, at each element.",
		"The element that many places later, minus each element. Null where there is none.")
	doubleTotals, doubleDifferences := runningTotals[float64]("", "")
	return slices.Concat([]signature{
		ofArray(withObj("count"), "How many elements are not null. All statistics skip nulls, and give null if no value is left.",
			sequence, dtype.Long, countPresent),
		counting("countPos", "How many are above, below or equal to zero.", 1, kernel.Gt),
		counting("countNeg", "", -1, kernel.Lt), counting("countZero", "", 0, kernel.Eq),
		ofArray("containsNonFinite", "Whether any element is null, NaN or infinite.", numbers, dtype.Bool, func(c *cellCall, array *vec.Vector) {
			set(c, slices.ContainsFunc(widened[float64](c, 0, array), func(x float64) bool { return x == dtype.NullDouble || x-x != 0 }))
		}),
		statistic("sum", "The sum, that of the magnitudes, or the product. Integers wrap.", stats.Sum[int64]), statistic("sum", "", stats.Sum[float64]),
		statistic("absSum", "", stats.AbsSum[int64]), statistic("absSum", "", stats.AbsSum[float64]),
		statistic("product", "", stats.Product[int64]), statistic("product", "", stats.Product[float64]),
		statistic("avg", "The mean, or that of the magnitudes.", stats.Mean),
		statistic("absAvg", "", func(x []float64) float64 { return stats.AbsSum(x) / float64(len(x)) }),
		statistic("var", "The variance of a sample, its root, the standard error, and the mean over that. One value gives NaN.", stats.Variance),
		statistic("std", "", func(x []float64) float64 { return math.Sqrt(stats.Variance(x)) }),
		statistic("ste", "", stats.StandardError),
		statistic("tstat", "", func(x []float64) float64 { return stats.Mean(x) / stats.StandardError(x) }),
		ofArray("median", "The middle value, or the mean of the two.", numbers, dtype.Double, median),
		overCells("percentile", "The element nearest to that fraction of the way through the sorted values.",
			types(dtype.Double, numbers), element, percentile).spreading().with(expr.CanFail),
		paired("cov", "The covariance of a population, and the correlation. Pairs with a null are skipped.", stats.Covariance),
		paired("cor", "", stats.Correlation),
		paired("wsum", "Statistics of the first array, weighted by the second.", stats.Dot[int64]), paired("wsum", "", stats.Dot[float64]),
		paired("wavg", "", stats.WeightedMean), paired("wvar", "", stats.WeightedVariance),
		paired("wstd", "", func(x, w []float64) float64 { return math.Sqrt(stats.WeightedVariance(x, w)) }),
		paired("wste", "", stats.WeightedError),
		paired("wtstat", "", func(x, w []float64) float64 { return stats.WeightedMean(x, w) / stats.WeightedError(x, w) }),
	}, longTotals, doubleTotals, []signature{longDifferences, doubleDifferences})
}
