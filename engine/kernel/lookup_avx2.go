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

	// Together these undo the order in which packing 32 codes into bytes leaves them.
	rowsInHalf = [32]int8{0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15, 0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15}
	rowsAcross = [8]uint32{0, 4, 1, 5, 2, 6, 3, 7}
)

// lookup fills the mask from 64 codes a word, and reports whether all were below size.
func (t *bitTable) lookup(mask []uint64, codes unsafe.Pointer, size int) (inRange bool) {
	// A shuffle gives zero for a negative index and otherwise ignores the group, so a row picks up its byte from its
	// own group and from each one before it in its half of the table. Stored as differences, those cancel.
	var deltas [maxGroups][32]int8
	groups := size/groupCodes + 1
	previous := splat64(0)
	for g := range groups {
		if g == maxGroups/2 {
			previous = splat64(0)
		}
		half := archsimd.LoadUint32x4Slice(t[4*g:]).AsInt64x2()
		group := previous.SetLo(half).SetHi(half)
		group.Xor(previous).AsInt8x32().Store(&deltas[g])
		previous = group
	}

	out := unsafe.Slice((*uint32)(address(mask)), 2*len(mask))
	switch {
	case groups <= 4:
		inRange = lookupVectors[[4]byte](out, codes, &deltas, size)
	case groups <= 8:
		inRange = lookupVectors[[8]byte](out, codes, &deltas, size)
	default:
		inRange = lookupVectors[[maxGroups]byte](out, codes, &deltas, size)
	}
	archsimd.ClearAVXUpperBits()
	return inRange
}

// lookupVectors tries len(G) groups for each 32 codes.
func lookupVectors[G any](out []uint32, codes unsafe.Pointer, deltas *[maxGroups][32]int8, size int) (inRange bool) {
	nullSlot, eighth := splat16(int16(size)).AsUint16x16(), splat16(1<<13).AsUint16x16()
	lowBytes, bitInByte := splat16(0xff).AsInt8x32().Equal(splat8(-1).AsInt8x32()), splat8(7).AsInt8x32()
	oneGroup, twoGroups, upperHalf := splat8(16).AsInt8x32(), splat8(32).AsInt8x32(), splat8(-128).AsInt8x32()
	largest := splat16(-1).AsInt16x16()
	for w := range out {
		// Saturation keeps null negative, and a code that is too large, too large.
		rows := (*[4][8]int32)(unsafe.Add(codes, 4*vecBytes*w))
		first := archsimd.LoadInt32x8(&rows[0]).SaturateToInt16ConcatGrouped(archsimd.LoadInt32x8(&rows[1]))
		second := archsimd.LoadInt32x8(&rows[2]).SaturateToInt16ConcatGrouped(archsimd.LoadInt32x8(&rows[3]))
		largest = largest.Max(first.Max(second))
		a, b := first.AsUint16x16().Min(nullSlot), second.AsUint16x16().Min(nullSlot)
		index := a.MulHigh(eighth).AsInt8x32().Merge(b.ShiftAllLeft(5).AsInt8x32(), lowBytes)
		within := a.AsInt8x32().Merge(b.ShiftAllLeft(8).AsInt8x32(), lowBytes).And(bitInByte)

		third := index.SubSaturated(twoGroups)
		found := twoOf(&deltas[0], &deltas[1], index, oneGroup).Xor(twoOf(&deltas[2], &deltas[3], third, oneGroup))
		if sizeOf[G]() > 4 {
			fifth := third.SubSaturated(twoGroups)
			found = found.Xor(twoOf(&deltas[4], &deltas[5], fifth, oneGroup)).
				Xor(twoOf(&deltas[6], &deltas[7], fifth.SubSaturated(twoGroups), oneGroup))
		}
		if sizeOf[G]() > 8 {
			for g, rest := 8, index.Xor(upperHalf); g < maxGroups; g, rest = g+2, rest.SubSaturated(twoGroups) {
				found = found.Xor(twoOf(&deltas[g], &deltas[g+1], rest, oneGroup))
			}
		}

		missing := archsimd.LoadInt8x32(&bitOfByte).PermuteOrZeroGrouped(within).AndNot(found)
		ordered := missing.PermuteOrZeroGrouped(archsimd.LoadInt8x32(&rowsInHalf)).
			AsInt32x8().Permute(archsimd.LoadUint32x8(&rowsAcross))
		out[w] = ordered.AsInt8x32().Equal(archsimd.Int8x32{}).ToBits()
	}
	return signs(nullSlot.AsInt16x16().Greater(largest).ToInt16x16().AsInt8x32()) == 1<<32-1
}

// twoOf looks index up in two neighbouring groups.
func twoOf(first, second *[32]int8, index, oneGroup archsimd.Int8x32) archsimd.Int8x32 {
	return archsimd.LoadInt8x32(first).PermuteOrZeroGrouped(index).
		Xor(archsimd.LoadInt8x32(second).PermuteOrZeroGrouped(index.SubSaturated(oneGroup)))
}
