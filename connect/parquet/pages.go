package parquet

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/fault"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// stepRows keeps a step's levels, indices and values in the L1 and L2 caches.
const stepRows = 8192

// mostFramedRows bounds a page of strings that is stored in one step.
const mostFramedRows = 4 << 20

// mostFixedBytes bounds a step of long byte arrays.
const mostFixedBytes = 1 << 20

// decimalBytes is about what a decimal's cell takes.
const decimalBytes = 80

var errDamaged = fault.Input("a page is damaged")

// pageDecoder decodes the pages of a flat column, or the elements of a column of lists.
type pageDecoder struct {
	sink   *arrowio.Sink
	as     arrow.DataType
	native bool
	// width is set for byte arrays of a fixed length.
	width int
	// The dictionary is numbers or words.
	numbers []byte
	words   *vec.Dictionary
	// cells has the dictionary's decimals, so that each is made once.
	cells vec.Vector
	// lists is nil for a flat column.
	lists *listDecoder

	// What is left of the current page. Its encoding says which parts are used.
	encoding         format.Encoding
	framed           bool
	plain            []byte
	levels, indices  runs
	deltas, prefixes deltas
	// joined counts the values read from split streams, and previous is the last string.
	joined   int
	previous []byte
}

func (c chunk) decodePages(sink *arrowio.Sink, as arrow.DataType, width int) error {
	leaf, _ := c.leaf()
	pages, err := c.reader.RowGroup(c.index).GetColumnPageReader(leaf.ColIndex)
	if err != nil {
		return err
	}
	defer pages.Close() //nolint:errcheck // only frees buffers
	d := &pageDecoder{sink: sink, as: as, width: width, words: vec.NewList()}
	defer d.words.Release()
	if leaf.LevelInfo.RepLevel > 0 {
		d.sink, d.lists = sink.Elements(), &listDecoder{sink: sink, levels: leaf.LevelInfo}
	}
	d.native = d.sink.IsNative(as)
	s := vec.NewScratch(sink.Ctx)
	defer s.Close()
	for s.Err() == nil && pages.Next() {
		page := pages.Page()
		if page.Type() == file.PageTypeDictionaryPage {
			d.readDictionary(s, page)
			continue
		}
		s.Fail(d.open(page, int(leaf.LevelInfo.DefLevel)))
		step := min(stepRows, 1+mostFixedBytes/max(width, 1))
		if d.framed = d.encoding == format.Encodings.Plain && sink.Spilling() && page.NumValues() <= mostFramedRows; d.framed {
			step = mostFramedRows
		}
		for left := int(page.NumValues()); left > 0 && s.Err() == nil; left -= step {
			if d.lists != nil {
				d.lists.step(s, d, min(left, step))
			} else {
				d.step(s, min(left, step), leaf.LevelInfo.DefLevel > 0)
			}
			s.Fail(sink.Ctx.Err())
			s.Reset()
		}
	}
	if s.Fail(pages.Err()); d.lists != nil && s.Err() == nil {
		d.lists.finish(s)
	}
	return s.Err()
}

func (d *pageDecoder) readDictionary(s *vec.Scratch, page file.Page) {
	entries := int(page.NumValues())
	if d.plain = page.Data(); entries > len(d.plain)/cmp.Or(d.width, 4) || d.words.Len() > 0 {
		s.Fail(errDamaged)
	} else if d.width > 0 {
		d.numbers = d.plain[:entries*d.width]
	} else if d.as.ID() != arrow.STRING {
		d.numbers = d.plain[: entries*d.as.(arrow.FixedWidthDataType).Bytes() : len(d.plain)] // data pages go to another buffer
	} else {
		s.Fail(d.words.Encode(vec.Take[int32](s, entries), d.cutStrings(s, entries)))
	}
	if arrow.IsDecimal(d.as.ID()) && s.Err() == nil && entries > 0 {
		d.boxDictionary(s, entries)
	}
}

func (d *pageDecoder) boxDictionary(s *vec.Scratch, entries int) {
	plain := &pageDecoder{sink: new(*d.sink), as: d.as, width: d.width, encoding: format.Encodings.Plain, plain: d.numbers}
	plain.sink.Divert(func(_ *vec.Scratch, v vec.Vector) { d.cells = v.Clone() })
	if s.Fail(mem.Check(entries, decimalBytes)); s.Err() == nil {
		plain.store(s, nil, entries, entries)
	}
}

