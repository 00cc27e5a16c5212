package mem

import (
	"math"
	"slices"
	"testing"
)

func TestGrowthKeepsValuesAndFreeReturnsAll(t *testing.T) {
	var a Array[int]
	var want []int
	before := InUse()
	for i := range 300_000 {
		if want = append(want, i); a.Append(i) != nil {
			t.Fatal("out of memory")
		}
	}
	if !slices.Equal(a.Values, want) {
		t.Fatal("growth changed the values")
	}
	a.Free()
	if Trim(); InUse() != before || Idle() != 0 {
		t.Fatalf("%d bytes in use, %d idle", InUse()-before, Idle())
	}
}

func TestLimitRefusesAndRecovers(t *testing.T) {
	SetLimit(InUse() + 1<<20)
	defer SetLimit(0)
	for _, n := range []int{1 << 20, math.MaxInt} {
		if _, err := Make[int64](n); err == nil {
			t.Fatalf("%d values were granted", n)
		}
	}
	a, err := Make[int64](1 << 16)
	if a.Free(); err != nil {
		t.Fatal(err)
	}
}

func TestFill(t *testing.T) {
	for n := range 100 {
		values := make([]int, n+1)
		if Fill(values[:n], 9); !slices.Equal(values, append(slices.Repeat([]int{9}, n), 0)) {
			t.Fatalf("filling %d values gives %v", n, values)
		}
	}
}
