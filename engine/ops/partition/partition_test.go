package partition_test

import (
	"slices"
	"testing"

	"deephavengo/engine/enginetest"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/ops/join"
	"deephavengo/engine/ops/merge"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/ops/partition"
	"deephavengo/engine/table"
)

func source(w *enginetest.World, kinds int) *table.Table {
	return w.Apply(derive.View{Formulas: []string{"Key", "Sym", "X", "I"}}, w.Source(enginetest.Kind(w.Rand.IntN(kinds))))
}

func constituents(w *enginetest.World, list *table.Table) []*table.Table {
	rows, err := list.InOrder(w.Ctx)
	w.Must(err)
	tables, err := table.Cells(w.Ctx, list.Columns[len(list.Columns)-1], rows)
	w.Must(err)
	w.T.Cleanup(func() { mem.ReleaseAll(tables) })
	return tables
}

func TestEachConstituentHasItsKeysRows(t *testing.T) {
	enginetest.Run(t, 30, func(w *enginetest.World) {
		parent, keyCount := source(w, int(enginetest.Blink)+1), w.Rand.IntN(3)
		spec := partition.By{By: parent.Names[:keyCount], Column: "T", DropEmpty: w.Rand.IntN(2) == 0}
		list, shadowed := w.Apply(spec, parent), map[*table.Table]bool{}
		w.Shadow(list)
		w.AfterEachStep(func() {
			all, listed, total := w.Read(parent), w.Read(list), 0
			for i, part := range constituents(w, list) {
				want := enginetest.Frame{Names: all.Names, Rows: slices.DeleteFunc(slices.Clone(all.Rows), func(row enginetest.Row) bool {
					return !slices.Equal(row[:keyCount], listed.Rows[i][:keyCount])
				})}
				w.Equal("a constituent against a filter", part, w.Read(part), want)
				if total += part.Size(); spec.DropEmpty && part.Size() == 0 {
					w.T.Fatal("an empty constituent stayed")
				}
				if !shadowed[part] && len(shadowed) < 4 {
					shadowed[part] = true
					w.Shadow(part)
				}
			}
			if total != len(all.Rows) {
				w.T.Fatalf("the constituents have %d rows of %d", total, len(all.Rows))
			}
		})
		w.Step(6)
	})
}

func TestTransformedConstituentsMerge(t *testing.T) {
	enginetest.Run(t, 30, func(w *enginetest.World) {
		parent := source(w, int(enginetest.Blink))
		steps := []ops.Spec{filter.Where{Filters: bind.Filters("X > -50")}, ordering.Sort{By: []string{"I"}}}
		list := w.Keep(ops.Chain(w.Ctx, w.Env, []ops.Spec{
			partition.By{By: []string{"Key"}, Column: "T", DropEmpty: w.Rand.IntN(2) == 0},
			partition.Transform{Columns: []string{"T"}, Func: func(ctx *exec.Context, parts ...*table.Table) (*table.Table, error) {
				return ops.Chain(ctx, w.Env, steps, parts...)
			}},
			filter.Where{Filters: bind.Filters("Key != 1")},
			ordering.Sort{By: []string{"Key"}},
		}, parent))
		merged := w.Apply(merge.Constituents{Column: "T"}, list, parent)
		w.Shadow(merged)
		w.Check(enginetest.Query{Specs: []ops.Spec{ordering.Sort{By: []string{"Sym"}}}, Inputs: []*table.Table{merged}})
		want := w.Keep(ops.Chain(w.Ctx, w.Env, []ops.Spec{
			filter.Where{Filters: bind.Filters("X > -50", "Key != 1")}, ordering.Sort{By: []string{"Key", "I"}},
		}, parent))
		w.AfterEachStep(func() { w.Equal("the merge against a sort", merged, w.Read(merged), w.Read(want)) })
		w.Step(6)
	})
}

func TestConstituentsThatMoveAndAreReplaced(t *testing.T) {
	enginetest.Run(t, 15, func(w *enginetest.World) {
		parts := w.Apply(partition.By{By: []string{"Key"}, Column: "T"}, w.Apply(ordering.Head{Rows: 6}, source(w, int(enginetest.Blink))))
		picks := w.Apply(derive.View{Formulas: []string{"Key"}}, w.Source(enginetest.Shuffled))
		list := w.Keep(ops.Chain(w.Ctx, w.Env, []ops.Spec{
			join.Natural{Columns: join.Columns{On: []string{"Key"}}}, filter.Where{Filters: bind.Filters("!isNull(T)")},
			partition.Transform{Columns: []string{"T"}, Func: func(ctx *exec.Context, parts ...*table.Table) (*table.Table, error) {
				return ops.Run(ctx, w.Env, derive.View{Formulas: []string{"X"}}, parts...)
			}},
		}, picks, parts))
		merged := w.Apply(merge.Constituents{Column: "T"}, list, w.Apply(derive.View{Formulas: []string{"X = 0.0"}}, picks))
		w.Shadow(merged)
		w.AfterEachStep(func() {
			want := enginetest.Frame{Names: merged.Names}
			for _, part := range constituents(w, list) {
				want.Rows = append(want.Rows, w.Read(part).Rows...)
			}
			w.Equal("the merge against its constituents", merged, w.Read(merged), want)
		})
		w.Step(6)
	})
}

func TestATickWakesOnlyTheConstituentsThatItTouches(t *testing.T) {
	w := enginetest.NewWorld(t, 3)
	parent := w.Source(enginetest.AppendOnly)
	list := w.Apply(partition.By{By: []string{"Id"}, Column: "T"}, parent)
	w.Step(8)
	parts := constituents(w, list)
	if len(parts) == 0 || len(parts) != parent.Size() {
		t.Fatalf("%d constituents for %d distinct keys", len(parts), parent.Size())
	}
	for _, part := range parts {
		if updates := part.Node().Stats().Updates; updates > 0 {
			t.Fatalf("a constituent that never changed ran %d times", updates)
		}
	}
}

func TestAConstituentOutlivesItsList(t *testing.T) {
	enginetest.Run(t, 10, func(w *enginetest.World) {
		parent := w.Source(enginetest.General)
		list, err := ops.Run(w.Ctx, w.Env, partition.By{By: []string{"Key"}, Column: "T"}, parent,
			w.Apply(derive.View{Formulas: []string{"Key = 3"}}, w.Keep(table.Flat(1, nil, nil, table.Describe("one row")), nil)))
		w.Must(err)
		three, want := constituents(w, list)[0], w.Apply(filter.Where{Filters: bind.Filters("Key == 3")}, parent)
		list.Release()
		w.AfterEachStep(func() { w.Equal("the constituent against a filter", three, w.Read(three), w.Read(want)) })
		w.Step(6)
	})
}
