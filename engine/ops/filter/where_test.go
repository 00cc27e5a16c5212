package filter_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"deephavengo/engine/enginetest"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/table"
)

type row struct {
	x, before float64
	sym       any
}

var cases = []struct {
	filters []bind.Filter
	passes  func(r row) bool
}{
	{nil, func(row) bool { return true }},
	{bind.Filters("X > 0", "Sym != `A`", "X < 100"), func(r row) bool { return r.x > 0 && r.sym != "A" && r.x < 100 }},
	{bind.Filters("Sym != null", "Sym.length() > 1", "X > -50"), func(r row) bool { return r.sym == "AB" && r.x > -50 }},
	{bind.Filters("Sym != null", "Length == 2"), func(r row) bool { return r.sym == "AB" }},
	{bind.Filters("X > X_[i - 1]"), func(r row) bool { return r.x > r.before }},
	{[]bind.Filter{{Any: bind.Filters("Sym = null", "Sym.isEmpty() && X > 0")}}, func(r row) bool { return r.sym == nil || r.sym == "" && r.x > 0 }},
	{[]bind.Filter{{Not: &bind.Filter{Text: "Sym = `B` && X > 0", Serial: true}}}, func(r row) bool { return r.sym != "B" || r.x <= 0 }},
}

func TestWhereOnEveryKind(t *testing.T) {
	enginetest.Run(t, 24, func(w *enginetest.World) {
		source := w.Source(enginetest.Kind(w.Rand.IntN(int(enginetest.Blink) + 1)))
		source = w.Apply(derive.View{Formulas: []string{"Id", "X", "Sym"}}, source)
		for _, c := range cases {
			specs := []ops.Spec{
				derive.UpdateView{Formulas: []string{"Length = Sym.length()"}}, filter.Where{Filters: c.filters},
				derive.DropColumns{Columns: []string{"Length"}},
			}
			w.Check(enginetest.Query{Specs: specs, Inputs: []*table.Table{source}, Model: func(inputs ...enginetest.Frame) enginetest.Frame {
				out, before := inputs[0], -1e300
				out.Rows = slices.DeleteFunc(slices.Clone(out.Rows), func(values enginetest.Row) bool {
					r := row{values[1].(float64), before, values[2]}
					before = r.x
					return !c.passes(r)
				})
				return out
			}})
		}
		w.Step(6)
	})
}

func TestATestThatRejectsNothingRunsLast(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	w.Ctx.ChunkRows = 256
	numbers := w.Apply(derive.Update{Formulas: []string{"X = ii"}}, w.Keep(table.Flat(50_000, nil, nil, table.Describe("rows")), nil))
	for _, texts := range [][]string{{"sin(X) < 2", "X < 0"}, {"X < 0", "sin(X) < 2"}} {
		notes := w.Apply(filter.Where{Filters: bind.Filters(texts...)}, numbers).Plan.Notes
		if !strings.HasPrefix(notes[0], "filter 1: X < 0") {
			t.Errorf("%v ran as %v", texts, notes)
		}
	}
}

// A filtered static table has its rows as bits, from which select packs and by which later columns are ranked.
func TestFilteredRowsArePackedAndRanked(t *testing.T) {
	enginetest.Run(t, 8, func(w *enginetest.World) {
		const rows = 3000
		every := enginetest.Pick(w, 2, 7, 40)
		result := w.Read(w.Keep(ops.Chain(w.Ctx, w.Env, []ops.Spec{
			derive.Update{Formulas: []string{"L = ii", "I = i % 5 == 0 ? null : i", "B = (byte)(i % 100)", "S = `s` + i % 9"}},
			filter.Where{Filters: bind.Filters(fmt.Sprint("L * L % 1009 % ", every, " == 1"))},
			derive.Update{Formulas: []string{"Twice = 2 * L"}},
			filter.Where{Filters: bind.Filters("L % 3 > 0 && (L < 1000 || L > 2000)")},
			derive.Select{},
		}, w.Keep(table.Flat(rows, nil, nil, table.Describe("rows")), nil))))
		want := enginetest.Frame{Names: result.Names}
		for n := range rows {
			values := enginetest.Row{int64(n), int32(n), int8(n % 100), fmt.Sprint("s", n%9), int64(2 * n)}
			if n%5 == 0 {
				values[1] = nil
			}
			if n*n%1009%every == 1 && n%3 > 0 && (n < 1000 || n > 2000) {
				want.Rows = append(want.Rows, values)
			}
		}
		if difference := result.Diff(want); difference != "" {
			w.T.Fatal(difference)
		}
	})
}