// open finds the levels and the values of a data page. A value that is not null has the deepest level.
func (d *pageDecoder) open(page file.Page, deepest int) (err error) {
	var repetitions, levels []byte
	d.plain = page.Data()
	if v2, isV2 := page.(*file.DataPageV2); isV2 {
		start, end := v2.RepetitionLevelByteLen(), v2.RepetitionLevelByteLen()+v2.DefinitionLevelByteLen()
		repetitions, levels, d.plain = d.plain[:start], d.plain[start:end], d.plain[end:]
	} else {
		if d.lists != nil {
			repetitions, err = d.cutLevels(page.(*file.DataPageV1).RepetitionLevelEncoding())
		}
		if deepest > 0 && err == nil {
			levels, err = d.cutLevels(page.(*file.DataPageV1).DefinitionLevelEncoding())
		}
		if err != nil {
			return err
		}
	}
	if d.levels = (runs{data: levels, width: bits.Len(uint(deepest))}); d.lists != nil {
		d.lists.continues = runs{data: repetitions, width: 1}
	}
	if d.encoding = format.Encoding(page.Encoding()); d.encoding == format.Encodings.PlainDict {
		d.encoding = format.Encodings.RLEDict
	}
	if !slices.Contains(d.encodings(), d.encoding) {
		return fault.Input("a page has the encoding %v, which does not suit its column", d.encoding)
	}
	if !d.openValues() {
		return errDamaged
	}
	return nil
}

// cutLevels takes levels from the start of a page of version 1.
func (d *pageDecoder) cutLevels(encoding format.Encoding) (levels []byte, err error) {
	if encoding != format.Encodings.RLE {
		return nil, fault.Input("a page has its levels in the encoding %v, which its column does not list", encoding)
	}
	end := 4 + int(binary.LittleEndian.Uint32(d.plain))
	levels, d.plain = d.plain[4:end], d.plain[end:]
	return levels, nil
}

func (d *pageDecoder) encodings() []format.Encoding {
	switch e := format.Encodings; {
	case d.width > 0:
		return []format.Encoding{e.Plain, e.RLEDict, e.DeltaByteArray}
	case d.as.ID() == arrow.BOOL:
		return []format.Encoding{e.Plain, e.RLE}
	case d.as.ID() == arrow.STRING:
		return []format.Encoding{e.Plain, e.RLEDict, e.DeltaLengthByteArray, e.DeltaByteArray}
	default:
		return []format.Encoding{e.Plain, e.RLEDict, e.DeltaBinaryPacked, e.ByteStreamSplit}
	}
}

func (d *pageDecoder) openValues() (sound bool) {
	d.indices, d.deltas, d.prefixes, d.joined = runs{}, deltas{}, deltas{}, 0
	if len(d.plain) == 0 { // all are null
		return true
	}
	switch d.encoding {
	case format.Encodings.Plain:
		d.indices = runs{width: 1, left: 8 * len(d.plain), packed: d.plain}
	case format.Encodings.RLE:
		d.indices = runs{data: d.plain[4:], width: 1}
	case format.Encodings.RLEDict:
		d.indices = runs{data: d.plain[1:], width: int(d.plain[0])}
	case format.Encodings.DeltaBinaryPacked:
		return d.deltas.open(d.plain)
	case format.Encodings.DeltaByteArray:
		return d.skipDeltas(&d.prefixes) && d.skipDeltas(&d.deltas)
	case format.Encodings.DeltaLengthByteArray:
		return d.skipDeltas(&d.deltas)
	}
	return true
}

// skipDeltas opens the numbers that the values start with, and moves past them.
func (d *pageDecoder) skipDeltas(numbers *deltas) (sound bool) {
	if sound = numbers.open(d.plain); sound {
		d.plain, sound = numbers.rest()
	}
	return sound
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
	d.store(s, valid, present, rows)
}

// store gives the sink the next values, in the valid ones of some rows.
func (d *pageDecoder) store(s *vec.Scratch, valid []uint64, present, rows int) {
	switch {
	case d.framed:
		d.sink.Framed(s, rows, d.plain, valid)
	case d.cells.Len() > 0 && d.encoding == format.Encodings.RLEDict:
		if codes := d.readCodes(s, present, d.cells.Len()); s.Err() == nil {
			d.sink.Vector(s, withPromise(vec.Gather(s, d.cells, spread(s, codes, valid, rows)), valid))
		}
	case d.width > 0:
		storeFixed(s, d, valid, present, rows)
	case d.as.ID() == arrow.STRING:
		storeStrings(s, d, valid, present, rows)
	case d.as.ID() == arrow.BOOL:
		storeBools(s, d, valid, present, rows)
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
