//go:build goexperiment.simd && amd64

package exact

import (
	"math"
	"simd/archsimd"
)

// These loops are window.split for four values at a time. They stop before the first four that do not all fit.

var useAVX2 = archsimd.X86.AVX2()

// splat goes through an integer, since a scalar float amid AVX code stalls.
func splat(x float64) archsimd.Float64x4 {
	return archsimd.BroadcastInt64x4(int64(math.Float64bits(x))).AsFloat64x4()
}

func scatterAVX2(sums []fixed, slots []int32, values []float64, w *window, sign float64) (done int, nearOverflow bool) {
	upperRounder, lowerRounder, factor := splat(w.rounders[0]), splat(w.rounders[1]), splat(sign)
	half, beyond := archsimd.BroadcastInt64x4(1<<limbBits), archsimd.BroadcastInt64x4(-2<<limbBits)
	var seen archsimd.Int64x2
	for slots = slots[:len(values)]; done+lanes <= len(values); done += lanes {
		x := archsimd.LoadFloat64x4((*[lanes]float64)(values[done : done+lanes])).Mul(factor)
		upper := x.Add(upperRounder)
		rest := x.Sub(upper.Sub(upperRounder))
		lower := rest.Add(lowerRounder)
		high, low := upper.AsInt64x4().Sub(upperRounder.AsInt64x4()), lower.AsInt64x4().Sub(lowerRounder.AsInt64x4())
		if !high.Add(half).And(beyond).Or(lower.Sub(lowerRounder).NotEqual(rest).ToInt64x4()).IsZero() {
			break
		}
		even, odd, at := high.InterleaveLoGrouped(low), high.InterleaveHiGrouped(low), (*[lanes]int32)(slots[done:done+lanes])
		a, b, c, d := &sums[at[0]], &sums[at[1]], &sums[at[2]], &sums[at[3]]
		seen = seen.Or(addTo(a, even.GetLo())).Or(addTo(b, odd.GetLo())).Or(addTo(c, even.GetHi())).Or(addTo(d, odd.GetHi()))
	}
	all := fixed{seen.GetElem(0), seen.GetElem(1)}
	archsimd.ClearAVXUpperBits()
	return done, all.nearOverflow()
}

func addTo(sum *fixed, limbs archsimd.Int64x2) archsimd.Int64x2 {
	limbs = limbs.Add(archsimd.LoadInt64x2((*[2]int64)(sum)))
	limbs.Store((*[2]int64)(sum))
	return limbs
}

func totalAVX2(values []float64, w *window) (done int, high, low int64) {
	upperRounder, lowerRounder := splat(w.rounders[0]), splat(w.rounders[1])
	half, beyond := archsimd.BroadcastInt64x4(1<<limbBits), archsimd.BroadcastInt64x4(-2<<limbBits)
	var highs, lows archsimd.Int64x4
	for ; done+lanes <= len(values); done += lanes {
		x := archsimd.LoadFloat64x4((*[lanes]float64)(values[done : done+lanes]))
		upper := x.Add(upperRounder)
		rest := x.Sub(upper.Sub(upperRounder))
		lower := rest.Add(lowerRounder)
		limbs := upper.AsInt64x4().Sub(upperRounder.AsInt64x4())
		if !limbs.Add(half).And(beyond).Or(lower.Sub(lowerRounder).NotEqual(rest).ToInt64x4()).IsZero() {
			break
		}
		highs, lows = highs.Add(limbs), lows.Add(lower.AsInt64x4().Sub(lowerRounder.AsInt64x4()))
	}
	both := highs.InterleaveLoGrouped(lows).Add(highs.InterleaveHiGrouped(lows))
	total := both.GetLo().Add(both.GetHi())
	high, low = total.GetElem(0), total.GetElem(1)
	archsimd.ClearAVXUpperBits()
	return done, high, low
}
