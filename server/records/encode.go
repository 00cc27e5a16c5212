package records

import (
	"encoding/binary"
	"runtime"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	flatbuffers "github.com/google/flatbuffers/go"
	grpcmem "google.golang.org/grpc/mem"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/arrowio/framing"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

const (
	// copiedBytes is the size up to which copying a buffer costs less than lending it.
	copiedBytes = 4096

	metadataV5 = 4
)

// Batch is an encoded record batch. Its body points into the columns' memory where Arrow's layout is ours.
type Batch struct {
	Header []byte
	Body   grpcmem.BufferSlice
}

// Release lets go of the memory. Sends in flight have their own hold on it.
func (b Batch) Release() { b.Body.Free() }

// encoder writes record batches by hand, since Barrage's may have columns of different lengths.
type encoder struct {
	// nodes has a length and a null count for each array, and buffers an offset and a length for each buffer.
	nodes, buffers [][2]int
	body           grpcmem.BufferSlice
	copied         []byte
	size           int
}

// Encode encodes the rows from lo up to hi of packed columns, as far as each has them.
func Encode(ctx *exec.Context, columns []column.Column, rows, lo, hi int, asLists bool) (Batch, error) {
	e := &encoder{body: grpcmem.BufferSlice{}}
	for _, c := range columns {
		if err := e.addColumn(ctx, c.(*column.Packed), lo, hi, asLists); err != nil {
			e.body.Free()
			return Batch{}, err
		}
	}
	e.flush()
	length := min(hi, rows) - lo
	if asLists {
		length = 1
	}
	return Batch{Header: e.header(length), Body: e.body}, nil
}

func (e *encoder) addColumn(ctx *exec.Context, source *column.Packed, lo, hi int, asList bool) error {
	values := source.Vector()
	values = values.Slice(min(lo, values.Len()), min(hi, values.Len()))
	if asList {
		e.nodes = append(e.nodes, [2]int{1, 0})
		e.addBuffer(nil, nil)
		e.addBuffer(binary.LittleEndian.AppendUint32(make([]byte, 4, 8), uint32(values.Len())), nil)
	}
	if values.Len() == 0 {
		e.addEmpty(arrowType(standIn(values.Type)))
		return nil
	}
	part, err := exportable(ctx, source, values)
	if err != nil {
		return err
	}
	defer part.Release()
	array, err := arrowio.ExportColumn(ctx, part, arrowio.ExportOptions{Date64: true})
	if err != nil {
		return err
	}
	defer array.Release()
	return e.addArray(array.Data())
}

func exportable(ctx *exec.Context, source *column.Packed, values vec.Vector) (*column.Packed, error) {
	if standIn(values.Type) != values.Type {
		return column.FromVector(ctx, toStandIn(values))
	}
	source.Retain()
	return column.Wrap(values, source.Release), nil
}

// addEmpty gives every buffer no bytes, not even a first offset, which Deephaven's Java reader would not skip.
func (e *encoder) addEmpty(t arrow.DataType) {
	e.nodes = append(e.nodes, [2]int{})
	for range t.Layout().Buffers {
		e.addBuffer(nil, nil)
	}
	if list, ok := t.(*arrow.ListType); ok {
		e.addEmpty(list.Elem())
	}
}

func (e *encoder) addArray(data arrow.ArrayData) error {
	switch id := data.DataType().ID(); {
	case id == arrow.LARGE_STRING || id == arrow.LARGE_BINARY || id == arrow.LARGE_LIST:
		return fault.Input("the cells of one record batch pass 2 GiB")
	case data.Len() == 0:
		e.addEmpty(data.DataType())
		return nil
	}
	e.nodes = append(e.nodes, [2]int{data.Len(), data.NullN()})
	for i, buffer := range data.Buffers() {
		if buffer == nil || i == 0 && data.NullN() == 0 {
			e.addBuffer(nil, nil)
			continue
		}
		if i == 1 && data.NullN() > 0 && data.Buffers()[0] != nil {
			markNulls(data)
		}
		e.addBuffer(buffer.Bytes(), data)
	}
	for _, child := range data.Children() {
		if err := e.addArray(child); err != nil {
			return err
		}
	}
	return nil
}

// markNulls writes the null sentinel where export has not, for readers that ignore the validity of numbers.
func markNulls(data arrow.ArrayData) {
	if id := data.DataType().ID(); id != arrow.DATE64 && id != arrow.TIMESTAMP {
		return
	}
	valid, values := data.Buffers()[0].Bytes(), arrow.GetData[int64](data.Buffers()[1].Bytes())
	for i := range data.Len() {
		if !bitutil.BitIsSet(valid, i) && values[i] != dtype.NullLong {
			values[i] = dtype.NullLong
		}
	}
}

func (e *encoder) addBuffer(bytes []byte, owner arrow.ArrayData) {
	padding := -len(bytes) & 7
	e.buffers = append(e.buffers, [2]int{e.size, len(bytes) + padding})
	e.size += len(bytes) + padding
	if len(bytes) <= copiedBytes {
		e.copied = append(e.copied, bytes...)
	} else {
		e.flush()
		e.body = append(e.body, lend(bytes, owner))
	}
	e.copied = append(e.copied, make([]byte, padding)...)
}

func (e *encoder) flush() {
	if len(e.copied) > 0 {
		e.body, e.copied = append(e.body, grpcmem.SliceBuffer(e.copied)), nil
	}
}

// loan is the pool that gRPC returns a lent buffer to once it is written.
type loan struct{ end func() }

func (l *loan) Get(size int) *[]byte { return new(make([]byte, size)) }
func (l *loan) Put(*[]byte)          { l.end() }

func lend(bytes []byte, owner arrow.ArrayData) grpcmem.Buffer {
	owner.Retain()
	l := &loan{end: sync.OnceFunc(owner.Release)}
	runtime.AddCleanup(l, func(end func()) { end() }, l.end) // a broken connection may drop its buffers unreturned
	return grpcmem.NewBuffer(new(unsafe.Slice(unsafe.SliceData(bytes), len(bytes))), l)
}

func (e *encoder) header(length int) []byte {
	b := flatbuffers.NewBuilder(128 + 16*(len(e.nodes)+len(e.buffers)))
	pairs := func(items [][2]int) flatbuffers.UOffsetT {
		b.StartVector(16, len(items), 8)
		for i := len(items) - 1; i >= 0; i-- {
			b.PlaceInt64(int64(items[i][1]))
			b.PlaceInt64(int64(items[i][0]))
		}
		return b.EndVector(len(items))
	}
	nodes, buffers := pairs(e.nodes), pairs(e.buffers)
	b.StartObject(3)
	b.PrependInt64Slot(0, int64(length), 0)
	b.PrependUOffsetTSlot(1, nodes, 0)
	b.PrependUOffsetTSlot(2, buffers, 0)
	batch := b.EndObject()
	b.StartObject(4)
	b.PrependInt64Slot(3, int64(e.size), 0)
	b.PrependUOffsetTSlot(2, batch, 0)
	b.PrependInt16Slot(0, metadataV5, 0)
	b.PrependByteSlot(1, framing.RecordBatchHeader, 0)
	b.Finish(b.EndObject())
	return b.FinishedBytes()
}
