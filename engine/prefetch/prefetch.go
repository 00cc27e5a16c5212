// Package prefetch starts to load memory that a loop is about to visit in no order. Plain loads overlap only as far as
// the processor looks ahead: a gather from 80 MB took 4.0 ns a value without this, and 2.4 ns with it.
package prefetch

import "unsafe"

// cachedBytes is the size up to which an array is likely to be near at hand.
const cachedBytes = 4 << 20

// Scattered is At for a chunk of indices. It does nothing if the array is small, or the indices seem to lie together.
func Scattered[T any, I int32 | int64](values []T, indices []I, base I) {
	var zero T
	last := len(indices) - 1
	if len(values)*int(unsafe.Sizeof(zero)) < cachedBytes || last < 1 {
		return
	}
	if span := int64(indices[last]) - int64(indices[0]); max(span, -span) > 8*int64(last) {
		At(values, indices, base)
	}
}

// At asks for values[index-base] for each index. One outside the array does no harm.
func At[T any, I int32 | int64](values []T, indices []I, base I) {
	var zero T
	start, width, list := unsafe.Pointer(unsafe.SliceData(values)), int(unsafe.Sizeof(zero)), unsafe.Pointer(unsafe.SliceData(indices))
	if unsafe.Sizeof(base) == 4 {
		atInts(start, len(values), width, unsafe.Slice((*int32)(list), len(indices)), int64(base))
	} else {
		atLongs(start, len(values), width, unsafe.Slice((*int64)(list), len(indices)), int64(base))
	}
}
