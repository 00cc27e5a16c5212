package column

import (
	"fmt"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

func TestOverwrittenStringsAreFreed(t *testing.T) {
	store, s := NewStore(dtype.String), vec.NewScratch(exec.New(nil))
	defer store.Release()
	defer s.Close()
	const rows, cycles, width = 100, 400, 500
	keys := rowset.Run(0, rows)
	text := func(cycle, row int) string { return fmt.Sprintf("%*d", width, cycle*rows+row) }
	for cycle := range cycles {
		texts := make([]string, rows)
		for row := range texts {
			texts[row] = text(cycle, row)
		}
		if cycle == 0 {
			store.Add(s, keys, vec.Of(dtype.String, texts))
		} else if store.Set(s, keys, vec.Of(dtype.String, texts)); store.Read(s, keys, Previous).Get(7) != text(cycle-1, 7) {
			t.Fatalf("cycle %d: wrong previous value", cycle)
		}
		if store.Commit(rowset.Keys{}); s.Err() != nil || store.Read(s, keys, Current).Get(7) != text(cycle, 7) {
			t.Fatalf("cycle %d: wrong value; %v", cycle, s.Err())
		}
		s.Reset()
	}
	if size := store.Read(s, keys, Current).Dict.Size(); size > rows*cycles*width/8 {
		t.Fatalf("%d rows keep %d bytes", rows, size)
	}
}
