package vec

import (
	"slices"
	"testing"

	"deephavengo/engine/dtype"
)

func TestGatherGivesNullWhereverAnIndexIsOutside(t *testing.T) {
	const base = 5
	source := []int32{10, 11, 12}
	for n := range 14 {
		for _, outside := range []int32{base - 1, base + 3, dtype.NullInt} {
			for bad := range n + 1 {
				values, want := make([]int32, n), make([]int32, n)
				for i := range n {
					if values[i], want[i] = base+int32(i%3), source[i%3]; i == bad {
						values[i], want[i] = outside, dtype.NullInt
					}
				}
				// In place, as codes are translated.
				if inside := GatherValues(values, source, values, base); inside != (bad == n) || !slices.Equal(values, want) {
					t.Fatalf("index %d in row %d gives %v and %v, not %v", outside, bad, values, inside, want)
				}
			}
		}
	}
}
