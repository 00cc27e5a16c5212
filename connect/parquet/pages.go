package parquet

import (
	"encoding/binary"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// stepRows keeps a step's levels, indices and values in the L1 and L2 caches.
const stepRows = 4096

var errDamaged = fault.Input("a page is damaged")

// pageDecoder decodes the plain and dictionary pages of a flat column.
type pageDecoder struct {
	sink *arrowio.Sink
	as   arrow.DataType
	// The dictionary is numbers or words.
	numbers []byte
	words   *vec.Dictionary

	// What is left of the current page: plain values, or indices.
	plain           []byte
	levels, indices runs
	coded           bool
}

func (c chunk) decodePages(sink *arrowio.Sink, as arrow.DataType) error {
	pages, err := c.reader.RowGroup(c.index).GetColumnPageReader(c.arrow.Manifest.Fields[c.field].ColIndex)
	if err != nil {
		return err
	}
	defer pages.Close() //nolint:errcheck // only frees buffers
	d := &pageDecoder{sink: sink, as: as, words: vec.NewList()}
	defer d.words.Release()
	s := vec.NewScratch(sink.Ctx)
	defer s.Close()
	for s.Err() == nil && pages.Next() {
		page := pages.Page()
		if page.Type() == file.PageTypeDictionaryPage {
			d.readDictionary(s, page)
			continue
		}
		nullable, err := d.open(page, c.optional())
		s.Fail(err)
		for left := int(page.NumValues()); left > 0 && s.Err() == nil; left -= stepRows {
			d.step(s, min(left, stepRows), nullable)
			s.Fail(sink.Ctx.Err())
			s.Reset()
		}
	}
	s.Fail(pages.Err())
	return s.Err()
}

func (d *pageDecoder) readDictionary(s *vec.Scratch, page file.Page) {
	entries := int(page.NumValues())
	if d.plain = page.Data(); entries > len(d.plain)/4 || d.words.Len() > 0 {
		s.Fail(errDamaged)
	} else if d.as.ID() != arrow.STRING {
		d.numbers = d.plain[: entries*d.as.(arrow.FixedWidthDataType).Bytes() : len(d.plain)] // data pages go to another buffer
	} else {
		s.Fail(d.words.Encode(vec.Take[int32](s, entries), d.cutStrings(s, entries)))
	}
}

// open finds the levels and the values of a data page, and reports whether it may have nulls.
func (d *pageDecoder) open(page file.Page, optional bool) (nullable bool, err error) {
	var levels []byte
	d.plain = page.Data()
	if v2, isV2 := page.(*file.DataPageV2); isV2 {
		start := v2.RepetitionLevelByteLen()
		levels, d.plain = d.plain[start:start+v2.DefinitionLevelByteLen()], d.plain[start+v2.DefinitionLevelByteLen():]
	} else if optional {
		end := 4 + int(binary.LittleEndian.Uint32(d.plain))
		levels, d.plain = d.plain[4:end], d.plain[end:]
	}
	d.levels = runs{data: levels, width: 1}
	switch encoding := format.Encoding(page.Encoding()); encoding {
	case format.Encodings.Plain:
		d.coded = false
	case format.Encodings.PlainDict, format.Encodings.RLEDict:
		if d.coded, d.indices = true, (runs{}); len(d.plain) > 0 {
			d.indices = runs{data: d.plain[1:], width: int(d.plain[0])}
		}
	default:
		return false, fault.Input("a page has the encoding %v, which its column does not list", encoding)
	}
	return optional, nil
}

func (d *pageDecoder) step(s *vec.Scratch, rows int, nullable bool) {
	var valid []uint64
	present := rows
	if nullable {
		valid = vec.Take[uint64](s, kernel.Words(rows))
		if !d.levels.readBits(valid, rows) {
			s.Fail(errDamaged)
			return
		}
		if present = kernel.Count(valid); present == rows {
			valid = nil
		}
	}
	switch {
	case d.as.ID() == arrow.STRING && d.coded:
		d.sink.Vector(s, withPromise(vec.OfCodes(d.words, spread(s, d.readCodes(s, present), valid, rows)), valid))
	case d.as.ID() == arrow.STRING:
		d.sink.Vector(s, withPromise(vec.Of(dtype.String, spreadStrings(s, d.cutStrings(s, present), valid, rows)), valid))
	case d.as.(arrow.FixedWidthDataType).BitWidth() == 32:
		storeNumbers[int32](s, d, valid, present, rows)
	default:
		storeNumbers[int64](s, d, valid, present, rows)
	}
}

func withPromise(v vec.Vector, valid []uint64) vec.Vector {
	v.NoNulls = valid == nil
	return v
}

// storeNumbers moves floats as integers of their width.
func storeNumbers[T int32 | int64](s *vec.Scratch, d *pageDecoder, valid []uint64, present, rows int) {
	var values []T
	if d.coded {
		values = lookUp(s, d, arrow.GetData[T](d.numbers), present)
	} else {
		size := present * d.as.(arrow.FixedWidthDataType).Bytes()
		values, d.plain = arrow.GetData[T](d.plain[:size:len(d.plain)]), d.plain[size:]
	}
	if values = spread(s, values, valid, rows); s.Err() == nil {
		s.Fail(d.sink.Array(viewAs(d.as, rows, arrow.GetBytes(values), arrow.GetBytes(valid), rows-present)))
	}
}

func (d *pageDecoder) readCodes(s *vec.Scratch, n int) []int32 {
	codes, entries := vec.Take[int32](s, n), int32(d.words.Len())
	if !d.indices.read(codes) || n > 0 && anyAtLeast(s, codes, entries) {
		s.Fail(errDamaged)
	}
	return codes
}

func anyAtLeast(s *vec.Scratch, values []int32, limit int32) bool {
	mask := vec.Take[uint64](s, kernel.Words(len(values)))
	kernel.Compare(kernel.Ge, mask, values, []int32{limit})
	return kernel.Count(mask) > 0
}

func lookUp[T int32 | int64](s *vec.Scratch, d *pageDecoder, entries []T, n int) []T {
	indices, values := vec.Take[int32](s, n), vec.Take[T](s, n)
	if !d.indices.read(indices) || !vec.GatherValues(values, entries, indices, 0) {
		s.Fail(errDamaged)
	}
	return values
}

// spread puts the values in the valid rows, and null in the others.
func spread[T int32 | int64](s *vec.Scratch, values []T, valid []uint64, rows int) []T {
	if valid == nil {
		return values
	}
	all := vec.Take[T](s, rows)
	kernel.Fill(all, dtype.Null[T]())
	kernel.Expand(all, valid, values)
	return all
}

func spreadStrings(s *vec.Scratch, texts []string, valid []uint64, rows int) []string {
	if valid == nil {
		return texts
	}
	all := vec.Take[string](s, rows)
	for row := range all {
		if all[row] = dtype.NullString; valid[row>>6]>>(row&63)&1 != 0 {
			all[row], texts = texts[0], texts[1:]
		}
	}
	return all
}

// cutStrings views the next n plain strings.
func (d *pageDecoder) cutStrings(s *vec.Scratch, n int) []string {
	texts, page, at := vec.Take[string](s, n), unsafe.String(unsafe.SliceData(d.plain), len(d.plain)), 0
	for i := range texts {
		end := at + 4 + int(binary.LittleEndian.Uint32(d.plain[at:]))
		texts[i], at = page[at+4:end], end
	}
	d.plain = d.plain[at:]
	return texts
}
