package ordering

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/table"
)

type frame = enginetest.Frame

func randomSort(w *enginetest.World) (Sort, func(...frame) frame) {
	var spec Sort
	for range 1 + w.Rand.IntN(3) {
		spec.By = append(spec.By, enginetest.Pick(w, "Time", "X", "Sym", "Key", "Text", "Flag", "B", "C", "S", "I", "L", "F", "D"))
		spec.Descending = append(spec.Descending, w.Rand.IntN(2) == 0)
	}
	return spec, func(in ...frame) frame {
		rows := slices.Clone(in[0].Rows)
		slices.SortStableFunc(rows, func(a, b enginetest.Row) int {
			for i, name := range spec.By {
				if c := enginetest.Compare(a[in[0].Index(name)], b[in[0].Index(name)]); c != 0 && spec.Descending[i] {
					return -c
				} else if c != 0 {
					return c
				}
			}
			return 0
		})
		return frame{Names: in[0].Names, Rows: rows}
	}
}

func randomStep(w *enginetest.World) (ops.Spec, func(...frame) frame) {
	a, b, p := w.Rand.IntN(30), 1+w.Rand.IntN(30), w.Rand.Float64()
	between := func(ends func(n int) (int, int)) func(...frame) frame {
		return func(in ...frame) frame {
			out := frame{Names: in[0].Names}
			lo, hi := ends(len(in[0].Rows))
			for i, row := range in[0].Rows {
				if lo <= i && i < hi {
					out.Rows = append(out.Rows, row)
				}
			}
			return out
		}
	}
	up := func(n int) int { return int(math.Ceil(p * float64(n))) }
	switch w.Rand.IntN(14) {
	case 0:
		return Head{a}, between(func(int) (int, int) { return 0, a })
	case 1:
		return Tail{a}, between(func(n int) (int, int) { return n - a, n })
	case 2:
		return Slice{a, a + b}, between(func(int) (int, int) { return a, a + b })
	case 3:
		return Slice{a, -b}, between(func(n int) (int, int) { return a, n - b })
	case 4:
		return Slice{-a - b, -a}, between(func(n int) (int, int) { return n - a - b, n - a })
	case 5:
		return HeadShare{p}, between(func(n int) (int, int) { return 0, up(n) })
	case 6:
		return TailShare{p}, between(func(n int) (int, int) { return n - up(n), n })
	case 7:
		return SliceShare{p / 2, p}, between(func(n int) (int, int) { return int(p / 2 * float64(n)), int(p * float64(n)) })
	case 8, 9:
		return Reverse{}, func(in ...frame) frame {
			rows := slices.Clone(in[0].Rows)
			slices.Reverse(rows)
			return frame{Names: in[0].Names, Rows: rows}
		}
	}
	return randomSort(w)
}

func TestChainsMatchTheirModels(t *testing.T) {
	enginetest.Run(t, 80, func(w *enginetest.World) {
		current := w.AnySource()
		for range 3 {
			spec, model := randomStep(w)
			current = w.Check(enginetest.Query{Specs: []ops.Spec{spec}, Inputs: []*table.Table{current}, Model: model})
		}
		w.Step(8)
	})
}

func TestLazySortsMatchTheirModels(t *testing.T) {
	enginetest.Run(t, 200, func(w *enginetest.World) {
		sort, sorted := randomSort(w)
		next, model := randomStep(w)
		source := w.Source(enginetest.Static)
		if ties, _ := randomSort(w); w.Rand.IntN(2) == 0 {
			source = w.Apply(ties, source)
		}
		w.Check(enginetest.Query{
			Specs: []ops.Spec{sort, next}, Inputs: []*table.Table{source},
			Model: func(in ...frame) frame { return model(sorted(in...)) },
		})
	})
}

func TestFiltersOfAFinishedSortKeepItsOrder(t *testing.T) {
	enginetest.Run(t, 40, func(w *enginetest.World) {
		sort, model := randomSort(w)
		sorted := w.Check(enginetest.Query{Specs: []ops.Spec{sort}, Inputs: []*table.Table{w.Source(enginetest.Static)}, Model: model})
		for _, divisor := range []int64{3, 2} {
			sorted = w.Check(enginetest.Query{
				Specs:  []ops.Spec{filter.Where{Filters: bind.Filters(fmt.Sprint("Id % ", divisor, " != 0"))}},
				Inputs: []*table.Table{sorted},
				Model: func(in ...frame) frame {
					divides := func(row enginetest.Row) bool { return row[in[0].Index("Id")].(int64)%divisor == 0 }
					return frame{Names: in[0].Names, Rows: slices.DeleteFunc(slices.Clone(in[0].Rows), divides)}
				},
			})
		}
	})
}

func TestSortOfBlinkTable(t *testing.T) {
	enginetest.Run(t, 10, func(w *enginetest.World) {
		spec, model := randomSort(w)
		w.Check(enginetest.Query{Specs: []ops.Spec{spec}, Inputs: []*table.Table{w.Source(enginetest.Blink)}, Model: model})
		w.Step(6)
	})
}

func TestExtremeValuesSort(t *testing.T) {
	ascendingValues := map[*dtype.Type][]any{
		dtype.Double: {nil, math.Inf(-1), -1e308, -5e-324, 0.0, 5e-324, math.MaxFloat64, math.Inf(1), math.NaN()},
		dtype.Long:   {nil, int64(math.MinInt64 + 1), int64(-1), int64(0), int64(math.MaxInt64 - 1), int64(math.MaxInt64)},
		dtype.String: {nil, "", "\x00", "1234567", "1234567\x00", "12345678", "é", "😀", "\uffff"},
		dtype.Object: {nil, int32(-1), 0.5, int64(2)},
	}
	enginetest.Run(t, 10, func(w *enginetest.World) {
		for typ, values := range ascendingValues {
			var want []enginetest.Row
			for _, value := range values {
				want = append(want, slices.Repeat([]enginetest.Row{{value}}, 1+w.Rand.IntN(60))...)
			}
			rows, descending := slices.Clone(want), w.Rand.IntN(2) == 0
			w.Rand.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			if descending {
				slices.Reverse(want)
			}
			sorted := w.Apply(Sort{[]string{"V"}, []bool{descending}}, w.Table([]string{"V"}, []*dtype.Type{typ}, rows...))
			w.Equal(typ.Name, sorted, w.Read(sorted), frame{Names: []string{"V"}, Rows: want})
		}
	})
}
