package aggregate_test

import (
	"slices"
	"testing"

	et "deephavengo/engine/enginetest"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/table"
)

var total = aggregate.Reducer[int64, int64, int64]{
	Add:    func(sum *int64, x int64) { *sum += x },
	Remove: func(sum *int64, x int64) { *sum -= x },
	Result: func(sum *int64) int64 { return *sum },
}

func TestCustomWithRemoveIsASum(t *testing.T) {
	et.Run(t, 15, func(w *et.World) {
		keys := randomKeys(w)
		check(w, by(keys, aggregate.Custom(total, "R=I")), w.AnySource(), model(by(keys, of("sum", "R=I"))))
		w.Step(7)
	})
}

func TestCustomWithoutRemoveSeesRowsInOrder(t *testing.T) {
	joined := aggregate.Reducer[string, string, string]{
		Add:    func(text *string, x string) { *text += x + "," },
		Result: func(text *string) string { return *text },
	}
	et.Run(t, 25, func(w *et.World) {
		keys := randomKeys(w)
		check(w, by(keys, aggregate.Custom(joined, "R=Sym")), w.AnySource(), func(inputs ...et.Frame) et.Frame {
			result := model(by(keys, of("group", "R=Sym")))(inputs...)
			for _, row := range result.Rows {
				texts, text := slices.DeleteFunc(row[len(keys)].(et.Row), isNull), ""
				row[len(keys)] = nil
				for _, x := range texts {
					text += x.(string) + ","
					row[len(keys)] = text
				}
			}
			return result
		})
		w.Step(7)
	})
}

func TestCustomWithoutRemoveAddsEachAppendedRowOnce(t *testing.T) {
	et.Run(t, 5, func(w *et.World) {
		calls, counting := 0, total
		counting.Add, counting.Remove = func(*int64, int64) { calls++ }, nil
		source := w.Source(et.AppendOnly)
		general := source.Share()
		general.AddOnly, general.AppendOnly = false, false
		w.Apply(by([]string{"Sym"}, aggregate.Custom(counting, "Id")), w.Keep(table.Follow(general, table.Describe("general"), source, nil), nil))
		if w.Step(5); calls != source.Size() {
			w.T.Fatalf("%d calls for %d rows", calls, source.Size())
		}
	})
}
