package arrowio_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

func TestExportThenImportInAnyBatches(t *testing.T) {
	enginetest.Run(t, 40, func(w *enginetest.World) {
		source := w.Source(enginetest.Kind(w.Rand.IntN(int(enginetest.Blink) + 1)))
		w.Step(3)
		whole, err := arrowio.Export(w.Ctx, source, arrowio.ExportOptions{})
		if err != nil {
			t.Fatal(err)
		}
		defer whole.Release()
		want := w.Read(source)
		w.Step(2) // the export must not follow
		cut := w.Rand.Int64N(whole.NumRows() + 1)
		batches := []arrow.RecordBatch{whole.NewSlice(0, cut), whole.NewSlice(cut, whole.NumRows())}
		imported := w.Keep(arrowio.Import(w.Ctx, whole.Schema(), batches, w.Rand.IntN(2) == 0))
		mem.ReleaseAll(batches)
		if diff := w.Read(imported).Diff(want); diff != "" {
			t.Fatal(diff)
		}
	})
}

func batchOf(t *testing.T, allocator memory.Allocator, as arrow.DataType, values string) arrow.RecordBatch {
	a, _, err := array.FromJSON(allocator, as, strings.NewReader(values))
	if err != nil {
		t.Fatal(err)
	}
	defer a.Release()
	return array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "A", Type: as}}, nil), []arrow.Array{a}, int64(a.Len()))
}

func TestBorrowedArraysLiveAsLongAsTheTable(t *testing.T) {
	w, allocator := enginetest.NewWorld(t, 0), memory.NewCheckedAllocator(memory.DefaultAllocator)
	w.Ctx.ChunkRows = 3
	batch := batchOf(t, allocator, arrow.PrimitiveTypes.Int64, "["+strings.Repeat("1,", 99)+"2]")
	imported, err := arrowio.Import(w.Ctx, batch.Schema(), []arrow.RecordBatch{batch, batch}, arrowio.Borrow)
	if batch.Release(); err != nil || allocator.CurrentAlloc() == 0 {
		t.Fatalf("nothing was borrowed: %v", err)
	}
	if rows := w.Read(imported).Rows; rows[99][0] != int64(2) || rows[100][0] != int64(1) || rows[199][0] != int64(2) {
		t.Errorf("got %v", rows)
	}
	imported.Release()
	allocator.AssertSize(t, 0)
}

func TestASentinelIsNeverNull(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	lists := batchOf(t, memory.DefaultAllocator, arrow.ListOf(arrow.PrimitiveTypes.Int16), "[[1, null], [-32768]]")
	if got := w.Keep(arrowio.Import(w.Ctx, lists.Schema(), []arrow.RecordBatch{lists}, arrowio.Copy)).Columns[0].Type(); got != dtype.ArrayOf(dtype.Int) {
		t.Errorf("got %v", got)
	}
	doubles := batchOf(t, memory.DefaultAllocator, arrow.PrimitiveTypes.Float64, "[-1.7976931348623157e308]")
	if _, err := arrowio.Import(w.Ctx, doubles.Schema(), []arrow.RecordBatch{doubles}, arrowio.Borrow); !errors.Is(err, fault.ErrInput) {
		t.Errorf("got %v", err)
	}
}

func TestStringsPastTheInternLimitThatGrowLonger(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	w.Ctx.ChunkRows, w.Ctx.Workers = 1000, 3
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	for i := range 5 * vec.InternLimit {
		if builder.Append(strconv.Itoa(i) + strings.Repeat("x", i/vec.InternLimit/4*60)); i%1000 == 0 {
			builder.AppendNull()
		}
	}
	texts := builder.NewArray()
	batch := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "A", Type: texts.DataType()}}, nil), []arrow.Array{texts}, int64(texts.Len()))
	back, err := arrowio.Export(w.Ctx, w.Keep(arrowio.Import(w.Ctx, batch.Schema(), []arrow.RecordBatch{batch}, arrowio.Copy)), arrowio.ExportOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer back.Release()
	if !array.Equal(back.Column(0), texts) {
		t.Error("the strings changed")
	}
}
