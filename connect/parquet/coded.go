package parquet

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// encodeCodes writes a dictionary of the strings that occur, unless that would be too large to pay.
func (p *pageEncoder) encodeCodes(s *vec.Scratch, values vec.Vector) bool {
	positions, codes := number(s, vec.Values[int32](values), 0, values.Dict.Len())
	entries := make([]string, len(codes))
	values.Dict.Decode(entries, codes)
	size := 4 * len(entries)
	for _, entry := range entries {
		size += len(entry)
	}
	if !p.fitsDictionary(len(entries), size) {
		return false
	}
	p.page = appendStrings(p.page[:0], entries)
	p.boundStrings(widenStrings(nil, entries))
	encodeIndices(s, p, vec.Values[int32](values), values.NoNulls, 0, positions, len(entries))
	return true
}

// encodeNarrow gives a dictionary to integers that lie close together. Their indices take a few bits each, which is
// less than a codec would leave, and sooner done.
func encodeNarrow[T int32 | int64](s *vec.Scratch, p *pageEncoder, column vec.Vector) bool {
	const widestSpan, fewestRowsPerValue = 1 << 16, 8
	values, lowest, highest := vec.Values[T](column), -(dtype.Null[T]() + 1), dtype.Null[T]()
	span := uint64(min(widestSpan, len(values)/fewestRowsPerValue))
	for _, value := range values {
		if value >= lowest && value <= highest || value == dtype.Null[T]() {
			continue
		}
		if lowest, highest = min(lowest, value), max(highest, value); uint64(highest)-uint64(lowest) >= span {
			return false
		}
	}
	if highest < lowest {
		return false
	}
	positions, entries := number(s, values, lowest, int(highest-lowest)+1)
	if !p.fitsDictionary(len(entries), len(arrow.GetBytes(entries))) {
		return false
	}
	p.page = append(p.page[:0], arrow.GetBytes(entries)...)
	boundNumbers(p, []T{lowest, highest})
	encodeIndices(s, p, values, column.NoNulls, lowest, positions, len(entries))
	return true
}

// number lists the values that occur, all within a span from lowest on, and gives by value their positions in the list.
func number[T int32 | int64](s *vec.Scratch, values []T, lowest T, span int) (positions []int32, entries []T) {
	positions = vec.Take[int32](s, span)
	clear(positions)
	for _, value := range values {
		if value != dtype.Null[T]() {
			positions[value-lowest] = 1
		}
	}
	for i, occurs := range positions {
		if positions[i] = int32(len(entries)); occurs != 0 {
			entries = append(entries, lowest+T(i))
		}
	}
	return positions, entries
}

func (p *pageEncoder) fitsDictionary(entries, size int) bool {
	return entries > 0 && entries <= cmp.Or(p.DictionaryKeys, entries) && int64(size) <= cmp.Or(p.DictionaryBytes, format.DefaultDictionaryPageSizeLimit)
}

// encodeIndices writes p.page as the dictionary, and then the values' positions in it.
func encodeIndices[T int32 | int64](s *vec.Scratch, p *pageEncoder, values []T, noNulls bool, lowest T, positions []int32, entries int) {
	_, err := p.pages.WriteDictionaryPage(file.NewDictionaryPage(memory.NewBufferBytes(p.page), int32(entries), format.Encodings.Plain))
	s.Fail(err)
	width, mark := max(1, bits.Len(uint(entries-1))), s.Mark()
	for page := range slices.Chunk(values, p.pageRows(4)) {
		present := begin(s, p, page, noNulls)
		indices := vec.Take[int32](s, len(present))
		vec.GatherValues(indices, positions, present, lowest)
		p.page = appendPacked(append(p.page, byte(width)), indices, width)
		if p.end(s, len(page), format.Encodings.RLEDict); s.Err() != nil {
			break
		}
		s.Rewind(mark)
	}
}
