package parquet

import (
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"deephavengo/connect/files"
	"deephavengo/engine/arrowio"
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/table"
)

// defaultGroupRows lets several workers read a column of a few million rows, and a filter skip parts of it.
const defaultGroupRows = 256 << 10

// encoder writes one file. The library encodes a file on one goroutine, so each column of each row group is encoded
// as a file of its own, on any worker, and its pages are then moved into the real one.
type encoder struct {
	WriteOptions
	codec  compress.Compression
	fields []arrow.Field
	// Each column is in packed, and also in arrays unless it is flat.
	packed *table.Table
	arrays []arrow.Array
	// coded says which columns get a dictionary.
	coded []bool
	// starts has the first row of each row group, and then the number of rows.
	starts []int
	notes  map[string]string
}

func (e *encoder) encode(ctx *exec.Context, out io.Writer, footer *metadata.FileMetaData) error {
	at, err := io.WriteString(out, magic)
	if err != nil {
		return err
	}
	width := len(e.fields)
	err = files.InOrder(ctx, (len(e.starts)-1)*width, func(ctx *exec.Context, _ *struct{}, part int) (func() error, error) {
		c, lo, hi := part%width, e.starts[part/width], e.starts[part/width+1]
		space := workspaces.Get().(*workspace)
		space.out.Reset()
		var alone *metadata.FileMetaData
		err := arrowio.Guarded(func() (err error) {
			if e.arrays[c] == nil {
				alone, err = e.encodeFlat(ctx, space, c, e.packed.Columns[c].(*column.Packed).Vector().Slice(lo, hi))
			} else {
				alone, err = e.encodeWithLibrary(ctx, space, c, lo, hi)
			}
			return err
		})
		return func() error {
			defer workspaces.Put(space)
			size := adopt(footer, alone, c == 0, int64(at-len(magic)))
			e.Progress.Advance(alone.NumRows)
			at += size
			_, err := out.Write(space.out.Bytes()[len(magic):][:size])
			return err
		}, arrowio.InColumn(e.fields[c].Name, err)
	})
	if err != nil {
		return err
	}
	return writeFooter(out, footer)
}

// adopt adds the columns of a file of one row group to the footer, and returns the size of their pages.
func adopt(footer, alone *metadata.FileMetaData, startsGroup bool, shift int64) (size int) {
	own := alone.RowGroups[0]
	for _, leaf := range own.Columns {
		size += int(leaf.MetaData.TotalCompressedSize)
		if leaf.FileOffset, leaf.MetaData.DataPageOffset = 0, leaf.MetaData.DataPageOffset+shift; leaf.MetaData.DictionaryPageOffset != nil {
			leaf.MetaData.DictionaryPageOffset = new(*leaf.MetaData.DictionaryPageOffset + shift)
		}
	}
	if startsGroup {
		own.FileOffset, own.Ordinal, own.TotalCompressedSize = new(shift+int64(len(magic))), nil, new(int64(size))
		footer.RowGroups, footer.NumRows = append(footer.RowGroups, own), footer.NumRows+own.NumRows
		return size
	}
	joined := footer.RowGroups[len(footer.RowGroups)-1]
	joined.Columns, joined.TotalByteSize = append(joined.Columns, own.Columns...), joined.TotalByteSize+own.TotalByteSize
	*joined.TotalCompressedSize += int64(size)
	return size
}

// storable gives a duration the type of its integers. The footer's Arrow schema says what they are.
func storable(field arrow.Field) arrow.Field {
	if field.Type.ID() == arrow.DURATION {
		field.Type = arrow.PrimitiveTypes.Int64
	}
	return field
}

func (e *encoder) emptyFooter() (footer *metadata.FileMetaData, err error) {
	fields := slices.Clone(e.fields)
	notes := map[string]string{schemaKey: base64.StdEncoding.EncodeToString(flight.SerializeSchema(arrow.NewSchema(fields, nil), arrowio.Allocator{}))}
	maps.Copy(notes, e.notes)
	for c := range fields {
		fields[c] = storable(fields[c])
		if _, err := pqarrow.ToParquet(arrow.NewSchema(fields[c:c+1], nil), nil, pqarrow.DefaultWriterProps()); err != nil {
			return nil, arrowio.InColumn(fields[c].Name, files.Blame(err))
		}
	}
	schema := arrow.NewSchema(fields, new(arrow.MetadataFrom(notes)))
	writer, err := pqarrow.NewFileWriter(schema, io.Discard, nil, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return writer.FileMetadata()
}

func (e *encoder) encodeWithLibrary(ctx *exec.Context, out io.Writer, c, lo, hi int) (*metadata.FileMetaData, error) {
	field, values := storable(e.fields[c]), e.arrays[c]
	if values.DataType().ID() == arrow.DURATION {
		values = retyped(values, field.Type)
	}
	properties := format.NewWriterProperties(format.WithCompression(e.codec), format.WithCompressionLevel(levelFor(e.codec)),
		format.WithDictionaryDefault(e.coded[c]),
		format.WithDictionaryPageSizeLimit(cmp.Or(e.DictionaryBytes, format.DefaultDictionaryPageSizeLimit)),
		format.WithDataPageSize(cmp.Or(e.PageBytes, defaultPageBytes)), format.WithMaxRowGroupLength(int64(hi-lo)),
		format.WithBatchSize(stepRows), format.WithAllocator(arrowio.Allocator{}))
	schema := arrow.NewSchema([]arrow.Field{field}, nil)
	writer, err := pqarrow.NewFileWriter(schema, out, properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	whole := array.NewRecordBatch(schema, []arrow.Array{values}, int64(values.Len()))
	defer whole.Release()
	for ; lo < hi && err == nil; lo += defaultGroupRows {
		slice := whole.NewSlice(int64(lo), int64(min(hi, lo+defaultGroupRows)))
		err = cmp.Or(writer.WriteBuffered(slice), ctx.Err())
		slice.Release()
	}
	if err := errors.Join(err, writer.Close()); err != nil {
		return nil, err
	}
	return writer.FileMetadata()
}

// defaultPageBytes keeps a page in the L2 cache, for the writer and for readers.
const defaultPageBytes = 256 << 10
