//go:build goexperiment.simd && amd64

package kernel

import (
	"math"
	"simd/archsimd"
)

// compareAVX2 takes Eq, Lt or Le.
func compareAVX2(k kind, cmp Cmp, mask []uint64, a, b operand, n int) (done int) {
	var roomA, roomB [4]int64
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

// evenBytes gathers the low bytes of a 128-bit half's 16-bit lanes: first at its front, then at its back.
var evenBytes = [32]int8{
	0, 2, 4, 6, 8, 10, 12, 14, -1, -1, -1, -1, -1, -1, -1, -1,
	-1, -1, -1, -1, -1, -1, -1, -1, 0, 2, 4, 6, 8, 10, 12, 14,
}

func compareVectors[K, C any](mask []uint64, a, b operand) {
	k, cmp := kind(sizeOf[K]()), Cmp(sizeOf[C]())
	lanes := vecBytes / k.size()
	null, gather := nulls(k), archsimd.LoadInt8x32(&evenBytes)
	charOrder := splat16(math.MinInt16 + 1).AsInt16x16() // adding it moves the null char to the bottom of int16

	// Of the floats only null and -Inf are out of order, which cannot matter beside a scalar that is neither.
	mendOrder := k&floatFlag != 0 && cmp != Eq && mayBeLowest(k, a) && mayBeLowest(k, b)
	at := 0
	for w := range mask {
		var word uint64
		for range 2 * k.size() {
			x, y := load(a.at(at)), load(b.at(at))
			at += vecBytes
			if k&floatFlag == 0 && cmp == Le { // integers have only Greater, so Le is the complement of Lt swapped
				x, y = y, x
			}
			var holds uint32
			switch k {
			case kindInt8:
				m := x.AsInt8x32().Equal(y.AsInt8x32())
				if cmp != Eq {
					m = y.AsInt8x32().Greater(x.AsInt8x32())
				}
				holds = m.ToBits()
			case kindInt16, kindChar:
				p, q := x.AsInt16x16(), y.AsInt16x16()
				m := p.Equal(q)
				if k == kindChar {
					p, q = p.Add(charOrder), q.Add(charOrder)
				}
				if cmp != Eq {
					m = q.Greater(p)
				}
				holds = signs(m.ToInt16x16().AsInt8x32().PermuteOrZeroGrouped(gather))
				holds = holds&0xff | holds>>16
			case kindInt32:
				m := equal32(x, y)
				if cmp != Eq {
					m = y.AsInt32x8().Greater(x.AsInt32x8())
				}
				holds = uint32(m.ToBits())
			case kindInt64:
				m := x.Equal(y)
				if cmp != Eq {
					m = y.Greater(x)
				}
				holds = uint32(m.ToBits())
			case kindFloat32:
				p, q, lowest := x.AsFloat32x8(), y.AsFloat32x8(), null.AsFloat32x8()
				m := p.Equal(q)
				switch cmp {
				case Lt:
					m = p.Less(q)
				case Le:
					m = p.LessEqual(q)
				}
				holds = uint32(m.ToBits())
				if mendOrder {
					holds ^= uint32(p.LessEqual(lowest).And(q.LessEqual(lowest)).And(p.NotEqual(q)).ToBits())
				}
			default:
				p, q, lowest := x.AsFloat64x4(), y.AsFloat64x4(), null.AsFloat64x4()
				m := p.Equal(q)
				switch cmp {
				case Lt:
					m = p.Less(q)
				case Le:
					m = p.LessEqual(q)
				}
				holds = uint32(m.ToBits())
				if mendOrder {
					holds ^= uint32(p.LessEqual(lowest).And(q.LessEqual(lowest)).And(p.NotEqual(q)).ToBits())
				}
			}
			word = word>>lanes | uint64(holds)<<(64-lanes)
		}
		if k&floatFlag == 0 && cmp == Le {
			word = ^word
		}
		mask[w] = word
	}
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
