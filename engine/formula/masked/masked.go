// Package masked moves the values of any vector under a bit mask. As in package kernel, a vector of length one
// stands for every row.
package masked

import (
	"iter"
	"math/bits"

	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// New returns a mask over n rows with arbitrary contents.
func New(s *vec.Scratch, n int) []uint64 { return vec.Take[uint64](s, kernel.Words(n)) }

// Fill sets all n rows of the mask, or none.
func Fill(mask []uint64, n int, set bool) {
	if set {
		kernel.MaskAll(mask, n)
	} else {
		clear(mask)
	}
}

// Where sets the mask at the rows that pass a test. Once inlined, it inlines the test too.
func Where(mask []uint64, n int, passes func(row int) bool) {
	var word uint64
	for row := n - 1; row >= 0; row-- {
		if word += word; passes(row) {
			word++
		}
		mask[row>>6] = word
	}
}

// Rows yields the rows that the mask holds, in order.
func Rows(mask []uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at, word := range mask {
			for ; word != 0; word &= word - 1 {
				if !yield(at<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// Nulls sets the mask where v is null.
func Nulls(mask []uint64, v vec.Vector) {
	if v.NoNulls {
		clear(mask)
		return
	}
	byKind[v.Kind()].nulls(mask, v)
}

// Compress returns the rows of v that the mask holds.
func Compress(s *vec.Scratch, mask []uint64, v vec.Vector) vec.Vector {
	if v.Len() == 1 {
		return v
	}
	out := s.Like(v, v.Len())
	out.NoNulls = v.NoNulls
	return out.Slice(0, byKind[v.Kind()].compress(out, mask, v))
}

// Expand undoes Compress, and leaves the other rows of dst alone. Neither vector holds dictionary codes.
func Expand(dst vec.Vector, mask []uint64, v vec.Vector) {
	if v.Len() == 1 {
		Blend(dst, mask, v, dst)
		return
	}
	byKind[v.Kind()].expand(dst, mask, v)
}

// Blend sets dst to yes where the mask holds the row, and to no elsewhere. No vector holds dictionary codes.
func Blend(dst vec.Vector, mask []uint64, yes, no vec.Vector) {
	byKind[dst.Kind()].blend(dst, mask, yes, no)
}

// BlendNulls is Blend under the nulls of tested, for vectors of one fixed kind. It reports whether dst holds a null.
func BlendNulls(dst, tested, yes, no vec.Vector) bool {
	return byKind[dst.Kind()].(fixedKind).blendNulls(dst, tested, yes, no)
}

type fixedKind interface {
	blendNulls(dst, tested, yes, no vec.Vector) bool
}

var byKind = [...]interface {
	nulls(mask []uint64, v vec.Vector)
	compress(dst vec.Vector, mask []uint64, v vec.Vector) int
	expand(dst vec.Vector, mask []uint64, v vec.Vector)
	blend(dst vec.Vector, mask []uint64, yes, no vec.Vector)
}{
	dtype.Int8: numbers[int8]{}, dtype.Uint16: numbers[uint16]{}, dtype.Int16: numbers[int16]{},
	dtype.Int32: numbers[int32]{}, dtype.Int64: numbers[int64]{}, dtype.Float32: numbers[float32]{},
	dtype.Float64: numbers[float64]{}, dtype.Text: texts{}, dtype.Any: objects{},
}

type numbers[T dtype.Number] struct{}

func (numbers[T]) nulls(mask []uint64, v vec.Vector) { kernel.IsNull(mask, vec.Values[T](v)) }

func (numbers[T]) compress(dst vec.Vector, mask []uint64, v vec.Vector) int {
	return kernel.Compress(vec.Values[T](dst), mask, vec.Values[T](v))
}

func (numbers[T]) expand(dst vec.Vector, mask []uint64, v vec.Vector) {
	kernel.Expand(vec.Values[T](dst), mask, vec.Values[T](v))
}

func (numbers[T]) blend(dst vec.Vector, mask []uint64, yes, no vec.Vector) {
	kernel.Blend(vec.Values[T](dst), mask, vec.Values[T](yes), vec.Values[T](no))
}

func (numbers[T]) blendNulls(dst, tested, yes, no vec.Vector) bool {
	return kernel.BlendNulls(vec.Values[T](dst), vec.Values[T](tested), vec.Values[T](yes), vec.Values[T](no))
}

type texts struct{ pointers[string] }

func (texts) nulls(mask []uint64, v vec.Vector) {
	values := vec.Values[string](v)
	Where(mask, len(values), func(row int) bool { return dtype.IsNullString(values[row]) })
}

type objects struct{ pointers[any] }

func (objects) nulls(mask []uint64, v vec.Vector) {
	values := vec.Values[any](v)
	Where(mask, len(values), func(row int) bool { return values[row] == nil })
}

// pointers moves values that the garbage collector must see move.
type pointers[T any] struct{}

func (pointers[T]) compress(dst vec.Vector, mask []uint64, v vec.Vector) int {
	into, values, count := vec.Values[T](dst), vec.Values[T](v), 0
	for row := range Rows(mask) {
		into[count] = values[row]
		count++
	}
	return count
}

func (pointers[T]) expand(dst vec.Vector, mask []uint64, v vec.Vector) {
	into, values, count := vec.Values[T](dst), vec.Values[T](v), 0
	for row := range Rows(mask) {
		into[row] = values[count]
		count++
	}
}

func (pointers[T]) blend(dst vec.Vector, mask []uint64, yes, no vec.Vector) {
	into, sides := vec.Values[T](dst), [2][]T{vec.Values[T](no), vec.Values[T](yes)}
	if yes.Len() == 1 && no.Len() == 1 && vec.SameMemory(yes, no) {
		mem.Fill(into, sides[0][0])
		return
	}
	for row := range into {
		side := sides[mask[row>>6]>>(row&63)&1]
		into[row] = side[min(row, len(side)-1)]
	}
}
