package library

import (
	"slices"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// wide is a type in which functions of numeric arrays compute.
type wide interface{ int64 | float64 }

// buffer returns n values that last until the next row, or none if memory is short.
func buffer[T wide](c *cellCall, slot, n int) []T {
	if len(c.buffers[slot]) < n {
		if !c.affords(n, 8) {
			return nil
		}
		c.buffers[slot] = make([]int64, max(n, min(2*n, blockElements)))
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(c.buffers[slot]))), n)
}

func wideType[T wide]() *dtype.Type {
	if T(1)/2 == 0 {
		return dtype.Long
	}
	return dtype.Double
}

// widened returns the elements of an array of a fixed kind: the array's own, or else those of the slot's buffer.
func widened[T wide](c *cellCall, slot int, array *vec.Vector) []T {
	if array.Type.Kind == wideType[T]().Kind {
		return vec.Values[T](*array)
	}
	values := buffer[T](c, slot, array.Len())
	switch kind := array.Type.Kind; {
	case len(values) == 0:
	case len(values) <= few && kind == dtype.Int32:
		convertFew(values, vec.Values[int32](*array), nullOf[T](), dtype.NullInt)
	case len(values) <= few && kind == dtype.Float32 && wideType[T]() == dtype.Double:
		convertFew(values, vec.Values[float32](*array), nullOf[T](), dtype.NullFloat)
	default:
		loops[T]{}.cast(vec.Of(wideType[T](), values), *array)
	}
	return values
}

// few is the length up to which a plain loop beats the call of a kernel.
const few = 32

// convertFew is a cast that changes no value.
func convertFew[To, From dtype.Number](dst []To, src []From, toNull To, fromNull From) {
	dst = dst[:len(src)]
	for i, x := range src {
		if dst[i] = To(x); x == fromNull {
			dst[i] = toNull
		}
	}
}

func hasNull[T wide](values []T) bool {
	if len(values) > few {
		return kernel.AnyNull(values)
	}
	return slices.Contains(values, nullOf[T]())
}

// nullOf is dtype.Null, but compiles to a constant.
func nullOf[T wide]() T {
	if T(1)/2 == 0 {
		return T(dtype.NullLong)
	}
	null := dtype.NullDouble
	return T(null)
}

// present is widened without the nulls.
func present[T wide](c *cellCall, array *vec.Vector) []T {
	values := widened[T](c, 0, array)
	if array.NoNulls || !hasNull(values) {
		return values
	}
	kept, null, count := buffer[T](c, 0, len(values)), nullOf[T](), 0
	for _, x := range values[:len(kept)] {
		if kept[count] = x; x != null {
			count++
		}
	}
	return kept[:count]
}

// store sets the result to an array of the values, converted to its element type.
func store[T wide](c *cellCall, values []T) {
	if c.make(len(values)) {
		storeIn(c.made, values)
	}
}

func storeIn[T wide](array *vec.Vector, values []T) {
	if array.Type.Kind == wideType[T]().Kind {
		copy(vec.Values[T](*array), values)
	} else if len(values) > 0 {
		NarrowInto(*array, values)
	}
}
