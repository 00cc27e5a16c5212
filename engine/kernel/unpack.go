package kernel

import "encoding/binary"

// Unpack reads values of width bits, lowest bit first, from a bit of packed on. Of 32 bits it drops the highest.
func Unpack(values []int32, packed []byte, bit, width int) {
	if useAVX2 && len(values) >= 8 {
		done := unpackAVX2(values, packed[bit>>3:], bit&7, width)
		values, bit = values[done:], bit+done*width
	}
	mask := uint64(1)<<min(width, 31) - 1
	for i := range values {
		rest := packed[bit>>3:]
		if len(rest) < 8 {
			rest = append(rest[:len(rest):len(rest)], make([]byte, 8)...)
		}
		values[i] = int32(binary.LittleEndian.Uint64(rest) >> (bit & 7) & mask)
		bit += width
	}
}
