package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// isFlat reports whether a column is encoded here, straight from its buffer, and not by the library.
func isFlat(t *dtype.Type) bool { return t == dtype.String || t.Kind.Fixed() && t.Kind.Width() >= 4 }

// workspace is the buffers for one column of one row group.
type workspace struct {
	out, compressed bytes.Buffer
	page            []byte
}

// workspaces spares a write the clearing of fresh buffers, which costs a tenth of its time.
var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (w *workspace) Write(data []byte) (int, error) { return w.out.Write(data) }

// Tell is the position for the library's page writer.
func (w *workspace) Tell() int64 { return int64(w.out.Len()) }

// pageEncoder writes one flat column of one row group.
type pageEncoder struct {
	*workspace
	*WriteOptions
	pages      file.PageWriter
	pageBytes  int
	statistics metadata.EncodedStatistics
}

func (e *encoder) encodeFlat(ctx *exec.Context, w *workspace, c int, values vec.Vector) (*metadata.FileMetaData, error) {
	properties := format.NewWriterProperties(format.WithCompression(e.codec))
	schema, err := pqarrow.ToParquet(arrow.NewSchema([]arrow.Field{storable(e.fields[c])}, nil), properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	footer := metadata.NewFileMetadataBuilder(schema, properties, nil)
	group := footer.AppendRowGroup()
	group.SetNumRows(values.Len())
	chunk := group.NextColumnChunk()
	p := &pageEncoder{workspace: w, WriteOptions: &e.WriteOptions, pageBytes: int(cmp.Or(e.PageBytes, defaultPageBytes))}
	w.out.Grow(min(values.Len(), defaultGroupRows) * 9) // usually enough, and growing step by step costs as much as compressing
	w.out.WriteString(magic)
	if p.pages, err = file.NewPageWriter(w, e.codec, levelFor(e.codec), chunk, 0, 0, memory.DefaultAllocator, false, nil, nil); err != nil {
		return nil, err
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	coded := false
	switch values.Type.Kind {
	case dtype.Int32:
		if coded = encodeNarrow[int32](s, p, values); !coded {
			encodeNumbers[int32](s, p, values)
		}
	case dtype.Int64:
		if coded = encodeNarrow[int64](s, p, values); !coded {
			encodeNumbers[int64](s, p, values)
		}
	case dtype.Float32:
		encodeNumbers[float32](s, p, values)
	case dtype.Float64:
		encodeNumbers[float64](s, p, values)
	default:
		if coded = e.coded[c] && p.encodeCodes(s, values); !coded {
			p.encodeStrings(s, values)
		}
	}
	p.statistics.HasNullCount, p.statistics.Signed = true, values.Type != dtype.String
	p.statistics.ApplyStatSizeLimits(longestBound)
	chunk.SetStats(p.statistics)
	if err := cmp.Or(s.Err(), p.pages.Close(coded, false), group.Finish(0, 0)); err != nil {
		return nil, err
	}
	return footer.Finish()
}

// begin starts a page with the levels that mark its nulls, and returns its other values.
func begin[T dtype.Number](s *vec.Scratch, p *pageEncoder, values []T, noNulls bool) []T {
	rows, present := len(values), len(values)
	valid := vec.Take[uint64](s, kernel.Words(rows))
	if !noNulls {
		kernel.IsNull(valid, values)
		kernel.MaskNot(valid, valid, rows)
		present = kernel.Count(valid)
	}
	if p.page = append(p.page[:0], 0, 0, 0, 0); present == rows {
		p.page = append(binary.AppendUvarint(p.page, uint64(rows)<<1), 1)
	} else {
		p.page = append(binary.AppendUvarint(p.page, uint64(rows+7)/8<<1|1), arrow.GetBytes(valid)[:(rows+7)/8]...)
		dense := vec.Take[T](s, rows)
		values = dense[:kernel.Compress(dense, valid, values)]
	}
	binary.LittleEndian.PutUint32(p.page, uint32(len(p.page)-4))
	p.statistics.NullCount += int64(rows - present)
	return values
}

func (p *pageEncoder) end(s *vec.Scratch, rows int, encoding format.Encoding) {
	data := p.page
	if len(data) > int(format.DefaultMaxCompressedPageSize) {
		s.Fail(fault.Input("a value is larger than a page may be, which is %d bytes", format.DefaultMaxCompressedPageSize))
		return
	}
	if p.pages.HasCompressor() {
		data = p.pages.Compress(&p.compressed, data)
	}
	_, err := p.pages.WriteDataPage(file.NewDataPageV1(memory.NewBufferBytes(data), int32(rows), encoding, format.Encodings.RLE, format.Encodings.RLE, int32(len(p.page))))
	s.Fail(cmp.Or(err, s.Ctx.Err()))
}

// pageRows is how many values of a width fill a page.
func (p *pageEncoder) pageRows(width int) int { return min(max(p.pageBytes/width, 1), 1<<20) }

func encodeNumbers[T int32 | int64 | float32 | float64](s *vec.Scratch, p *pageEncoder, values vec.Vector) {
	var bounds []T
	for page := range slices.Chunk(vec.Values[T](values), p.pageRows(values.Kind().Width())) {
		present := begin(s, p, page, values.NoNulls)
		bounds, p.page = widen(bounds, present), append(p.page, arrow.GetBytes(present)...)
		if p.end(s, len(page), format.Encodings.Plain); s.Err() != nil {
			return
		}
		s.Reset()
	}
	boundNumbers(p, bounds)
}

func appendStrings(page []byte, texts []string) []byte {
	for _, text := range texts {
		if n, at := len(text), len(page); n >= 8 && n <= 16 && cap(page)-at >= 20 { // two words that may overlap cost less than a call
			page = page[:at+4+n]
			from, to := unsafe.Slice(unsafe.StringData(text), n), page[at:]
			binary.LittleEndian.PutUint32(to, uint32(n))
			*(*[8]byte)(to[4:]), *(*[8]byte)(to[n-4:]) = [8]byte(from), [8]byte(from[n-8:])
		} else {
			page = append(binary.LittleEndian.AppendUint32(page, uint32(n)), text...)
		}
	}
	return page
}

func (p *pageEncoder) encodeStrings(s *vec.Scratch, values vec.Vector) {
	var bounds []string
	for values.Len() > 0 && s.Err() == nil {
		texts, rows := values.Slice(0, min(values.Len(), 2*stepRows)).Strings(s), 1
		for size := len(texts[0]); rows < len(texts) && size+len(texts[rows]) < p.pageBytes; rows++ {
			size += 4 + len(texts[rows])
		}
		present := begin(s, p, vec.Values[int32](values)[:rows], values.NoNulls)
		if texts = texts[:len(present)]; len(present) < rows {
			values.Dict.Decode(texts, present)
		}
		p.page, bounds = appendStrings(p.page, texts), widenStrings(bounds, texts)
		p.end(s, rows, format.Encodings.Plain)
		values = values.Slice(rows, values.Len())
		s.Reset()
	}
	p.boundStrings(bounds)
}
