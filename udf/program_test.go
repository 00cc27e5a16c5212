package udf

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// tests/generated_functions.py compares whole functions with CPython.

func TestRowsThatOverflowGoToTheFunction(t *testing.T) {
	square := Source{{Op: "bool", Text: "True"}, {Op: "argument", Text: "0"}, {Op: "*", Args: []int{1, 1}}}
	program, err := Compile(square, Signature{Parameters: []Parameter{{Type: dtype.Long, Nulls: Try}}})
	if err != nil {
		t.Fatal(err)
	}
	var asked []int64
	itself := func(_ *vec.Scratch, _ int, args []vec.Vector, _ vec.Vector) (vec.Vector, error) {
		asked = slices.Clone(vec.Values[int64](args[0]))
		return vec.Of(dtype.Long, []int64{-1, -2}), nil
	}
	s := vec.NewScratch(nil)
	defer s.Close()
	out, err := program.Call(s, 4, []vec.Vector{vec.Of(dtype.Long, []int64{1 << 32, -3, dtype.NullLong, -1 << 40})}, vec.Vector{}, itself, true)
	if got := vec.Values[int64](out); err != nil || !slices.Equal(got, []int64{-1, 9, dtype.NullLong, -2}) || !slices.Equal(asked, []int64{1 << 32, -1 << 40}) {
		t.Fatalf("results %v, error %v, after asking for %v", got, err, asked)
	}
}

func TestRoundingAgreesWithDecimalDigits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		digits := rapid.IntRange(0, 6).Draw(t, "digits")
		for _, n := range rapid.SliceOfN(rapid.IntRange(-1e6, 1e6), 50, 50).Draw(t, "numbers") {
			x := (float64(n) + 0.5) / math.Pow10(digits)
			want, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'f', digits, 64), 64)
			if got, ok := roundFloat(x, int64(digits)); !ok || math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("round(%v, %d) is %v, not %v", x, digits, got, want)
			}
		}
	})
}

func TestIntegerPowerIsExactOrRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base, exponent := rapid.Int64Range(-3e9, 3e9).Draw(t, "base"), rapid.Int64Range(0, 70).Draw(t, "exponent")
		want := new(big.Int).Exp(big.NewInt(base), big.NewInt(exponent), nil)
		if got, ok := integerPower(base, exponent); ok != (want.BitLen() <= allBits) || ok && got != want.Int64() {
			t.Fatalf("%d ** %d is %d (%v), not %v", base, exponent, got, ok, want)
		}
	})
}
