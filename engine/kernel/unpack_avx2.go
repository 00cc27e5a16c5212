//go:build goexperiment.simd && amd64

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

// widestUnpacked bits fit in four bytes wherever they start.
const widestUnpacked = 25

// unpackings has, by width and first bit, the bytes that make each lane and its shift. The upper four lanes are loaded
// from the byte in which they start.
var unpackings = func() (t [widestUnpacked + 1][8]struct{ bytes, shifts [8]uint32 }) {
	for width := range t {
		for first := range 8 {
			for lane := range 8 {
				bit := uint32((first+lane/4*4*width)&7 + lane%4*width)
				t[width][first].bytes[lane], t[width][first].shifts[lane] = bit>>3*0x01010101+0x03020100, bit&7
			}
		}
	}
	return t
}()

func unpackAVX2(values []int32, packed []byte, first, width int) (done int) {
	if width > widestUnpacked {
		return 0
	}
	plan, from, to, upper := &unpackings[width][first], address(packed), address(values), (first+4*width)>>3
	bytes, shifts := archsimd.LoadUint32x8(&plan.bytes).AsInt8x32(), archsimd.LoadUint32x8(&plan.shifts)
	mask := splat32(1<<width - 1).AsUint32x8()
	for at := 0; done+8 <= len(values) && at+upper+16 <= len(packed); at, done = at+width, done+8 {
		low, high := archsimd.LoadInt8x16((*[16]int8)(unsafe.Add(from, at))), archsimd.LoadInt8x16((*[16]int8)(unsafe.Add(from, at+upper)))
		lanes := bytes.SetLo(low).SetHi(high).PermuteOrZeroGrouped(bytes).AsUint32x8()
		store(unsafe.Add(to, 4*done), lanes.ShiftRight(shifts).And(mask).AsInt64x4())
	}
	archsimd.ClearAVXUpperBits()
	return done
}

// ranks has, for each byte of a mask, the source of each lane, with the sign set for those that the mask lacks.
var ranks = func() (t struct {
	singles [256][8]int32
	pairs   [16][8]int32
},
) {
	for m := range 256 {
		t.singles[m] = [8]int32{-1, -1, -1, -1, -1, -1, -1, -1}
		if m < 16 {
			t.pairs[m] = t.singles[m]
		}
		for rank, lane := range packing.positions[m][:packing.count[m]] {
			if t.singles[m][lane] = int32(rank); m < 16 {
				t.pairs[m][2*lane], t.pairs[m][2*lane+1] = int32(2*rank), int32(2*rank+1)
			}
		}
	}
	return t
}()

// expandAVX2 loads whole vectors, so it stops at the word where src, of so many elements, might not have them.
// It returns the words and the elements that it read.
func expandAVX2(size int, dst unsafe.Pointer, mask []uint64, src unsafe.Pointer, elements int) (words, n int) {
	for ; size >= 4 && words < len(mask) && n+64 <= elements; words++ {
		word := mask[words]
		for at, end := 64*size*words, 64*size*(words+1); at < end; at += vecBytes {
			sources, count, rest := &ranks.singles[uint8(word)], packing.count[uint8(word)], word>>8
			if size == 8 {
				sources, count, rest = &ranks.pairs[word&15], packing.count[word&15], word>>4
			}
			lanes := archsimd.LoadInt32x8(sources)
			moved := load(unsafe.Add(src, size*n)).AsInt32x8().Permute(lanes.AsUint32x8()).AsInt64x4()
			store(unsafe.Add(dst, at), pick32(archsimd.Int32x8{}.Greater(lanes), load(unsafe.Add(dst, at)), moved))
			n, word = n+int(count), rest
		}
	}
	archsimd.ClearAVXUpperBits()
	return words, n
}
