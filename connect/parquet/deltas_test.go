package parquet

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"deephavengo/engine/exec"
	"deephavengo/engine/vec"
)

// FuzzDeltas wants the same values however they are asked for.
func FuzzDeltas(f *testing.F) {
	f.Add(append([]byte{16, 2, 40, 7, 3, 5, 47}, bytes.Repeat([]byte{9, 33, 1}, 80)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := vec.NewScratch(exec.New(nil))
		defer s.Close()
		var whole deltas
		if !whole.open(data) {
			return
		}
		inParts, at, got := whole, make([]int64, 20), make([]int64, 20)
		_, complete := whole.rest()
		enough := whole.unread >= len(at)
		sound := readDeltas(s, &whole, at)
		if sound != (readDeltas(s, &inParts, got[:11]) && readDeltas(s, &inParts, got[11:])) || sound && !slices.Equal(at, got) || complete && enough && !sound {
			t.Fatalf("%v at once, %v in parts", at, got)
		}
	})
}

// encodedFile has a column in each encoding that our writer does not use.
func encodedFile(t *testing.T) (contents []byte, path string) {
	e, types := format.Encodings, arrow.PrimitiveTypes
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "L", Type: types.Int64, Nullable: true}, {Name: "F", Type: types.Float32}, {Name: "B", Type: arrow.FixedWidthTypes.Boolean},
		{Name: "S", Type: arrow.BinaryTypes.String}, {Name: "P", Type: arrow.BinaryTypes.String},
	}, nil)
	rows, err := array.TableFromJSON(memory.DefaultAllocator, schema, []string{
		"[" + strings.Repeat(`{"L":5,"F":1,"B":true,"S":"ab","P":"abc"},{"L":null,"F":2,"B":false,"S":"","P":"abd"},`, 2) + `{"L":-9,"F":3,"B":true,"S":"c","P":""}]`,
	})
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	properties := format.NewWriterProperties(format.WithDictionaryDefault(false), format.WithStats(false),
		format.WithEncodingFor("L", e.DeltaBinaryPacked), format.WithEncodingFor("F", e.ByteStreamSplit), format.WithEncodingFor("B", e.RLE),
		format.WithEncodingFor("S", e.DeltaLengthByteArray), format.WithEncodingFor("P", e.DeltaByteArray))
	if err := pqarrow.WriteTable(rows, &file, rows.NumRows(), properties, pqarrow.DefaultWriterProps()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes(), filepath.Join(t.TempDir(), "t.parquet")
}
