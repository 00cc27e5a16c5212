package decimal

import (
	"math"
	"math/big"
	"math/bits"
	"sync"

	"deephavengo/engine/dtype"
)

// NewInt returns a zero that has room for 128 bits in its own allocation, where math/big would make two.
func NewInt() *big.Int {
	x := new(struct {
		big.Int
		words [2]big.Word
	})
	return x.SetBits(x.words[:0])
}

// IntOf is big.NewInt in one allocation.
func IntOf(x int64) *big.Int { return NewInt().SetInt64(x) }

// smallDigits is the most digits that always fit in a long.
const smallDigits = 18

var smallPowers = func() (powers [smallDigits + 1]int64) {
	powers[0] = 1
	for n := 1; n < len(powers); n++ {
		powers[n] = 10 * powers[n-1]
	}
	return powers
}()

var sharedPowers = sync.OnceValue(func() []*big.Int {
	powers := make([]*big.Int, 80)
	for n := range powers {
		powers[n] = dtype.PowerOfTen(int64(n))
	}
	return powers
})

// powerOfTen returns 10^n, which must not be changed.
func powerOfTen(n int64) *big.Int {
	if powers := sharedPowers(); n < int64(len(powers)) {
		return powers[n]
	}
	return dtype.PowerOfTen(n)
}

// small returns x × 10^n, or x for a negative n, if that is below 2^62 in size. Two such can be added as longs.
func small(x *big.Int, n int64) (int64, bool) {
	words := x.Bits()
	if len(words) == 0 {
		return 0, true
	} else if len(words) > 1 || n > smallDigits {
		return 0, false
	}
	high, low := bits.Mul64(uint64(words[0]), uint64(smallPowers[max(n, 0)]))
	return int64(low) * int64(x.Sign()), high == 0 && low < 1<<62
}

// smallPair returns both unscaled values at the larger scale, if they are small there.
func smallPair(a, b Decimal) (x, y int64, ok bool) {
	x, fits := small(a.Unscaled, int64(b.Scale)-int64(a.Scale))
	y, ok = small(b.Unscaled, int64(a.Scale)-int64(b.Scale))
	return x, y, fits && ok
}

// smallFloat converts a decimal whose digits and power of ten are both exact as doubles, so it rounds only once.
func smallFloat(d Decimal) (float64, bool) {
	x, ok := small(d.Unscaled, -int64(d.Scale))
	if !ok || max(x, -x) > 1<<53 || d.Scale > 22 {
		return 0, false
	}
	return float64(x) / math.Pow10(int(max(d.Scale, 0))), true
}

// parseSmall reads a few digits with an optional minus and point.
func parseSmall(text []byte) (unscaled, scale int64, ok bool) {
	sign, point, digits := int64(1), -1, 0
	for i, char := range text {
		switch {
		case '0' <= char && char <= '9':
			unscaled, digits = 10*unscaled+int64(char-'0'), digits+1
		case char == '.' && point < 0:
			point, scale = i, int64(len(text)-i-1)
		case char == '-' && i == 0:
			sign = -1
		default:
			return 0, 0, false
		}
	}
	return sign * unscaled, scale, 0 < digits && digits <= smallDigits
}
