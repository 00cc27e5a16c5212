package mem

import (
	"math"
	"reflect"
	"unsafe"

	"deephavengo/engine/invariants"
)

// offHeapBytes is the size from which an array gets a mapping. Smaller ones, such as the columns of 10,000
// partitions, would waste most of a page.
const offHeapBytes = 32 << 10

// Array is a growable slice with one owner, who must Free it. Its zero value is empty. Small arrays, and arrays
// whose elements hold pointers, stay on Go's heap.
type Array[T any] struct {
	// Values may be resliced from 0 within its capacity. Growth moves it.
	Values []T
	block  block
}

// Make returns an array of n values. Their contents are arbitrary, unless T holds pointers.
func Make[T any](n int) (Array[T], error) {
	var zero T
	width := int(unsafe.Sizeof(zero))
	if n > math.MaxInt/2/width {
		return Array[T]{}, refuse(float64(n) * float64(width))
	}
	size := n * width
	if size < offHeapBytes && (!invariants.Enabled || size == 0) {
		return Array[T]{Values: make([]T, n)}, nil
	}
	if size < offHeapBytes || HoldsPointers(reflect.TypeFor[T]()) {
		if err := charge(size); err != nil {
			return Array[T]{}, err
		}
		return Array[T]{Values: make([]T, n), block: block{size: size}}, nil
	}
	b, err := allocate(size)
	if err != nil {
		return Array[T]{}, err
	}
	return Array[T]{Values: unsafe.Slice((*T)(b.start), b.size/width)[:n], block: b}, nil
}

// Reserve makes room for n more values. The capacity grows geometrically.
func (a *Array[T]) Reserve(n int) error {
	length := len(a.Values)
	if n <= cap(a.Values)-length {
		return nil
	}
	grown, err := Make[T](max(length+n, 2*length))
	if err != nil {
		return err
	}
	grown.Values = append(grown.Values[:0], a.Values...)
	a.Free()
	*a = grown
	return nil
}

// Grow lengthens the array to at least n values, and sets the new ones to fill.
func (a *Array[T]) Grow(n int, fill T) error {
	length := len(a.Values)
	if n <= length {
		return nil
	}
	if err := a.Reserve(n - length); err != nil {
		return err
	}
	a.Values = a.Values[:n]
	Fill(a.Values[length:], fill)
	return nil
}

// Append adds values at the end.
func (a *Array[T]) Append(values ...T) error {
	if err := a.Reserve(len(values)); err != nil {
		return err
	}
	a.Values = append(a.Values, values...)
	return nil
}

// Free returns the memory and leaves the array empty. Slices of Values must not be used afterwards.
func (a *Array[T]) Free() {
	if a.block.start == nil && a.block.size > 0 { // a counted array on Go's heap
		uncharge(a.block.size)
	} else if a.block.start != nil {
		recycle(a.block)
	}
	*a = Array[T]{}
}

// Fill sets every value.
func Fill[T any](values []T, value T) {
	const seed = 16 // below this a loop beats doubling copies
	for i := range values[:min(seed, len(values))] {
		values[i] = value
	}
	for done := seed; done < len(values); done *= 2 {
		copy(values[done:], values[:done])
	}
}

// HoldsPointers reports whether the garbage collector must see values of a type.
func HoldsPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return HoldsPointers(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if HoldsPointers(t.Field(i).Type) {
				return true
			}
		}
		return false
	default:
		return t.Kind() > reflect.Complex128
	}
}
