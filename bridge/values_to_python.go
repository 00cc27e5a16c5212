package main

// #include "values.h"
import "C"

import (
	"math/big"
	"runtime"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

const (
	valuesModule = "deephaven_go._functions.values"
	arraysModule = "deephaven_go._functions.arrays"
)

// pythonTypeName is a type's name as the Python side knows it, where a grouped vector is an array.
func pythonTypeName(t *dtype.Type) string {
	if t.Elem != nil {
		return pythonTypeName(t.Elem) + "[]"
	}
	return library.TypeName(t)
}

func isTime(t *dtype.Type) bool {
	return t == dtype.Instant || t == dtype.Duration || t == dtype.LocalDate || t == dtype.LocalTime
}

func formOf(t *dtype.Type) C.enum_dh_form {
	if t == dtype.Bool {
		return C.DH_BOOL
	}
	return C.enum_dh_form(t.Kind)
}

func startOf[T any](values []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(values)) }

// vectorToPython returns the values as a list. Null is None, a char is an int, times are those of the module
// datetime, and an array is a read-only numpy array. It needs the GIL.
func vectorToPython(s *vec.Scratch, v vec.Vector) (object, error) {
	switch v.Type.Kind {
	case dtype.Text:
		return stringsToPython(s, v, nil)
	case dtype.Any:
		return cellsToPython(s, vec.Values[any](v))
	}
	list, err := checked(C.dh_box_numbers(formOf(v.Type), startOf(v.Bytes()), C.Py_ssize_t(v.Len())))
	if err != nil || !isTime(v.Type) {
		return list, err
	}
	return callPython(valuesModule, "times_from_numbers", list, pythonTypeName(v.Type))
}

// stringsToPython converts strings in either form. The cache is nil, or that of v's dictionary.
func stringsToPython(s *vec.Scratch, v vec.Vector, cache object) (object, error) {
	var codes []int32
	var offsets []int64
	var bytes []byte
	if v.Dict != nil {
		codes = vec.Values[int32](v)
		offsets, bytes = v.Dict.Layout()
	} else {
		texts := vec.Values[string](v)
		codes, offsets = vec.Take[int32](s, len(texts)), vec.Take[int64](s, len(texts)+1)
		offsets[0] = 0
		for i, text := range texts {
			if codes[i], offsets[i+1] = int32(i), offsets[i]+int64(len(text)); dtype.IsNullString(text) {
				codes[i] = dtype.NullInt
			}
		}
		bytes = vec.Take[byte](s, int(offsets[len(texts)]))
		for i, text := range texts {
			copy(bytes[offsets[i]:], text)
		}
	}
	return checked(C.dh_box_strings(cache, (*C.int32_t)(startOf(codes)), C.Py_ssize_t(len(codes)),
		(*C.int64_t)(startOf(offsets)), (*C.char)(startOf(bytes))))
}

func cellsToPython(s *vec.Scratch, cells []any) (object, error) {
	cells, err := detachLargeArrays(cells)
	if err != nil {
		return nil, err
	}
	list, err := checked(C.PyList_New(C.Py_ssize_t(len(cells))))
	if err != nil {
		return nil, err
	}
	for i, cell := range cells {
		mark := s.Mark()
		item, err := cellToPython(s, cell)
		if s.Rewind(mark); err != nil {
			decref(list)
			return nil, err
		}
		C.PyList_SetItem(list, C.Py_ssize_t(i), item)
	}
	return list, nil
}

func cellToPython(s *vec.Scratch, cell any) (object, error) {
	switch value := cell.(type) {
	case nil, bool, int64, float64, string:
		return toPython(value)
	case *opaque:
		return value.reference(), nil
	case vec.Vector:
		return arrayToPython(s, value)
	case *table.Table:
		if !value.TryRetain() { // it has left its partitioned table
			return toPython(nil)
		}
		return toPython(value)
	case *big.Int:
		return callPython("builtins", "int", value.Text(16), 16)
	case dtype.Decimal:
		return callPython("decimal", "Decimal", value.String())
	}
	scalar := library.Unbox(cell)
	if scalar.Type.Kind == dtype.Any {
		return valueToPython(scalar, 0)
	}
	return scalarToPython(s, scalar)
}

// scalarToPython converts the one value of v.
func scalarToPython(s *vec.Scratch, v vec.Vector) (object, error) {
	list, err := vectorToPython(s, v)
	if err != nil {
		return nil, err
	}
	defer decref(list)
	return incref(C.PyList_GetItem(list, 0)), nil
}

// arrayToPython returns a detached cell as a numpy array that stays valid for as long as Python keeps it.
func arrayToPython(s *vec.Scratch, v vec.Vector) (object, error) {
	if !isLargeArray(v) {
		return copyToArray(s, v)
	}
	pinner := new(runtime.Pinner)
	pinner.Pin(startOf(v.Bytes()))
	memory, err := callPython(arraysModule, "shared_memory", int(uintptr(startOf(v.Bytes()))), len(v.Bytes()),
		handle{release: pinner.Unpin, quick: true})
	if err != nil {
		return nil, err
	}
	return callPython(arraysModule, "array_of", memory, pythonTypeName(v.Type), hasNulls(s, v))
}

// copyToArray returns a read-only numpy array with a copy of the values.
func copyToArray(s *vec.Scratch, v vec.Vector) (object, error) {
	if v.Type.Kind.Fixed() {
		return callPython(arraysModule, "array_of", v.Bytes(), pythonTypeName(v.Type), hasNulls(s, v))
	}
	items, err := vectorToPython(s, v)
	if err != nil {
		return nil, err
	}
	return callPython(arraysModule, "object_array", items)
}

func hasNulls(s *vec.Scratch, v vec.Vector) bool {
	if v.NoNulls || v.Len() == 0 {
		return false
	}
	nulls := masked.New(s, v.Len())
	masked.Nulls(nulls, v)
	return kernel.Count(nulls) > 0
}
