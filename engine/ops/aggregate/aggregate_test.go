package aggregate_test

import (
	"fmt"
	"slices"
	"testing"

	"deephavengo/engine/dtype"
	et "deephavengo/engine/enginetest"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/ops/stream"
	"deephavengo/engine/ops/ungroup"
	"deephavengo/engine/table"
)

var (
	numbers    = []string{"X", "B", "C", "S", "I", "L", "F", "D"}
	anyColumn  = append([]string{"Sym", "Text", "Flag", "Id"}, numbers...)
	ofNumbers  = []string{"sum", "abs_sum", "avg", "var", "std", "weighted_sum", "weighted_avg"}
	ofAnything = []string{
		"min", "max", "pct", "first", "last", "sorted_first", "sorted_last", "count_distinct", "distinct", "unique", "group",
		"count", "count_where",
	}
)

func randomKeys(w *et.World) []string {
	return et.Pick(w, nil, []string{"Sym"}, []string{"Key"}, []string{"Sym", "Key"}, []string{"Text"}, []string{"D", "Flag"}, []string{"Time"})
}

func randomSpec(w *et.World) aggregate.By {
	spec := aggregate.By{By: randomKeys(w)}
	for i := range et.Pick(w, 1, 2, 8) {
		kind, columns := et.Pick(w, slices.Concat(ofNumbers, ofAnything)...), anyColumn
		if slices.Contains(ofNumbers, kind) {
			columns = numbers
		}
		a := aggregate.Aggregation{
			Kind: kind, Columns: []string{fmt.Sprintf("R%d=%s", i, et.Pick(w, columns...))}, Other: et.Pick(w, columns...),
			Nulls: et.Pick(w, false, true), Average: et.Pick(w, false, true), Percentile: et.Pick(w, 0, 0.3, 0.5, 0.5, 1),
		}
		if kind == "count" || kind == "count_where" {
			a.Columns, a.Filters = []string{fmt.Sprint("R", i)}, bind.Filters(et.Pick(w, "X > 0", "X > 0 && random() < 2"))
		}
		if kind == "weighted_sum" && a.Other == "L" {
			a.Other = "I" // the model's doubles do not wrap
		}
		spec.Aggregations = append(spec.Aggregations, a)
	}
	return spec
}

func check(w *et.World, spec ops.Spec, parent *table.Table, model func(...et.Frame) et.Frame) *table.Table {
	return w.Check(et.Query{Specs: []ops.Spec{spec}, Inputs: []*table.Table{parent}, Model: model, Unordered: parent.Live() && !parent.AppendOnly})
}

func TestAggregationsMatchTheirModel(t *testing.T) {
	et.Run(t, 60, func(w *et.World) {
		source, spec := w.AnySource(), randomSpec(w)
		check(w, spec, source, model(spec))
		w.Step(7)
	})
}

func TestBlinkRowsCountForEver(t *testing.T) {
	et.Run(t, 40, func(w *et.World) {
		blink, spec := w.Source(et.Blink), randomSpec(w)
		history, result := w.Apply(stream.ToAppendOnly{}, blink), w.Apply(spec, blink)
		w.Shadow(result)
		w.AfterEachStep(func() { w.Equal("against all rows so far", result, w.Read(result), model(spec)(w.Read(history))) })
		w.Step(7)
	})
}

func of(kind string, columns ...string) aggregate.Aggregation {
	return aggregate.Aggregation{Kind: kind, Columns: columns}
}

func by(keys []string, aggregations ...aggregate.Aggregation) aggregate.By {
	return aggregate.By{Aggregations: aggregations, By: keys}
}

func TestAggregationsOfAggregationsAndSorts(t *testing.T) {
	et.Run(t, 15, func(w *et.World) {
		latest := check(w, aggregate.AllBy{Aggregation: of("last"), By: []string{"Text"}}, w.AnySource(), nil)
		sorted := w.Apply(ordering.Sort{By: []string{"X"}}, latest)
		spec := randomSpec(w)
		check(w, spec, sorted, model(spec))
		w.Step(6)
	})
}

func TestEmptyGroupsArePreserved(t *testing.T) {
	et.Run(t, 15, func(w *et.World) {
		source, spec := w.Source(et.Pick(w, et.Static, et.AppendOnly, et.General, et.Shuffled)), randomSpec(w)
		spec.By, spec.PreserveEmpty = []string{"Key"}, true
		spec.Aggregations = append(spec.Aggregations, of("count", "N"))
		initial := w.Table([]string{"Key"}, []*dtype.Type{dtype.Int}, et.Row{int32(99)}, et.Row{int32(1)}, et.Row{int32(99)})
		result, seen := w.Apply(spec, source, initial), et.Row{int32(99), int32(1)}
		w.Shadow(result)
		w.AfterEachStep(func() {
			got := w.Read(result)
			keys := valuesIn(got, got.Rows, "Key")
			if !slices.Equal(keys[:len(seen)], seen) {
				w.T.Fatalf("the keys %v do not start with %v", keys, seen)
			}
			seen, got.Rows = keys, slices.DeleteFunc(got.Rows, func(row et.Row) bool { return row[len(row)-1] == int64(0) })
			w.Equal("the groups with rows", result, got.Canonical(), model(spec)(w.Read(source)).Canonical())
		})
		w.Step(6)
	})
}

