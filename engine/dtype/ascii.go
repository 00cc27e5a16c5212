package dtype

import (
	"encoding/binary"
	"unsafe"
)

// IsASCII reports whether each byte is a character, so that positions in bytes, code points and UTF-16 units agree.
func IsASCII(text string) bool {
	var union uint64
	bytes, word := unsafe.Slice(unsafe.StringData(text), len(text)), binary.LittleEndian
	if len(bytes) < 8 {
		for _, b := range bytes {
			union |= uint64(b)
		}
		return union < 0x80
	}
	for union = word.Uint64(bytes[len(bytes)-8:]); len(bytes) > 32; bytes = bytes[32:] {
		union |= word.Uint64(bytes) | word.Uint64(bytes[8:]) | word.Uint64(bytes[16:]) | word.Uint64(bytes[24:])
	}
	for ; len(bytes) > 8; bytes = bytes[8:] {
		union |= word.Uint64(bytes)
	}
	return union&0x8080808080808080 == 0
}
