package main

// #include "bridge.h"
import "C"

import (
	"strings"
	"unsafe"

	"deephavengo/engine/fault"
	"deephavengo/engine/table"
)

// object is a Python object. All functions here need the GIL, borrow their arguments and return new references.
type object = *C.PyObject

// borrowed marks an object that toPython must not take over.
type borrowed struct{ object object }

// tuple becomes a Python tuple, where []any becomes a list.
type tuple []any

var none = C.dh_none()

func incref(o object) object {
	C.Py_IncRef(o)
	return o
}

// decref ignores nil.
func decref(o object) { C.Py_DecRef(o) }

// checked turns the result of a C API call into an error if it is NULL.
func checked(o object) (object, error) {
	if o == nil {
		return nil, takeException()
	}
	return o, nil
}

// toPython converts a value. It takes over the reference of an object or a table, which becomes a Table.
func toPython(value any) (object, error) {
	switch v := value.(type) {
	case nil:
		return incref(none), nil
	case object:
		return v, nil
	case borrowed:
		return incref(v.object), nil
	case *kept:
		return v.reference(), nil
	case bool:
		if v {
			return C.PyBool_FromLong(1), nil
		}
		return C.PyBool_FromLong(0), nil
	case int:
		return checked(C.PyLong_FromLongLong(C.longlong(v)))
	case int64:
		return checked(C.PyLong_FromLongLong(C.longlong(v)))
	case float64:
		return checked(C.PyFloat_FromDouble(C.double(v)))
	case string:
		v = strings.ToValidUTF8(v, "\uFFFD")
		return checked(C.PyUnicode_FromStringAndSize((*C.char)(unsafe.Pointer(unsafe.StringData(v))), C.Py_ssize_t(len(v))))
	case []byte:
		return checked(C.PyBytes_FromStringAndSize((*C.char)(unsafe.Pointer(unsafe.SliceData(v))), C.Py_ssize_t(len(v))))
	case []string:
		return newList(v)
	case []bool:
		return newList(v)
	case []any:
		return newList(v)
	case []*table.Table:
		return newList(v)
	case tuple:
		return fill(C.PyTuple_New(C.Py_ssize_t(len(v))), v, func(o object, i C.Py_ssize_t, item object) { C.PyTuple_SetItem(o, i, item) })
	case handle:
		return v.toPython()
	case *table.Table:
		if v == nil {
			return incref(none), nil
		}
		return callPython("deephaven_go._base", "wrap", tableHandle(v))
	}
	return nil, fault.Bug("a %T has no Python form", value)
}

func newList[T any](items []T) (object, error) {
	return fill(C.PyList_New(C.Py_ssize_t(len(items))), items, func(o object, i C.Py_ssize_t, item object) { C.PyList_SetItem(o, i, item) })
}

// fill converts every item even after a failure, so that all references are taken over.
func fill[T any](sequence object, items []T, set func(object, C.Py_ssize_t, object)) (object, error) {
	sequence, failure := checked(sequence)
	for i, item := range items {
		converted, err := toPython(item)
		if failure == nil {
			failure = err
		}
		if failure == nil {
			set(sequence, C.Py_ssize_t(i), converted)
		} else {
			decref(converted)
		}
	}
	if failure != nil {
		decref(sequence)
		return nil, failure
	}
	return sequence, nil
}

func attribute(o object, name string) (object, error) {
	key, err := toPython(name)
	if err != nil {
		return nil, err
	}
	defer decref(key)
	return checked(C.PyObject_GetAttr(o, key))
}

// invoke calls a Python callable with arguments that go through toPython.
func invoke(callable object, arguments ...any) (object, error) {
	packed, err := toPython(tuple(arguments))
	if err != nil {
		return nil, err
	}
	defer decref(packed)
	return checked(C.dh_call(callable, packed))
}

var importedByName = map[[2]string]object{} // guarded by the GIL

// imported returns a module's attribute, borrowed for the life of the process.
func imported(module, name string) (object, error) {
	if found, ok := importedByName[[2]string{module, name}]; ok {
		return found, nil
	}
	path := C.CString(module)
	defer C.free(unsafe.Pointer(path))
	source, err := checked(C.PyImport_ImportModule(path))
	if err != nil {
		return nil, err
	}
	defer decref(source)
	found, err := attribute(source, name)
	if err == nil {
		importedByName[[2]string{module, name}] = found
	}
	return found, err
}

// callPython calls a module's function.
func callPython(module, name string, arguments ...any) (object, error) {
	function, err := imported(module, name)
	if err != nil {
		return nil, err
	}
	return invoke(function, arguments...)
}

// discard drops the result of a call that is made for its effect.
func discard(result object, err error) error {
	decref(result)
	return err
}

func textOf(o object) (string, error) {
	var size C.Py_ssize_t
	start := C.PyUnicode_AsUTF8AndSize(o, &size)
	if start != nil {
		return string(unsafe.Slice((*byte)(unsafe.Pointer(start)), size)), nil
	}
	if C.PyErr_ExceptionMatches(C.PyExc_TypeError) == 0 {
		return "", takeException()
	}
	C.PyErr_Clear()
	return "", fault.Input("expected a string, not %s", typeName(o))
}

func integerOf(o object) (int64, error) {
	value := C.PyLong_AsLongLong(o)
	if value == -1 && C.PyErr_Occurred() != nil {
		return 0, takeException()
	}
	return int64(value), nil
}

func truthOf(o object) (bool, error) {
	truth := C.PyObject_IsTrue(o)
	if truth < 0 {
		return false, takeException()
	}
	return truth != 0, nil
}

func lengthOf(o object) (int, error) {
	length := C.PyObject_Size(o)
	if length < 0 {
		return 0, takeException()
	}
	return int(length), nil
}

// listOf returns a converter for the items of an iterable.
func listOf[T any](convert func(object) (T, error)) func(object) ([]T, error) {
	return func(o object) ([]T, error) {
		items, err := checked(C.PySequence_Tuple(o))
		if err != nil {
			return nil, err
		}
		defer decref(items)
		values := make([]T, C.PyTuple_Size(items))
		for i := range values {
			if values[i], err = convert(C.PyTuple_GetItem(items, C.Py_ssize_t(i))); err != nil {
				return nil, err
			}
		}
		return values, nil
	}
}

// display is str(o), or "" if that fails.
func display(o object) string {
	text := C.PyObject_Str(o)
	defer decref(text)
	var size C.Py_ssize_t
	if text != nil {
		if start := C.PyUnicode_AsUTF8AndSize(text, &size); start != nil {
			return string(unsafe.Slice((*byte)(unsafe.Pointer(start)), size))
		}
	}
	C.PyErr_Clear()
	return ""
}

func typeName(o object) string {
	name := C.PyType_GetName(o.ob_type)
	if name == nil {
		C.PyErr_Clear()
		return "object"
	}
	defer decref(name)
	return display(name)
}
