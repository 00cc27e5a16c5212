package library

import (
	"reflect"
	"slices"
	"unsafe"

	"deephavengo/engine/vec"
)

// boxesPerBlock is how many objects share an allocation, which any one of them keeps alive.
const boxesPerBlock = 16

// box is how Go lays out an any. Unless the value is a pointer, data points to it.
type box struct{ kind, data unsafe.Pointer }

func boxOf(cell *any) *box { return (*box)(unsafe.Pointer(cell)) }

// boxAt makes an any of the value in place, which must not change afterwards. T is larger than a pointer.
func boxAt[T any](model any, value *T) any {
	boxOf(&model).data = unsafe.Pointer(value)
	return model
}

// boxAll stores the values in cells, with one allocation for each block of them.
func boxAll[T any](cells []any, values []T) {
	var zero T
	if reflect.TypeFor[T]().Kind() != reflect.Struct || unsafe.Sizeof(zero) <= unsafe.Sizeof(uintptr(0)) {
		for i, value := range values {
			cells[i] = value
		}
		return
	}
	model := any(zero)
	for lo := 0; lo < len(values); lo += boxesPerBlock {
		block := slices.Clone(values[lo:min(lo+boxesPerBlock, len(values))])
		for i := range block {
			cells[lo+i] = boxAt(model, &block[i])
		}
	}
}

var boxedArray any = vec.Vector{}

// arrayIn points to the array in a cell, which must not be changed. Copying a vector costs more than a short sum.
func arrayIn(cell any) *vec.Vector {
	_ = cell.(vec.Vector)
	return (*vec.Vector)(boxOf(&cell).data)
}
