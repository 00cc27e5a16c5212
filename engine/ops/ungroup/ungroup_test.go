package ungroup_test

import (
	"errors"
	"slices"
	"testing"

	et "deephavengo/engine/enginetest"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/ops/ungroup"
	"deephavengo/engine/table"
)

func model(inputs ...et.Frame) et.Frame {
	result := et.Frame{Names: inputs[0].Names}
	for _, row := range inputs[0].Rows {
		numbers, _ := row[1].(et.Row)
		for i := range numbers {
			spread := slices.Clone(row)
			spread[1], spread[2] = numbers[i], row[2].(et.Row)[i]
			result.Rows = append(result.Rows, spread)
		}
	}
	return result
}

func TestUngroupMatchesItsModel(t *testing.T) {
	et.Run(t, 50, func(w *et.World) {
		arrays := w.Apply(derive.View{Formulas: []string{
			"X",
			"Numbers = isNull(Key) ? null : Key < 0 ? new int[0] : Key < 3 ? new int[]{I} : new int[]{I, Key, 7}",
			"Texts = Key < 0 ? null : Key < 3 ? new String[]{Sym} : new String[]{Text, Sym, `z`}",
		}}, w.Source(et.Pick(w, et.Static, et.AppendOnly, et.AddOnly, et.General, et.Shuffled, et.Shuffled, et.Blink)))
		result := w.Check(et.Query{Specs: []ops.Spec{ungroup.Ungroup{}}, Inputs: []*table.Table{arrays}, Model: model})
		w.Check(et.Query{Specs: []ops.Spec{filter.Where{Filters: bind.Filters("Numbers > 0")}}, Inputs: []*table.Table{result}})
		w.Step(7)
	})
}

func TestUngroupRefusesUnequalArraysAndScalars(t *testing.T) {
	w := et.NewWorld(t, 0)
	arrays := w.Apply(derive.View{Formulas: []string{"A = new int[2]", "B = new int[3]", "C = 1"}}, w.Table(nil, nil, et.Row{}))
	for _, columns := range [][]string{nil, {"C"}, {"Missing"}} {
		if _, err := ops.Run(w.Ctx, w.Env, ungroup.Ungroup{Columns: columns}, arrays); !errors.Is(err, fault.ErrInput) {
			t.Errorf("ungrouping %v gave %v", columns, err)
		}
	}
}

func TestNullFillPadsTheShorterArrays(t *testing.T) {
	padded := func(inputs ...et.Frame) et.Frame {
		result := et.Frame{Names: inputs[0].Names}
		for _, row := range inputs[0].Rows {
			numbers, _ := row[1].(et.Row)
			texts, _ := row[2].(et.Row)
			n := max(len(numbers), len(texts))
			numbers, texts = slices.Concat(numbers, make(et.Row, n)), slices.Concat(texts, make(et.Row, n))
			for i := range n {
				result.Rows = append(result.Rows, et.Row{row[0], numbers[i], texts[i]})
			}
		}
		return result
	}
	et.Run(t, 30, func(w *et.World) {
		arrays := w.Apply(derive.View{Formulas: []string{
			"X",
			"Numbers = isNull(Key) ? null : Key < 3 ? new int[]{I} : new int[]{I, Key, 7}",
			"Texts = I % 3 == 0 ? null : I % 3 == 1 ? new String[0] : new String[]{Text, Sym}",
		}}, w.Source(et.Pick(w, et.Static, et.AppendOnly, et.General, et.Shuffled, et.Blink)))
		w.Check(et.Query{Specs: []ops.Spec{ungroup.Ungroup{NullFill: true}}, Inputs: []*table.Table{arrays}, Model: padded})
		w.Step(7)
	})
}
