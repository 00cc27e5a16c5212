package decimal

import (
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// TestLongsAgreeWithBigNumbers tries operands on both sides of the size at which the arithmetic leaves longs.
func TestLongsAgreeWithBigNumbers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func() Decimal {
		x := big.NewInt(int64(rng.Uint64()) >> rng.IntN(64))
		return Decimal{Unscaled: x.Mul(x, powerOfTen(rng.Int64N(3))), Scale: rng.Int32N(12) - 3}
	}
	for range 5000 {
		a, b, mode, scale := draw(), draw(), Rounding(rng.IntN(int(Unnecessary))), rng.Int32N(8)
		sum, _ := Add(a, b)
		if back, _ := Sub(sum, b); sum.Rat().Cmp(new(big.Rat).Add(a.Rat(), b.Rat())) != 0 || back.Rat().Cmp(a.Rat()) != 0 {
			t.Fatalf("%v + %v is %v, and back %v", a, b, sum, back)
		}
		if b.Unscaled.Sign() != 0 {
			exact := new(big.Rat).Quo(Decimal{Unscaled: a.Unscaled, Scale: a.Scale - scale}.Rat(), b.Rat())
			want, _ := quotient(exact.Num(), exact.Denom(), mode)
			if got, _ := DivScale(a, b, scale, mode); got.Unscaled.Cmp(want) != 0 {
				t.Fatalf("%v / %v at scale %d in mode %d is %v, not %v", a, b, scale, mode, got, want)
			}
		}
		if want, _ := a.Rat().Float64(); Float(a, 64) != want {
			t.Fatalf("%v as a double is %v", a, Float(a, 64))
		}
		x := Float(a, 64)
		shortest, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, 64))
		if got, _ := FromFloat(x); got.Rat().Cmp(shortest) != 0 {
			t.Fatalf("%v as a decimal is %v", x, got)
		}
		if Precision(a) != len(strings.TrimPrefix(a.Unscaled.String(), "-")) || Strip(a, -99).Rat().Cmp(a.Rat()) != 0 {
			t.Fatalf("%v has the precision %d, and stripped is %v", a, Precision(a), Strip(a, -99))
		}
	}
}
