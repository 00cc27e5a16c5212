package source_test

import (
	"testing"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

func TestWriterRowsArriveInOrderWhileTheGraphTicks(t *testing.T) {
	const rows = 20_000
	g, ctx := graph.New(), exec.New(nil)
	w, err := source.NewWriter(g, []string{"N"}, []*dtype.Type{dtype.Long})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Table.Release()
	go func() {
		for n := range int64(rows) {
			if _, err := w.Write(n); err != nil {
				t.Error(err)
			}
		}
	}()
	s := vec.NewScratch(ctx)
	defer s.Close()
	for seen := 0; seen < rows; {
		if _, err := w.Table.Node().AwaitChange(ctx, -1); err != nil {
			t.Fatal(err)
		}
		leave, err := w.Table.Observe(ctx)
		if err != nil {
			t.Fatal(err)
		}
		if w.Table.Size() == seen {
			t.Fatalf("the wait ended with no row after the %d seen", seen)
		}
		fresh := w.Table.Columns[0].Read(s, rowset.Run(int64(seen), w.Table.Size()-seen), column.Current)
		for _, n := range vec.Values[int64](fresh) {
			if n != int64(seen) {
				t.Fatalf("row %d holds %d", seen, n)
			}
			seen++
		}
		leave()
	}
}
