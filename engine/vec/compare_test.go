package vec

import (
	"cmp"
	"math"
	"math/big"
	"testing"

	"deephavengo/engine/dtype"
)

func TestObjectsAscend(t *testing.T) {
	decimal := func(unscaled int64, scale int32) any {
		return dtype.Decimal{Unscaled: big.NewInt(unscaled), Scale: scale}
	}
	for _, ascending := range [][]any{
		{nil, "", "a", "abcdefgh", "abcdefghA", "abcdefgz", "é", "😀", "\uE000", "\uFFFD"},
		{nil, math.Inf(-1), decimal(-1, -2e9), int8(-1), decimal(1, 2e9), decimal(1, 1), 0.1, float32(0.1), big.NewInt(2),
			float64(1 << 53), int64(1<<53 + 1), math.Inf(1), math.NaN()},
		{false, true},
		{Of(dtype.Int, []int32{}), Of(dtype.Int, []int32{1}), Of(dtype.Int, []int32{1, 0}), Of(dtype.Int, []int32{2})},
	} {
		for i, a := range ascending {
			for j, b := range ascending {
				if order, ok := CompareObjects(a, b); !ok || order != cmp.Compare(i, j) {
					t.Errorf("elements %d and %d of a list give %d, %t", i, j, order, ok)
				}
			}
		}
	}
	if _, ok := CompareObjects("1", int32(1)); ok {
		t.Error("a string and a number have an order")
	}
}
