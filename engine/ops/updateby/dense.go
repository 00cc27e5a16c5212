package updateby

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// The loops here pivot as the sliders do, but keep nothing between calls and meet no nulls. That makes them about
// twice as fast.

// dense returns the values that a chunk's windows cover, if those have no null and are few enough to start afresh on.
func dense[T int64 | float64](c windows) (values []T, first int32, ok bool) {
	const fewestSpans = 16
	n := len(c.spans)
	if n < fewestSpans {
		return nil, 0, false
	}
	first = c.spans[0].lo
	values = vec.Values[T](c.inputs[0])[first:c.spans[n-1].hi]
	return values, first, len(values) <= 2*n && !kernel.AnyNull(values)
}

func denseSums[T int64 | float64](values []T, first int32, spans []span, results, suffixes []T) {
	results, suffixes = results[:len(spans)], suffixes[:len(values)]
	for i := 0; i < len(spans); {
		start, pivot := spans[i].lo, spans[i].hi
		if start == pivot {
			results[i] = dtype.Null[T]()
			i++
			continue
		}
		var suffix, prefix T
		for k := int(pivot-first) - 1; k >= int(start-first); k-- {
			suffix += values[k]
			suffixes[k] = suffix
		}
		for end := int(pivot - first); i < len(spans) && spans[i].lo < pivot; i++ {
			w := spans[i]
			for ; end < int(w.hi-first); end++ {
				prefix += values[end]
			}
			results[i] = suffixes[w.lo-first] + prefix
		}
	}
}

// divideByWidths leaves the null of an empty window as it is.
func divideByWidths(s *vec.Scratch, sums []float64, spans []span) {
	widths := vec.Take[float64](s, len(spans))
	for i, w := range spans {
		widths[i] = float64(max(w.hi-w.lo, 1))
	}
	kernel.Arith(kernel.Div, sums, sums, widths, false)
}

// denseVariances measures from the last value before the pivot, which is in each of its windows. So the
// subtraction leaves at least one part in n+1, and cannot go below 0.
func denseVariances(s *vec.Scratch, values []float64, first int32, spans []span, results []float64) {
	type sums struct{ gaps, squares float64 }
	results, suffixes, divisors := results[:len(spans)], vec.Take[sums](s, len(values)), vec.Take[float64](s, len(spans))
	for i := 0; i < len(spans); {
		start, pivot := spans[i].lo, spans[i].hi
		if start == pivot {
			results[i], divisors[i] = dtype.NullDouble, 1
			i++
			continue
		}
		var suffix, prefix sums
		origin := values[pivot-first-1]
		for k := int(pivot-first) - 1; k >= int(start-first); k-- {
			gap := values[k] - origin
			suffix = sums{suffix.gaps + gap, suffix.squares + gap*gap}
			suffixes[k] = suffix
		}
		for end := int(pivot - first); i < len(spans) && spans[i].lo < pivot; i++ {
			w := spans[i]
			for ; end < int(w.hi-first); end++ {
				gap := values[end] - origin
				prefix = sums{prefix.gaps + gap, prefix.squares + gap*gap}
			}
			suffix, n := suffixes[w.lo-first], float64(w.hi-w.lo)
			sum := suffix.gaps + prefix.gaps
			results[i], divisors[i] = n*(suffix.squares+prefix.squares)-sum*sum, n*(n-1)
		}
	}
	kernel.Arith(kernel.Div, results, results, divisors, false)
}
