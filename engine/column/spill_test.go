package column

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
)

// FuzzFramed holds the unchecked loop to a plain one.
func FuzzFramed(f *testing.F) {
	f.Add([]byte("\x01\x00\x00\x00a\x00\x00\x00\x00\x28\x00\x00\x00"+strings.Repeat("b", 43)), uint8(3))
	f.Add([]byte("\x02\x00\x00\x00a"), uint8(1))
	f.Fuzz(func(t *testing.T, framed []byte, n uint8) {
		var want, got []string
		for rest := framed; len(want) < int(n) && len(rest) >= 4 && int(binary.LittleEndian.Uint32(rest)) <= len(rest)-4; {
			end := 4 + int(binary.LittleEndian.Uint32(rest))
			want, rest = append(want, string(rest[4:end])), rest[end:]
		}
		var p spill
		defer p.free()
		first, err := p.addFramed(framed, int(n), 1)
		if (err == nil) != (len(want) == int(n)) {
			t.Fatalf("%d of %d strings are there, and the error is %v", len(want), n, err)
		}
		if err == nil {
			dict := p.dictionary()
			defer dict.Release()
			for i := range int32(n) {
				got = append(got, dict.At(first+i))
			}
			if !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}
