package keys

import (
	"strconv"
	"testing"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// loaded returns a table that was assigned n strings, and their column. It checks that row i has the slot number(i).
func loaded(t *testing.T, ctx *exec.Context, n int, number func(row int) int) (*Table, column.Column) {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = strconv.Itoa(number(i))
	}
	c, err := column.FromVector(ctx, vec.Of(dtype.String, texts))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Release)
	table, _ := For([]column.Column{c})
	t.Cleanup(table.Free)
	slots, err := table.Assign(ctx, []column.Column{c}, rowset.Run(0, n))
	if err != nil {
		t.Fatal(err)
	}
	defer slots.Free()
	for i, slot := range slots.Values {
		if int(slot) != number(i) {
			t.Fatalf("row %d has slot %d, not %d", i, slot, number(i))
		}
	}
	return table, c
}

func TestAFewRowsAfterARemovalDoNotCacheALargeDictionary(t *testing.T) {
	ctx := exec.New(nil)
	table, c := loaded(t, ctx, 4000, func(row int) int { return row % 1000 })
	if !table.text.codes.inUse.Load() {
		t.Fatal("the load did not cache the dictionary")
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	table.Remove(0)
	table.Find(s, []vec.Vector{c.Read(s, rowset.Run(0, fewestBatched), column.Current)}, fewestBatched)
	if table.text.codes.inUse.Load() {
		t.Error("a few rows made a cache of the whole dictionary")
	}
}

func TestLongRunsOfNewKeysDoNotGrowTheTable(t *testing.T) {
	ctx := exec.New(nil)
	ctx.Workers, ctx.ChunkRows = 2, 4
	table, _ := loaded(t, ctx, 6000, func(row int) int { return row / 1500 })
	if table.hash.limit > 2*mostPendingChunks*ctx.ChunkRows {
		t.Errorf("there is room for %d keys, to hold %d", table.hash.limit, table.Len())
	}
}
