package updateby

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/table"
)

var allKinds = append(slices.DeleteFunc(slices.Sorted(maps.Keys(kinds)), func(kind string) bool { return kind == "custom" }),
	"cum_count_where", "rolling_count_where", "rolling_formula")

// randomOperation is by ticks, or by the time column if there is one. Unit is a typical step of that.
func randomOperation(w *enginetest.World, t *table.Table, name, time string, unit int64) Operation {
	op := Operation{
		Kind: enginetest.Pick(w, allKinds...), Weight: enginetest.Pick(w, "I", "D"),
		OnNull: enginetest.Pick(w, Skip, Reset, Poison), OnNaN: enginetest.Pick(w, Skip, Reset, Poison),
		AfterNull: enginetest.Pick(w, GiveNull, GiveValue, GiveZero),
	}
	if w.Rand.IntN(4) == 0 || time == "" {
		unit = 1
	} else {
		op.Time = time
	}
	op.Decay = enginetest.Pick(w, 0.1, 3) * float64(unit)
	reach := enginetest.Pick(w, [][2]int64{{0, 0}, {1, 0}, {3, 0}, {20, 0}, {4, 2}, {0, 3}, {-2, 6}, {7, -3}, {2, -2}, {2, 30}}...)
	op.Rev, op.Fwd = reach[0]*unit, reach[1]*unit
	accepts := anything
	switch k, plain := kinds[op.Kind]; {
	case plain:
		accepts = k.accepts
	case strings.HasSuffix(op.Kind, "where"):
		op.Cols, op.Filters = []string{name}, bind.Filters("I > 0")
		return op
	default:
		op.Formula, op.Param = "(long)x.size()", "x"
	}
	for op.Cols == nil {
		source := enginetest.Pick(w, "X", "X", "Text", "Flag", "B", "S", "I", "F", "D", "D")
		at, _ := t.Lookup(source)
		if typ := t.Columns[at].Type(); accepts(typ) && (op.Kind != "cum_prod" || typ == dtype.Double || source == "F") {
			op.Cols = []string{name + " = " + source}
		}
	}
	return op
}

func checkRandom(w *enginetest.World, t *table.Table, time string, unit int64) {
	u := UpdateBy{By: enginetest.Pick(w, nil, []string{"Sym"}, []string{"Flag"}, []string{"Key", "Sym"})}
	for i := range 1 + w.Rand.IntN(4) {
		u.Ops = append(u.Ops, randomOperation(w, t, []string{"R", "L", "C", "R3"}[i], time, unit))
	}
	w.T.Logf("%+v", u)
	w.Check(enginetest.Query{Specs: []ops.Spec{u}, Inputs: []*table.Table{t}, Model: u.model})
	w.Step(6)
}

func TestByTicks(t *testing.T) {
	for kind := enginetest.Static; kind <= enginetest.Blink; kind++ {
		t.Run(fmt.Sprint("kind=", kind), func(t *testing.T) {
			enginetest.Run(t, 8, func(w *enginetest.World) {
				checkRandom(w, w.Source(kind), "", 0)
			})
		})
	}
}

func TestByTimeOfAppendedRows(t *testing.T) {
	enginetest.Run(t, 24, func(w *enginetest.World) {
		source := w.Source(enginetest.Pick(w, enginetest.Static, enginetest.AppendOnly, enginetest.AppendOnly))
		gappy := w.Apply(derive.UpdateView{Formulas: []string{"Gappy = isNull(B) ? NULL_LONG : epochNanos(Time)"}}, source)
		checkRandom(w, gappy, enginetest.Pick(w, "Time", "Gappy"), 1e9)
	})
}

// A sort makes any column a valid time. S is modified, and has nulls and ties.
func TestByTimeOfSortedRows(t *testing.T) {
	enginetest.Run(t, 36, func(w *enginetest.World) {
		timed := w.Apply(derive.UpdateView{Formulas: []string{enginetest.Pick(w, "T = (long)S", "T = Id")}}, w.AnySource())
		checkRandom(w, w.Apply(ordering.Sort{By: []string{"T"}}, timed), "T", 3)
	})
}
