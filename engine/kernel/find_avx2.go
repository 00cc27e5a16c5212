//go:build goexperiment.simd && amd64

package kernel

import (
	"math/bits"
	"simd/archsimd"
	"unsafe"
)

// findAVX2 returns where the part first is, or else how far it has looked. It compares the whole part only where
// three of its bytes are right.
func findAVX2(text, part string) (at int, found bool) {
	for {
		var candidates uint32
		if at, candidates = nextCandidates(text, part, at); candidates == 0 {
			return at, false
		}
		for ; candidates != 0; candidates &= candidates - 1 {
			if start := at + bits.TrailingZeros32(candidates); text[start:start+len(part)] == part {
				return start, true
			}
		}
		at += vecBytes
	}
}

func nextCandidates(text, part string, from int) (at int, candidates uint32) {
	start, middle, last := unsafe.Pointer(unsafe.StringData(text)), len(part)/2, len(part)-1
	a, b, c := splat8(int8(part[0])).AsInt8x32(), splat8(int8(part[middle])).AsInt8x32(), splat8(int8(part[last])).AsInt8x32()
	for at = from; at <= len(text)-last-vecBytes; at += vecBytes {
		p := unsafe.Add(start, at)
		candidates = load(p).AsInt8x32().Equal(a).And(load(unsafe.Add(p, middle)).AsInt8x32().Equal(b)).
			And(load(unsafe.Add(p, last)).AsInt8x32().Equal(c)).ToBits()
		if candidates != 0 {
			break
		}
	}
	archsimd.ClearAVXUpperBits()
	return at, candidates
}

// anyEqualAVX2 looks for a scalar's bits among the values.
func anyEqualAVX2(size int, values, scalar operand, n int) (done int, found bool) {
	var room vecPair
	wanted, bytes := load(scalar.widened(size, &room).first), n*size&^(4*vecBytes-1)
	switch size {
	case 1:
		found = anyEqualVectors[int8](values.first, wanted, bytes)
	case 2:
		found = anyEqualVectors[int16](values.first, wanted, bytes)
	case 4:
		found = anyEqualVectors[int32](values.first, wanted, bytes)
	default:
		found = anyEqualVectors[int64](values.first, wanted, bytes)
	}
	archsimd.ClearAVXUpperBits()
	return bytes / size, found
}

func anyEqualVectors[T any](values unsafe.Pointer, wanted vec, bytes int) bool {
	seen := splat64(0)
	for at := 0; at < bytes; at += 4 * vecBytes {
		p := unsafe.Add(values, at)
		a, b, c, d := load(p), load(unsafe.Add(p, vecBytes)), load(unsafe.Add(p, 2*vecBytes)), load(unsafe.Add(p, 3*vecBytes))
		switch sizeOf[T]() {
		case 1:
			a, b, c, d = same8(a, wanted), same8(b, wanted), same8(c, wanted), same8(d, wanted)
		case 2:
			a, b, c, d = same16(a, wanted), same16(b, wanted), same16(c, wanted), same16(d, wanted)
		case 4:
			a, b, c, d = same32(a, wanted), same32(b, wanted), same32(c, wanted), same32(d, wanted)
		default:
			a, b, c, d = same64(a, wanted), same64(b, wanted), same64(c, wanted), same64(d, wanted)
		}
		seen = seen.Or(a.Or(b).Or(c.Or(d)))
	}
	return signs(seen.AsInt8x32()) != 0
}

func same8(x, y vec) vec  { return x.AsInt8x32().Equal(y.AsInt8x32()).ToInt8x32().AsInt64x4() }
func same16(x, y vec) vec { return x.AsInt16x16().Equal(y.AsInt16x16()).ToInt16x16().AsInt64x4() }
func same32(x, y vec) vec { return equal32(x, y).ToInt32x8().AsInt64x4() }
func same64(x, y vec) vec { return x.Equal(y).ToInt64x4() }
