package updateby

import (
	"math"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

func planCumCount(_ planner, source input) (*output, error) {
	o := runningOutput(cumCount, []input{source.presence()}, dtype.Long)
	o.running.initial = int64(0)
	return o, nil
}

func cumCount(_ *vec.Scratch, c steps) {
	state, out := part[int64](c, 0)
	for i, x := range vec.Values[int64](c.in[0]) {
		count := state[c.slots[i]]
		if x != dtype.NullLong {
			count++
		}
		state[c.slots[i]], out[i] = count, count
	}
}

func planCumAvg(_ planner, source input) (*output, error) {
	if source.typ.IsBig() {
		return cumBigMoments(source, bigAverage), nil
	}
	return runningOutput(cumAvg, []input{source.as(dtype.Double)}, dtype.Double, dtype.Double, dtype.Long), nil
}

func cumAvg(_ *vec.Scratch, c steps) {
	_, out := part[float64](c, 0)
	sums, outSums := part[float64](c, 1)
	counts, outCounts := part[int64](c, 2)
	for i, x := range vec.Values[float64](c.in[0]) {
		slot := c.slots[i]
		sum, n := sums[slot], counts[slot]
		if x != dtype.NullDouble && n < 0 {
			sum, n = x, 1
		} else if x != dtype.NullDouble {
			sum, n = sum+x, n+1
		}
		sums[slot], counts[slot], outSums[i], outCounts[i], out[i] = sum, n, sum, n, sum/float64(max(n, 1))
	}
}

func planCumStd(_ planner, source input) (*output, error) {
	if source.typ.IsBig() {
		return cumBigMoments(source, bigDeviation), nil
	}
	return runningOutput(cumStd, []input{source.as(dtype.Double)}, dtype.Double, dtype.Double, dtype.Double, dtype.Long), nil
}

// cumStd is Welford's method.
func cumStd(_ *vec.Scratch, c steps) {
	_, out := part[float64](c, 0)
	means, outMeans := part[float64](c, 1)
	spreads, outSpreads := part[float64](c, 2)
	counts, outCounts := part[int64](c, 3)
	for i, x := range vec.Values[float64](c.in[0]) {
		slot := c.slots[i]
		mean, spread, n := means[slot], spreads[slot], counts[slot]
		if x != dtype.NullDouble {
			if n < 0 {
				mean, spread, n = x, 0, 0
			}
			n++
			gap := x - mean
			mean += gap / float64(n)
			spread += gap * (x - mean)
		}
		means[slot], spreads[slot], counts[slot] = mean, spread, n
		if outMeans[i], outSpreads[i], outCounts[i], out[i] = mean, spread, n, dtype.NullDouble; n > 0 {
			out[i] = math.Sqrt(spread / float64(n-1))
		}
	}
}
