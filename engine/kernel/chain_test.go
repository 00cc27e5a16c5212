package kernel

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
)

func TestChain(t *testing.T) {
	eachCase(t, func(t *testing.T, r *rand.Rand, n int) {
		x, y, dst := draw[float64](r, n), draw[float64](r, n), guarded[float64](t, n)
		var saved, three [StripRows]float64
		mem.Fill(three[:], 3)
		anyNull := Chain(dst, []Link{
			Column(Take, x, n), Column(Plus, y, n), Strip(Save, &saved), Column(Take, x, n), Column(Minus, y, n), Strip(Times, &saved),
			Strip(Over, &three), Column(From, x, n), Column(Into, y, n), Column(Nullify, x, n),
		})
		want := model(n, func(i int) float64 {
			if x[i] == dtype.NullDouble {
				return x[i]
			}
			return y[i] / (x[i] - (x[i]-y[i])*(x[i]+y[i])/3)
		})
		expect(t, "chain", dst, want)
		if anyNull != slices.Contains(want, dtype.NullDouble) {
			t.Errorf("anyNull is %v for %v", anyNull, want)
		}
	})
}

func TestFind(t *testing.T) {
	eachCase(t, func(t *testing.T, r *rand.Rand, n int) {
		letters := func(n int) string { return string(model(n, func(int) byte { return "abc"[r.IntN(3)] })) }
		for length := range 9 {
			if text, part := letters(n), letters(length); Find(text, part) != strings.Index(text, part) {
				t.Errorf("Find(%q, %q) = %d", text, part, Find(text, part))
			}
		}
	})
}
