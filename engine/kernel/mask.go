package kernel

import (
	"math/bits"

	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
)

// Words returns the length of a mask over n rows.
func Words(n int) int { return (n + 63) / 64 }

// MaskAnd sets dst = a & b.
func MaskAnd(dst, a, b []uint64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] & b[i]
	}
}

// MaskOr sets dst = a | b.
func MaskOr(dst, a, b []uint64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] | b[i]
	}
}

// MaskAndNot sets dst = a &^ b.
func MaskAndNot(dst, a, b []uint64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] &^ b[i]
	}
}

// MaskNot sets dst to the complement of a over n rows.
func MaskNot(dst, a []uint64, n int) {
	dst = dst[:Words(n)]
	for i, word := range a[:len(dst)] {
		dst[i] = ^word
	}
	trim(dst, n)
}

// MaskAll sets all n rows of dst.
func MaskAll(dst []uint64, n int) {
	mem.Fill(dst[:Words(n)], ^uint64(0))
	trim(dst, n)
}

// MaskKeep clears the rows of the mask whose bit is clear in kept, which has one for each row that the mask holds.
func MaskKeep(mask, kept []uint64) {
	rank := 0
	for w, word := range mask {
		if word == 0 {
			continue
		}
		count := bits.OnesCount64(word)
		packed := kept[rank>>6]>>(rank&63) | kept[(rank+count-1)>>6]<<1<<(^rank&63)
		if rank += count; count > 32 { // a step for each gap
			for gaps := ^word; gaps != 0; gaps &= gaps - 1 {
				packed += packed & -(gaps & -gaps)
			}
			mask[w] = packed
			continue
		}
		var spread uint64
		for ; word != 0; word, packed = word&(word-1), packed>>1 {
			spread |= word & -word & -(packed & 1)
		}
		mask[w] = spread
	}
}

func trim(mask []uint64, n int) {
	if n%64 != 0 {
		mask[n/64] &= 1<<(n%64) - 1
	}
}

// Count returns the number of rows that the mask holds.
func Count(mask []uint64) int {
	n := 0
	for _, word := range mask {
		n += bits.OnesCount64(word)
	}
	return n
}

// FromBools sets the mask where a bool is true, so not where it is null.
func FromBools(mask []uint64, bools []int8) { Compare(Eq, mask, bools, []int8{1}) }

// ToBools sets dst[i] to 1 where the mask holds row i, and to 0 elsewhere.
func ToBools(dst []int8, mask []uint64) { Blend(dst, mask, []int8{1}, []int8{0}) }

// Indices writes base plus the position of each row of the mask to dst, in order, and returns how many there are.
// It may overwrite the rest of dst.
func Indices[T int32 | int64](dst []T, mask []uint64, base T) int {
	done, n := 0, 0
	if useAVX2 && isDense(mask) {
		done, n = indicesAVX2(sizeOf[T](), address(dst), len(dst), mask, int64(base))
	}
	base += T(64 * done)
	for _, word := range mask[done:] {
		// Three rows, some of them spare, so that the branches do not depend on each word's count.
		if n+3 <= len(dst) {
			out, second := dst[n:n+3], word&(word-1)
			third := second & (second - 1)
			out[0], out[1], out[2] = base+T(bits.TrailingZeros64(word)), base+T(bits.TrailingZeros64(second)), base+T(bits.TrailingZeros64(third))
			n, word = n+int(bit(word != 0)+bit(second != 0)+bit(third != 0)), third&(third-1)
		}
		for ; word != 0; word &= word - 1 {
			dst[n] = base + T(bits.TrailingZeros64(word))
			n++
		}
		base += 64
	}
	return n
}

// isDense reports whether a fixed cost per word beats a step per row that the mask holds.
func isDense(mask []uint64) bool { return Count(mask) > 3*len(mask) }

// Blend sets dst[i] to yes[i] where the mask holds row i, and to no[i] elsewhere.
func Blend[T dtype.Number](dst []T, mask []uint64, yes, no []T) {
	sides := [2]operand{operandOf(no, len(dst)), operandOf(yes, len(dst))}
	from := 0
	if useAVX2 {
		from = blendAVX2(sizeOf[T](), address(dst), mask, sides[1], sides[0], len(dst))
	}
	for i := from; i < len(dst); i++ {
		dst[i] = row[T](sides[mask[i>>6]>>(i&63)&1], i)
	}
}

// BlendNulls is Blend under the mask of tested's nulls, in one pass. It reports whether dst holds a null.
func BlendNulls[T dtype.Number](dst, tested, yes, no []T) (anyNull bool) {
	x, sides := operandOf(tested, len(dst)), [2]operand{operandOf(no, len(dst)), operandOf(yes, len(dst))}
	from, null := 0, dtype.Null[T]()
	if useAVX2 && sizeOf[T]() >= 4 {
		from, anyNull = blendNullsAVX2(kindOf[T](), address(dst), x, sides[1], sides[0], len(dst))
	}
	for i := from; i < len(dst); i++ {
		dst[i] = row[T](sides[bit(row[T](x, i) == null)], i)
	}
	return anyNull || AnyNull(dst[from:])
}

// Compress packs the rows of src that the mask holds into dst and returns how many there are. It may overwrite
// the rest of dst.
func Compress[T dtype.Number](dst []T, mask []uint64, src []T) int {
	mask = mask[:Words(len(src))]
	w, n := 0, 0
	if useAVX2 && isDense(mask) {
		w, n = compressAVX2(sizeOf[T](), address(dst), len(dst), mask[:len(src)/64], address(src))
	}
	for ; w < len(mask); w++ {
		for word := mask[w]; word != 0; word &= word - 1 {
			dst[n] = src[w*64+bits.TrailingZeros64(word)]
			n++
		}
	}
	return n
}

// Expand undoes Compress: it spreads src over the rows of dst that the mask holds and leaves the others alone.
// The two may not overlap.
func Expand[T dtype.Number](dst []T, mask []uint64, src []T) {
	mask = mask[:Words(len(dst))]
	values, w, n := operandOf(src, Count(mask)), 0, 0
	if useAVX2 && isDense(mask) {
		w, n = expandAVX2(sizeOf[T](), address(dst), mask[:len(dst)/64], address(src), len(src))
	}
	for ; w < len(mask); w++ {
		for word := mask[w]; word != 0; word &= word - 1 {
			dst[w*64+bits.TrailingZeros64(word)] = row[T](values, n)
			n++
		}
	}
}
