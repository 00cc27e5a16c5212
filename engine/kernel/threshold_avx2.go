//go:build goexperiment.simd && amd64

package kernel

import "unsafe"

// compareWithScalar is compareVectors for the usual filter, a long column against a value. It waits for memory, and
// the processor looks only so many instructions ahead: so it spends few on each cache line, and reads two halves of
// the column at once. L has the size 1 if the scalar is on the left.
func compareWithScalar[K, C, L any](mask []uint64, values unsafe.Pointer, scalar vec) {
	k, cmp := kind(sizeOf[K]()), Cmp(sizeOf[C]())
	out, half := address(mask), 4*len(mask)
	outLater, later := unsafe.Add(out, half), unsafe.Add(values, half*8*k.size())
	for at := 0; at < half; at += 8 / k.size() {
		p, q := unsafe.Add(values, at*8*k.size()), unsafe.Add(later, at*8*k.size())
		x0, x1, x2, x3 := load(p), load(unsafe.Add(p, vecBytes)), load(q), load(unsafe.Add(q, vecBytes))
		y0, y1, y2, y3 := scalar, scalar, scalar, scalar
		if sizeOf[L]() == 1 {
			x0, x1, x2, x3, y0, y1, y2, y3 = y0, y1, y2, y3, x0, x1, x2, x3
		}
		switch first, second := unsafe.Add(out, at), unsafe.Add(outLater, at); k {
		case kindInt32:
			*(*[2]uint8)(first) = [2]uint8{holdsInt32(cmp, x0, y0), holdsInt32(cmp, x1, y1)}
			*(*[2]uint8)(second) = [2]uint8{holdsInt32(cmp, x2, y2), holdsInt32(cmp, x3, y3)}
		case kindInt64:
			*(*uint8)(first) = holdsInt64(cmp, x0, y0) | holdsInt64(cmp, x1, y1)<<4
			*(*uint8)(second) = holdsInt64(cmp, x2, y2) | holdsInt64(cmp, x3, y3)<<4
		default:
			*(*uint8)(first) = holdsFloat64(cmp, x0, y0) | holdsFloat64(cmp, x1, y1)<<4
			*(*uint8)(second) = holdsFloat64(cmp, x2, y2) | holdsFloat64(cmp, x3, y3)<<4
		}
	}
}
