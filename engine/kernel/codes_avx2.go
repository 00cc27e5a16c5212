//go:build goexperiment.simd && amd64

package kernel

import (
	"math"
	"simd/archsimd"
	"unsafe"
)

func doubleCodesAVX2(dst, src unsafe.Pointer, n int, flip int64) (done int) {
	var zero vec
	magnitude, infinity, flips := splat64(math.MaxInt64), splat64(infinityBits), splat64(flip)
	null, nullCode := nulls(kindFloat64), nulls(kindInt64)
	for ; done+4 <= n; done += 4 {
		bits := load(unsafe.Add(src, 8*done))
		codes := bits.Xor(zero.Greater(bits).ToInt64x4().And(magnitude)).Xor(flips)
		codes = magnitude.Merge(codes, bits.And(magnitude).Greater(infinity))
		store(unsafe.Add(dst, 8*done), nullCode.Merge(codes, bits.Equal(null)))
	}
	archsimd.ClearAVXUpperBits()
	return done
}
