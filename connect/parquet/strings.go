package parquet

import (
	"encoding/binary"
	"unsafe"

	format "github.com/apache/arrow-go/v18/parquet"

	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

func storeStrings(s *vec.Scratch, d *pageDecoder, valid []uint64, present, rows int) {
	var texts []string
	switch d.encoding {
	case format.Encodings.RLEDict:
		d.sink.Vector(s, withPromise(vec.OfCodes(d.words, spread(s, d.readCodes(s, present, d.words.Len()), valid, rows)), valid))
		return
	case format.Encodings.DeltaLengthByteArray:
		texts = d.cutByLengths(s, present)
	case format.Encodings.DeltaByteArray:
		texts = d.addPrefixes(s, d.cutByLengths(s, present))
	default:
		texts = d.cutStrings(s, present)
	}
	if s.Err() == nil {
		d.sink.Vector(s, withPromise(vec.Of(dtype.String, spreadStrings(s, texts, valid, rows)), valid))
	}
}

func (d *pageDecoder) readCodes(s *vec.Scratch, n, entries int) []int32 {
	codes := vec.Take[int32](s, n)
	if !d.indices.read(codes) || n > 0 && anyAtLeast(s, codes, int32(entries)) {
		s.Fail(errDamaged)
	}
	return codes
}

func anyAtLeast(s *vec.Scratch, values []int32, limit int32) bool {
	mask := vec.Take[uint64](s, kernel.Words(len(values)))
	kernel.Compare(kernel.Ge, mask, values, []int32{limit})
	return kernel.Count(mask) > 0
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

// textOf is never the null string.
func textOf(bytes []byte) string {
	if len(bytes) == 0 {
		return ""
	}
	return unsafe.String(&bytes[0], len(bytes))
}

// cutStrings views the next n plain strings.
func (d *pageDecoder) cutStrings(s *vec.Scratch, n int) []string {
	texts, page, at := vec.Take[string](s, n), d.plain, 0
	for i := range texts {
		size := int(binary.LittleEndian.Uint32(page[at : at+4]))
		texts[i], at = textOf(page[at+4:at+4+size:len(page)]), at+4+size
	}
	d.plain = page[at:]
	return texts
}

func (d *pageDecoder) cutByLengths(s *vec.Scratch, n int) []string {
	texts, lengths, page := vec.Take[string](s, n), vec.Take[int32](s, n), textOf(d.plain)
	if !readDeltas(s, &d.deltas, lengths) {
		s.Fail(errDamaged)
		return nil
	}
	at := 0
	for i, length := range lengths {
		texts[i], at = page[at:at+int(length)], at+int(length)
	}
	d.plain = d.plain[at:]
	return texts
}

// addPrefixes starts each suffix with some bytes of the string before it.
func (d *pageDecoder) addPrefixes(s *vec.Scratch, texts []string) []string {
	shared, size := vec.Take[int32](s, len(texts)), 0
	if !readDeltas(s, &d.prefixes, shared) {
		s.Fail(errDamaged)
		return nil
	}
	previous := len(d.previous)
	for i, suffix := range texts {
		if uint(shared[i]) > uint(previous) {
			s.Fail(errDamaged)
			return nil
		}
		previous = int(shared[i]) + len(suffix)
		size += previous
	}
	if s.Fail(mem.Check(size, 2)); s.Err() != nil {
		return nil
	}
	bytes, last := vec.Take[byte](s, size), d.previous
	for i, suffix := range texts {
		n := copy(bytes, last[:shared[i]])
		n += copy(bytes[n:], suffix)
		last, bytes = bytes[:n], bytes[n:]
		texts[i] = textOf(last)
	}
	d.previous = append(d.previous[:0], last...)
	return texts
}
