//go:build goexperiment.simd && amd64

package exact

import (
	"math"
	"simd/archsimd"
	"unsafe"
)

// These loops are window.split for four values at a time.

var useAVX2 = archsimd.X86.AVX2()

// splat goes through an integer, since a scalar float amid AVX code stalls.
func splat(x float64) archsimd.Float64x4 {
	return archsimd.BroadcastInt64x4(int64(math.Float64bits(x))).AsFloat64x4()
}

// scatterAVX2 stops before the first four that do not all fit.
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

// totalAVX2 stops before the first block that does not fit. It leaves out and counts the values that
// have the bits of skip.
func totalAVX2(values []float64, w *window, skip uint64) (done, skipped int, high, low int64) {
	upperRounder, lowerRounder, unwanted := splat(w.rounders[0]), splat(w.rounders[1]), archsimd.BroadcastInt64x4(int64(skip))
	least := upperRounder.AsInt64x4().Sub(archsimd.BroadcastInt64x4(1 << limbBits))
	beyond, magnitude := archsimd.BroadcastInt64x4(-2<<limbBits), archsimd.BroadcastInt64x4(math.MaxInt64)
	var allHighs, allLows, allSkips archsimd.Int64x4
	for done+lanes <= len(values) {
		block := unsafe.Slice((*[lanes]float64)(unsafe.Pointer(&values[done])), min(len(values)-done, blockValues)/lanes)
		highs, lows, skips := allHighs, allLows, allSkips
		var sizes, losses archsimd.Int64x4
		for i := range block {
			bits := archsimd.LoadFloat64x4(&block[i]).AsInt64x4()
			isSkipped := bits.Equal(unwanted).ToInt64x4()
			x := bits.AndNot(isSkipped).AsFloat64x4()
			upper := x.Add(upperRounder)
			rest := x.Sub(upper.Sub(upperRounder))
			lower := rest.Add(lowerRounder)
			sizes, losses = sizes.Or(upper.AsInt64x4().Sub(least)), losses.Or(lower.Sub(lowerRounder).AsInt64x4().Xor(rest.AsInt64x4()))
			highs, lows, skips = highs.Add(upper.AsInt64x4()), lows.Add(lower.AsInt64x4()), skips.Sub(isSkipped)
		}
		if !sizes.And(beyond).Or(losses.And(magnitude)).IsZero() {
			break
		}
		allHighs, allLows, allSkips, done = highs, lows, skips, done+lanes*len(block)
	}
	high, low, skipped = across(allHighs), across(allLows), int(across(allSkips))
	archsimd.ClearAVXUpperBits()
	return done, skipped, high - int64(done)*int64(math.Float64bits(w.rounders[0])), low - int64(done)*int64(math.Float64bits(w.rounders[1]))
}

func across(x archsimd.Int64x4) int64 {
	halves := x.GetLo().Add(x.GetHi())
	return halves.GetElem(0) + halves.GetElem(1)
}
