package column

import (
	"fmt"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/vec"
)

func TestABuilderStopsLookingOnlyForRareRepeats(t *testing.T) {
	const rows, chunkRows = 12_000, 3000
	ctx, s := exec.New(nil), vec.NewScratch(nil)
	defer s.Close()
	for kinds, distinct := range map[int]bool{2000: true, rows: false} {
		texts := make([]string, rows)
		for i := range texts {
			if texts[i] = fmt.Sprintf("%0*d", i%kinds%20, i%kinds); i%10 == 0 {
				texts[i] = dtype.NullString
			} else if i%1000 == 1 {
				texts[i] = ""
			}
		}
		b, err := NewBuilder(ctx, dtype.String, rows)
		if err != nil {
			t.Fatal(err)
		}
		b.SpareRareRepeats()
		for lo := 0; lo < rows; lo += chunkRows {
			chunk := vec.Of(dtype.String, texts[lo:lo+chunkRows])
			if lo%(2*chunkRows) == 0 {
				chunk = chunk.Clone() // side by side
			}
			b.Write(s, 0, lo, chunk)
		}
		built, err := b.Finish(ctx)
		if err != nil || built.Vector().Dict.Distinct() != distinct {
			t.Fatalf("with %d different strings, looking for repeats should go on: %v; error %v", kinds, distinct, err)
		}
		for i, got := range built.Vector().Strings(s) {
			if dtype.CompareStrings(got, texts[i]) != 0 {
				t.Fatalf("row %d is %q, not %q", i, got, texts[i])
			}
		}
		built.Release()
	}
}
