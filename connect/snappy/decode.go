// Package snappy packs and unpacks Snappy blocks. Those of columns are mostly elements of a few bytes that repeat the previous
// value, and the library's decoder stalls on each: it mispredicts their kinds, and loads bytes that it has just stored.
package snappy

import (
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/s2"
)

var errDamaged = errors.New("a Snappy block is damaged")

// The kinds of element, which are the low two bits of its tag.
const (
	literal = iota
	copy1
	copy2
	copy4
)

// Decode unpacks a block into the start of dst, which must have room for it. The rest of dst stays as it is.
func Decode(dst, src []byte) ([]byte, error) {
	size, in := binary.Uvarint(src)
	if in <= 0 || size > uint64(len(dst)) {
		return nil, errDamaged
	}
	if dst = dst[:size]; !vectorized {
		return s2.Decode(dst, src)
	}
	out, ok := 0, true
	for in < len(src) && ok {
		in, out = decodeUsual(dst, src, in, out)
		in, out, ok = decodeOne(dst, src, in, out)
	}
	if !ok || out != len(dst) {
		return nil, errDamaged
	}
	return dst, nil
}

// decodeOne takes an element of any kind at src[in], and returns the next positions.
func decodeOne(dst, src []byte, in, out int) (_, _ int, ok bool) {
	kind, rest := src[in]&3, int(src[in]>>2)
	size, extra := rest+1, [...]int{literal: max(0, rest-59), copy1: 1, copy2: 2, copy4: 4}[kind]
	if in += 1 + extra; in > len(src) {
		return 0, 0, false
	}
	number := 0
	for i := range extra {
		number = number<<8 | int(src[in-1-i])
	}
	switch {
	case kind == literal && extra > 0:
		size = number + 1
	case kind == copy1:
		number, size = number|rest>>3<<8, rest&7+4
	}
	switch {
	case size > len(dst)-out:
	case kind == literal && size <= len(src)-in:
		return in + size, out + copy(dst[out:], src[in:in+size]), true
	case kind != literal && number > 0 && number <= out:
		for start, end := out-number, out+size; out < end; {
			out += copy(dst[out:end], dst[start:out])
		}
		return in, out, true
	}
	return 0, 0, false
}
