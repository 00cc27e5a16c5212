package arrowio

import (
	"math"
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

// ExportOptions says what to export, and chooses between Arrow types that hold the same values.
type ExportOptions struct {
	// Columns picks the columns. None stands for all.
	Columns []string
	// Date64 gives dates in milliseconds, as Deephaven does, instead of in days.
	Date64 bool
}

// Export returns the table's rows now, for the caller to release. The buffers never change, outlive the table, and may
// be handed to C. Where a column is null, a buffer of numbers holds its sentinel. Export enters t.
func Export(ctx *exec.Context, t *table.Table, options ExportOptions) (arrow.RecordBatch, error) {
	names, columns, rows, err := Snapshot(ctx, t, options.Columns)
	if err != nil {
		return nil, err
	}
	defer mem.ReleaseAll(columns)
	fields, arrays := make([]arrow.Field, len(names)), make([]arrow.Array, len(names))
	defer mem.ReleaseAll(arrays)
	for c, name := range names {
		if arrays[c], err = ExportColumn(ctx, columns[c].(*column.Packed), options); err != nil {
			return nil, InColumn(name, err)
		}
		fields[c] = arrow.Field{Name: name, Type: arrays[c].DataType(), Nullable: true}
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, int64(rows)), nil
}

// Snapshot enters t and packs the named columns, or all if none is named. The caller releases them.
func Snapshot(ctx *exec.Context, t *table.Table, chosen []string) (names []string, packed []column.Column, size int, err error) {
	if names = chosen; len(names) == 0 {
		names = t.Names
	}
	positions, err := t.Find(names...)
	if err != nil {
		return nil, nil, 0, err
	}
	leave, err := t.Observe(ctx)
	if err != nil {
		return nil, nil, 0, err
	}
	defer leave()
	rows, err := t.InOrder(ctx)
	if err != nil {
		return nil, nil, 0, err
	}
	packed, err = column.Pack(ctx, t.At(positions), rows, column.Current)
	return names, packed, rows.Len(), err
}

// ExportColumn is Export for one column.
func ExportColumn(ctx *exec.Context, source *column.Packed, options ExportOptions) (arrow.Array, error) {
	data, err := exportColumn(ctx.WithChunkRows(exportChunkRows), source, options)
	if err != nil {
		return nil, err
	}
	defer data.Release()
	return array.MakeFromData(data), nil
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

func exportColumn(ctx *exec.Context, source *column.Packed, options ExportOptions) (data arrow.ArrayData, err error) {
	e := &exporter{ExportOptions: options, ctx: ctx, source: source, values: source.Vector()}
	defer func() {
		memory.ReleaseBuffers(e.buffers)
		mem.ReleaseAll(e.children)
	}()
	if as, nested := arrowTypeOf(source.Type()); nested {
		err = Guarded(func() (err error) {
			data, err = e.gatherNested(as)
			return err
		})
		return data, err
	}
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
