package printf

import (
	"bytes"
	"math"
	"strconv"
)

// AppendFloat writes the shortest digits that read back, in scientific form below 1e-3 and from 1e7.
func AppendFloat(text []byte, x float64, bits int) []byte {
	if bits == 64 {
		if longer, ok := appendOrdinary(text, x); ok {
			return longer
		}
	}
	start := len(text)
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(text, "NaN"...)
	case math.IsInf(x, 1):
		return append(text, "Infinity"...)
	case math.IsInf(x, -1):
		return append(text, "-Infinity"...)
	case size == 0 || 1e-3 <= size && size < 1e7:
		if text = strconv.AppendFloat(text, x, 'f', -1, bits); size == math.Trunc(size) {
			return append(text, ".0"...)
		}
		return text
	}
	if text = strconv.AppendFloat(text, x, 'E', -1, bits); bytes.IndexByte(text[start:], '.') < 0 {
		text = strconv.AppendFloat(text[:start], x, 'E', 1, bits)
	}
	mark := start + bytes.IndexByte(text[start:], 'E') + 1
	if text[mark] == '-' {
		return append(text[:mark+1], bytes.TrimPrefix(text[mark+1:], []byte("0"))...)
	}
	return append(text[:mark], bytes.TrimPrefix(text[mark+1:], []byte("0"))...)
}

func (d *Directive) hasFewPlaces() bool { return d.Verb == 'f' && d.Precision >= 1 && d.Precision <= 8 }

// Float appends x. Like Java, it rounds the shortest digits half up, so that 2.675 gives 2.68.
func (d *Directive) Float(text []byte, x float64) []byte {
	if d.hasFewPlaces() {
		if n := roundHalfUp(x, int64(PowersOfTen[d.Precision])); n.whole >= 0 {
			return d.Number(n.appendTo(text, x, d.Precision), len(text))
		}
	}
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return d.Number(AppendFloat(text, x, 64), len(text))
	}
	var buffer room
	if plain, ok := appendOrdinary(buffer[:0], math.Abs(x)); ok {
		point := bytes.IndexByte(plain, '.')
		plain = append(plain[:point], plain[point+1:]...)
		digits := bytes.TrimLeft(plain, "0")
		return d.Digits(text, x < 0, digits, point-len(plain)+len(digits))
	}
	digits := strconv.AppendFloat(buffer[:0], math.Abs(x), 'e', -1, 64)
	mark := bytes.IndexByte(digits, 'e')
	exponent, _ := strconv.Atoi(string(digits[mark+1:]))
	return d.Digits(text, math.Signbit(x), append(digits[:1], digits[min(2, mark):mark]...), exponent+1)
}

// Digits appends the number 0.digits × 10^point. It may change the digits.
func (d *Directive) Digits(text []byte, negative bool, digits []byte, point int) []byte {
	start, precision, scientific := len(text), d.Precision, d.Verb == 'e'
	if negative {
		text = append(text, '-')
	}
	if precision < 0 {
		precision = 6
	}
	switch d.Verb {
	case 'e':
		digits, point = round(digits, point, precision+1)
	case 'g':
		precision = max(precision, 1)
		digits, point = round(digits, point, precision)
		if scientific = point < -3 || point > precision; scientific {
			precision--
		} else {
			precision -= point
		}
	default:
		digits, point = round(digits, point, point+precision)
	}
	if !scientific {
		return d.Number(appendFixed(text, digits, point, precision), start)
	}
	text = append(appendFixed(text, digits, 1, precision), "e+"...)
	if point < 1 {
		text[len(text)-1] = '-'
	}
	exponent := int64(max(point-1, 1-point))
	if exponent < 10 {
		text = append(text, '0')
	}
	return d.Number(strconv.AppendInt(text, exponent, 10), start)
}

// round keeps that many digits.
func round(digits []byte, point, keep int) ([]byte, int) {
	if keep >= len(digits) {
		return digits, point
	}
	if keep < 0 || digits[keep] < '5' {
		return digits[:max(keep, 0)], point
	}
	for ; keep > 0; keep-- {
		if digits[keep-1] != '9' {
			digits[keep-1]++
			return digits[:keep], point
		}
	}
	return append(digits[:0], '1'), point + 1
}

func appendFixed(text, digits []byte, point, precision int) []byte {
	for i := min(0, point-1); i < point+precision; i++ {
		if i == point {
			text = append(text, '.')
		}
		if 0 <= i && i < len(digits) {
			text = append(text, digits[i])
		} else {
			text = append(text, '0')
		}
	}
	return text
}
