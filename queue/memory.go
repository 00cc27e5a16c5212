package queue

import (
	"reflect"
	"unsafe"
)

func as[To, From any](value *From) *To { return (*To)(unsafe.Pointer(value)) }

func holdsPointers[T any]() bool { return holds(reflect.TypeFor[T](), true) }

// holds reports whether a value refers to other memory. Strings cannot be changed, so they count only if asked.
func holds(t reflect.Type, strings bool) bool {
	switch t.Kind() {
	case reflect.String:
		return strings
	case reflect.Array:
		return holds(t.Elem(), strings)
	case reflect.Struct:
		for field := range t.Fields() {
			if holds(field.Type, strings) {
				return true
			}
		}
		return false
	}
	return t.Kind() > reflect.Complex128
}

func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

func isZero[T any](value *T) bool {
	for _, b := range bytesOf(value) {
		if b != 0 {
			return false
		}
	}
	return true
}
