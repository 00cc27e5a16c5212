package join_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/join"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/table"
)

const seeds, cycles = 32, 6

var shown = []string{"Id", "Time", "Sym", "Key", "Text", "Flag", "I", "L", "D"}

func someSource(w *enginetest.World) *table.Table {
	t := w.Source(enginetest.Pick(w, enginetest.Static, enginetest.Static, enginetest.AppendOnly, enginetest.AddOnly, enginetest.General, enginetest.General, enginetest.Shuffled, enginetest.Shuffled))
	if t = w.Apply(derive.View{Formulas: shown}, t); w.Rand.IntN(6) == 0 {
		return w.Apply(ordering.Sort{By: []string{"I"}, Descending: []bool{false}}, t)
	}
	return t
}

// inputs returns two tables, at times one twice or one derived from the other.
func inputs(w *enginetest.World) []*table.Table {
	left := someSource(w)
	switch w.Rand.IntN(8) {
	case 0:
		return []*table.Table{left, left}
	case 1:
		return []*table.Table{left, w.Apply(ordering.Tail{Rows: 20}, left)}
	case 2:
		return []*table.Table{w.Apply(derive.View{Formulas: shown}, w.Source(enginetest.Blink)), w.Keep(left.Snapshot(w.Ctx))}
	case 3:
		return []*table.Table{left, w.Apply(derive.View{Formulas: shown}, w.Source(enginetest.Blink))}
	default:
		return []*table.Table{left, someSource(w)}
	}
}

func someJoin(w *enginetest.World, keys ...string) naive {
	return naive{strings.Fields(enginetest.Pick(w, keys...)), strings.Fields(enginetest.Pick(w, "Id", "Id Text", "D Sym I Id"))}
}

func check(w *enginetest.World, spec ops.Spec, model func(...frame) frame, in ...*table.Table) *table.Table {
	w.T.Helper()
	return w.Check(enginetest.Query{Specs: []ops.Spec{spec}, Inputs: in, Model: model})
}

var anyKey = []string{"", "Sym", "Flag", "Text", "I", "L", "D", "Time", "Sym Key", "Key L Sym"}

func TestNatural(t *testing.T) {
	enginetest.Run(t, seeds, func(w *enginetest.World) {
		n, choice := someJoin(w, anyKey...), enginetest.Pick(w, join.First, join.Last, join.Last, join.ErrorOnDuplicate)
		if choice == join.ErrorOnDuplicate {
			n.on = []string{"Id"}
		}
		model := n.join(func(_ frame, _ row, matches []row) []row { return one(matches, choice == join.Last) })
		check(w, join.Natural{Columns: n.columns(), Type: choice}, model, inputs(w)...)
		w.Step(cycles)
	})
}

func TestWhereIn(t *testing.T) {
	enginetest.Run(t, seeds, func(w *enginetest.World) {
		n, not := someJoin(w, anyKey...), enginetest.Pick(w, false, true)
		check(w, join.WhereIn{Cols: n.on, Inverted: not}, n.whereIn(not), inputs(w)...)
		w.Step(cycles)
	})
}

func TestAsOf(t *testing.T) {
	enginetest.Run(t, seeds, func(w *enginetest.World) {
		n, stamp := someJoin(w, "", "", "Sym", "Flag", "Sym Key"), enginetest.Pick(w, "Time", "Time", "I", "D", "Text")
		spec, sign := join.AsOf{Columns: n.columns()}, enginetest.Pick(w, ">=", ">", "<=", "<")
		spec.On, spec.Reverse = append(spec.On, stamp+sign+stamp), sign[0] == '<'
		check(w, spec, n.asOf(stamp, spec.Reverse, len(sign) == 1), inputs(w)...)
		w.Step(cycles)
	})
}

