//go:build goexperiment.simd && amd64

package kernel

import (
	"math"
	"simd/archsimd"
	"unsafe"
)

// The AVX2 twins take whole vectors from the front of a chunk and return how many rows they did, which is 0 for a
// case that they leave to the portable loop. They are not generic, so that importers need not compile them again.
// They use no scalar floats, whose SSE encoding stalls amid AVX code, and clear the upper halves before returning.

var useAVX2 = archsimd.X86.AVX2() && archsimd.X86.FMA()

// vec is a register whose lanes may be of any type.
type vec = archsimd.Int64x4

const vecBytes = 32

type vecPair [2][4]int64

func load(p unsafe.Pointer) vec { return archsimd.LoadInt64x4((*[4]int64)(p)) }

func store(p unsafe.Pointer, v vec) { v.Store((*[4]int64)(p)) }

func splat64(v int64) vec { return archsimd.BroadcastInt64x4(v) }

func splat32(v int32) vec { return archsimd.BroadcastInt32x8(v).AsInt64x4() }

func splat16(v int16) vec { return archsimd.BroadcastInt16x16(v).AsInt64x4() }

func splat8(v int8) vec { return archsimd.BroadcastInt8x32(v).AsInt64x4() }

// widened turns a scalar operand into one that reads as whole vectors, held in room.
func (o operand) widened(size int, room *vecPair) operand {
	if !o.isScalar() {
		return o
	}
	var v vec
	switch size {
	case 1:
		v = splat8(*(*int8)(o.first))
	case 2:
		v = splat16(*(*int16)(o.first))
	case 4:
		v = splat32(*(*int32)(o.first))
	default:
		v = splat64(*(*int64)(o.first))
	}
	v.Store(&room[0])
	v.Store(&room[1])
	return operand{unsafe.Pointer(room), 0}
}

// The bits of the float nulls, -MaxFloat.
const (
	nullFloat32Bits = -1<<23 - 1
	nullFloat64Bits = -1<<52 - 1
)

// nulls returns the null of a 32-bit or 64-bit kind in every lane.
func nulls(k kind) vec {
	switch k {
	case kindInt32:
		return splat32(math.MinInt32)
	case kindInt64:
		return splat64(math.MinInt64)
	case kindFloat32:
		return splat32(nullFloat32Bits)
	}
	return splat64(nullFloat64Bits)
}

func equal32(x, y vec) archsimd.Mask32x8 { return x.AsInt32x8().Equal(y.AsInt32x8()) }

func pick32(m archsimd.Mask32x8, yes, no vec) vec {
	return yes.AsInt32x8().Merge(no.AsInt32x8(), m).AsInt64x4()
}

// shiftRight takes a count per lane: Go 1.26 loads the count of ShiftAllRight with an SSE instruction.
func shiftRight(x, by vec) vec { return x.AsUint64x4().ShiftRight(by.AsUint64x4()).AsInt64x4() }

var halfWidth = [4]uint64{32, 32, 32, 32}

func high32(x vec) vec {
	return x.AsUint64x4().ShiftRight(archsimd.LoadUint64x4(&halfWidth)).AsInt64x4()
}

// mulLow32 multiplies the unsigned low halves of the lanes.
func mulLow32(x, y vec) vec { return x.AsUint32x8().MulEvenWiden(y.AsUint32x8()).AsInt64x4() }

// mul64 stands in for VPMULLQ, which needs AVX-512.
func mul64(x, y vec) vec {
	cross := x.AsInt32x8().Mul(y.AsInt32x8().PermuteScalarsGrouped(1, 0, 3, 2)).AsInt64x4()
	return cross.Add(high32(cross)).ShiftAllLeft(32).Add(mulLow32(x, y))
}

func (k kind) size() int { return int(k & 15) }

const (
	kindInt8    kind = 1
	kindInt16   kind = 2
	kindInt32   kind = 4
	kindInt64   kind = 8
	kindChar         = 2 | unsignedFlag
	kindFloat32      = 4 | floatFlag
	kindFloat64      = 8 | floatFlag
)
