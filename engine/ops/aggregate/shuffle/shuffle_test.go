package shuffle

import (
	"math"
	"strings"
	"testing"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// repeating returns strings of all lengths in a dictionary that has an entry for each row.
func repeating(w *enginetest.World, n int) column.Column {
	offsets, bytes, codes := []int64{0}, []byte{}, make([]int32, n)
	for i := range codes {
		if codes[i] = int32(i); w.Rand.IntN(10) == 0 {
			codes[i] = dtype.NullInt
		}
		bytes = append(bytes, strings.Repeat(enginetest.Pick(w, "a", "\x00"), w.Rand.IntN(20))...)
		offsets = append(offsets, int64(len(bytes)))
	}
	dict := vec.AdoptDictionary(mem.Array[int64]{Values: offsets}, mem.Array[byte]{Values: bytes})
	return column.Wrap(vec.OfCodes(dict, codes), dict.Release)
}

func TestEachKeyIsInOnePartitionWithItsRowsInOrder(t *testing.T) {
	enginetest.Run(t, 10, func(w *enginetest.World) {
		const n, bits = 2000, 3
		doubles := make([]float64, n)
		for i := range doubles {
			doubles[i] = enginetest.Pick(w, 0, math.Copysign(0, -1), 1.5, math.NaN(), -math.NaN())
		}
		texts := repeating(w, n)
		defer texts.Release()
		rows, err := New(w.Ctx, rowset.Run(0, n), []column.Column{texts, column.Wrap(vec.Of(dtype.Double, doubles), nil)}, 2, bits)
		w.Must(err)
		defer rows.Free()
		homes, seen := map[[2]any]int{}, 0
		for partition := range 1 << bits {
			last := int64(-1)
			w.Must(rows.Scan(w.Ctx, partition, func(_ *vec.Scratch, positions []int64, vectors []vec.Vector) {
				for i, position := range positions {
					text, x := vectors[0].Get(i), vec.Values[float64](vectors[1])[i]
					if position <= last || text != texts.(*column.Packed).Vector().Get(int(position)) || math.Float64bits(x) != math.Float64bits(doubles[position]) {
						w.T.Fatalf("row %d, after %d, has %q and %v", position, last, text, x)
					}
					key := [2]any{text, x}
					if math.IsNaN(x) {
						key[1] = "NaN"
					}
					if home, known := homes[key]; known && home != partition {
						w.T.Fatalf("%v is in the partitions %d and %d", key, home, partition)
					}
					homes[key], last, seen = partition, position, seen+1
				}
			}))
		}
		if seen != n {
			w.T.Fatalf("%d of %d rows were seen", seen, n)
		}
	})
}
