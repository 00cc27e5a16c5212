package arrowio

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// exportChunkRows is a multiple of 64, so that no two workers write the same word of a bitmap.
const exportChunkRows = 4096

// ExportOptions chooses between Arrow types that hold the same values.
type ExportOptions struct {
	// Date64 gives dates in milliseconds, as Deephaven does, instead of in days.
	Date64 bool
}

// Export returns the table's rows now, for the caller to release. The buffers never change, outlive the table, and may
// be handed to C. Where a column is null, a buffer of numbers holds its sentinel. Export enters t.
func Export(ctx *exec.Context, t *table.Table, options ExportOptions) (arrow.RecordBatch, error) {
	snapshot, err := t.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Release()
	fields, arrays := make([]arrow.Field, len(t.Names)), make([]arrow.Array, len(t.Names))
	defer mem.ReleaseAll(arrays)
	for c, name := range t.Names {
		data, err := exportColumn(ctx.WithChunkRows(exportChunkRows), snapshot.Columns[c].(*column.Packed), options)
		if err != nil {
			return nil, inColumn(name, err)
		}
		fields[c], arrays[c] = arrow.Field{Name: name, Type: data.DataType(), Nullable: true}, array.MakeFromData(data)
		data.Release()
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, int64(snapshot.Size())), nil
}

// exporter gathers the parts of one Arrow array.
type exporter struct {
	ExportOptions
	ctx      *exec.Context
	source   *column.Packed
	values   vec.Vector
	nulls    int
	buffers  []*memory.Buffer
	children []arrow.ArrayData
}

func exportColumn(ctx *exec.Context, source *column.Packed, options ExportOptions) (arrow.ArrayData, error) {
	e := &exporter{ExportOptions: options, ctx: ctx, source: source, values: source.Vector()}
	defer func() {
		memory.ReleaseBuffers(e.buffers)
		mem.ReleaseAll(e.children)
	}()
	if err := e.addValidity(); err != nil {
		return nil, err
	}
	as, err := e.addValues()
	if err != nil {
		return nil, err
	}
	if as.ID() == arrow.NULL {
		return array.NewData(as, e.values.Len(), []*memory.Buffer{nil}, nil, e.values.Len(), 0), nil
	}
	return array.NewData(as, e.values.Len(), e.buffers, e.children, e.nulls, 0), nil
}

// each visits the chunks of the column in parallel.
func (e *exporter) each(visit func(s *vec.Scratch, start int, v vec.Vector)) error {
	return scan.Parallel(e.ctx, rowset.Run(0, e.values.Len()), func(s *vec.Scratch, c scan.Chunk) error {
		visit(s, c.Start, e.values.Slice(c.Start, c.End()))
		return nil
	})
}

// addBuffer adds a buffer of n values with arbitrary contents.
func addBuffer[T any](e *exporter, n int) ([]T, error) {
	values, err := mem.Make[T](n)
	if err != nil {
		return nil, err
	}
	e.buffers = append(e.buffers, lend(bytesOf(values.Values), values.Free))
	return values.Values, nil
}

func (e *exporter) addBitmap(fill func(mask []uint64, v vec.Vector)) error {
	words, err := addBuffer[uint64](e, kernel.Words(e.values.Len()))
	if err != nil {
		return err
	}
	return e.each(func(_ *vec.Scratch, start int, v vec.Vector) { fill(words[start/64:][:kernel.Words(v.Len())], v) })
}

func (e *exporter) addValidity() error {
	if e.values.NoNulls {
		e.buffers = append(e.buffers, nil)
		return nil
	}
	var nulls atomic.Int64
	err := e.addBitmap(func(mask []uint64, v vec.Vector) {
		if v.Kind().Fixed() {
			numbersOf[v.Kind()].findNulls(mask, v)
		} else {
			clear(mask)
			for i, cell := range vec.Values[any](v) {
				if cell == nil {
					mask[i>>6] |= 1 << (i & 63)
				}
			}
		}
		nulls.Add(int64(kernel.Count(mask)))
		kernel.MaskNot(mask, mask, v.Len())
	})
	e.nulls = int(nulls.Load())
	return err
}

func (e *exporter) addValues() (arrow.DataType, error) {
	switch t := e.values.Type; {
	case t == dtype.LocalDate && e.Date64:
		millis, err := addBuffer[int64](e, e.values.Len())
		if err != nil {
			return nil, err
		}
		return arrow.FixedWidthTypes.Date64, e.each(func(_ *vec.Scratch, start int, v vec.Vector) {
			for i, days := range vec.Values[int32](v) {
				millis[start+i] = int64(days) * millisPerDay
			}
		})
	case nativeTypes[t] != nil:
		e.buffers = append(e.buffers, lend(e.values.Bytes(), mem.Retained(e.source).Release))
		return nativeTypes[t], nil
	case t == dtype.Bool:
		return arrow.FixedWidthTypes.Boolean, e.addBitmap(func(mask []uint64, v vec.Vector) { kernel.FromBools(mask, vec.Values[int8](v)) })
	case t == dtype.String:
		return e.addTexts(arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString, func(s *vec.Scratch, v vec.Vector) []string { return v.Strings(s) })
	default:
		return e.addObjects()
	}
}

// addTexts adds offsets and bytes. It returns the type large if they need 64-bit offsets.
func (e *exporter) addTexts(small, large arrow.DataType, texts func(s *vec.Scratch, v vec.Vector) []string) (arrow.DataType, error) {
	// starts has the offset of each chunk's first byte, and then the total.
	starts := make([]int, (e.values.Len()+exportChunkRows-1)/exportChunkRows+1)
	err := e.each(func(s *vec.Scratch, start int, v vec.Vector) {
		size := 0
		for _, text := range texts(s, v) {
			size += len(text)
		}
		starts[start/exportChunkRows+1] = size
	})
	if err != nil {
		return nil, err
	}
	for i := range starts[1:] {
		starts[i+1] += starts[i]
	}
	if starts[len(starts)-1] > math.MaxInt32 {
		return large, copyTexts[int64](e, starts, texts)
	}
	return small, copyTexts[int32](e, starts, texts)
}

func copyTexts[O int32 | int64](e *exporter, starts []int, texts func(s *vec.Scratch, v vec.Vector) []string) error {
	offsets, err := addBuffer[O](e, e.values.Len()+1)
	if err != nil {
		return err
	}
	bytes, err := addBuffer[byte](e, starts[len(starts)-1])
	if err != nil {
		return err
	}
	offsets[0] = 0
	return e.each(func(s *vec.Scratch, start int, v vec.Vector) {
		at, ends := starts[start/exportChunkRows], offsets[start+1:]
		for i, text := range texts(s, v) {
			at += copy(bytes[at:], text)
			ends[i] = O(at)
		}
	})
}

// loan is the allocator of one exported buffer. It pins the memory, since small columns live on Go's heap.
type loan struct {
	memory.Allocator
	pinner runtime.Pinner
	end    func()
}

// loans keeps each pinner reachable, because the runtime ends the process when it collects one that is in use.
var loans sync.Map

// lend returns a buffer whose last release calls end.
func lend(bytes []byte, end func()) *memory.Buffer {
	l := &loan{end: end}
	if len(bytes) > 0 {
		l.pinner.Pin(&bytes[0])
	}
	loans.Store(l, nil)
	return memory.NewBufferWithAllocator(bytes, l)
}

// Free implements memory.Allocator.
func (l *loan) Free([]byte) {
	l.pinner.Unpin()
	loans.Delete(l)
	l.end()
}
