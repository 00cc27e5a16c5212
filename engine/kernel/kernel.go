// Package kernel holds the loops that run over one chunk of values.
//
// Every kernel has a portable body. The hot ones also have an AVX2 twin, chosen at run time, that gives the same
// bits (NaN payloads aside). No kernel allocates or keeps its arguments, and any length works.
//
// An operand of length one is a scalar and stands for every row. A result may be the very slice that an operand
// of its type is, but may not overlap it otherwise. A mask holds row i in bit i%64 of word i/64; its bits past
// the last row are zero, both when a kernel reads it and after a kernel writes it. Nulls are dtype's sentinels.
// A slice that is too short is the caller's bug, and panics.
package kernel

import (
	"unsafe"

	"deephavengo/engine/dtype"
)

// operand reads a vector and a scalar alike, so that one loop serves every pairing of the two.
type operand struct {
	first unsafe.Pointer
	keep  int // ANDed with every offset: all ones for a vector, zero for a scalar
}

// operandOf checks once that values covers n rows; loops then read it unchecked.
func operandOf[T any](values []T, n int) operand {
	if len(values) == 1 {
		return operand{address(values), 0}
	}
	return operand{address(prefix(values, n)), -1}
}

func (o operand) at(byteOffset int) unsafe.Pointer { return unsafe.Add(o.first, byteOffset&o.keep) }

func (o operand) isScalar() bool { return o.keep == 0 }

func row[T any](o operand, i int) T {
	var v T
	return *(*T)(unsafe.Add(o.first, (i&o.keep)*int(unsafe.Sizeof(v))))
}

// prefix is values[:n], but refuses to reach into spare capacity.
func prefix[T any](values []T, n int) []T { return values[:n:len(values)] }

func address[T any](values []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(values)) }

// sizeOf is a constant in each instantiation. Loops use it to take an operator as a type argument, [op]byte:
// the compiler then drops every other case of their switch, which it would not do for a function argument.
func sizeOf[T any]() int {
	var v T
	return int(unsafe.Sizeof(v))
}

func isFloat[T dtype.Number]() bool { return T(1)/2 != 0 }

func isChar[T dtype.Number]() bool { return T(0)-1 > 0 }

// kind names an element type to code that is not generic: its size in bytes, plus flags.
type kind uint8

const (
	floatFlag    kind = 16
	unsignedFlag kind = 32
)

func kindOf[T dtype.Number]() kind {
	return kind(sizeOf[T]()) | kind(bit(isFloat[T]()))*floatFlag | kind(bit(isChar[T]()))*unsignedFlag
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
