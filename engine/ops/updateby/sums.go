package updateby

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel/vmath"
	"deephavengo/engine/vec"
)

func planRollingSum(p planner, source input) (*output, error) {
	if isBig(source.typ) {
		return p.windowOutput(source.typ, reducingObjects(bigSum), source)
	}
	t := widest(source.typ)
	return p.windowOutput(t, byWidth(t, totalling[int64](theSum), totalling[float64](theSum)), source.as(t))
}

func planRollingAvg(p planner, source input) (*output, error) {
	if isBig(source.typ) {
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
	if isBig(source.typ) {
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
	vmath.Sqrt(results, results)
}

func planRollingProd(p planner, source input) (*output, error) {
	if isBig(source.typ) {
		return p.windowOutput(source.typ, reducingObjects(bigProduct), source)
	}
	return p.windowOutput(dtype.Double, func() slider { return new(products) }, source.as(dtype.Double))
}

func multiplied(product maybe[float64], x float64) maybe[float64] {
	switch {
	case x == dtype.NullDouble:
		return product
	case product.is:
		return maybe[float64]{product.value * x, true}
	default:
		return maybe[float64]{x, true}
	}
}

type products struct{ pivot[maybe[float64]] }

func (p *products) slide(s *vec.Scratch, c windows, out vec.Vector) {
	values, results := vec.Values[float64](c.inputs[0]), vec.Values[float64](out)
	for i, w := range c.spans {
		if !p.covers(w) {
			if !p.move(s, w) {
				return
			}
			for k := len(p.suffixes) - 2; k >= 0; k-- {
				p.suffixes[k] = multiplied(p.suffixes[k+1], values[p.base+k])
			}
		}
		for ; p.end < int(w.hi); p.end++ {
			p.prefix = multiplied(p.prefix, values[p.end])
		}
		product := p.suffixes[int(w.lo)-p.base]
		if p.prefix.is {
			product = multiplied(product, p.prefix.value)
		}
		if results[i] = dtype.NullDouble; product.is {
			results[i] = product.value + 0 // never -0
		}
	}
}

func planRollingWavg(p planner, source input) (*output, error) {
	weight, err := p.source(p.Weight, number)
	if err != nil {
		return nil, err
	}
	if isBig(source.typ) || isBig(weight.typ) {
		return p.windowOutput(dtype.BigDecimal, joining(bigWeighted, joinSums, bigWeightedMean), source.decimals(), weight.decimals())
	}
	return p.windowOutput(dtype.Double, func() slider { return new(weightedMeans) }, source.as(dtype.Double), weight.as(dtype.Double))
}

// weighted is of the rows that have both a value and a weight.
type weighted struct {
	sum, weight float64
	any         bool
}

func (w weighted) with(x, weight float64) weighted {
	if x == dtype.NullDouble || weight == dtype.NullDouble {
		return w
	}
	return weighted{w.sum + x*weight, w.weight + weight, true}
}

type weightedMeans struct{ pivot[weighted] }

func (m *weightedMeans) slide(s *vec.Scratch, c windows, out vec.Vector) {
	values, weights, results := vec.Values[float64](c.inputs[0]), vec.Values[float64](c.inputs[1]), vec.Values[float64](out)
	for i, w := range c.spans {
		if !m.covers(w) {
			if !m.move(s, w) {
				return
			}
			for k := len(m.suffixes) - 2; k >= 0; k-- {
				m.suffixes[k] = m.suffixes[k+1].with(values[m.base+k], weights[m.base+k])
			}
		}
		for ; m.end < int(w.hi); m.end++ {
			m.prefix = m.prefix.with(values[m.end], weights[m.end])
		}
		suffix := m.suffixes[int(w.lo)-m.base]
		if results[i] = dtype.NullDouble; suffix.any || m.prefix.any {
			results[i] = (suffix.sum + m.prefix.sum) / (suffix.weight + m.prefix.weight)
		}
	}
}
