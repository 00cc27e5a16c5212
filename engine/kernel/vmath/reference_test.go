package vmath

import (
	"math"
	"math/big"
)

// The reference sums Taylor series in big floats, and shares no constant or step with the code under test.

const precision = 128

func exact(x float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(x) }

func times(x, y *big.Float) *big.Float { return new(big.Float).Mul(x, y) }

func over(x, y *big.Float) *big.Float { return new(big.Float).Quo(x, y) }

func plus(x, y *big.Float) *big.Float { return new(big.Float).Add(x, y) }

// series sums first and its successors, the nth being the one before times x*num/den, until they stop mattering.
func series(first, x *big.Float, ratio func(n int) (num, den int)) *big.Float {
	sum, term, factor := new(big.Float).Set(first), new(big.Float).Set(first), new(big.Float)
	for n := 1; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-int(sum.Prec()); n++ {
		num, den := ratio(n)
		term.Mul(term, x).Mul(term, factor.SetInt64(int64(num))).Quo(term, factor.SetInt64(int64(den)))
		sum.Add(sum, term)
	}
	return sum
}

func twiceAtanh(s *big.Float) *big.Float {
	return series(plus(s, s), times(s, s), func(n int) (int, int) { return 2*n - 1, 2*n + 1 })
}

var (
	bigLn2  = twiceAtanh(over(exact(1), exact(3)))
	bigLn10 = refLog(10)
	// Euler's series, to enough bits to reduce the largest float64.
	bigHalfPi = series(exact(1).SetPrec(1400), exact(1), func(n int) (int, int) { return n, 2*n + 1 })
)

func refLog(x float64) *big.Float {
	m, k := math.Frexp(x)
	if m < 0.7 {
		m, k = 2*m, k-1
	}
	return plus(times(exact(float64(k)), bigLn2), twiceAtanh(over(exact(m-1), plus(exact(m), exact(1)))))
}

func refExp(x *big.Float) *big.Float {
	n, _ := over(x, bigLn2).Int64()
	y := series(exact(1), plus(x, times(exact(float64(-n)), bigLn2)), func(n int) (int, int) { return 1, n })
	return y.SetMantExp(y, int(n))
}

// refSin returns the sine of x and so many quarter turns.
func refSin(x float64, turns int64) *big.Float {
	n, _ := plus(over(exact(x), bigHalfPi), exact(math.Copysign(0.5, x))).Int(nil)
	r := new(big.Float).Sub(exact(x), times(new(big.Float).SetInt(n), bigHalfPi)).SetPrec(precision)
	quadrant := n.Mod(n, big.NewInt(4)).Int64() + turns
	y := series(r, times(r, r), func(n int) (int, int) { return -1, 2 * n * (2*n + 1) })
	if quadrant&1 == 1 {
		y = series(exact(1), times(r, r), func(n int) (int, int) { return -1, 2 * n * (2*n - 1) })
	}
	if quadrant&2 != 0 {
		y.Neg(y)
	}
	return y
}

// ulps returns the distance from got to want in units of want's last place.
func ulps(got float64, want *big.Float) float64 {
	if rounded, _ := want.Float64(); math.IsInf(rounded, 0) && got == rounded {
		return 0
	}
	if math.IsNaN(got) || math.IsInf(got, 0) || want.Sign() == 0 && got != 0 {
		return math.Inf(1)
	}
	gap := plus(exact(-got), want)
	distance, _ := gap.SetMantExp(gap, -max(want.MantExp(nil)-53, -1074)).Float64()
	return math.Abs(distance)
}
