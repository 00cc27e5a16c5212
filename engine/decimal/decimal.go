// Package decimal computes with dtype.Decimal by the rules of Java's BigDecimal, the scale of each result included.
// Values are never changed, and no result has more than about MaxDigits digits.
package decimal

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
)

// Decimal is Unscaled × 10^-Scale.
type Decimal = dtype.Decimal

// MaxDigits keeps every operation within a few milliseconds.
const MaxDigits = 50_000

// The errors.
var (
	ErrTooLarge       = fault.Input("a big number may have %d digits, and this would have more", MaxDigits)
	ErrDivisionByZero = fault.Input("division of a big number by zero")
	ErrInexact        = fault.Input("the result is not exact; give a scale or a precision, and a rounding mode")
	ErrNegativeRoot   = fault.Input("a negative number has no square root")
)

// FromInt returns x with the scale 0.
func FromInt(x int64) Decimal { return Decimal{Unscaled: IntOf(x)} }

// FromFloat returns the shortest decimal that reads back as x, with at least one digit after the point.
func FromFloat(x float64) (Decimal, error) {
	if size := max(x, -x); 1e-3 <= size && size < 1e7 { // Java spells these without an exponent.
		var text [32]byte
		if unscaled, scale, ok := parseSmall(strconv.AppendFloat(text[:0], x, 'f', -1, 64)); ok && scale > 0 {
			return Decimal{Unscaled: IntOf(unscaled), Scale: int32(scale)}, nil
		} else if ok {
			return Decimal{Unscaled: IntOf(10 * unscaled), Scale: 1}, nil
		}
	}
	d, err := Parse(strconv.FormatFloat(x, 'e', -1, 64))
	if err != nil {
		return d, err
	}
	if digits := int32(Precision(d)); d.Scale < 1 && digits-d.Scale <= 7 {
		return Rescale(d, 1, Unnecessary)
	} else if digits == 1 && (d.Scale < 1 || d.Scale > 3) {
		return Rescale(d, d.Scale+1, Unnecessary)
	}
	return d, nil
}

// Parse reads digits with an optional sign, point and exponent.
func Parse(text string) (Decimal, error) {
	if len(text) > MaxDigits {
		return Decimal{}, ErrTooLarge
	}
	if unscaled, scale, ok := parseSmall([]byte(text)); ok {
		return Decimal{Unscaled: IntOf(unscaled), Scale: int32(scale)}, nil
	}
	digits, exponent := text, "0"
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		digits, exponent = text[:at], text[at+1:]
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	power, err := strconv.ParseInt(exponent, 10, 32)
	unscaled, ok := new(big.Int).SetString(whole+fraction, 10)
	if err != nil || !ok || strings.ContainsAny(fraction, "+-") {
		return Decimal{}, fault.Input("%.100q cannot be read as BigDecimal", text)
	}
	return checked(unscaled, int64(len(fraction))-power)
}

// Fits reports whether an integer of that many bits is within MaxDigits.
func Fits(bits int64) bool { return bits <= MaxDigits*10/3 }

func checked(unscaled *big.Int, scale int64) (Decimal, error) {
	if !Fits(int64(unscaled.BitLen())) || scale > MaxDigits || scale < -MaxDigits {
		return Decimal{}, ErrTooLarge
	}
	return Decimal{Unscaled: unscaled, Scale: int32(scale)}, nil
}

// shifted returns x × 10^n, which may be x itself.
func shifted(x *big.Int, n int64) (*big.Int, error) {
	switch {
	case n <= 0:
		return x, nil
	case n > 2*MaxDigits:
		return nil, ErrTooLarge
	}
	return NewInt().Mul(powerOfTen(n), x), nil
}

// Precision counts the digits of the unscaled value.
func Precision(d Decimal) int {
	if d.Unscaled.IsInt64() {
		digits := 1
		for x := d.Unscaled.Int64() / 10; x != 0; x /= 10 {
			digits++
		}
		return digits
	}
	digits := int64(float64(d.Unscaled.BitLen()) * math.Ln2 / math.Ln10) // right, or one too few
	if d.Unscaled.CmpAbs(powerOfTen(digits)) >= 0 {
		digits++
	}
	return int(digits)
}

// Float returns the nearest double, or the nearest float if bits is 32.
func Float(d Decimal, bits int) float64 {
	if x, ok := smallFloat(d); ok && bits == 64 {
		return x
	}
	text := strconv.AppendInt(append(d.Unscaled.Append(nil, 10), 'e'), -int64(d.Scale), 10)
	x, _ := strconv.ParseFloat(string(text), bits) // Too large a number is infinite.
	return x
}

