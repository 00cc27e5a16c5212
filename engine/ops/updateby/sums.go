package updateby

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel/vmath"
	"deephavengo/engine/vec"
)

func planRollingSum(p planner, source input) (*output, error) {
	if source.typ.IsBig() {
		return p.windowOutput(source.typ, reducingObjects(bigSum), source)
	}
	t := widest(source.typ)
	return p.windowOutput(t, byWidth(t, totalling[int64](theSum), totalling[float64](theSum)), source.as(t))
}

func planRollingAvg(p planner, source input) (*output, error) {
	if source.typ.IsBig() {
		return p.windowOutput(dtype.BigDecimal, joining(bigMoments, joinSums, bigAverage), source)
	}
	return p.windowOutput(dtype.Double, totalling[float64](theMean), source.as(dtype.Double))
}

func planRollingCount(p planner, source input) (*output, error) {
	return p.windowOutput(dtype.Long, totalling[int64](theCount), source.presence())
}

// total is the sum and the count of the values that are not null.
type total[T int64 | float64] struct{ sum, n T }

type wanted uint8

const (
	theSum wanted = iota
	theMean
	theCount
)

type totals[T int64 | float64] struct {
	pivot[total[T]]
	wanted wanted
}

func totalling[T int64 | float64](w wanted) func() slider {
	return func() slider { return &totals[T]{wanted: w} }
}

func (t *totals[T]) slide(s *vec.Scratch, c windows, out vec.Vector) {
	values, results, null := vec.Values[T](c.inputs[0]), vec.Values[T](out)[:len(c.spans)], dtype.Null[T]()
	if values, first, ok := dense[T](c); ok && t.wanted != theCount {
		denseSums(values, first, c.spans, results, vec.Take[T](s, len(values)))
		if t.reset(); t.wanted == theMean {
			divideByWidths(s, vec.Values[float64](out), c.spans)
		}
		return
	}
	prefix := t.prefix
	for i, w := range c.spans {
		if !t.covers(w) {
			if !t.move(s, w) {
				return
			}
			var sofar total[T]
			for k, window, suffixes := int(w.hi-w.lo)-1, values[w.lo:w.hi], t.suffixes; k >= 0; k-- {
				if x := window[k]; x != null {
					sofar = total[T]{sofar.sum + x, sofar.n + 1}
				}
				suffixes[k] = sofar
			}
			prefix = total[T]{}
		}
		for k := t.end; k < int(w.hi); k++ {
			if x := values[k]; x != null {
				prefix = total[T]{prefix.sum + x, prefix.n + 1}
			}
		}
		t.end = int(w.hi)
		suffix := t.suffixes[int(w.lo)-t.base]
		switch sum, n := suffix.sum+prefix.sum, suffix.n+prefix.n; {
		case t.wanted == theCount:
			results[i] = n
		case n <= 0:
			results[i] = null
		case t.wanted == theMean:
			results[i] = sum / n
		default:
			results[i] = sum
		}
	}
	t.prefix = prefix
}

func planRollingStd(p planner, source input) (*output, error) {
	if source.typ.IsBig() {
		return p.windowOutput(dtype.BigDecimal, joining(bigMoments, joinSums, bigDeviation), source)
	}
	return p.windowOutput(dtype.Double, func() slider { return new(deviations) }, source.as(dtype.Double))
}

// moments are sums of the distances from an origin, and of their squares. The origin is one of the values, so little
// cancels, and equal values give exactly 0.
type moments struct{ origin, n, sum, squares float64 }

func (m moments) with(x float64) moments {
	if x == dtype.NullDouble {
		return m
	}
	if m.n <= 0 {
		m.origin = x
	}
	gap := x - m.origin
	return moments{m.origin, m.n + 1, m.sum + gap, m.squares + gap*gap}
}

type deviations struct{ pivot[moments] }

func (d *deviations) slide(s *vec.Scratch, c windows, out vec.Vector) {
	values, results := vec.Values[float64](c.inputs[0]), vec.Values[float64](out)[:len(c.spans)]
	defer vmath.Sqrt(results, results)
	if values, first, ok := dense[float64](c); ok {
		denseVariances(s, values, first, c.spans, results)
		d.reset()
		return
	}
	prefix := d.prefix
	for i, w := range c.spans {
		if !d.covers(w) {
			if !d.move(s, w) {
				return
			}
			var sofar moments
			for k, window, suffixes := int(w.hi-w.lo)-1, values[w.lo:w.hi], d.suffixes; k >= 0; k-- {
				sofar = sofar.with(window[k])
				suffixes[k] = sofar
			}
			prefix = moments{}
		}
		for k := d.end; k < int(w.hi); k++ {
			prefix = prefix.with(values[k])
		}
		d.end = int(w.hi)
		suffix := &d.suffixes[int(w.lo)-d.base]
		n, sum, squares := suffix.n+prefix.n, suffix.sum+prefix.sum, suffix.squares+prefix.squares
		if suffix.n > 0 && prefix.n > 0 { // move the prefix to the suffix's origin
			shift := prefix.origin - suffix.origin
			sum, squares = sum+prefix.n*shift, squares+shift*(2*prefix.sum+prefix.n*shift)
		}
		spread := n*squares - sum*sum
		if spread < 0 {
			spread = 0
		}
		if results[i] = spread / (n * (n - 1)); n <= 0 {
			results[i] = dtype.NullDouble
		}
	}
	d.prefix = prefix
}
