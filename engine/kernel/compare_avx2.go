//go:build goexperiment.simd && amd64

package kernel

import (
	"math"
	"simd/archsimd"
	"unsafe"
)

// compareAVX2 takes Eq, Lt or Le.
func compareAVX2(k kind, cmp Cmp, mask []uint64, a, b operand, n int) (done int) {
	var roomA, roomB vecPair
	a, b = a.widened(k.size(), &roomA), b.widened(k.size(), &roomB)
	mask = mask[:n/64]
	switch k {
	case kindInt8:
		compareOfKind[[kindInt8]byte](cmp, mask, a, b)
	case kindInt16:
		compareOfKind[[kindInt16]byte](cmp, mask, a, b)
	case kindChar:
		compareOfKind[[kindChar]byte](cmp, mask, a, b)
	case kindInt32:
		compareOfKind[[kindInt32]byte](cmp, mask, a, b)
	case kindInt64:
		compareOfKind[[kindInt64]byte](cmp, mask, a, b)
	case kindFloat32:
		compareOfKind[[kindFloat32]byte](cmp, mask, a, b)
	default:
		compareOfKind[[kindFloat64]byte](cmp, mask, a, b)
	}
	archsimd.ClearAVXUpperBits()
	return 64 * len(mask)
}

func compareOfKind[K any](cmp Cmp, mask []uint64, a, b operand) {
	switch cmp {
	case Eq:
		compareVectors[K, [Eq]byte](mask, a, b)
	case Lt:
		compareVectors[K, [Lt]byte](mask, a, b)
	default:
		compareVectors[K, [Le]byte](mask, a, b)
	}
}

// compareVectors takes two vectors a step, which for the widest kinds fill one byte of the mask.
func compareVectors[K, C any](mask []uint64, a, b operand) {
	k, cmp := kind(sizeOf[K]()), Cmp(sizeOf[C]())
	complement := k&floatFlag == 0 && cmp == Le // integers have only Greater
	if complement {
		a, b = b, a
	}
	null, charOrder := nulls(k), splat16(math.MinInt16+1) // adding it moves the null char to the bottom of int16

	// Of the floats only null and -Inf are out of order, which cannot matter beside a scalar that is neither.
	mendOrder := k&floatFlag != 0 && cmp != Eq && mayBeLowest(k, a) && mayBeLowest(k, b)
	if !mendOrder && a.isScalar() != b.isScalar() && (k == kindInt32 || k.size() == 8) {
		if a.isScalar() {
			compareWithScalar[K, C, [1]byte](mask, b.first, load(a.first))
		} else {
			compareWithScalar[K, C, [0]byte](mask, a.first, load(b.first))
		}
		if complement {
			MaskNot(mask, mask, 64*len(mask))
		}
		return
	}
	out, stepA, stepB := address(mask), 2*vecBytes&a.keep, 2*vecBytes&b.keep
	for at, atA, atB := 0, 0, 0; at < 8*len(mask); at, atA, atB = at+8/k.size(), atA+stepA, atB+stepB {
		xs, ys := (*vecPair)(unsafe.Add(a.first, atA)), (*vecPair)(unsafe.Add(b.first, atB))
		x0, x1 := archsimd.LoadInt64x4(&xs[0]), archsimd.LoadInt64x4(&xs[1])
		y0, y1 := archsimd.LoadInt64x4(&ys[0]), archsimd.LoadInt64x4(&ys[1])
		switch bits := unsafe.Add(out, at); k {
		case kindInt8:
			*(*[2]uint32)(bits) = [2]uint32{holdsInt8(cmp, x0, y0), holdsInt8(cmp, x1, y1)}
		case kindInt16, kindChar:
			var order vec
			if k == kindChar {
				order = charOrder
			}
			*(*uint32)(bits) = signs16(holdsInt16(cmp, x0, y0, order), holdsInt16(cmp, x1, y1, order))
		case kindInt32:
			*(*[2]uint8)(bits) = [2]uint8{holdsInt32(cmp, x0, y0), holdsInt32(cmp, x1, y1)}
		case kindInt64:
			*(*uint8)(bits) = holdsInt64(cmp, x0, y0) | holdsInt64(cmp, x1, y1)<<4
		case kindFloat32:
			low, high := holdsFloat32(cmp, x0, y0), holdsFloat32(cmp, x1, y1)
			if mendOrder {
				low, high = low^misordered32(x0, y0, null), high^misordered32(x1, y1, null)
			}
			*(*[2]uint8)(bits) = [2]uint8{low, high}
		default:
			holds := holdsFloat64(cmp, x0, y0) | holdsFloat64(cmp, x1, y1)<<4
			if mendOrder {
				holds ^= misordered64(x0, y0, null) | misordered64(x1, y1, null)<<4
			}
			*(*uint8)(bits) = holds
		}
	}
	if complement {
		MaskNot(mask, mask, 64*len(mask))
	}
}

