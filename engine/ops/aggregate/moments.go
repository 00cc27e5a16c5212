package aggregate

import (
	"math"
	"math/big"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exact"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// mapped returns the terms that a function makes of those that are not null.
func mapped[T int64 | float64](of terms[T], convert func(results, values []T)) terms[T] {
	return func(s *vec.Scratch, b *batch) ([]T, bool) {
		values, mayBeNull := of(s, b)
		results := vec.Take[T](s, len(values))
		convert(results, values)
		if mayBeNull {
			mask := vec.Take[uint64](s, kernel.Words(len(values)))
			kernel.IsNull(mask, values)
			kernel.Blend(results, mask, values, results)
		}
		return results, mayBeNull
	}
}

func planAverage(g *groups, a Aggregation, in input) (output, error) {
	t, key := in.Type(), stateKey{"sum", in.position, -1}
	if !isNumber(t) {
		return planBig(g, a, in)
	}
	if t.IsFloating() {
		sum, p := g.doubleSum(key, valuesOf[float64](in))
		return averageOf(p, &sum.nulls, sum.totals), nil
	}
	sum, p := g.longSum(key, valuesOf[int64](in))
	if t != dtype.Long {
		return averageOf(p, &sum.nulls, func(s *vec.Scratch, slots []int32) []float64 {
			return widen[float64](s, vec.Of(dtype.Long, sum.at(s, slots)))
		}), nil
	}
	// A sum of longs may wrap. That of their upper halves does not, and the two together give the true one.
	key.kind = "upper halves"
	upper, _ := g.longSum(key, mapped(valuesOf[int64](in), func(halves, values []int64) {
		kernel.Arith(kernel.Shr, halves, values, []int64{32}, false)
	}))
	return averageOf(p, &sum.nulls, func(s *vec.Scratch, slots []int32) []float64 {
		totals := vec.Take[float64](s, len(slots))
		for i, slot := range slots {
			low := uint64(sum.Values[slot] - upper.Values[slot]<<32)
			totals[i] = float64(upper.Values[slot]+int64(low>>32))*(1<<32) + float64(uint32(low))
		}
		return totals
	}), nil
}

func averageOf(from *part, nulls *nullTally, totals func(*vec.Scratch, []int32) []float64) output {
	return output{typ: dtype.Double, from: from, read: func(s *vec.Scratch, slots []int32) vec.Vector {
		means, counts := totals(s, slots), nulls.counts(s, slots)
		for i, count := range counts {
			means[i] /= float64(count)
		}
		return vec.Of(dtype.Double, nullWhereEmpty(means, counts))
	}}
}

// planVariance keeps the sums of the values and of their squares exactly, so nothing is lost when the two cancel.
func planVariance(g *groups, a Aggregation, in input) (output, error) {
	if !isNumber(in.Type()) {
		return planBig(g, a, in)
	}
	values := valuesOf[float64](in)
	sum, p := g.doubleSum(stateKey{"sum", in.position, -1}, values)
	squares, _ := g.doubleSum(stateKey{"squares", in.position, -1}, mapped(values, func(squares, values []float64) {
		kernel.Arith(kernel.Mul, squares, values, values, false)
	}))
	roundings := squares
	if in.Type().Kind.Width() > 2 && in.Type() != dtype.Float { // the squares of the others fit a double
		roundings, _ = g.doubleSum(stateKey{"roundings", in.position, -1}, mapped(values, roundingsOfSquares))
	}
	return output{typ: dtype.Double, from: p, read: func(s *vec.Scratch, slots []int32) vec.Vector {
		results, counts := vec.Take[float64](s, len(slots)), sum.nulls.counts(s, slots)
		var m moments
		for i, slot := range slots {
			m.first.Reset()
			m.second.Reset()
			sum.sums.AddTo(&m.first, slot)
			squares.sums.AddTo(&m.second, slot)
			if roundings != squares {
				roundings.sums.AddTo(&m.second, slot)
			}
			if results[i] = m.variance(float64(counts[i])); a.Kind == "std" {
				results[i] = math.Sqrt(results[i])
			}
		}
		return vec.Of(dtype.Double, nullWhereEmpty(results, counts))
	}}, nil
}

func roundingsOfSquares(roundings, values []float64) {
	for i, x := range values {
		roundings[i] = math.FMA(x, x, -float64(x*x))
	}
}

type moments struct{ first, second, spread exact.Sum }

// variance is (n Σx² - (Σx)²) / (n (n-1)). It is NaN for one value, and for values whose squares are not finite.
func (m *moments) variance(n float64) float64 {
	first, firstFits := m.first.Parts()
	second, secondFits := m.second.Parts()
	if n < 2 {
		return math.NaN()
	}
	if !firstFits || !secondFits {
		return m.largeVariance(n)
	}
	m.spread.Reset()
	for _, part := range second {
		m.spread.AddProduct(n, part)
	}
	for _, a := range first {
		for _, b := range first {
			m.spread.AddProduct(-a, b)
		}
	}
	return max(0, m.spread.Value()/(n*(n-1)))
}

func (m *moments) largeVariance(n float64) float64 {
	first, second := m.first.Big(), m.second.Big()
	if first == nil || second == nil {
		return math.NaN()
	}
	second.Sub(second.Mul(second, big.NewFloat(n)), first.Mul(first, first))
	variance, _ := second.Quo(second, big.NewFloat(n*(n-1))).Float64()
	return max(0, variance)
}

// combined gives the terms that an operator makes of two columns.
func combined[T int64 | float64](op kernel.Op, left, right terms[T]) terms[T] {
	return func(s *vec.Scratch, b *batch) ([]T, bool) {
		x, xMayBeNull := left(s, b)
		y, yMayBeNull := right(s, b)
		results := vec.Take[T](s, len(x))
		kernel.Arith(op, results, x, y, xMayBeNull || yMayBeNull)
		return results, xMayBeNull || yMayBeNull
	}
}

func (g *groups) weight(a Aggregation, in input) (input, error) {
	weight, err := g.input(a.Other)
	switch {
	case err != nil:
		return input{}, err
	case !isNumber(weight.Type()):
		return input{}, unsuitable(a, weight)
	case !isNumber(in.Type()):
		return input{}, unsuitable(a, in)
	}
	return weight, nil
}

func (g *groups) products(in, weight input) (*doubleSum, *part) {
	return g.doubleSum(stateKey{"products", in.position, weight.position}, combined(kernel.Mul, valuesOf[float64](in), valuesOf[float64](weight)))
}

func planWeightedSum(g *groups, a Aggregation, in input) (output, error) {
	weight, err := g.weight(a, in)
	if err != nil {
		return output{}, err
	}
	if in.Type().IsFloating() || weight.Type().IsFloating() {
		sum, p := g.products(in, weight)
		return output{typ: dtype.Double, from: p, read: sum.as(dtype.Double)}, nil
	}
	sum, p := g.longSum(stateKey{"products", in.position, weight.position}, combined(kernel.Mul, valuesOf[int64](in), valuesOf[int64](weight)))
	return output{typ: dtype.Long, from: p, read: sum.read}, nil
}

func planWeightedAverage(g *groups, a Aggregation, in input) (output, error) {
	weight, err := g.weight(a, in)
	if err != nil {
		return output{}, err
	}
	products, p := g.products(in, weight)
	ones := mapped(valuesOf[float64](in), func(ones, _ []float64) { mem.Fill(ones, 1) })
	weights, _ := g.doubleSum(stateKey{"weights", in.position, weight.position}, combined(kernel.Mul, ones, valuesOf[float64](weight)))
	return output{typ: dtype.Double, from: p, read: func(s *vec.Scratch, slots []int32) vec.Vector {
		means := products.totals(s, slots)
		for i, total := range weights.totals(s, slots) {
			means[i] /= total
		}
		return vec.Of(dtype.Double, nullWhereEmpty(means, products.nulls.counts(s, slots)))
	}}, nil
}
