package dtype

import (
	"fmt"
	"math"
	"math/big"
	"strings"
)

// PeriodValue is a value of the type Period.
type PeriodValue struct{ Years, Months, Days int32 }

// String gives the ISO 8601 form.
func (p PeriodValue) String() string {
	if p == (PeriodValue{}) {
		return "P0D"
	}
	text := []byte("P")
	for i, amount := range []int32{p.Years, p.Months, p.Days} {
		if amount != 0 {
			text = fmt.Appendf(text, "%d%c", amount, "YMD"[i])
		}
	}
	return string(text)
}

// Decimal is a value of the type BigDecimal: Unscaled × 10^-Scale.
type Decimal struct {
	Unscaled *big.Int
	Scale    int32
}

// AsDecimal returns a cell of a BigDecimal or of a BigInteger, which is not null.
func AsDecimal(cell any) Decimal {
	if whole, ok := cell.(*big.Int); ok {
		return Decimal{Unscaled: whole}
	}
	return cell.(Decimal)
}

// PowerOfTen returns a new 10^n.
func PowerOfTen(n int64) *big.Int {
	if n <= 18 {
		return big.NewInt(int64(math.Pow10(int(n))))
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(n), nil)
}

// Rat returns the exact value.
func (d Decimal) Rat() *big.Rat {
	power := PowerOfTen(max(int64(d.Scale), -int64(d.Scale)))
	if d.Scale < 0 {
		return new(big.Rat).SetInt(power.Mul(power, d.Unscaled))
	}
	return new(big.Rat).SetFrac(d.Unscaled, power)
}

// String spells the value as Java does: with an exponent only for a negative scale or below 1e-6.
func (d Decimal) String() string {
	digits, negative := strings.CutPrefix(d.Unscaled.String(), "-")
	point := len(digits) - int(d.Scale)
	switch {
	case d.Scale == 0:
	case d.Scale < 0 || point < -5:
		if len(digits) > 1 {
			digits = digits[:1] + "." + digits[1:]
		}
		digits = fmt.Sprintf("%sE%+d", digits, point-1)
	case point > 0:
		digits = digits[:point] + "." + digits[point:]
	default:
		digits = "0." + strings.Repeat("0", -point) + digits
	}
	if negative {
		return "-" + digits
	}
	return digits
}

// DecimalOf returns the exact value of a finite double.
func DecimalOf(x float64) Decimal {
	exact := new(big.Rat).SetFloat64(x)
	scale := int64(exact.Denom().BitLen() - 1) // n / 2^k is n × 5^k / 10^k
	unscaled := new(big.Int).Exp(big.NewInt(5), big.NewInt(scale), nil)
	return Decimal{unscaled.Mul(unscaled, exact.Num()), int32(scale)}
}
