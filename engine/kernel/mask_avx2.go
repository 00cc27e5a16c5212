//go:build goexperiment.simd && amd64

package kernel

import (
	"math/bits"
	"simd/archsimd"
	"unsafe"
)

// laneBits says, by element size, which byte of a mask and which bit of that byte govern each byte of a vector.
var laneBits = func() (t [9]struct{ byteOf, bitOf [vecBytes]int8 }) {
	for size := 1; size <= 8; size *= 2 {
		for i := range vecBytes {
			t[size].byteOf[i], t[size].bitOf[i] = int8(i/size/8), 1<<(i/size%8)
		}
	}
	return t
}()

func blendAVX2(size int, dst unsafe.Pointer, mask []uint64, yes, no operand, n int) (done int) {
	var roomYes, roomNo vecPair
	yes, no = yes.widened(size, &roomYes), no.widened(size, &roomNo)
	mask = mask[:n/64]
	switch size {
	case 1:
		blendVectors[int8](dst, mask, yes, no)
	case 2:
		blendVectors[int16](dst, mask, yes, no)
	case 4:
		blendVectors[int32](dst, mask, yes, no)
	default:
		blendVectors[int64](dst, mask, yes, no)
	}
	archsimd.ClearAVXUpperBits()
	return 64 * len(mask)
}

func blendVectors[T any](dst unsafe.Pointer, mask []uint64, yes, no operand) {
	size := sizeOf[T]()
	byteOf, bitOf := archsimd.LoadInt8x32(&laneBits[size].byteOf), archsimd.LoadInt8x32(&laneBits[size].bitOf)
	at, lanes := 0, splat64(int64(vecBytes/size))
	for _, word := range mask {
		rest := splat64(int64(word))
		for range 2 * size {
			chosen := rest.AsInt8x32().PermuteOrZeroGrouped(byteOf).And(bitOf).Equal(bitOf)
			store(unsafe.Add(dst, at), load(yes.at(at)).AsInt8x32().Merge(load(no.at(at)).AsInt8x32(), chosen).AsInt64x4())
			rest = shiftRight(rest, lanes)
			at += vecBytes
		}
	}
}

func blendNullsAVX2(k kind, dst unsafe.Pointer, tested, yes, no operand, n int) (done int, anyNull bool) {
	var rooms [3]vecPair
	size := k.size()
	tested, yes, no = tested.widened(size, &rooms[0]), yes.widened(size, &rooms[1]), no.widened(size, &rooms[2])
	bytes := n * size &^ (2*vecBytes - 1)
	if size == 4 {
		anyNull = blendNullVectors[int32](dst, tested, yes, no, nulls(k), bytes)
	} else {
		anyNull = blendNullVectors[int64](dst, tested, yes, no, nulls(k), bytes)
	}
	archsimd.ClearAVXUpperBits()
	return bytes / size, anyNull
}

func blendNullVectors[T any](dst unsafe.Pointer, tested, yes, no operand, null vec, bytes int) (anyNull bool) {
	seen := splat64(0)
	for at := 0; at < bytes; at += 2 * vecBytes {
		x, a, b := tested.at(at), yes.at(at), no.at(at)
		x0, a0, b0 := load(x), load(a), load(b)
		x1, a1, b1 := load(unsafe.Add(x, vecBytes)), load(unsafe.Add(a, vecBytes)), load(unsafe.Add(b, vecBytes))
		if sizeOf[T]() == 4 {
			x0, x1 = pick32(equal32(x0, null), a0, b0), pick32(equal32(x1, null), a1, b1)
			seen = seen.Or(same32(x0, null).Or(same32(x1, null)))
		} else {
			x0, x1 = a0.Merge(b0, x0.Equal(null)), a1.Merge(b1, x1.Equal(null))
			seen = seen.Or(same64(x0, null).Or(same64(x1, null)))
		}
		store(unsafe.Add(dst, at), x0)
		store(unsafe.Add(dst, at+vecBytes), x1)
	}
	return signs(seen.AsInt8x32()) != 0
}

// packing lists, for each byte of a mask, the positions of its set bits and their number. A table of counts spares
// the loops the test for POPCNT that bits.OnesCount carries.
var packing = func() (t struct {
	positions [256][8]uint32
	pairs     [16][8]uint32 // for half a byte, the 32-bit halves of its 64-bit lanes
	count     [256]uint8
},
) {
	for m := range 256 {
		for rest := uint(m); rest != 0; rest &= rest - 1 {
			at, lane := t.count[m], uint32(bits.TrailingZeros(rest))
			t.positions[m][at] = lane
			if m < 16 {
				t.pairs[m][2*at], t.pairs[m][2*at+1] = 2*lane, 2*lane+1
			}
			t.count[m]++
		}
	}
	return t
}()

// compressAVX2 stores whole vectors, so it stops at the word where dst, of room elements, might not hold them.
// It returns the words that it read and the elements that it wrote.
func compressAVX2(size int, dst unsafe.Pointer, room int, mask []uint64, src unsafe.Pointer) (words, n int) {
	for ; size >= 4 && words < len(mask) && n+64 <= room; words++ {
		word, at := mask[words], 64*size*words
		for range 8 {
			rows := load(unsafe.Add(src, at)).AsInt32x8()
			if size == 4 {
				store(unsafe.Add(dst, 4*n), rows.Permute(archsimd.LoadUint32x8(&packing.positions[uint8(word)])).AsInt64x4())
			} else {
				more, low := load(unsafe.Add(src, at+vecBytes)).AsInt32x8(), word&15
				store(unsafe.Add(dst, 8*n), rows.Permute(archsimd.LoadUint32x8(&packing.pairs[low])).AsInt64x4())
				store(unsafe.Add(dst, 8*(n+int(packing.count[low]))),
					more.Permute(archsimd.LoadUint32x8(&packing.pairs[word>>4&15])).AsInt64x4())
			}
			n += int(packing.count[uint8(word)])
			word >>= 8
			at += 8 * size
		}
	}
	archsimd.ClearAVXUpperBits()
	return words, n
}

// indicesAVX2 stops and reports as compressAVX2 does.
func indicesAVX2(size int, dst unsafe.Pointer, room int, mask []uint64, base int64) (words, n int) {
	first, step := splat64(base), splat64(8)
	if size == 4 {
		first, step = splat32(int32(base)), splat32(8)
	}
	for ; words < len(mask) && n+64 <= room; words++ {
		word := mask[words]
		for range 8 {
			positions := &packing.positions[uint8(word)]
			if size == 4 {
				store(unsafe.Add(dst, 4*n), archsimd.LoadUint32x8(positions).Add(first.AsUint32x8()).AsInt64x4())
				first = first.AsInt32x8().Add(step.AsInt32x8()).AsInt64x4()
			} else {
				store(unsafe.Add(dst, 8*n), archsimd.LoadUint32x4Slice(positions[:4]).ExtendToUint64().AsInt64x4().Add(first))
				store(unsafe.Add(dst, 8*n+vecBytes), archsimd.LoadUint32x4Slice(positions[4:]).ExtendToUint64().AsInt64x4().Add(first))
				first = first.Add(step)
			}
			n += int(packing.count[uint8(word)])
			word >>= 8
		}
	}
	archsimd.ClearAVXUpperBits()
	return words, n
}
