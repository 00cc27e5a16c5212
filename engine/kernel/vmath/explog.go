package vmath

import "math"

const (
	ln2Hi = 0x1.62e42fefa38p-1 // short enough that its product with an exponent is exact
	ln2Lo = 0x1.ef35793c7673p-45

	log10eHi    = 0x1.bcb7b1526e50ep-2
	log10eLo    = 0x1.95355baaafad3p-57
	twoThirdsLo = 0x1.5555555555555p-55

	minNormal    = 0x1p-1022
	sqrtHalfBits = 0x3fe6a09e667f3bcd
	oneBits      = 1023 << 52
	fractionBits = 1<<52 - 1
)

func powerOfTwo(n int) float64 { return math.Float64frombits(uint64(n+1023) << 52) }

func exp(x float64) float64 { return expSum(x, 0) }

// expSum returns exp(x + lo), for a lo far smaller than 1.
func expSum(x, lo float64) float64 {
	switch {
	case x > 710:
		return math.Inf(1)
	case x < -746:
		return 0
	case math.IsNaN(x):
		return x
	}
	n := fma(x, math.Log2E, rounder+1023) - (rounder + 1023)
	exact := fma(n, -ln2Hi, x)
	lo = fma(n, -ln2Lo, lo)
	r, head := exact+lo, 1+exact
	z := mul(r, r)
	terms := fma(mul(z, z), quintic(r, z, (*[6]float64)(expTerms[5:])), cubic(r, z, (*[4]float64)(expTerms[1:])))
	y := head + fma(z, fma(r, terms, expTerms[0]), 1-head+exact+lo)
	return mul(y, powerOfTwo(int(n)/2)) * powerOfTwo(int(n)-int(n)/2) // 2^n itself may be out of range
}

func isPositiveFinite(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

func log(x float64) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	hi, lo := logSum(x)
	return hi + lo
}

func log10(x float64) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	hi, lo := logSum(x)
	return fma(hi, log10eHi, fma(lo, log10eHi, mul(hi, log10eLo)))
}

// split writes x as 2^k * (1+f), with 1+f between sqrt(1/2) and sqrt(2). Then log(1+f) = 2 atanh s.
func split(x float64) (k, f, s float64) {
	bias := 1023
	if x < minNormal {
		x, bias = x*0x1p52, bias+52
	}
	raw := math.Float64bits(x) + (oneBits - sqrtHalfBits)
	m := math.Float64frombits(raw&fractionBits + sqrtHalfBits)
	return float64(int(raw>>52) - bias), m - 1, (m - 1) / (m + 1)
}

// addExponent returns k*ln(2) + head + tail as a sum of two.
func addExponent(k, head, tail float64) (hi, lo float64) {
	whole := mul(k, ln2Hi)
	hi = whole + head
	return hi, fma(k, ln2Lo, whole-hi+head) + tail
}

// logSum keeps f - f^2/2 exact, so the rounding of s touches only a twentieth of the result.
func logSum(x float64) (hi, lo float64) {
	k, f, s := split(x)
	z, half := mul(s, s), mul(f, -0.5)
	head := fma(half, f, f)
	terms := fma(z, quintic(z, mul(z, z), (*[6]float64)(logTerms[1:])), logTerms[0])
	return addExponent(k, head, fma(s, fma(z, terms, -mul(half, f)), fma(half, f, f-head)))
}

// logPrecise is good to about 2^-65 of its result, as pow needs: exp multiplies that error by up to 745.
func logPrecise(x float64) (hi, lo float64) {
	k, f, s := split(x)
	twice, z := s+s, mul(s, s)
	zz, zLo, cube := mul(z, z), fma(s, s, -z), mul(s, z)
	lost := mul(fma(s, f, twice-f), s-1) // twice what the division dropped
	t := fma(z, fma(z, quintic(z, zz, (*[6]float64)(powTerms[1:])), powTerms[0]), 2.0/5)
	q := fma(z, t, 2.0/3)
	qLo := fma(z, t, 2.0/3-q) + fma(zLo, t, twoThirdsLo)
	cubeLo := fma(s, zLo, fma(s, z, -cube))
	head := fma(cube, q, twice)
	tail := fma(cube, qLo, fma(cubeLo, q, fma(lost, z+zz, lost))) + fma(cube, q, twice-head)
	return addExponent(k, head, tail)
}

func pow(x, y float64) float64 {
	size := math.Abs(x)
	switch {
	case y == 2:
		return x * x
	case math.IsNaN(y), size == 1 && math.IsInf(y, 0):
		return math.NaN()
	case !isPositiveFinite(size), math.IsInf(y, 0):
		return math.Pow(x, y)
	case x < 0 && y != math.Floor(y):
		return math.NaN()
	}
	hi, lo := logPrecise(size)
	product := mul(y, hi)
	return negateIf(expSum(product, fma(y, lo, fma(y, hi, -product))), x < 0 && y/2 != math.Floor(y/2))
}
