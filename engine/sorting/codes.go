// Package sorting orders rows by columns. Values become 64-bit codes that compare as the values do, so that one radix
// sort and one tree serve every type. Null is lowest, NaN is highest, and the two zeros are equal.
package sorting

import (
	"encoding/binary"
	"math"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// A string's code is textBytes of its bytes, and then one more than the number of them, or goesOn if others follow.
const (
	textBytes = 7
	goesOn    = textBytes + 2
)

// Exact reports whether equal codes mean equal values of the type. Otherwise they decide nothing.
func Exact(t *dtype.Type) bool { return t.Kind.Fixed() }

// Codes writes the code of each value. Null has the code 0.
func Codes(s *vec.Scratch, codes []uint64, v vec.Vector) {
	switch v.Type.Kind {
	case dtype.Int8:
		integerCodes(codes, vec.Values[int8](v))
	case dtype.Int16:
		integerCodes(codes, vec.Values[int16](v))
	case dtype.Int32:
		integerCodes(codes, vec.Values[int32](v))
	case dtype.Int64:
		integerCodes(codes, vec.Values[int64](v))
	case dtype.Uint16:
		for i, char := range vec.Values[uint16](v) {
			codes[i] = uint64(char + 1) // null is the highest char
		}
	case dtype.Float32:
		floatCodes(codes, vec.Values[float32](v))
	case dtype.Float64:
		doubleCodes(codes, vec.Values[float64](v))
	case dtype.Text:
		textCodes(codes, v.Strings(s), 0)
	default:
		clear(codes)
	}
}

func integerCodes[T int8 | int16 | int32 | int64](codes []uint64, values []T) {
	null := uint64(dtype.Null[T]())
	codes = codes[:len(values)]
	for i, value := range values {
		codes[i] = uint64(value) - null
	}
}

// floatCodes uses 32 bits, which leave room for any position in a word. Rows that tie are then not read again.
func floatCodes(codes []uint64, values []float32) {
	const sign, infinity = 1 << 31, 0xFF << 23
	codes = codes[:len(values)]
	for i, value := range values {
		bits := math.Float32bits(value + 0) // adding 0 turns -0 into 0
		code := uint64(bits ^ (uint32(int32(bits)>>31) | sign))
		if bits == math.Float32bits(dtype.NullFloat) {
			code = 0
		}
		if bits&^sign > infinity {
			code = math.MaxUint64
		}
		codes[i] = code
	}
}

func doubleCodes(codes []uint64, values []float64) {
	const sign, infinity = 1 << 63, 0x7FF << 52
	codes = codes[:len(values)]
	for i, value := range values {
		bits := math.Float64bits(value + 0)
		code := bits ^ (uint64(int64(bits)>>63) | sign)
		if bits == math.Float64bits(dtype.NullDouble) {
			code = 0
		}
		if bits&^sign > infinity {
			code = math.MaxUint64
		}
		codes[i] = code
	}
}

// textCodes writes the codes of what follows the first skip bytes of each string.
func textCodes(codes []uint64, texts []string, skip int) {
	for i, text := range texts {
		rest := text[min(skip, len(text)):]
		var word uint64
		switch {
		case len(rest) > textBytes:
			word = binary.BigEndian.Uint64(unsafe.Slice(unsafe.StringData(rest), 8))&^0xff | goesOn
		case dtype.IsNullString(text):
		default:
			for j := range len(rest) {
				word |= uint64(rest[j]) << (56 - 8*j)
			}
			word |= uint64(len(rest) + 1)
		}
		if word&0x8080808080808080 != 0 {
			word = inUTF16Order(word)
		}
		codes[i] = word
	}
}

func inUTF16Order(word uint64) (ordered uint64) {
	for shift := 0; shift < 64; shift += 8 {
		ordered |= uint64(dtype.OrderByte(byte(word>>shift))) << shift
	}
	return ordered
}
