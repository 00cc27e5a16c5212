package parquet

import (
	"encoding/binary"
	"strings"

	"github.com/apache/arrow-go/v18/parquet/compress"

	"deephavengo/connect/snappy"
	"deephavengo/engine/fault"
)

func init() {
	usual, _ := compress.GetCodec(compress.Codecs.Snappy)
	compress.RegisterCodec(compress.Codecs.Snappy, quickSnappy{usual})
	raw, _ := compress.GetCodec(compress.Codecs.Lz4Raw)
	compress.RegisterCodec(compress.Codecs.Lz4, hadoopLZ4{raw})
	for _, name := range []compress.Compression{compress.Codecs.Snappy, compress.Codecs.Gzip, compress.Codecs.Zstd, compress.Codecs.Lz4Raw} {
		codec, _ := compress.GetCodec(name)
		compress.RegisterCodec(name, orEmpty{codec})
	}
}

// orEmpty takes no bytes for an empty page, which is how Deephaven writes the dictionary of a column without strings.
type orEmpty struct{ compress.Codec }

func (o orEmpty) Decode(dst, src []byte) []byte {
	if len(src) == 0 {
		return dst[:0]
	}
	return o.Codec.Decode(dst, src)
}

func codecNamed(name string) (compress.Compression, error) {
	codecs := compress.Codecs
	codec, ok := map[string]compress.Compression{
		"": codecs.Snappy, "SNAPPY": codecs.Snappy, "UNCOMPRESSED": codecs.Uncompressed, "GZIP": codecs.Gzip, "ZSTD": codecs.Zstd,
		"BROTLI": codecs.Brotli, "LZ4": codecs.Lz4Raw, "LZ4_RAW": codecs.Lz4Raw, "LZ4RAW": codecs.Lz4Raw,
	}[strings.ToUpper(name)]
	if !ok {
		return 0, fault.Input("unknown compression %q: use UNCOMPRESSED, SNAPPY, GZIP, ZSTD, BROTLI or LZ4_RAW", name)
	}
	return codec, nil
}

// levelFor gives zstd the level that pyarrow does. On columns the next takes twice the time, to save a few percent.
func levelFor(codec compress.Compression) int {
	if codec == compress.Codecs.Zstd {
		return 1
	}
	return compress.DefaultCompressionLevel
}

// quickSnappy searches about as hard as other writers of Snappy do. The library's choice is several times slower.
type quickSnappy struct{ compress.Codec }

func (quickSnappy) Encode(dst, src []byte) []byte { return snappy.Encode(dst, src) }

func (q quickSnappy) EncodeLevel(dst, src []byte, _ int) []byte { return q.Encode(dst, src) }

// Decode panics as the library's codecs do, which it turns into an error.
func (quickSnappy) Decode(dst, src []byte) []byte {
	plain, err := snappy.Decode(dst, src)
	if err != nil {
		panic(err)
	}
	return plain
}

// hadoopLZ4 reads the old LZ4 codec: blocks that each follow their two sizes, or from some writers one bare block.
type hadoopLZ4 struct{ compress.Codec }

func (h hadoopLZ4) Decode(dst, src []byte) []byte {
	const headerBytes = 8
	filled, rest := 0, src
	for len(rest) >= headerBytes {
		plain, packed := int(binary.BigEndian.Uint32(rest)), int(binary.BigEndian.Uint32(rest[4:]))
		if plain > len(dst)-filled || packed > len(rest)-headerBytes {
			break
		}
		if block, err := compress.Decode(h.Codec, dst[filled:filled+plain], rest[headerBytes:][:packed]); err != nil || len(block) != plain {
			break
		}
		filled, rest = filled+plain, rest[headerBytes+packed:]
	}
	if len(rest) == 0 {
		return dst[:filled]
	}
	return h.Codec.Decode(dst, src)
}
