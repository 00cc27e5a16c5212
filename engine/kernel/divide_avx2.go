//go:build goexperiment.simd && amd64

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

func divideAVX2(k kind, op Op, dst, src unsafe.Pointer, d divisor, n int, nullable bool) (done int) {
	switch k {
	case kindInt32:
		done = n &^ 7
		divide32(op, dst, src, d, 4*done, nullable)
	case kindInt64:
		done = n &^ 3
		divide64(op, dst, src, d, 8*done, nullable)
	}
	archsimd.ClearAVXUpperBits()
	return done
}

func divide32(op Op, dst, src unsafe.Pointer, d divisor, bytes int, nullable bool) {
	null, magic := nulls(kindInt32), splat32(int32((d.magic-1)>>32+1))
	value, truncates := splat32(int32(d.value)).AsInt32x8(), splat64(op.truncates()).AsInt32x8()
	shift, oddLanes := splat32(int32(d.shift)).AsUint32x8(), splat64(-1<<32)
	for at := 0; at < bytes; at += vecBytes {
		x := load(unsafe.Add(src, at)).AsInt32x8()
		negative := archsimd.Int32x8{}.Greater(x).ToInt32x8()
		borrow := negative.And(truncates)
		n := x.Xor(negative).Sub(borrow).AsInt64x4()
		high := high32(mulLow32(n, magic)).Or(mulLow32(high32(n), magic).And(oddLanes))
		r := high.AsUint32x8().ShiftRight(shift).AsInt32x8().Xor(negative).Sub(borrow)
		if op == LowerBin {
			r = r.Mul(value)
		} else if !op.isQuotient() {
			r = x.Sub(r.Mul(value))
		}
		if nullable {
			r = x.Merge(r, x.Equal(null.AsInt32x8()))
		}
		store(unsafe.Add(dst, at), r.AsInt64x4())
	}
}

func divide64(op Op, dst, src unsafe.Pointer, d divisor, bytes int, nullable bool) {
	null, zero, lowHalf := nulls(kindInt64), splat64(0), splat64(1<<32-1)
	magicLow, magicHigh := splat64(int64(d.magic)), splat64(int64(d.magic>>32))
	value, truncates, shift := splat64(d.value), splat64(op.truncates()), splat64(int64(d.shift))
	for at := 0; at < bytes; at += vecBytes {
		x := load(unsafe.Add(src, at))
		negative := zero.Greater(x).ToInt64x4()
		borrow := negative.And(truncates)
		n := x.Xor(negative).Sub(borrow)
		middle := mulLow32(high32(n), magicLow).Add(high32(mulLow32(n, magicLow)))
		carry := mulLow32(n, magicHigh).Add(middle.And(lowHalf))
		high := mulLow32(high32(n), magicHigh).Add(high32(middle)).Add(high32(carry))
		r := shiftRight(high, shift).Xor(negative).Sub(borrow)
		if op == LowerBin {
			r = mul64(r, value)
		} else if !op.isQuotient() {
			r = x.Sub(mul64(r, value))
		}
		if nullable {
			r = x.Merge(r, x.Equal(null))
		}
		store(unsafe.Add(dst, at), r)
	}
}
