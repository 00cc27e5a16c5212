package grouped_test

import (
	"errors"
	"slices"
	"testing"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/exec"
	"deephavengo/engine/keys"
	"deephavengo/engine/ops/join/grouped"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// The joins' tests have small buckets. Here they pass every size at which they change their form.
func TestLargeBucketsStaySorted(t *testing.T) {
	enginetest.Run(t, 8, func(w *enginetest.World) {
		w.Ctx.ChunkRows, w.Env.Graph.Tuning.ChunkRows = 1000, 1000
		next, disorder := 0, enginetest.Pick(w, 1, 50, 5000)
		batch := func(n int) *table.Table {
			rows := make([]enginetest.Row, n)
			for i := range rows {
				rows[i], next = enginetest.Row{int32(next / 3000 * w.Rand.IntN(2)), int64(next/2 + w.Rand.IntN(disorder))}, next+1
			}
			return w.Table([]string{"K", "T"}, []*dtype.Type{dtype.Int, dtype.Long}, rows...)
		}
		input, err := source.NewInputFrom(w.Ctx, w.Env.Graph, batch(w.Rand.IntN(500)), nil)
		w.Must(err)
		parent := w.Keep(input.Table, nil)
		if w.Rand.IntN(2) == 0 {
			parent = w.Apply(ordering.Tail{Rows: 2500}, parent)
		}
		rows, slots := follow(w, parent)
		for range 10 {
			w.Must(input.Add(w.Ctx, batch(w.Rand.IntN(2000))))
			w.Step(1)
			verify(w, parent, rows, slots)
		}
	})
}

func follow(w *enginetest.World, parent *table.Table) (*grouped.Rows, *keys.Table) {
	slots, err := keys.For(parent.Columns[:1])
	w.Must(err)
	rows, err := grouped.New(w.Ctx, parent, slots, grouped.Layout{Key: []int{0}, Stamp: []int{1}})
	w.Must(err)
	w.T.Cleanup(slots.Free)
	w.T.Cleanup(rows.Free)
	w.T.Cleanup(table.Listen(table.Listener{OnUpdate: func(ctx *exec.Context) error {
		defer grouped.Sides{rows}.Settle()
		return errors.Join(rows.Prepare(ctx), rows.Apply(ctx))
	}}, parent))
	return rows, slots
}

func verify(w *enginetest.World, parent *table.Table, rows *grouped.Rows, slots *keys.Table) {
	s := vec.NewScratch(w.Ctx)
	defer s.Close()
	all, want := parent.Rows.Chunk(s, 0, parent.Size()), map[int32][][2]int64{}
	stamps := vec.Values[int64](parent.Columns[1].Read(s, all, column.Current))
	for i, slot := range rows.Find(s, all, column.Current) {
		want[slot] = append(want[slot], [2]int64{stamps[i], all.At(i)})
	}
	if len(want) != slots.Len() {
		w.T.Fatalf("%d slots for %d keys", slots.Len(), len(want))
	}
	for slot, entries := range want {
		slices.SortFunc(entries, func(a, b [2]int64) int { return slices.Compare(a[:], b[:]) })
		if !slices.EqualFunc(rows.Bucket(slot).AppendAll(nil), entries, func(key int64, e [2]int64) bool { return key == e[1] }) {
			w.T.Fatalf("slot %d has other rows than the table, or has them out of order", slot)
		}
	}
}
