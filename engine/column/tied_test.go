package column

import (
	"slices"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// numbering gives each column its number, and notes how many each load had.
type numbering struct {
	mem.Ref
	widths []int
	broken int
}

func (n *numbering) Load(_ *exec.Context, numbers []int, _ [][]Zone) (loaded []Column, err error) {
	if n.widths = append(n.widths, len(numbers)); slices.Contains(numbers, n.broken) {
		return nil, fault.Input("broken")
	}
	for _, number := range numbers {
		loaded = append(loaded, Wrap(vec.Of(dtype.Int, []int32{int32(number)}), nil))
	}
	return loaded, nil
}

func TestTiedColumnsLoadTogetherUnlessOneFails(t *testing.T) {
	for broken, widths := range map[int][]int{-1: {1, 1, 4}, 5: {1, 1, 4, 1, 1, 1}} {
		loader, columns := &numbering{broken: broken}, make([]*Deferred, 7)
		for c := range columns {
			columns[c] = Defer(dtype.Int, loader, c)
			columns[c].Append(Zone{Rows: 1})
		}
		Tie(columns)
		columns[6].Release()
		s := vec.NewScratch(exec.New(nil))
		for c, d := range columns[:5] {
			if got := vec.Values[int32](d.Read(s, rowset.Run(0, 1), Current))[0]; s.Err() != nil || got != int32(c) {
				t.Errorf("column %d gave %d, %v", c, got, s.Err())
			}
		}
		s.Close()
		if mem.ReleaseAll(columns[:6]); !slices.Equal(loader.widths, widths) {
			t.Errorf("the loads had %v columns, not %v", loader.widths, widths)
		}
	}
}
