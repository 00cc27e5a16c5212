package snappy

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"
)

const (
	// A block is judged by samples from its start, middle and end.
	samples, sampleBytes = 3, 2 << 10
	// leastSaving is the part of the bytes that is worth the time to pack them, and to unpack them at each read.
	leastSaving = 8
)

// Encode packs src into dst, if that has room. Bytes that would hardly shrink are stored as they are.
func Encode(dst, src []byte) []byte {
	if len(src) < 8*samples*sampleBytes {
		return s2.EncodeSnappy(dst, src)
	}
	for i := range samples {
		sample := src[(len(src)-sampleBytes)*i/(samples-1):][:sampleBytes]
		if len(s2.EncodeSnappy(dst, sample)) < sampleBytes-sampleBytes/leastSaving {
			return s2.EncodeSnappy(dst, src)
		}
	}
	const longestLiteral = 63<<2 + literal
	dst = append(binary.AppendUvarint(dst[:0], uint64(len(src))), longestLiteral)
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(src)-1)), src...)
}