// Neg returns -d.
func Neg(d Decimal) Decimal { return Decimal{Unscaled: NewInt().Neg(d.Unscaled), Scale: d.Scale} }

// aligned applies an operation to both unscaled values at the larger scale.
func aligned(a, b Decimal, operation func(z, x, y *big.Int) *big.Int) (Decimal, error) {
	scale := int64(max(a.Scale, b.Scale))
	x, err := shifted(a.Unscaled, scale-int64(a.Scale))
	if err != nil {
		return Decimal{}, err
	}
	y, err := shifted(b.Unscaled, scale-int64(b.Scale))
	if err != nil {
		return Decimal{}, err
	}
	return checked(operation(NewInt(), x, y), scale)
}

// Add is exact.
func Add(a, b Decimal) (Decimal, error) {
	if x, y, ok := smallPair(a, b); ok {
		return Decimal{Unscaled: IntOf(x + y), Scale: max(a.Scale, b.Scale)}, nil
	}
	return aligned(a, b, (*big.Int).Add)
}

// Sub is exact.
func Sub(a, b Decimal) (Decimal, error) {
	if x, y, ok := smallPair(a, b); ok {
		return Decimal{Unscaled: IntOf(x - y), Scale: max(a.Scale, b.Scale)}, nil
	}
	return aligned(a, b, (*big.Int).Sub)
}

// Rem has the sign of a.
func Rem(a, b Decimal) (Decimal, error) {
	if b.Unscaled.Sign() == 0 {
		return Decimal{}, ErrDivisionByZero
	}
	rest, err := aligned(a, b, (*big.Int).Rem)
	if err != nil || a.Scale >= b.Scale {
		return rest, err
	}
	// The scale is that of a - q × b, where the whole quotient q drops the zeros that a's scale does not need.
	whole, err := DivScale(a, b, 0, Down)
	if err != nil || whole.Unscaled.Sign() == 0 {
		return a, err
	}
	return Rescale(rest, Strip(whole, int64(a.Scale)-int64(b.Scale)).Scale+b.Scale, Unnecessary)
}

// Mul is exact.
func Mul(a, b Decimal) (Decimal, error) {
	return checked(NewInt().Mul(a.Unscaled, b.Unscaled), int64(a.Scale)+int64(b.Scale))
}

// Pow is exact.
func Pow(d Decimal, n int32) (Decimal, error) {
	if n < 0 {
		return Decimal{}, fault.Input("the exponent %d is negative", n)
	}
	if !Fits(int64(d.Unscaled.BitLen()-1) * int64(n)) {
		return Decimal{}, ErrTooLarge
	}
	return checked(NewInt().Exp(d.Unscaled, big.NewInt(int64(n)), nil), int64(d.Scale)*int64(n))
}

// MovePoint returns d × 10^n, with a scale of at least 0.
func MovePoint(d Decimal, n int64) (Decimal, error) {
	if n == 0 {
		return d, nil
	}
	moved, err := checked(d.Unscaled, int64(d.Scale)-n)
	if err != nil || moved.Scale >= 0 {
		return moved, err
	}
	return Rescale(moved, 0, Unnecessary)
}

// Strip drops zeros from the end of d until its scale is down to lowest.
func Strip(d Decimal, lowest int64) Decimal {
	if d.Unscaled.Sign() == 0 {
		return Decimal{Unscaled: d.Unscaled, Scale: int32(min(int64(d.Scale), max(lowest, 0)))}
	}
	if x, ok := small(d.Unscaled, 0); ok {
		if x%10 != 0 {
			return d
		}
		for ; x%10 == 0 && int64(d.Scale) > lowest; x /= 10 {
			d.Scale--
		}
		return Decimal{Unscaled: IntOf(x), Scale: d.Scale}
	}
	digits := d.Unscaled.String()
	zeros := min(int64(len(digits)-len(strings.TrimRight(digits, "0"))), int64(d.Scale)-lowest)
	if zeros <= 0 {
		return d
	}
	return Decimal{Unscaled: NewInt().Quo(d.Unscaled, powerOfTen(zeros)), Scale: d.Scale - int32(zeros)}
}

// Plain spells d without an exponent.
func Plain(d Decimal) (string, error) {
	d, err := Rescale(d, max(d.Scale, 0), Unnecessary)
	if err != nil {
		return "", err
	}
	digits, negative := strings.CutPrefix(d.Unscaled.String(), "-")
	if scale := int(d.Scale); scale > 0 {
		digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
		digits = digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
	}
	if negative {
		return "-" + digits, nil
	}
	return digits, nil
}