// Static tables have ways of their own: a sweep if the stamps ascend, and an index of the left keys if those are few.
func TestStaticTables(t *testing.T) {
	enginetest.Run(t, seeds, func(w *enginetest.World) {
		n, stamp := someJoin(w, "", "Sym", "Flag", "Text", "Sym Key"), enginetest.Pick(w, "Time", "I", "L", "D", "F")
		in := make([]*table.Table, 2)
		for i := range in {
			source := w.Source(enginetest.AppendOnly)
			for source.Size() < 60 {
				w.Step(1)
			}
			in[i] = w.Apply(derive.View{Formulas: append([]string{"F"}, shown...)}, w.Keep(source.Snapshot(w.Ctx)))
			if in[i] = w.Apply(ordering.Sort{By: []string{stamp}}, in[i]); i == 0 || w.Rand.IntN(2) == 0 {
				in[i] = w.Apply(derive.Select{}, in[i])
			}
		}
		spec, sign := join.AsOf{Columns: n.columns()}, enginetest.Pick(w, ">=", ">", "<=", "<")
		spec.On, spec.Reverse = append(slices.Clone(n.on), stamp+sign+stamp), sign[0] == '<'
		check(w, spec, n.asOf(stamp, spec.Reverse, len(sign) == 1), in...)

		in[0] = w.Apply(ordering.Tail{Rows: 20}, in[0])
		outer, last := w.Rand.IntN(2) == 0, n.join(func(_ frame, _ row, matches []row) []row { return one(matches, true) })
		full := outer && w.Rand.IntN(2) == 0
		check(w, join.Cross{Columns: n.columns(), KeepLeft: outer, KeepRight: full}, n.cross(outer, full), in...)
		check(w, join.Natural{Columns: n.columns(), Type: join.Last}, last, in...)
		check(w, join.WhereIn{Cols: n.on, Inverted: outer}, n.whereIn(outer), in...)
	})
}

func TestCross(t *testing.T) {
	enginetest.Run(t, seeds, func(w *enginetest.World) {
		n, outer, in := someJoin(w, append(anyKey, "Id", "Id")...), w.Rand.IntN(3), inputs(w)
		if len(n.on) == 0 || n.on[0] == "Flag" || len(n.on) == 1 && n.on[0] == "Sym" {
			small := w.Rand.IntN(2)
			in[small] = w.Apply(ordering.Tail{Rows: 3}, in[small])
		}
		check(w, join.Cross{Columns: n.columns(), KeepLeft: outer > 0, KeepRight: outer > 1}, n.cross(outer > 0, outer > 1), in...)
		w.Step(cycles)
	})
}

func TestRange(t *testing.T) {
	enginetest.Run(t, seeds, func(w *enginetest.World) {
		n, in := someJoin(w, "Sym", "Key", "Sym Key"), inputs(w)
		bounds := enginetest.Pick(w, []string{"I", "Key"}, []string{"I", "I + 9"}, []string{"D", "D + I / 10"}, []string{"Text", "Text + Sym"},
			[]string{"Wide", "Key == 1 ? null : Wide + (1L << (Id * 7 % 40))"})
		for i := range in {
			in[i] = w.Apply(derive.UpdateView{Formulas: []string{"Wide = I * 1000L", "End = " + bounds[1]}}, in[i])
		}
		start, end := enginetest.Pick(w, "%s <", "%s <=", "<- %s <="), enginetest.Pick(w, "< End", "<= End", "<= End ->")
		spec := join.Range{On: append(slices.Clone(n.on), fmt.Sprintf(start, bounds[0])+bounds[0]+end)}
		spec.Aggregations = []aggregate.Aggregation{{Kind: "group", Columns: n.columns().Joins}}
		from, to := rangeEnd{bounds[0], start == "%s <", start[0] == '<'}, rangeEnd{"End", end == "< End", strings.HasSuffix(end, ">")}
		check(w, spec, n.ranges(from, bounds[0], to), in...)
		w.Step(cycles)
	})
}

