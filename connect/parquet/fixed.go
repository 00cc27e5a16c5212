package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"deephavengo/engine/vec"
)

// fixedAs returns the Arrow type and the stored size of byte arrays of a fixed length, or nil if they are left to the
// library. That lacks DELTA_BYTE_ARRAY for them, which Java's writers use in pages of version 2.
func (c chunk) fixedAs(meta *metadata.ColumnChunkMetaData) (as arrow.DataType, width int) {
	leaf, as := c.leaf()
	width = c.reader.MetaData().Schema.Column(leaf.ColIndex).TypeLength()
	if extension, ok := as.(arrow.ExtensionType); ok {
		as = extension.StorageType()
	}
	known := arrow.IsDecimal(as.ID()) || as.ID() == arrow.FIXED_SIZE_BINARY || as.ID() == arrow.FLOAT16
	if !known || width <= 0 || width > as.(arrow.FixedWidthDataType).Bytes() || slices.Contains(meta.Encodings(), format.Encodings.ByteStreamSplit) {
		return nil, 0
	}
	return as, width
}

// cutFixed views the next n values.
func (d *pageDecoder) cutFixed(s *vec.Scratch, n int) []string {
	if d.encoding == format.Encodings.DeltaByteArray {
		return d.addPrefixes(s, d.cutByLengths(s, n))
	}
	cells := vec.Take[string](s, n)
	if d.encoding == format.Encodings.Plain {
		page := textOf(d.plain)
		for i := range cells {
			cells[i] = page[i*d.width:][:d.width]
		}
		d.plain = d.plain[n*d.width:]
		return cells
	}
	indices, entries := vec.Take[int32](s, n), textOf(d.numbers)
	if !d.indices.read(indices) {
		s.Fail(errDamaged)
		return nil
	}
	for i, index := range indices {
		cells[i] = entries[int(index)*d.width:][:d.width]
	}
	return cells
}

// asLongs reads the next plain decimals as longs, if they all fit.
func (d *pageDecoder) asLongs(s *vec.Scratch, n int) (longs []int64, fit bool) {
	const word = 8
	// The page is copied between margins, so that each number can be read as two whole words.
	padded := vec.Take[byte](s, n*d.width+2*word)
	copy(padded[2*word:], d.plain[:n*d.width:len(d.plain)])
	longs = vec.Take[int64](s, n)
	low, high, excess := uint(word*max(word-d.width, 0)), uint(word*(2*word-d.width)), int64(0)
	for i := range longs {
		both := padded[(i+1)*d.width:][:2*word]
		if longs[i] = int64(binary.BigEndian.Uint64(both[word:])) << (low & 63) >> (low & 63); d.width > word {
			excess |= int64(binary.BigEndian.Uint64(both))<<(high&63)>>(high&63) ^ longs[i]>>63
		}
	}
	if excess == 0 {
		d.plain = d.plain[n*d.width:]
	}
	return longs, excess == 0
}

func storeFixed(s *vec.Scratch, d *pageDecoder, valid []uint64, present, rows int) {
	as, isDecimal := d.as.(arrow.DecimalType)
	if isDecimal && d.encoding == format.Encodings.Plain && d.width <= arrow.Decimal128SizeBytes {
		if longs, fit := d.asLongs(s, present); fit {
			small := &arrow.Decimal64Type{Precision: 18, Scale: as.GetScale()}
			d.sink.Vector(s, d.sink.Convert(s, viewAs(small, rows, arrow.GetBytes(spread(s, longs, valid, rows)), arrow.GetBytes(valid), rows-present)))
			return
		}
	}
	cells, size := d.cutFixed(s, present), d.as.(arrow.FixedWidthDataType).Bytes()
	if s.Err() != nil {
		return
	}
	values := arrow.GetBytes(vec.Take[uint64](s, (rows*size+7)/8))
	for row, cell := range spreadStrings(s, cells, valid, rows) {
		switch value := values[row*size:][:size]; {
		case valid != nil && valid[row>>6]>>(row&63)&1 == 0:
		case len(cell) != d.width:
			s.Fail(errDamaged)
			return
		case isDecimal:
			putBigEndian(arrow.GetData[int64](value), cell)
		default:
			copy(value, cell)
		}
	}
	d.sink.Vector(s, d.sink.Convert(s, viewAs(d.as, rows, values, arrow.GetBytes(valid), rows-present)))
}

// putBigEndian stores a signed number in words, lowest first.
func putBigEndian(words []int64, number string) {
	sign := int64(int8(number[0])) >> 7
	for w := range words {
		word, rest := sign, max(0, len(number)-8)
		for i := rest; i < len(number); i++ {
			word = word<<8 | int64(number[i])
		}
		words[w], number = word, number[:rest]
	}
}
