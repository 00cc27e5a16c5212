package arrowio

import (
	"runtime"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// nestedTypes maps the column type of structs, maps and the like to their Arrow type.
var nestedTypes sync.Map

func nestedType(from arrow.DataType) *dtype.Type {
	t := dtype.Opaque(from.String())
	nestedTypes.LoadOrStore(t, from)
	return t
}

func arrowTypeOf(t *dtype.Type) (as arrow.DataType, nested bool) {
	stored, nested := nestedTypes.Load(t)
	as, _ = stored.(arrow.DataType)
	return as, nested
}

// IsNested reports whether t stands for an Arrow type that formulas cannot look into. Its cells print as JSON.
func IsNested(t *dtype.Type) bool {
	_, nested := arrowTypeOf(t)
	return nested
}

// nestedArray keeps an array until the collector finds no cell of it.
type nestedArray struct{ arrow.Array }

// nestedCell is a value that formulas cannot look into. It leaves the engine as it came.
type nestedCell struct {
	of  *nestedArray
	row int
}

func (c nestedCell) String() string { return c.of.ValueStr(c.row) }

// GoString makes equal cells equal as keys.
func (c nestedCell) GoString() string { return c.String() }

func nestedBoxer(a arrow.Array) func(row int) any {
	held := &nestedArray{mem.Retained(a)}
	runtime.AddCleanup(held, arrow.Array.Release, a)
	return func(row int) any { return nestedCell{held, row} }
}

// gatherNested joins the runs of cells that lie side by side in their arrays.
func (e *exporter) gatherNested(as arrow.DataType) (arrow.ArrayData, error) {
	runs := []arrow.Array{array.MakeArrayOfNull(Allocator{}, as, 0)}
	defer func() { mem.ReleaseAll(runs) }()
	cells := vec.Values[any](e.values)
	for lo, hi := 0, 1; lo < len(cells); lo, hi = hi, hi+1 {
		if err := e.ctx.Err(); err != nil {
			return nil, err
		}
		first, present := cells[lo].(nestedCell)
		for hi < len(cells) && (present && cells[hi] == nestedCell{first.of, first.row + hi - lo} || !present && cells[hi] == nil) {
			hi++
		}
		if present {
			runs = append(runs, array.NewSlice(first.of.Array, int64(first.row), int64(first.row+hi-lo)))
		} else {
			runs = append(runs, array.MakeArrayOfNull(Allocator{}, as, hi-lo))
		}
	}
	joined, err := array.Concatenate(runs[min(1, len(runs)-1):], Allocator{})
	if err != nil {
		return nil, err
	}
	defer joined.Release()
	return pinned(joined.Data()), nil
}

// pinned returns the same array in buffers that may be handed to C.
func pinned(data arrow.ArrayData) *array.Data {
	buffers, children := make([]*memory.Buffer, len(data.Buffers())), make([]arrow.ArrayData, len(data.Children()))
	defer memory.ReleaseBuffers(buffers)
	defer mem.ReleaseAll(children)
	for i, buffer := range data.Buffers() {
		if buffer != nil {
			buffers[i] = lend(buffer.Bytes(), mem.Retained(buffer).Release)
		}
	}
	for i, child := range data.Children() {
		children[i] = pinned(child)
	}
	if data.DataType().ID() != arrow.DICTIONARY {
		return array.NewData(data.DataType(), data.Len(), buffers, children, data.NullN(), data.Offset())
	}
	entries := pinned(data.Dictionary())
	defer entries.Release()
	return array.NewDataWithDictionary(data.DataType(), data.Len(), buffers, data.NullN(), data.Offset(), entries)
}
