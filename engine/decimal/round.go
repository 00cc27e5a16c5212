package decimal

import (
	"cmp"
	"math/big"
)

// Rounding is Java's RoundingMode.
type Rounding uint8

// The ways to round, in Java's order.
const (
	Up Rounding = iota
	Down
	Ceiling
	Floor
	HalfUp
	HalfDown
	HalfEven
	Unnecessary
)

// Context is Java's MathContext. A precision of 0 means exact.
type Context struct {
	Precision int32
	Rounding  Rounding
}

// Decimal128 is the context of IEEE 754's widest decimal.
var Decimal128 = Context{34, HalfEven}

// goesAway reports whether an inexact quotient rounds away from zero. half compares twice the rest with the divisor.
func (mode Rounding) goesAway(sign, half int, odd bool) bool {
	return [...]bool{
		Up: true, Ceiling: sign > 0, Floor: sign < 0, HalfUp: half >= 0, HalfDown: half > 0, HalfEven: half > 0 || half == 0 && odd,
	}[mode]
}

func quotient(x, y *big.Int, mode Rounding) (*big.Int, error) {
	q, r := NewInt().QuoRem(x, y, NewInt())
	if r.Sign() == 0 {
		return q, nil
	} else if mode == Unnecessary {
		return nil, ErrInexact
	}
	if sign := x.Sign() * y.Sign(); mode.goesAway(sign, r.Lsh(r, 1).CmpAbs(y), q.Bit(0) == 1) {
		q.Add(q, r.SetInt64(int64(sign)))
	}
	return q, nil
}

func smallQuotient(x, y int64, mode Rounding) int64 {
	q, r := x/y, x%y
	if sign := cmp.Compare(x, 0) * cmp.Compare(y, 0); r != 0 && mode.goesAway(sign, cmp.Compare(2*max(r, -r), max(y, -y)), q&1 == 1) {
		q += int64(sign)
	}
	return q
}

// DivScale returns a / b at a scale.
func DivScale(a, b Decimal, scale int32, mode Rounding) (Decimal, error) {
	if b.Unscaled.Sign() == 0 {
		return Decimal{}, ErrDivisionByZero
	}
	shift := int64(scale) - int64(a.Scale) + int64(b.Scale)
	if x, ok := small(a.Unscaled, shift); ok {
		if y, ok := small(b.Unscaled, -shift); ok && (mode != Unnecessary || x%y == 0) {
			return checked(IntOf(smallQuotient(x, y, mode)), int64(scale))
		}
	}
	x, err := shifted(a.Unscaled, shift)
	if err != nil {
		return Decimal{}, err
	}
	y, err := shifted(b.Unscaled, -shift)
	if err != nil {
		return Decimal{}, err
	}
	q, err := quotient(x, y, mode)
	if err != nil {
		return Decimal{}, err
	}
	return checked(q, int64(scale))
}

var one = FromInt(1)

// Rescale returns d at another scale.
func Rescale(d Decimal, scale int32, mode Rounding) (Decimal, error) {
	if d.Scale == scale {
		return d, nil
	}
	return DivScale(d, one, scale, mode)
}

// Round cuts d to the precision. It passes an error on, so that c.Round(Add(a, b)) reads well.
func (c Context) Round(d Decimal, err error) (Decimal, error) {
	// Rounding 999 up gains a digit, so this may take two turns.
	for err == nil && c.Precision > 0 {
		extra := int32(Precision(d)) - c.Precision
		if extra <= 0 {
			break
		}
		d, err = Rescale(d, d.Scale-extra, c.Rounding)
	}
	return d, err
}

// finish rounds truncated × 10^-scale. That has more digits than the precision, and is exact if rest is zero.
func (c Context) finish(truncated, rest *big.Int, scale, preferred int64) (Decimal, error) {
	if rest.Sign() == 0 {
		return c.Round(Strip(Decimal{Unscaled: truncated, Scale: int32(scale)}, preferred), nil)
	}
	if c.Precision == 0 {
		return Decimal{}, ErrInexact
	}
	// One more digit that is not zero keeps the value off every boundary.
	sticky := IntOf(int64(truncated.Sign()))
	return c.Round(checked(sticky.Add(sticky, truncated.Mul(truncated, powerOfTen(1))), scale+1))
}

// Div returns a / b.
func (c Context) Div(a, b Decimal) (Decimal, error) {
	if b.Unscaled.Sign() == 0 {
		return Decimal{}, ErrDivisionByZero
	}
	preferred := int64(a.Scale) - int64(b.Scale)
	if a.Unscaled.Sign() == 0 {
		return checked(a.Unscaled, preferred)
	}
	shift := int64(b.Unscaled.BitLen()) // enough for any quotient that ends
	if c.Precision > 0 {
		shift = max(0, int64(c.Precision)+int64(Precision(b)-Precision(a))+1)
	}
	x, err := shifted(a.Unscaled, shift)
	if err != nil {
		return Decimal{}, err
	}
	q, r := NewInt().QuoRem(x, b.Unscaled, NewInt())
	return c.finish(q, r, preferred+shift, preferred)
}

// Sqrt returns the square root.
func (c Context) Sqrt(d Decimal) (Decimal, error) {
	if d.Unscaled.Sign() < 0 {
		return Decimal{}, ErrNegativeRoot
	}
	shift := max(0, 2*int64(c.Precision)+2-int64(Precision(d)))
	shift += (shift + int64(d.Scale)) & 1
	x, err := shifted(d.Unscaled, shift)
	if err != nil {
		return Decimal{}, err
	}
	root := new(big.Int).Sqrt(x)
	rest := new(big.Int).Mul(root, root)
	preferred := int64(d.Scale) / 2
	result, err := c.finish(root, rest.Sub(x, rest), (shift+int64(d.Scale))/2, preferred)
	if err != nil {
		return result, err
	}
	return Strip(result, preferred), nil
}
