package updateby

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

func planRollingProd(p planner, source input) (*output, error) {
	if source.typ.IsBig() {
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
	if source.typ.IsBig() || weight.typ.IsBig() {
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
