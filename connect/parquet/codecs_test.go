package parquet

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/compress"
)

// FuzzHadoopLZ4 reads the bytes as a page, and then frames them in two blocks and wants them back.
func FuzzHadoopLZ4(f *testing.F) {
	f.Add([]byte("abcabcabcabcabcabcabcabcabc"))
	f.Fuzz(func(t *testing.T, plain []byte) {
		codec, _ := compress.GetCodec(compress.Codecs.Lz4)
		room := make([]byte, len(plain))
		if got, _ := compress.Decode(codec, room, plain); len(got) > len(room) {
			t.Fatalf("%d bytes came out of room for %d", len(got), len(room))
		}
		if len(plain) < 2 {
			return
		}
		var framed []byte
		for _, half := range [][]byte{plain[:len(plain)/2], plain[len(plain)/2:]} {
			packed := codec.Encode(nil, half)
			framed = append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(framed, uint32(len(half))), uint32(len(packed))), packed...)
		}
		if got, err := compress.Decode(codec, room, framed); err != nil || !bytes.Equal(got, plain) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