func TestMulti(t *testing.T) {
	enginetest.Run(t, seeds, func(w *enginetest.World) {
		in, spec := append(inputs(w), someSource(w)), join.Multi{}
		for i := range in {
			in[i] = w.Apply(derive.View{Formulas: []string{"K = `k` + (Id * 4 + (Key > 2 ? 1 : 0))", "Text"}}, in[i])
			spec.Inputs = append(spec.Inputs, join.Columns{On: []string{"Z = K"}, Joins: []string{fmt.Sprintf("T%d = Text", i)}})
		}
		w.Check(enginetest.Query{Specs: []ops.Spec{spec}, Inputs: in, Unordered: true, Model: func(in ...frame) frame {
			out := frame{Names: []string{"Z", "T0", "T1", "T2"}}
			for i, f := range in {
				for _, r := range f.Rows {
					at := slices.IndexFunc(out.Rows, func(o row) bool { return o[0] == r[0] })
					if at < 0 {
						at, out.Rows = len(out.Rows), append(out.Rows, row{r[0], nil, nil, nil})
					}
					out.Rows[at][i+1] = r[1]
				}
			}
			return out
		}})
		w.Step(cycles)
	})
}

func TestJoinsOfJoins(t *testing.T) {
	enginetest.Run(t, seeds/2, func(w *enginetest.World) {
		tables := []*table.Table{someSource(w), someSource(w)}
		for step := range 3 {
			c := join.Columns{On: []string{enginetest.Pick(w, "Text", "Time")}, Joins: []string{fmt.Sprintf("V%d = I", step)}}
			spec := enginetest.Pick[ops.Spec](w, join.Natural{Columns: c, Type: join.Last}, join.AsOf{Columns: c}, join.WhereIn{Cols: c.On},
				join.Cross{Columns: c}, join.Cross{Columns: c, KeepLeft: true, KeepRight: true})
			tables = append(tables, check(w, spec, nil, enginetest.Pick(w, tables...), enginetest.Pick(w, tables[1:]...)))
		}
		w.Step(cycles / 2)
	})
}

func TestBlinkRowsKeepTheMatchTheyArrivedWith(t *testing.T) {
	enginetest.Run(t, seeds/4, func(w *enginetest.World) {
		n, left, right := someJoin(w, anyKey...), w.Source(enginetest.Blink), w.Source(enginetest.General)
		joined := w.Apply(join.Natural{Columns: n.columns(), Type: join.Last}, left, right)
		w.Shadow(joined)
		w.Shadow(w.Apply(join.WhereIn{Cols: n.on}, left, right))
		var want frame
		w.AfterEachStep(func() {
			if l := w.Read(left); len(l.Rows) == 0 || len(want.Rows) == 0 || l.Rows[0][0] != want.Rows[0][0] {
				want = n.join(func(_ frame, _ row, matches []row) []row { return one(matches, true) })(l, w.Read(right))
			}
			w.Equal("the blink join", joined, w.Read(joined), want)
		})
		w.Step(cycles)
	})
}

func TestErrorsSayWhatIsWrong(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	types := []*dtype.Type{dtype.String, dtype.Int}
	left := w.Table([]string{"K", "L"}, types, row{"a", int32(1)}, row{"z", int32(2)})
	right := w.Table([]string{"K", "R"}, types, row{"a", int32(1)}, row{"a", int32(2)})
	on := func(on ...string) join.Columns { return join.Columns{On: on} }
	for want, spec := range map[string]ops.Spec{
		"several rows with K = `a`":               join.Natural{Columns: on("K")},
		"no row with K = `z`, R = 2":              join.Natural{Columns: on("K, L = R"), Type: join.ExactlyOne},
		"give the result a column \"K\"":          join.Cross{Columns: on("L = R")},
		"of type int, with K":                     join.WhereIn{Cols: []string{"L = K"}},
		"in the right table, there is no column":  join.Natural{Columns: on("L")},
		"`Left >= Right`":                         join.AsOf{Columns: on("K", "L <= R")},
		"needs a column to compare":               join.AsOf{},
		"an arrow needs <=":                       join.Range{On: []string{"<- L < R < L"}},
		"must be a range":                         join.Range{On: []string{"K"}},
		"table 1 of multi_join has several rows ": join.Multi{Inputs: []join.Columns{on("K"), on("K")}},
		"the key columns are [R], but [K]":        join.Multi{Inputs: []join.Columns{on("K"), on("R")}},
	} {
		if _, err := ops.Run(w.Ctx, w.Env, spec, left, right); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", spec, err, want)
		}
	}
}
