package parquet

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/vec"
)

// batchRows keeps decoded values in the cache until they are stored.
const batchRows = 32 << 10

// chunk is one field in one row group.
type chunk struct {
	group
	field int
	// reach is the share of the table's row groups that end with this one or before.
	reach float64
}

// leaf returns a field that is not nested, or the elements of a list of such, with the type of those values. It is
// nil for any other field.
func (c chunk) leaf() (*pqarrow.SchemaField, arrow.DataType) {
	described := &c.arrow.Manifest.Fields[c.field]
	if described.IsLeaf() && described.LevelInfo.RepLevel == 0 && described.LevelInfo.DefLevel <= 1 {
		return described, c.fields[c.field].Type
	}
	if described.Field.Type.ID() == arrow.LIST && len(described.Children) == 1 {
		if element := &described.Children[0]; element.IsLeaf() && element.LevelInfo.RepLevel == 1 {
			return element, element.Field.Type
		}
	}
	return nil, nil
}

// metadata returns that of the leaf, or nil.
func (c chunk) metadata() (meta *metadata.ColumnChunkMetaData, levels file.LevelInfo) {
	if leaf, _ := c.leaf(); leaf != nil {
		meta, _ = c.reader.MetaData().RowGroup(c.index).ColumnChunk(leaf.ColIndex)
		levels = leaf.LevelInfo
	}
	return meta, levels
}

// hasLongValues is false if a dictionary has made them short.
func (c chunk) hasLongValues() bool {
	const longBytes = 48
	leaf, _ := c.leaf()
	if leaf == nil {
		return false
	}
	meta := c.reader.MetaData().RowGroups[c.index].Columns[leaf.ColIndex].MetaData
	return meta != nil && meta.TotalUncompressedSize/int64(c.rows) >= longBytes
}

// storedAs returns the Arrow type whose values are the leaf's plain values byte for byte, or nil.
func (c chunk) storedAs(physical format.Type) arrow.DataType {
	_, as := c.leaf()
	widths := map[format.Type]int{format.Types.Int32: 32, format.Types.Int64: 64, format.Types.Float: 32, format.Types.Double: 64}
	switch fixed, isFixed := as.(arrow.FixedWidthDataType); {
	case physical == format.Types.ByteArray && as.ID() == arrow.STRING, physical == format.Types.Boolean && as.ID() == arrow.BOOL:
		return as
	case physical == format.Types.Int32 && arrow.IsDecimal(as.ID()):
		return &arrow.Decimal32Type{Precision: 9, Scale: as.(arrow.DecimalType).GetScale()}
	case physical == format.Types.Int64 && arrow.IsDecimal(as.ID()):
		return &arrow.Decimal64Type{Precision: 18, Scale: as.(arrow.DecimalType).GetScale()}
	case physical == format.Types.Int32 && arrow.IsInteger(as.ID()) && fixed.BitWidth() < 32:
		return arrow.PrimitiveTypes.Int32
	case isFixed && fixed.BitWidth() == widths[physical] && !arrow.IsDecimal(as.ID()):
		return as
	}
	return nil
}

// decode passes the chunk's values to the sink. Flat columns and their lists skip the library's decoders, which copy
// each value several times.
func (c chunk) decode(sink *arrowio.Sink) error {
	return c.blame(arrowio.Guarded(func() error {
		meta, levels := c.metadata()
		// Old writers list bit-packed levels, also for columns that have none.
		if meta == nil || levels.RepLevel > 0 && !sink.Type.IsArray() || levels.DefLevel > 0 && slices.Contains(meta.Encodings(), format.Encodings.BitPacked) &&
			!slices.Contains(meta.Encodings(), format.Encodings.RLE) {
			return c.decodeWithLibrary(sink)
		}
		as, width := c.storedAs(meta.Type()), 0
		if meta.Type() == format.Types.FixedLenByteArray {
			as, width = c.fixedAs(meta)
		}
		if as == nil {
			return c.decodeWithLibrary(sink)
		}
		return c.decodePages(sink, as, width)
	}))
}

func (c chunk) decodeWithLibrary(sink *arrowio.Sink) error {
	reader, err := c.arrow.GetFieldReader(context.Background(), c.field, c.leaves, []int{c.index})
	if err != nil {
		return err
	}
	defer reader.Release()
	for done := 0; done < c.rows && err == nil; done += batchRows {
		var batch *arrow.Chunked
		if batch, err = reader.NextBatch(int64(min(batchRows, c.rows-done))); err != nil || batch.Len() == 0 {
			return err
		}
		for _, a := range batch.Chunks() {
			if as := c.fields[c.field].Type; as.ID() == arrow.DURATION || as.ID() == arrow.STRING && a.DataType().ID() == arrow.BINARY {
				a = retyped(a, as)
			}
			if err == nil {
				err = sink.Array(a)
			}
		}
		batch.Release()
	}
	return err
}

// retyped views a flat array as another type of the same layout. The view must not outlive it.
func retyped(a arrow.Array, as arrow.DataType) arrow.Array {
	buffers := make([]*memory.Buffer, len(a.Data().Buffers()))
	for i, buffer := range a.Data().Buffers() {
		if buffer != nil {
			buffers[i] = memory.NewBufferBytes(buffer.Bytes())
		}
	}
	return array.MakeFromData(array.NewData(as, a.Len(), buffers, nil, a.NullN(), a.Data().Offset()))
}

// viewAs makes an array of fixed-width values. valid is nil if none is null.
func viewAs(as arrow.DataType, rows int, values, valid []byte, nulls int) arrow.Array {
	return array.MakeFromData(array.NewData(as, rows, []*memory.Buffer{memory.NewBufferBytes(valid), memory.NewBufferBytes(values)}, nil, nulls, 0))
}

// describe returns what the footer says of the chunk's values. It fails if one of them cannot be a value of t.
func (c chunk) describe(ctx *exec.Context, t *dtype.Type) (zone column.Zone, err error) {
	err = arrowio.Guarded(func() error {
		meta, levels := c.metadata()
		if meta == nil || levels.RepLevel > 0 {
			return nil
		}
		statistics, _ := meta.Statistics()
		as := c.storedAs(meta.Type())
		if statistics == nil || as == nil || as.ID() == arrow.BOOL || arrow.IsDecimal(as.ID()) {
			return nil
		}
		zone.NoNulls = levels.DefLevel == 0 || statistics.HasNullCount() && statistics.NullCount() == 0
		switch {
		case statistics.HasNullCount() && statistics.NullCount() == int64(c.rows):
			zone.Constant, zone.Bounds = true, vec.Make(t, 2)
		case !statistics.HasMinMax():
		case t == dtype.String:
			zone.Bounds = vec.Of(t, []string{string(statistics.EncodeMin()), string(statistics.EncodeMax())})
		default:
			bounds, err := arrowio.Convert(ctx, t, viewAs(as, 2, slices.Concat(statistics.EncodeMin(), statistics.EncodeMax()), nil, 0))
			if err != nil {
				return err
			}
			if lowest, highest := bounds.Get(0), bounds.Get(1); lowest == bounds.Get(0) && highest == bounds.Get(1) { // not NaN
				zone.Bounds = bounds
			}
		}
		return nil
	})
	return zone, c.blame(err)
}
