// Package sorting orders rows by columns. Values become 64-bit codes that compare as the values do, so that one radix
// sort and one tree serve every type. Null is lowest, NaN is highest, and the two zeros are equal.
package sorting

import (
	"encoding/binary"
	"math"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/prefetch"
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
		textCodes(s, codes, v, 0)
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
func textCodes(s *vec.Scratch, codes []uint64, v vec.Vector, skip int) {
	if v.Dict == nil {
		for i, text := range vec.Values[string](v) {
			codes[i] = textCode(text, skip)
		}
		return
	}
	offsets, bytes := v.Dict.Layout()
	entries, starts, ends := vec.Values[int32](v), vec.Take[int64](s, v.Len()), vec.Take[int64](s, v.Len())
	vec.GatherValues(starts, offsets, entries, 0)
	vec.GatherValues(ends, offsets[1:], entries, 0)
	prefetch.Scattered(bytes, starts, -int64(skip))
	prefetch.Scattered(bytes, starts, -int64(skip+textBytes)) // one word in nine lies in two cache lines
	for i, entry := range entries {
		start := starts[i] + int64(skip)
		if entry < 0 || start+8 > int64(len(bytes)) {
			codes[i] = textCode(v.Dict.At(entry), skip)
			continue
		}
		// The bytes after a string can be read too, which saves a branch on its length.
		codes[i] = firstBytes(binary.BigEndian.Uint64(bytes[start:start+8]), int(ends[i]-start))
	}
}

func textCode(text string, skip int) uint64 {
	if dtype.IsNullString(text) {
		return 0
	}
	rest := text[min(skip, len(text)):]
	if len(rest) > textBytes {
		return firstBytes(binary.BigEndian.Uint64(unsafe.Slice(unsafe.StringData(rest), 8)), len(rest))
	}
	var word uint64
	for i := range len(rest) {
		word |= uint64(rest[i]) << (56 - 8*i)
	}
	return firstBytes(word, len(rest))
}

// firstBytes is the code of a string of n bytes that starts as the word does.
func firstBytes(word uint64, n int) uint64 {
	n = min(max(n, 0), textBytes+1)
	if word = word&^(math.MaxUint64>>(8*min(n, textBytes)&63)) | uint64(n+1); word&0x8080808080808080 != 0 {
		return inUTF16Order(word)
	}
	return word
}

func inUTF16Order(word uint64) (ordered uint64) {
	for shift := 0; shift < 64; shift += 8 {
		ordered |= uint64(dtype.OrderByte(byte(word>>shift))) << shift
	}
	return ordered
}
