//go:build goexperiment.simd && amd64

package kernel

import (
	"math"
	"simd/archsimd"
	"unsafe"
)

// castAVX2 serves the conversions that numeric promotion makes, and the usual explicit casts.
func castAVX2(to, from kind, dst, src unsafe.Pointer, n int, nullable bool) (done int) {
	switch {
	case to == kindInt32 && from.size() < 4:
		done = promoteToInt32(from, dst, src, n, nullable)
	case to.size() == 8 && from.size() == 4 && (to == kindFloat64 || from == kindInt32):
		done = promoteTo64(to, from, dst, src, n, nullable)
	case to == kindFloat64 && from == kindInt64:
		done = int64ToFloat64(dst, src, n, nullable)
	case to == kindInt64 && from == kindFloat64:
		done = float64ToInt64(dst, src, n)
	case to.size() == 4 && from.size() == 8 && (to == kindInt32 || from == kindFloat64):
		done = narrowTo32(to, from, dst, src, n, nullable)
	}
	archsimd.ClearAVXUpperBits()
	return done
}

func load128(p unsafe.Pointer) archsimd.Int32x4 { return archsimd.LoadInt32x4((*[4]int32)(p)) }

func promoteToInt32(from kind, dst, src unsafe.Pointer, n int, nullable bool) (done int) {
	sentinel := int32(-1) << (8*from.size() - 1)
	if from&unsignedFlag != 0 {
		sentinel = ^(sentinel << 1)
	}
	srcNull, dstNull := splat32(sentinel), nulls(kindInt32)
	for ; done+16 <= n; done += 8 { // a load of bytes reads 16 and uses 8
		narrow := load128(unsafe.Add(src, done*from.size()))
		var r vec
		switch from {
		case kindChar:
			r = narrow.AsUint16x8().ExtendToUint32().AsInt64x4()
		case kindInt8:
			r = narrow.AsInt8x16().ExtendLo8ToInt32().AsInt64x4()
		default:
			r = narrow.AsInt16x8().ExtendToInt32().AsInt64x4()
		}
		if nullable {
			r = pick32(equal32(r, srcNull), dstNull, r)
		}
		store(unsafe.Add(dst, 4*done), r)
	}
	return done
}

func promoteTo64(to, from kind, dst, src unsafe.Pointer, n int, nullable bool) (done int) {
	srcNull, dstNull := nulls(from).AsInt32x8().GetLo().ExtendToInt64(), nulls(to)
	for ; done+4 <= n; done += 4 {
		x := load128(unsafe.Add(src, 4*done))
		var r vec
		switch {
		case from == kindFloat32:
			r = x.AsFloat32x4().ConvertToFloat64().AsInt64x4()
		case to == kindFloat64:
			r = x.ConvertToFloat64().AsInt64x4()
		default:
			r = x.ExtendToInt64()
		}
		if nullable {
			r = dstNull.Merge(r, x.ExtendToInt64().Equal(srcNull))
		}
		store(unsafe.Add(dst, 8*done), r)
	}
	return done
}

// The bits of powers of two whose last place is worth 1 and 2^32: ORing an integer into one adds it.
const (
	twoTo52Bits = (1023 + 52) << 52
	twoTo84Bits = (1023 + 84) << 52
)

// int64ToFloat64 converts the two halves exactly, so that their sum is the only rounding.
func int64ToFloat64(dst, src unsafe.Pointer, n int, nullable bool) (done int) {
	srcNull, dstNull, lowHalf := nulls(kindInt64), nulls(kindFloat64), splat64(1<<32-1)
	lowBias, highBias := splat64(twoTo52Bits), splat64(twoTo84Bits|1<<31)
	bothBiases := splat64(twoTo84Bits | 1<<31 | 1<<20).AsFloat64x4()
	for ; done+4 <= n; done += 4 {
		x := load(unsafe.Add(src, 8*done))
		high := high32(x).Xor(highBias).AsFloat64x4().Sub(bothBiases)
		r := high.Add(x.And(lowHalf).Or(lowBias).AsFloat64x4()).AsInt64x4()
		if nullable {
			r = dstNull.Merge(r, x.Equal(srcNull))
		}
		store(unsafe.Add(dst, 8*done), r)
	}
	return done
}

// float64ToInt64 shifts the significand into place; a count past 63, as a negative one is, gives zero. It ignores
// nullable because -MaxFloat saturates to the null long anyway.
func float64ToInt64(dst, src unsafe.Pointer, n int) (done int) {
	zero, top, leadingOne := splat64(0), splat64(math.MaxInt64), splat64(math.MinInt64)
	fractionWidth, fullWidth := splat64(52), splat64(1023+63)
	for ; done+4 <= n; done += 4 {
		x := load(unsafe.Add(src, 8*done))
		exponent := shiftRight(x.And(top), fractionWidth)
		r := shiftRight(x.ShiftAllLeft(11).Or(leadingOne), fullWidth.Sub(exponent))
		negative := zero.Greater(x).ToInt64x4()
		r = r.Xor(negative).Sub(negative).Merge(top.Xor(negative), fullWidth.Greater(exponent))
		store(unsafe.Add(dst, 8*done), r.AndNot(x.AsFloat64x4().IsNaN().ToInt64x4()))
	}
	return done
}

func narrowTo32(to, from kind, dst, src unsafe.Pointer, n int, nullable bool) (done int) {
	srcNull, dstNull := nulls(from), splat64(math.MinInt32)
	if to == kindFloat32 {
		dstNull = nulls(to).AsFloat32x8().GetLo().ConvertToFloat64().AsInt64x4()
	}
	bottom := archsimd.BroadcastInt32x4(math.MinInt32).ConvertToFloat64()
	top := archsimd.BroadcastInt32x4(math.MaxInt32).ConvertToFloat64()
	lowHalves := archsimd.LoadUint32x8(&packing.positions[0b01010101])
	for ; done+4 <= n; done += 4 {
		x := load(unsafe.Add(src, 8*done))
		var r archsimd.Int32x4
		if to == kindInt32 && from == kindFloat64 { // null saturates to null
			number := x.AndNot(x.AsFloat64x4().IsNaN().ToInt64x4()).AsFloat64x4()
			r = number.Max(bottom).Min(top).ConvertToInt32()
		} else {
			if nullable {
				x = dstNull.Merge(x, x.Equal(srcNull))
			}
			if to == kindFloat32 {
				r = x.AsFloat64x4().ConvertToFloat32().AsInt32x4()
			} else {
				r = x.AsInt32x8().Permute(lowHalves).GetLo()
			}
		}
		r.Store((*[4]int32)(unsafe.Add(dst, 4*done)))
	}
	return done
}

func iotaAVX2(size int, dst unsafe.Pointer, first int64, n int) (done int) {
	lanes := archsimd.LoadUint32x8(&packing.positions[0xff]).AsInt32x8()
	if size == 4 {
		next, step := lanes.Add(splat32(int32(first)).AsInt32x8()), splat32(8).AsInt32x8()
		for ; done+8 <= n; done += 8 {
			store(unsafe.Add(dst, 4*done), next.AsInt64x4())
			next = next.Add(step)
		}
	} else {
		next, step := lanes.GetLo().ExtendToInt64().Add(splat64(first)), splat64(4)
		for ; done+4 <= n; done += 4 {
			store(unsafe.Add(dst, 8*done), next)
			next = next.Add(step)
		}
	}
	archsimd.ClearAVXUpperBits()
	return done
}
