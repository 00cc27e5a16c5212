package vmath

import (
	"math"
	"math/bits"
)

// The three parts of pi/2 carry 159 bits, enough for any argument below hugeAngle however near a multiple it is.
const (
	halfPi1   = 0x1.921fb54442d18p+0
	halfPi2   = 0x1.1a62633145c07p-54
	halfPi3   = -0x1.f1976b7ed8fbcp-110
	hugeAngle = 0x1p40
)

func sin(x float64) float64 {
	quadrant, r, lo := reduce(math.Abs(x))
	return negateIf(turn(quadrant, r, lo), math.Signbit(x))
}

func cos(x float64) float64 {
	quadrant, r, lo := reduce(math.Abs(x))
	return turn(quadrant+1, r, lo)
}

// turn returns the sine of r + lo and so many quarter turns.
func turn(quadrant uint64, r, lo float64) float64 {
	sinTail, cosHead, cosTail := sinCos(r, lo)
	sides := [2]float64{r + sinTail, cosHead + cosTail}
	return math.Float64frombits(math.Float64bits(sides[quadrant&1]) ^ quadrant>>1<<63)
}

func tan(x float64) float64 {
	quadrant, r, lo := reduce(math.Abs(x))
	sinTail, cosHead, cosTail := sinCos(r, lo)
	num, den := r+sinTail, cosHead+cosTail
	numLo, denLo := r-num+sinTail, cosHead-den+cosTail
	odd := quadrant&1 == 1
	if odd {
		num, numLo, den, denLo = den, denLo, num, numLo
	}
	inverse := 1 / den
	q := mul(num, inverse)
	return negateIf(fma(fma(-q, denLo, fma(-q, den, num)+numLo), inverse, q), odd != math.Signbit(x))
}

func negateIf(x float64, negate bool) float64 {
	if negate {
		return -x
	}
	return x
}

// sinCos returns sin(r + lo) - r, and cos(r + lo) as a sum of two.
func sinCos(r, lo float64) (sinTail, cosHead, cosTail float64) {
	z, half := mul(r, r), mul(r, -0.5)
	zz := mul(z, z)
	cosHead = fma(half, r, 1)
	sinTail = fma(mul(r, z), fma(z, quintic(z, zz, (*[6]float64)(sinTerms[1:])), sinTerms[0]), mul(lo, cosHead))
	cosTail = fma(zz, quintic(z, zz, &cosTerms), fma(half, r, 1-cosHead)-mul(r, lo))
	return sinTail, cosHead, cosTail
}

// reduce writes x, which is not negative, as quadrant*pi/2 + r + lo. Only the low two bits of quadrant count.
func reduce(x float64) (quadrant uint64, r, lo float64) {
	if x >= hugeAngle && x <= math.MaxFloat64 {
		return reduceHuge(x)
	}
	t := fma(x, 2/math.Pi, rounder)
	n := t - rounder
	exact, p := fma(n, -halfPi1, x), mul(n, -halfPi2)
	r = exact + p
	return math.Float64bits(t), r, exact - r + p - fma(n, halfPi3, fma(n, halfPi2, p))
}

// twoOverPi holds the bits of 2/pi, after a word for those before the point.
var twoOverPi = [...]uint64{
	0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
	0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
	0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
	0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}

// reduceHuge is Payne and Hanek's method: of x * 2/pi it forms only the two bits before the point and 190 after.
func reduceHuge(x float64) (quadrant uint64, r, lo float64) {
	raw := math.Float64bits(x)
	significand, first := raw&(1<<52-1)|1<<52, raw>>52-1075+62
	word := func(i uint64) uint64 {
		return twoOverPi[first/64+i]<<(first%64) | twoOverPi[first/64+i+1]>>(64-first%64)
	}
	carry2, low := bits.Mul64(significand, word(2))
	carry1, middle := bits.Mul64(significand, word(1))
	middle, carry := bits.Add64(middle, carry2, 0)
	high := significand*word(0) + carry1 + carry

	quadrant = (high + 1<<61) >> 62
	high, middle, low = high<<2|middle>>62, middle<<2|low>>62, low<<2
	negative := high>>63 == 1
	if negative {
		high, middle, low = ^high, ^middle, ^low
	}
	// No float64 comes within 2^-62 of a multiple of pi/2, so high is not zero.
	zeros := uint64(bits.LeadingZeros64(high))
	high, middle = high<<zeros|middle>>(64-zeros), middle<<zeros|low>>(64-zeros)
	unit := negateIf(powerOfTwo(-53-int(zeros)), negative)
	head, tail := mul(float64(int64(high>>11)), unit), mul(float64(int64((high<<53|middle>>11)>>1)), unit*0x1p-63)
	r = mul(head, halfPi1)
	lo = fma(tail, halfPi1, fma(head, halfPi2, fma(head, halfPi1, -r)))
	sum := r + lo
	return quadrant, sum, r - sum + lo
}
