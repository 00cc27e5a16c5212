package merge_test

import (
	"errors"
	"slices"
	"testing"

	"deephavengo/engine/enginetest"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/ops/merge"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/table"
)

func concatenated(inputs ...enginetest.Frame) enginetest.Frame {
	out := enginetest.Frame{Names: inputs[0].Names}
	for _, in := range inputs {
		for _, row := range in.Rows {
			aligned := make(enginetest.Row, len(row))
			for i, name := range out.Names {
				aligned[i] = row[in.Index(name)]
			}
			out.Rows = append(out.Rows, aligned)
		}
	}
	return out
}

func narrow(w *enginetest.World, source *table.Table) *table.Table {
	return w.Apply(derive.View{Formulas: enginetest.Pick(w, []string{"X", "Sym", "I"}, []string{"I", "X", "Sym"})}, source)
}

func TestMergeOfEveryKind(t *testing.T) {
	enginetest.Run(t, 40, func(w *enginetest.World) {
		var inputs []*table.Table
		for range 1 + w.Rand.IntN(3) {
			in := narrow(w, w.Source(enginetest.Kind(w.Rand.IntN(int(enginetest.Blink)))))
			inputs = append(inputs, enginetest.Pick(w, in, in, w.Apply(filter.Where{Filters: bind.Filters("X > 0")}, in)))
		}
		if w.Rand.IntN(3) == 0 {
			inputs = append(inputs, inputs[0])
		}
		merged := w.Check(enginetest.Query{Specs: []ops.Spec{merge.Merge{}}, Inputs: inputs, Model: concatenated})
		for _, spec := range []ops.Spec{
			ordering.Sort{By: []string{"Sym"}}, filter.Where{Filters: bind.Filters("X > X_[i - 1]")}, merge.Flatten{},
		} {
			w.Check(enginetest.Query{Specs: []ops.Spec{spec}, Inputs: []*table.Table{merged}})
		}
		w.Step(5)
	})
}

func TestMergedBlinkTablesShowEachRowOnce(t *testing.T) {
	enginetest.Run(t, 10, func(w *enginetest.World) {
		inputs := []*table.Table{narrow(w, w.Source(enginetest.Blink)), narrow(w, w.Source(enginetest.Blink))}
		merged := w.Apply(merge.Merge{}, inputs...)
		w.Shadow(merged)
		for range 6 {
			before := []enginetest.Frame{w.Read(inputs[0]), w.Read(inputs[1])}
			w.Step(1)
			fresh := []enginetest.Frame{w.Read(inputs[0]), w.Read(inputs[1])}
			unchanged := []bool{fresh[0].Diff(before[0]) == "", fresh[1].Diff(before[1]) == ""}
			for i := range fresh {
				if unchanged[i] {
					fresh[i].Rows = nil
				}
			}
			if slices.Contains(unchanged, false) {
				w.Equal("the merge against the new rows", merged, w.Read(merged), concatenated(fresh...))
			}
		}
	})
}

func TestDifferentColumnsAreRefused(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	source := w.Source(enginetest.General)
	first := w.Apply(derive.View{Formulas: []string{"X", "I"}}, source)
	for _, formulas := range [][]string{{"X"}, {"X", "I", "L"}, {"X", "I = L"}} {
		if _, err := ops.Run(w.Ctx, w.Env, merge.Merge{}, first, w.Apply(derive.View{Formulas: formulas}, source)); !errors.Is(err, fault.ErrInput) {
			t.Errorf("%v gave %v", formulas, err)
		}
	}
}
