package arrowio

import (
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// ErrSentinel reports a value that would become null.
var ErrSentinel = fault.Input("it holds the lowest value of its type, which stands for null here; give the column a wider type")

// numberLoops are the loops that depend on the Go type of a fixed kind.
type numberLoops interface {
	findNulls(mask []uint64, v vec.Vector)
	// keepValid copies src where valid holds, and sets the rest of dst to null.
	keepValid(dst, src vec.Vector, valid []uint64)
	gather(dst vec.Vector, from *chunked, keys []int64) (noNulls bool)
}

var numbersOf = [...]numberLoops{
	dtype.Int8: numbers[int8]{}, dtype.Uint16: numbers[uint16]{}, dtype.Int16: numbers[int16]{}, dtype.Int32: numbers[int32]{},
	dtype.Int64: numbers[int64]{}, dtype.Float32: numbers[float32]{}, dtype.Float64: numbers[float64]{},
}

type numbers[T dtype.Number] struct{}

func (numbers[T]) findNulls(mask []uint64, v vec.Vector) { kernel.IsNull(mask, vec.Values[T](v)) }

func (numbers[T]) keepValid(dst, src vec.Vector, valid []uint64) {
	kernel.Blend(vec.Values[T](dst), valid, vec.Values[T](src), []T{dtype.Null[T]()})
}

func (numbers[T]) gather(dst vec.Vector, from *chunked, keys []int64) bool {
	values, null, noNulls := vec.Values[T](dst), dtype.Null[T](), true
	for i, key := range keys {
		if key < 0 {
			values[i], noNulls = null, false
			continue
		}
		part := from.partOf(key)
		values[i] = vec.Values[T](from.parts[part])[key-from.starts[part]]
	}
	return noNulls
}

// withNulls returns v with nulls where valid, if it is not nil, lacks the row. It fails if a valid row holds the sentinel.
func withNulls(s *vec.Scratch, v vec.Vector, valid []uint64) vec.Vector {
	loops, clashes := numbersOf[v.Kind()], vec.Take[uint64](s, kernel.Words(v.Len()))
	loops.findNulls(clashes, v)
	if v.NoNulls = valid == nil; valid != nil {
		kernel.MaskAnd(clashes, clashes, valid)
		raw := v
		v = s.Like(raw, raw.Len())
		loops.keepValid(v, raw, valid)
	}
	if kernel.Count(clashes) > 0 {
		s.Fail(ErrSentinel)
	}
	return v
}

// validity returns the mask of the rows from lo up to hi that are not null, or nil if all are.
func validity(s *vec.Scratch, a arrow.Array, lo, hi int) []uint64 {
	if len(a.NullBitmapBytes()) == 0 {
		return nil
	}
	if valid := maskOf(s, a.NullBitmapBytes(), a.Data().Offset()+lo, hi-lo); kernel.Count(valid) < hi-lo {
		return valid
	}
	return nil
}

func isValid(valid []uint64, i int) bool { return valid == nil || valid[i>>6]>>(i&63)&1 != 0 }

func maskOf(s *vec.Scratch, bitmap []byte, offset, n int) []uint64 {
	mask := vec.Take[uint64](s, kernel.Words(n))
	clear(mask)
	bitutil.CopyBitmap(bitmap, offset, n, bytesOf(mask), 0)
	return mask
}

func bytesOf[T any](values []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(zero)))
}

// valuesOf views the rows from lo up to hi of a fixed-width array.
func valuesOf[T any](a arrow.Array, lo, hi int) []T {
	var zero T
	bytes := a.Data().Buffers()[1].Bytes()
	all := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes)/int(unsafe.Sizeof(zero)))
	return all[a.Data().Offset():][lo:hi]
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// castIntegers converts the rows of an integer array from lo on.
func castIntegers[D integer](dst []D, id arrow.Type, a arrow.Array, lo int) {
	switch id {
	case arrow.INT8:
		castFrom[int8](dst, a, lo)
	case arrow.UINT8:
		castFrom[uint8](dst, a, lo)
	case arrow.INT16:
		castFrom[int16](dst, a, lo)
	case arrow.UINT16:
		castFrom[uint16](dst, a, lo)
	case arrow.INT32, arrow.TIME32:
		castFrom[int32](dst, a, lo)
	case arrow.UINT32:
		castFrom[uint32](dst, a, lo)
	default:
		castFrom[int64](dst, a, lo)
	}
}

func castFrom[S, D integer](dst []D, a arrow.Array, lo int) {
	for i, value := range valuesOf[S](a, lo, lo+len(dst)) {
		dst[i] = D(value)
	}
}
