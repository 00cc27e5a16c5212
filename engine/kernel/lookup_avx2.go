//go:build goexperiment.simd && amd64

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

// A gather costs a cycle or more per row. A byte shuffle instead looks 32 rows up at once in 16 bytes, which as
// bits cover a group of 128 codes; so a table of a few groups is fastest searched by trying them all.
const (
	groupCodes = 128
	maxGroups  = 16 // a code's byte must be addressable by a byte
)

// bitTable holds a bit per code, and after them one for null.
type bitTable [maxGroups * groupCodes / 32]uint32

func (t *bitTable) set(code int, on bool) { t[code/32] |= uint32(bit(on)) << (code % 32) }

func lookupAVX2(mask []uint64, codes []int32, table []int8, nullPasses bool) (done int, known bool) {
	if len(table) >= maxGroups*groupCodes || len(table) > 8*len(codes) {
		return 0, true
	}
	var passing, unknown bitTable
	one, whole := splat8(1).AsInt8x32(), len(table)/32
	for i := range whole {
		entries := archsimd.LoadInt8x32Slice(table[32*i:])
		passing[i], unknown[i] = entries.Equal(one).ToBits(), signs(entries)
	}
	archsimd.ClearAVXUpperBits()
	for code := 32 * whole; code < len(table); code++ {
		passing.set(code, table[code] == 1)
		unknown.set(code, table[code] < 0)
	}
	passing.set(len(table), nullPasses)

	mask = mask[:len(codes)/64]
	if unknown != (bitTable{}) {
		if !unknown.lookup(mask, address(codes), len(table)) || Count(mask) > 0 {
			return 0, false
		}
	}
	return 64 * len(mask), passing.lookup(mask, address(codes), len(table))
}

var (
	bitOfByte = [32]int8{1, 2, 4, 8, 16, 32, 64, -128, 16: 1, 2, 4, 8, 16, 32, 64, -128}

	// Together these undo the order in which narrowCodes and interleave leave their rows.
	rowsInHalf = [32]int8{0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15, 0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15}
	rowsAcross = [8]uint32{0, 4, 1, 5, 2, 6, 3, 7}
)

// lookup fills the mask from 64 codes a word, and reports whether all were below size.
func (t *bitTable) lookup(mask []uint64, codes unsafe.Pointer, size int) bool {
	// A shuffle gives zero for a negative index and otherwise ignores the group, so a row picks up its byte from its
	// own group and from each one before it in its half of the table. Stored as differences, those cancel.
	var deltas [maxGroups][4]int64
	groups := size/groupCodes + 1
	previous := splat64(0)
	for g := range groups {
		if g == maxGroups/2 {
			previous = splat64(0)
		}
		half := archsimd.LoadUint32x4Slice(t[4*g:]).AsInt64x2()
		group := previous.SetLo(half).SetHi(half)
		group.Xor(previous).Store(&deltas[g])
		previous = group
	}

	nullSlot, lowBytes, bitInByte := splat16(int16(size)).AsUint16x16(), splat16(0xff), splat8(7)
	groupBytes, upperHalf := splat8(16).AsInt8x32(), splat8(-128).AsInt8x32()
	largest := splat16(-1).AsInt16x16()
	out := unsafe.Slice((*uint32)(address(mask)), 2*len(mask))
	for w := range out {
		rows := unsafe.Add(codes, 4*vecBytes*w)
		first, second := narrowCodes(rows), narrowCodes(unsafe.Add(rows, 2*vecBytes))
		largest = largest.Max(first.Max(second))
		a, b := first.AsUint16x16().Min(nullSlot), second.AsUint16x16().Min(nullSlot)
		index := interleave(a.ShiftAllRight(3), b.ShiftAllLeft(5), lowBytes).AsInt8x32()
		within := interleave(a, b.ShiftAllLeft(8), lowBytes).And(bitInByte).AsInt8x32()

		var found archsimd.Int8x32
		for g, rest := 0, index; g < groups; g += 4 {
			if g == maxGroups/2 {
				rest = index.Xor(upperHalf)
			}
			four := (*[4][32]int8)(unsafe.Add(unsafe.Pointer(&deltas), g*vecBytes))
			rest1 := rest.SubSaturated(groupBytes)
			rest2 := rest1.SubSaturated(groupBytes)
			rest3 := rest2.SubSaturated(groupBytes)
			found = found.Xor(shuffle(&four[0], rest).Xor(shuffle(&four[1], rest1))).
				Xor(shuffle(&four[2], rest2).Xor(shuffle(&four[3], rest3)))
			rest = rest3.SubSaturated(groupBytes)
		}

		wanted := shuffle(&bitOfByte, within)
		ordered := wanted.AndNot(found).PermuteOrZeroGrouped(archsimd.LoadInt8x32(&rowsInHalf)).
			AsInt32x8().Permute(archsimd.LoadUint32x8(&rowsAcross))
		out[w] = ordered.AsInt8x32().Equal(archsimd.Int8x32{}).ToBits()
	}
	inRange := nullSlot.AsInt16x16().Greater(largest).ToInt16x16()
	all := signs(inRange.AsInt8x32()) == 1<<32-1
	archsimd.ClearAVXUpperBits()
	return all
}

// narrowCodes packs 16 codes. Saturation keeps null negative, and a code that is too large, too large.
func narrowCodes(p unsafe.Pointer) archsimd.Int16x16 {
	return load(p).AsInt32x8().SaturateToInt16ConcatGrouped(load(unsafe.Add(p, vecBytes)).AsInt32x8())
}

// interleave takes each lane's low byte from low and its high byte from high.
func interleave(low, high archsimd.Uint16x16, lowBytes vec) vec {
	return low.AsInt64x4().And(lowBytes).Or(high.AsInt64x4().AndNot(lowBytes))
}

func shuffle(table *[32]int8, index archsimd.Int8x32) archsimd.Int8x32 {
	return archsimd.LoadInt8x32(table).PermuteOrZeroGrouped(index)
}