func TestFormulasSeeKeysAndVectors(t *testing.T) {
	et.Run(t, 10, func(w *et.World) {
		spec := by([]string{"Key"},
			aggregate.Aggregation{Kind: "formula", Formula: "I = I[0]"}, of("sum", "S=I"),
			aggregate.Aggregation{Kind: "formula", Formula: "len(Key)", Parameter: "Key", Columns: []string{"N=X"}},
			aggregate.Aggregation{Kind: "formula", Formula: "Same = Key"})
		check(w, spec, w.AnySource(), model(by(spec.By, of("first", "I=I"), of("sum", "S=I"), of("count", "N"), of("first", "Same=Key"))))
		w.Step(6)
	})
}

func TestSelectDistinct(t *testing.T) {
	et.Run(t, 10, func(w *et.World) {
		check(w, aggregate.SelectDistinct{Formulas: []string{"Sym", "Flag"}}, w.AnySource(), model(by([]string{"Sym", "Flag"})))
		w.Step(6)
	})
}

func TestHeadAndTailOfEachGroup(t *testing.T) {
	et.Run(t, 30, func(w *et.World) {
		keys, n, head := et.Pick(w, []string{"Sym"}, []string{"Sym", "Key"}), et.Pick(w, 1, 3, 1000), et.Pick(w, false, true)
		columns := append(slices.Clone(keys), et.Pick(w, nil, []string{"Text", "X"})...)
		var spec ops.Spec = aggregate.TailBy{NumRows: n, By: keys}
		if head {
			spec = aggregate.HeadBy{NumRows: n, By: keys}
		}
		check(w, spec, w.Apply(derive.View{Formulas: columns}, w.AnySource()), func(inputs ...et.Frame) et.Frame {
			result := et.Frame{Names: columns}
			for _, rows := range split(inputs[0], keys) {
				if kept := min(n, len(rows)); head {
					result.Rows = append(result.Rows, rows[:kept]...)
				} else {
					result.Rows = append(result.Rows, rows[len(rows)-kept:]...)
				}
			}
			return result
		})
		w.Step(6)
	})
}

func TestUngroupingSortedGroups(t *testing.T) {
	et.Run(t, 10, func(w *et.World) {
		grouped := w.Apply(by([]string{"Key"}, of("group", "Text", "D"), of("sum", "X")), w.AnySource())
		sorted := w.Apply(ordering.Sort{By: []string{"X"}}, grouped)
		w.Check(et.Query{Specs: []ops.Spec{ungroup.Ungroup{}}, Inputs: []*table.Table{sorted}})
		w.Step(6)
	})
}

// Small chunks make a few hundred rows enough for the grids and shared slots that large tables get.
func TestLargeStaticTablesMatchTheirModel(t *testing.T) {
	et.Run(t, 60, func(w *et.World) {
		source := w.Source(et.AppendOnly)
		for source.Size() < 600 {
			w.Step(1)
		}
		w.Ctx.ChunkRows = et.Pick(w, 2, 3, 4, 4, 16)
		rows := w.Apply(derive.Update{Formulas: []string{"Bin = Id < 50 ? null : (long)(Id / 200) * 1000"}}, w.Keep(source.Snapshot(w.Ctx)))
		rows = w.Apply(derive.UpdateView{Formulas: []string{"Name = Id % 9 == 0 ? Sym : (isNull(Text) ? `` : Text.substring((int)(Id % 2) * 10)) + Key"}}, rows)
		if w.Rand.IntN(2) == 0 {
			rows = w.Apply(derive.Update{Formulas: []string{"Name"}}, rows)
		}
		if w.Rand.IntN(2) == 0 {
			rows = w.Apply(ordering.Sort{By: []string{"X"}}, rows)
		}
		spec := randomSpec(w)
		spec.By = et.Pick(w, [][]string{
			{"Sym"}, {"Key"}, {"Sym", "Key"}, {"Sym", "Bin"}, {"C", "Flag"}, {"B"}, {"Name"}, {"Text", "Key"}, {"D", "F"}, {"L", "S"}, nil,
		}...)
		check(w, spec, w.Apply(filter.Where{Filters: bind.Filters(et.Pick(w, "true", "Id % 10 > 0"))}, rows), model(spec))
	})
}

func TestDepartedKeysAreFreed(t *testing.T) {
	w := et.NewWorld(t, 1)
	recent := w.Apply(stream.RemoveBlink{}, w.Source(et.Blink))
	result := w.Apply(by([]string{"Id"}, of("sum", "X"), of("max", "I"), of("count_distinct", "Key")), recent)
	w.Step(30)
	early := mem.InUse()
	if w.Step(1500); mem.InUse() > 2*early || result.Size() != recent.Size() {
		t.Errorf("memory grew from %d to %d bytes for %d groups", early, mem.InUse(), result.Size())
	}
}
