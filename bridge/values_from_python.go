package main

// #include "values.h"
import "C"

import (
	"math/big"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// vectorFromPython converts the items from lo up to hi of a sequence. With a nil type the values decide, and give
// formula.Null if all are None. The result lies in the scratch. It needs the GIL.
func vectorFromPython(s *vec.Scratch, sequence object, lo, hi int, t *dtype.Type) (vec.Vector, error) {
	part, err := checked(C.PySequence_GetSlice(sequence, C.Py_ssize_t(lo), C.Py_ssize_t(hi)))
	if err != nil {
		return vec.Vector{}, err
	}
	defer decref(part)
	list, err := checked(C.PySequence_List(part))
	if err != nil {
		return vec.Vector{}, err
	}
	defer decref(list)
	if int(C.PyList_Size(list)) != hi-lo {
		return vec.Vector{}, fault.Input("a sequence changed its length while it was read")
	}
	return listToVector(s, list, t)
}

// listToVector is vectorFromPython for a whole list that no other code can reach.
func listToVector(s *vec.Scratch, list object, t *dtype.Type) (out vec.Vector, err error) {
	if t == nil {
		if t, err = typeOfItems(list, false); err != nil {
			return out, err
		}
	}
	out = s.New(t, int(C.PyList_Size(list)))
	switch t.Kind {
	case dtype.Text:
		return out, unboxStrings(s, list, vec.Values[string](out))
	case dtype.Any:
		cells := vec.Values[any](out)
		for i := 0; i < len(cells) && err == nil; i++ {
			cells[i], err = cellFromPython(s, C.PyList_GetItem(list, C.Py_ssize_t(i)), t)
		}
		return out, err
	}
	return out, unboxNumbers(list, out)
}

// typeOfItems returns the type that holds all items exactly. Collections count as arrays only if asked.
func typeOfItems(list object, collections bool) (*dtype.Type, error) {
	switch C.dh_classify(list) {
	case 0:
		return formula.Null, nil
	case C.DH_HAS_BOOL:
		return dtype.Bool, nil
	case C.DH_HAS_INT, C.DH_HAS_INT | C.DH_HAS_WIDE_INT:
		return dtype.Long, nil
	case C.DH_HAS_FLOAT, C.DH_HAS_FLOAT | C.DH_HAS_INT:
		return dtype.Double, nil
	case C.DH_HAS_STR:
		return dtype.String, nil
	}
	name, err := callPython(valuesModule, "common_type", borrowed{list}, collections)
	if err != nil {
		return nil, err
	}
	defer decref(name)
	return typeNamed(name)
}

func typeNamed(name object) (*dtype.Type, error) {
	text, err := textOf(name)
	if err != nil {
		return nil, err
	}
	return library.Class(text)
}

// doesNotFit replaces the exception, if any, that converting the item has set.
func doesNotFit(item object, t *dtype.Type) error {
	if C.PyErr_Occurred() != nil {
		if raised := takeException(); raised.interrupt || raised.memory {
			return raised
		}
	}
	return fault.Input("the %s %.60q is not a value of the type %s", typeName(item), display(item), library.TypeName(t))
}

func unboxNumbers(list object, out vec.Vector) error {
	unbox := func(list object, from int) int {
		return int(C.dh_unbox_numbers(formOf(out.Type), list, C.Py_ssize_t(from), startOf(out.Bytes())))
	}
	at := unbox(list, 0)
	if at == out.Len() {
		return nil
	}
	if raised := takeException(); raised.interrupt { // it copes with none
		return raised
	}
	numbers, err := callPython(valuesModule, "plain_numbers", borrowed{list}, pythonTypeName(out.Type))
	if err != nil {
		return err
	}
	defer decref(numbers)
	if at = unbox(numbers, at); at < out.Len() {
		return doesNotFit(C.PyList_GetItem(list, C.Py_ssize_t(at)), out.Type)
	}
	return nil
}

func unboxStrings(s *vec.Scratch, list object, texts []string) error {
	spans := vec.Take[C.dh_span](s, len(texts))
	if at := C.dh_unbox_strings(list, unsafe.SliceData(spans)); int(at) < len(texts) {
		return doesNotFit(C.PyList_GetItem(list, at), dtype.String)
	}
	size := 0
	for i := range spans {
		size += int(spans[i].size)
	}
	if err := mem.Check(size, 1); err != nil {
		return err
	}
	for i := range spans {
		if texts[i] = dtype.NullString; spans[i].size >= 0 {
			texts[i] = s.Text(unsafe.Slice((*byte)(unsafe.Pointer(spans[i].start)), spans[i].size))
		}
	}
	return nil
}

func cellFromPython(s *vec.Scratch, item object, t *dtype.Type) (any, error) {
	switch {
	case item == none:
		return nil, nil
	case t == dtype.PyObject:
		return hold(item)
	case t == dtype.Object:
		return objectFromPython(s, item)
	case t.Elem != nil:
		defer s.Rewind(s.Mark())
		values, err := arrayFromPython(s, item, t.Elem)
		if err != nil {
			return nil, err
		}
		return values.Clone(), nil
	}
	form, err := callPython(valuesModule, "engine_form", borrowed{item}, pythonTypeName(t))
	if err != nil {
		return nil, err
	}
	defer decref(form)
	if value, ok := engineValueOf(form); ok && value.Type == t {
		return value.Get(0), nil
	} else if ok || form == none {
		return nil, doesNotFit(item, t)
	}
	digits, _ := new(big.Int).SetString(display(C.PyTuple_GetItem(form, 0)), 0)
	if t == dtype.BigInteger {
		return digits, nil
	}
	scale, err := integerOf(C.PyTuple_GetItem(form, 1))
	if err != nil || scale != int64(int32(scale)) {
		return nil, doesNotFit(item, t)
	}
	return dtype.Decimal{Unscaled: digits, Scale: int32(scale)}, nil
}

// objectFromPython makes a cell of an Object column, which the engine can look into if the value has a type here.
func objectFromPython(s *vec.Scratch, item object) (any, error) {
	list, err := toPython([]any{borrowed{item}})
	if err != nil {
		return nil, err
	}
	defer decref(list)
	v, err := listToVector(s, list, nil)
	if err != nil {
		return nil, err
	}
	return library.Box(v, 0), nil
}

// arrayFromPython converts a collection, or a numpy or Arrow array. With a nil type the values decide.
func arrayFromPython(s *vec.Scratch, array object, elem *dtype.Type) (vec.Vector, error) {
	wanted := ""
	if elem != nil {
		wanted = pythonTypeName(elem)
	}
	packed, err := callPython(valuesModule, "pack", borrowed{array}, wanted)
	if err != nil {
		return vec.Vector{}, err
	}
	defer decref(packed)
	name, items := C.PyTuple_GetItem(packed, 0), C.PyTuple_GetItem(packed, 1)
	if name == none {
		if err := mem.Check(int(C.PyList_Size(items)), dtype.Any.Width()); err != nil {
			return vec.Vector{}, err
		}
		return listToVector(s, items, elem)
	}
	if elem, err = typeNamed(name); err != nil {
		return vec.Vector{}, err
	}
	buffer := new(C.Py_buffer)
	if C.PyObject_GetBuffer(items, buffer, C.PyBUF_SIMPLE) < 0 {
		return vec.Vector{}, takeException()
	}
	defer C.PyBuffer_Release(buffer)
	if err := mem.Check(int(buffer.len), 1); err != nil {
		return vec.Vector{}, err
	}
	out := s.New(elem, int(buffer.len)/elem.Kind.Width())
	copy(out.Bytes(), unsafe.Slice((*byte)(buffer.buf), buffer.len))
	return out, nil
}
