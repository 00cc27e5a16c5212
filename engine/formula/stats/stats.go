// Package stats computes statistics of slices. Unless a function says otherwise, they have at least one value and
// no null. Spreads take two passes, so equal values give exactly zero.
package stats

import (
	"math"
	"math/bits"
	"slices"

	"deephavengo/engine/dtype"
)

// Wide is a type in which statistics are computed.
type Wide interface{ int64 | float64 }

// inOrder is the length up to which values are added one by one, to give the very digits that a plain loop would.
// Longer slices use four sums, which the processor advances together.
const inOrder = 32

// Sum adds.
func Sum[T Wide](x []T) T {
	var a, b, c, d T
	for ; len(x) > inOrder; x = x[4:] {
		a, b, c, d = a+x[0], b+x[1], c+x[2], d+x[3]
	}
	a += b + c + d
	for _, value := range x {
		a += value
	}
	return a
}

// Dot adds products.
func Dot[T Wide](x, y []T) T {
	var a, b, c, d T
	for y = y[:len(x)]; len(x) > inOrder && len(y) > inOrder; x, y = x[4:], y[4:] {
		a, b, c, d = a+x[0]*y[0], b+x[1]*y[1], c+x[2]*y[2], d+x[3]*y[3]
	}
	a += b + c + d
	for i, value := range x {
		a += value * y[i]
	}
	return a
}

// AbsSum adds magnitudes.
func AbsSum[T Wide](x []T) (sum T) {
	for _, value := range x {
		if T(1)/2 == 0 {
			sum += max(value, -value)
		} else {
			sum += T(math.Abs(float64(value)))
		}
	}
	return sum
}

// Product multiplies. A zero among finite values gives 0, whatever their signs and sizes.
func Product[T Wide](x []T) T {
	product := T(1)
	for _, value := range x {
		product *= value
	}
	if T(1)/2 != 0 && (product == 0 || math.IsNaN(float64(product))) && slices.Contains(x, 0) &&
		!slices.ContainsFunc(x, func(value T) bool { return math.IsNaN(float64(value * 0)) }) {
		return 0
	}
	return product
}

// Mean is the average.
func Mean(x []float64) float64 { return Sum(x) / float64(len(x)) }

// centre is the mean, computed so that it is exact for equal values.
func centre(x []float64) float64 {
	var a, b float64
	first, n := x[0], float64(len(x))
	for x = x[len(x)%2:]; len(x) > 1; x = x[2:] {
		a, b = a+(x[0]-first), b+(x[1]-first)
	}
	return first + (a+b)/n
}

// comoment adds the products of the distances from two centres.
func comoment(x, y []float64, cx, cy float64) float64 {
	var a, b float64
	if len(x)%2 == 1 {
		a, x, y = (x[0]-cx)*(y[0]-cy), x[1:], y[1:]
	}
	for ; len(x) > 1 && len(y) > 1; x, y = x[2:], y[2:] {
		a, b = a+(x[0]-cx)*(y[0]-cy), b+(x[1]-cx)*(y[1]-cy)
	}
	return a + b
}

// Variance is that of a sample.
func Variance(x []float64) float64 {
	c := centre(x)
	return comoment(x, x, c, c) / float64(len(x)-1)
}

// StandardError is that of the mean.
func StandardError(x []float64) float64 { return math.Sqrt(Variance(x) / float64(len(x))) }

// Covariance is that of a population.
func Covariance(x, y []float64) float64 {
	return comoment(x, y, centre(x), centre(y)) / float64(len(x))
}

// Correlation is Pearson's.
func Correlation(x, y []float64) float64 {
	cx, cy := centre(x), centre(y)
	return max(-1, min(1, comoment(x, y, cx, cy)/(math.Sqrt(comoment(x, x, cx, cx))*math.Sqrt(comoment(y, y, cy, cy)))))
}

// WeightedMean is the average of x with the weights w.
func WeightedMean(x, w []float64) float64 { return Dot(x, w) / Sum(w) }

// WeightedVariance is that of a sample, with weights that tell reliability.
func WeightedVariance(x, w []float64) float64 {
	var shift, moment float64
	for i, value := range x {
		shift += w[i] * (value - x[0])
	}
	weight := Sum(w)
	c := x[0] + shift/weight
	for i, value := range x {
		moment += w[i] * (value - c) * (value - c)
	}
	return moment * weight / (weight*weight - Dot(w, w))
}

// WeightedError is the standard error of the weighted mean.
func WeightedError(x, w []float64) float64 {
	return math.Sqrt(WeightedVariance(x, w)*Dot(w, w)) / math.Abs(Sum(w))
}

// Midpoint does not overflow.
func Midpoint(a, b float64) float64 {
	if sum := a + b; !math.IsInf(sum, 0) {
		return sum / 2
	}
	return a/2 + b/2
}

// Select returns the value of rank k, and puts it in its place, with none higher before it and none lower after it.
func Select(x []int64, k int) int64 {
	const few = 12
	for turns := 2 * bits.Len(uint(len(x))); len(x) > few && turns > 0; turns-- {
		a, b, c := x[len(x)/4], x[len(x)/2], x[len(x)-len(x)/4]
		pivot := max(min(a, b), min(max(a, b), c))
		below := partition(x, pivot)
		if k < below {
			x = x[:below]
			continue
		}
		if below == 0 { // The pivot is the lowest value, and may be a common one.
			if below = partition(x, pivot+1); k < below || pivot == math.MaxInt64 {
				return pivot
			}
		}
		x, k = x[below:], k-below
	}
	if len(x) > few {
		slices.Sort(x)
		return x[k]
	}
	for i, carried := range x { // an insertion sort with no branch on the values
		for j, earlier := range x[:i] {
			x[j], carried = min(earlier, carried), max(earlier, carried)
		}
		x[i] = carried
	}
	return x[k]
}

// partition moves the values below the pivot to the front, without a branch on them, and counts them.
func partition(x []int64, pivot int64) (count int) {
	for i, value := range x {
		x[i], x[count] = x[count], value
		var step int
		if value < pivot {
			step = 1
		}
		count += step
	}
	return count
}

// Running is a way to accumulate.
type Running uint8

// The ways to accumulate.
const (
	RunningSum Running = iota
	RunningProduct
	RunningMin
	RunningMax
)

// Accumulate writes the result so far at each value. It skips nulls, and writes null before the first value.
func Accumulate[T Wide](op Running, out, x []T) {
	null := dtype.Null[T]()
	total, started := null, false
	for i, value := range x {
		switch {
		case value == null:
		case !started:
			total, started = value, true
		case op == RunningSum:
			total += value
		case op == RunningProduct:
			total *= value
		case op == RunningMin:
			total = min(total, value)
		default:
			total = max(total, value)
		}
		out[i] = total
	}
}

// Differences writes x[i+stride] - x[i], or null where either is null or absent.
func Differences[T Wide](out, x []T, stride int) {
	null := dtype.Null[T]()
	for i, value := range x {
		if out[i] = null; uint(i+stride) < uint(len(x)) && value != null && x[i+stride] != null {
			out[i] = x[i+stride] - value
		}
	}
}
