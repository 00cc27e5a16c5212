package derive_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"deephavengo/engine/enginetest"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/table"
)

func everyMethod(formulas ...string) []ops.Spec {
	f := derive.Formulas{Formulas: formulas}
	return []ops.Spec{derive.Update(f), derive.Select(f), derive.UpdateView(f), derive.View(f), derive.LazyUpdate(f)}
}

// check verifies formulas under a random method. model gives the values of the named columns in one row.
func check(w *enginetest.World, source *table.Table, formulas, names []string, model func(in enginetest.Frame, row int) enginetest.Row) {
	spec := enginetest.Pick(w, everyMethod(formulas...)...)
	w.Shadow(w.Apply(spec, source))
	w.Check(enginetest.Query{
		Specs: []ops.Spec{spec, derive.View{Formulas: names}}, Inputs: []*table.Table{source},
		Model: func(inputs ...enginetest.Frame) enginetest.Frame {
			out := enginetest.Frame{Names: names}
			for row := range inputs[0].Rows {
				out.Rows = append(out.Rows, model(inputs[0], row))
			}
			return out
		},
	})
}

func at(f enginetest.Frame, name string, row int) any {
	if row < 0 || row >= len(f.Rows) {
		return nil
	}
	return f.Rows[row][f.Index(name)]
}

func TestFormulasSeeEarlierOnes(t *testing.T) {
	enginetest.Run(t, 20, func(w *enginetest.World) {
		formulas := []string{"Y = X * 2", "Copy = Sym", "X = Y + Id", "Named = isNull(Sym) ? `none` : Sym + `!`", "Y = X - 1", "N = null"}
		check(w, w.AnySource(), formulas, []string{"Y", "Copy", "Named", "N"}, func(in enginetest.Frame, row int) enginetest.Row {
			named := "none"
			if sym, ok := at(in, "Sym", row).(string); ok {
				named = sym + "!"
			}
			return enginetest.Row{at(in, "X", row).(float64)*2 + float64(at(in, "Id", row).(int64)) - 1, at(in, "Sym", row), named, nil}
		})
		w.Step(6)
	})
}

func TestOffsetsTickOnEveryKind(t *testing.T) {
	enginetest.Run(t, 36, func(w *enginetest.World) {
		source := w.Source(enginetest.Kind(w.Rand.IntN(int(enginetest.Blink) + 1)))
		formulas := []string{"Before = X_[i - 1]", "After = Sym_[i + 2]", "Far = I_[ii - 7]", "Again = After_[i - 1]"}
		check(w, source, formulas, []string{"Before", "After", "Far", "Again"}, func(in enginetest.Frame, row int) enginetest.Row {
			again := at(in, "Sym", row+1)
			if row == 0 {
				again = nil
			}
			return enginetest.Row{at(in, "X", row-1), at(in, "Sym", row+2), at(in, "I", row-7), again}
		})
		w.Step(6)
	})
}

func TestPositionsAndWholeColumns(t *testing.T) {
	enginetest.Run(t, 12, func(w *enginetest.World) {
		source := w.Source(enginetest.Pick(w, enginetest.Static, enginetest.AppendOnly, enginetest.Blink))
		check(w, source, []string{"P = i", "Q = ii"}, []string{"P", "Q"}, func(_ enginetest.Frame, row int) enginetest.Row {
			return enginetest.Row{int32(row), int64(row)}
		})
		source = w.Source(enginetest.Pick(w, enginetest.Static, enginetest.Blink))
		check(w, source, []string{"First = X_[0]", "N = X_.size()"}, []string{"First", "N"}, func(in enginetest.Frame, _ int) enginetest.Row {
			return enginetest.Row{at(in, "X", 0), int64(len(in.Rows))}
		})
		w.Step(5)
	})
}

func TestUnstableInputsAreRefused(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	for text, reason := range map[string]string{"Y = i": "position can change", "Y = k": "key can pass", "Y = X_[0]": "every row"} {
		_, err := ops.Run(w.Ctx, w.Env, derive.Update{Formulas: []string{"Z = X + 1", text}}, w.Source(enginetest.General))
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestRandomColumnsAgreeOnEveryRead(t *testing.T) {
	enginetest.Run(t, 20, func(w *enginetest.World) {
		result := w.Apply(enginetest.Pick(w, everyMethod("R = random() + X", "Next = R + 1")...), w.AnySource())
		w.Shadow(result)
		w.AfterEachStep(func() {
			f := w.Read(result)
			w.Equal("a second read", result, w.Read(result), f)
			for row := range f.Rows {
				if at(f, "R", row).(float64)+1 != at(f, "Next", row) {
					w.T.Fatalf("row %d is %v", row, f.Rows[row])
				}
			}
		})
		w.Step(4)
	})
}

func TestViewsOfViewsDoNotDoubleTheWork(t *testing.T) {
	w := enginetest.NewWorld(t, 2)
	formulas := []string{"A = 1L", "B = 1L"}
	for range 40 {
		formulas = append(formulas, "A = A + B", "B = A + B")
	}
	result := w.Apply(derive.View{Formulas: formulas}, w.Keep(table.Flat(1, nil, nil, table.Describe("one row")), nil))
	if got := w.Read(result).Rows[0][1]; got != int64(61305790721611591) {
		t.Fatalf("the 82nd Fibonacci number is %v", got)
	}
}

func TestColumnsAreDroppedRenamedAndMoved(t *testing.T) {
	enginetest.Run(t, 6, func(w *enginetest.World) {
		result := w.Check(enginetest.Query{Inputs: []*table.Table{w.AnySource()}, Specs: []ops.Spec{
			derive.View{Formulas: []string{"Id", "X", "Sym", "I", "D"}},
			derive.RenameColumns{Columns: []string{"X = I", "I = X"}},
			derive.MoveColumns{Index: 1, Columns: []string{"E = D"}},
			derive.DropColumns{Columns: []string{"Sym"}},
			derive.Select{},
		}})
		if want := []string{"Id", "E", "I", "X"}; !slices.Equal(result.Names, want) {
			w.T.Fatalf("the columns are %v, want %v", result.Names, want)
		}
		w.Step(5)
	})
}
