package updateby

import (
	"math"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

func planRollingSum(p planner, source input) (*output, error) {
	if isBig(source.typ) {
		return p.windowOutput(source.typ, reducingObjects(bigSum), source)
	}
	t := widest(source.typ)
	return p.windowOutput(t, byWidth(t, pivoting(totals[int64]{}), pivoting(totals[float64]{})), source.as(t))
}

func planRollingAvg(p planner, source input) (*output, error) {
	if isBig(source.typ) {
		return p.windowOutput(dtype.BigDecimal, pivoting(monoid[bigSums, any]{bigMoments, joinSums, bigAverage}), source)
	}
	return p.windowOutput(dtype.Double, pivoting(totals[float64]{wantsMean: true}), source.as(dtype.Double))
}

func planRollingCount(p planner, source input) (*output, error) {
	return p.windowOutput(dtype.Long, pivoting(totals[int64]{wantsCount: true}), source.presence())
}

// total is the sum and the count of the values that are not null.
type total[T int64 | float64] struct{ sum, n T }

// totals gives the sum, unless something else is wanted.
type totals[T int64 | float64] struct{ wantsMean, wantsCount bool }

func (totals[T]) fold(_ *vec.Scratch, inputs []vec.Vector, lo int, suffixes []total[T]) {
	var sofar total[T]
	values, null := vec.Values[T](inputs[0])[lo:lo+len(suffixes)-1], dtype.Null[T]()
	for i := len(values) - 1; i >= 0; i-- {
		if x := values[i]; x != null {
			sofar = total[T]{sofar.sum + x, sofar.n + 1}
		}
		suffixes[i] = sofar
	}
}

func (t totals[T]) sweep(_ *vec.Scratch, p *pivot[total[T]], inputs []vec.Vector, spans []span, out vec.Vector) (done int) {
	values, results, null := vec.Values[T](inputs[0]), vec.Values[T](out), dtype.Null[T]()
	prefix, end := p.prefix, p.end
	for ; done < len(spans); done++ {
		suffix := p.suffix(spans[done])
		if suffix == nil {
			break
		}
		for hi := int(spans[done].hi); end < hi; end++ {
			if x := values[end]; x != null {
				prefix = total[T]{prefix.sum + x, prefix.n + 1}
			}
		}
		switch sum, n := suffix.sum+prefix.sum, suffix.n+prefix.n; {
		case t.wantsCount:
			results[done] = n
		case n == 0:
			results[done] = null
		case t.wantsMean:
			results[done] = sum / n
		default:
			results[done] = sum
		}
	}
	p.prefix, p.end = prefix, end
	return done
}

func planRollingStd(p planner, source input) (*output, error) {
	if isBig(source.typ) {
		return p.windowOutput(dtype.BigDecimal, pivoting(monoid[bigSums, any]{bigMoments, joinSums, bigDeviation}), source)
	}
	return p.windowOutput(dtype.Double, pivoting(deviations{}), source.as(dtype.Double))
}

// moments are sums of the distances from an origin, and of their squares. The origin is one of the values, so little
// cancels, and equal values give exactly 0.
type moments struct{ origin, n, sum, squares float64 }

func (m moments) with(x float64) moments {
	if x == dtype.NullDouble {
		return m
	}
	if m.n == 0 {
		m.origin = x
	}
	gap := x - m.origin
	return moments{m.origin, m.n + 1, m.sum + gap, m.squares + gap*gap}
}

type deviations struct{}

func (deviations) fold(_ *vec.Scratch, inputs []vec.Vector, lo int, suffixes []moments) {
	var sofar moments
	values := vec.Values[float64](inputs[0])[lo : lo+len(suffixes)-1]
	for i := len(values) - 1; i >= 0; i-- {
		sofar = sofar.with(values[i])
		suffixes[i] = sofar
	}
}

func (deviations) sweep(_ *vec.Scratch, p *pivot[moments], inputs []vec.Vector, spans []span, out vec.Vector) (done int) {
	values, results := vec.Values[float64](inputs[0]), vec.Values[float64](out)
	prefix, end := p.prefix, p.end
	for ; done < len(spans); done++ {
		suffix := p.suffix(spans[done])
		if suffix == nil {
			break
		}
		for hi := int(spans[done].hi); end < hi; end++ {
			prefix = prefix.with(values[end])
		}
		n, sum, squares := suffix.n+prefix.n, suffix.sum+prefix.sum, suffix.squares+prefix.squares
		if suffix.n > 0 && prefix.n > 0 { // move the prefix to the suffix's origin
			shift := prefix.origin - suffix.origin
			sum, squares = sum+prefix.n*shift, squares+shift*(2*prefix.sum+prefix.n*shift)
		}
		spread := n*squares - sum*sum
		if spread < 0 {
			spread = 0
		}
		if results[done] = math.Sqrt(spread / (n * (n - 1))); n == 0 {
			results[done] = dtype.NullDouble
		}
	}
	p.prefix, p.end = prefix, end
	return done
}

func planRollingProd(p planner, source input) (*output, error) {
	if isBig(source.typ) {
		return p.windowOutput(source.typ, reducingObjects(bigProduct), source)
	}
	multiply := func(_ *vec.Scratch, a, b float64) float64 { return a * b }
	isNull := func(x float64) bool { return x == dtype.NullDouble }
	return p.windowOutput(dtype.Double, reducing(dtype.NullDouble, isNull, multiply), source.as(dtype.Double))
}

func planRollingWavg(p planner, source input) (*output, error) {
	weight, err := p.source(p.Weight, number)
	if err != nil {
		return nil, err
	}
	if isBig(source.typ) || isBig(weight.typ) {
		return p.windowOutput(dtype.BigDecimal, pivoting(monoid[bigSums, any]{bigWeighted, joinSums, bigWeightedMean}), source.decimals(), weight.decimals())
	}
	return p.windowOutput(dtype.Double, pivoting(weightedMeans{}), source.as(dtype.Double), weight.as(dtype.Double))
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

type weightedMeans struct{}

func (weightedMeans) fold(_ *vec.Scratch, inputs []vec.Vector, lo int, suffixes []weighted) {
	var sofar weighted
	values, weights := vec.Values[float64](inputs[0])[lo:], vec.Values[float64](inputs[1])[lo:]
	for i := len(suffixes) - 2; i >= 0; i-- {
		sofar = sofar.with(values[i], weights[i])
		suffixes[i] = sofar
	}
}

func (weightedMeans) sweep(_ *vec.Scratch, p *pivot[weighted], inputs []vec.Vector, spans []span, out vec.Vector) (done int) {
	values, weights, results := vec.Values[float64](inputs[0]), vec.Values[float64](inputs[1]), vec.Values[float64](out)
	prefix, end := p.prefix, p.end
	for ; done < len(spans); done++ {
		suffix := p.suffix(spans[done])
		if suffix == nil {
			break
		}
		for hi := int(spans[done].hi); end < hi; end++ {
			prefix = prefix.with(values[end], weights[end])
		}
		if results[done] = dtype.NullDouble; suffix.any || prefix.any {
			results[done] = (suffix.sum + prefix.sum) / (suffix.weight + prefix.weight)
		}
	}
	p.prefix, p.end = prefix, end
	return done
}