func holdsInt8(cmp Cmp, x, y vec) uint32 {
	if cmp == Eq {
		return x.AsInt8x32().Equal(y.AsInt8x32()).ToBits()
	}
	return y.AsInt8x32().Greater(x.AsInt8x32()).ToBits()
}

func holdsInt16(cmp Cmp, x, y, order vec) archsimd.Mask16x16 {
	if cmp == Eq {
		return x.AsInt16x16().Equal(y.AsInt16x16())
	}
	return y.AsInt16x16().Add(order.AsInt16x16()).Greater(x.AsInt16x16().Add(order.AsInt16x16()))
}

func holdsInt32(cmp Cmp, x, y vec) uint8 {
	if cmp == Eq {
		return x.AsInt32x8().Equal(y.AsInt32x8()).ToBits()
	}
	return y.AsInt32x8().Greater(x.AsInt32x8()).ToBits()
}

func holdsInt64(cmp Cmp, x, y vec) uint8 {
	if cmp == Eq {
		return x.Equal(y).ToBits()
	}
	return y.Greater(x).ToBits()
}

func holdsFloat32(cmp Cmp, x, y vec) uint8 {
	switch cmp {
	case Eq:
		return x.AsFloat32x8().Equal(y.AsFloat32x8()).ToBits()
	case Lt:
		return x.AsFloat32x8().Less(y.AsFloat32x8()).ToBits()
	}
	return x.AsFloat32x8().LessEqual(y.AsFloat32x8()).ToBits()
}

func holdsFloat64(cmp Cmp, x, y vec) uint8 {
	switch cmp {
	case Eq:
		return x.AsFloat64x4().Equal(y.AsFloat64x4()).ToBits()
	case Lt:
		return x.AsFloat64x4().Less(y.AsFloat64x4()).ToBits()
	}
	return x.AsFloat64x4().LessEqual(y.AsFloat64x4()).ToBits()
}

// misordered32 and misordered64 find the lanes where null meets -Inf.
func misordered32(x, y, null vec) uint8 {
	p, q, lowest := x.AsFloat32x8(), y.AsFloat32x8(), null.AsFloat32x8()
	return p.LessEqual(lowest).And(q.LessEqual(lowest)).And(p.NotEqual(q)).ToBits()
}

func misordered64(x, y, null vec) uint8 {
	p, q, lowest := x.AsFloat64x4(), y.AsFloat64x4(), null.AsFloat64x4()
	return p.LessEqual(lowest).And(q.LessEqual(lowest)).And(p.NotEqual(q)).ToBits()
}

// mayBeLowest reports whether a float operand could be null or -Inf, whose bits follow null's.
func mayBeLowest(k kind, o operand) bool {
	if !o.isScalar() {
		return true
	}
	if k == kindFloat32 {
		return uint32(*(*int32)(o.first)-nullFloat32Bits) < 2
	}
	return uint64(*(*int64)(o.first)-nullFloat64Bits) < 2
}

// signs returns the top bit of each byte.
func signs(v archsimd.Int8x32) uint32 {
	var zero archsimd.Int8x32
	return zero.Greater(v).ToBits()
}

// evenBytes gathers the low bytes of the 16-bit lanes at the front of each 128-bit half.
var evenBytes = [32]int8{0, 2, 4, 6, 8, 10, 12, 14, 16: 0, 2, 4, 6, 8, 10, 12, 14}

// signs16 stands in for Mask16x16.ToBits, which needs AVX-512.
func signs16(low, high archsimd.Mask16x16) uint32 {
	gather := archsimd.LoadInt8x32(&evenBytes)
	quarters := low.ToInt16x16().AsInt8x32().PermuteOrZeroGrouped(gather).AsInt64x4().
		InterleaveLoGrouped(high.ToInt16x16().AsInt8x32().PermuteOrZeroGrouped(gather).AsInt64x4())
	return signs(quarters.AsInt32x8().Permute(archsimd.LoadUint32x8(&middleSwapped)).AsInt8x32())
}

var middleSwapped = [8]uint32{0, 1, 4, 5, 2, 3, 6, 7}
