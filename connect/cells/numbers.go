package cells

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/printf"
)

// mostDigits bounds a big number, whose parsing takes more than linear time.
const mostDigits = 1000

// plain reads numbers as programs write them. Cells are never empty.
type plain struct {
	// declared allows what inference must leave as text: leading zeros, and numbers that a double would round.
	declared bool
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func cutSign(cell string) (digits string, negative bool) {
	if cell[0] == '-' || cell[0] == '+' {
		return cell[1:], cell[0] == '-'
	}
	return cell, false
}

// isIdentifier recognises the likes of 007 and +4930123456, whose zeros or plus a number would lose.
func (p plain) isIdentifier(cell string) bool {
	return cell[0] <= '0' && !p.declared && startsAsIdentifier(cell)
}

func startsAsIdentifier(cell string) bool {
	const shortestTelephone = 10
	digits, _ := cutSign(cell)
	return len(digits) > 1 && digits[0] == '0' && isDigit(digits[1]) ||
		cell[0] == '+' && len(digits) >= shortestTelephone && strings.Trim(digits, "0123456789") == ""
}

// scanDigits appends the digits from at on to n, which wraps after 19 of them.
func scanDigits(text string, at int, n uint64) (end int, _ uint64) {
	for ; at < len(text) && isDigit(text[at]); at++ {
		n = 10*n + uint64(text[at]-'0')
	}
	return at, n
}

const zeros = 0x3030303030303030

func wordAt(text string, at int) uint64 {
	return binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(text), len(text))[at:])
}

// eightDigits returns the number that a word of text spells.
func eightDigits(word uint64) (n uint64, ok bool) {
	ok = ((word+0x4646464646464646)|(word-zeros))&0x8080808080808080 == 0
	word -= zeros
	word = word*10 + word>>8
	return (word&0x000000FF000000FF*(100+1000000<<32) + word>>16&0x000000FF000000FF*(1+10000<<32)) >> 32, ok
}

// allDigits appends to n the rest of the text, if that is only digits. It takes them eight at a time.
func allDigits(text string, at int, n uint64) (uint64, bool) {
	if len(text) < 8 {
		end, n := scanDigits(text, at, n)
		return n, end == len(text)
	}
	for ; len(text)-at > 8; at += 8 {
		group, ok := eightDigits(wordAt(text, at))
		if !ok {
			return 0, false
		}
		n = n*1e8 + group
	}
	rest := uint(len(text) - at)
	earlier := uint64(math.MaxUint64) >> (8 * rest)
	group, ok := eightDigits(wordAt(text, len(text)-8)&^earlier | zeros&earlier)
	return n*printf.PowersOfTen[rest] + group, ok
}

func (p plain) integer(cell string) (int64, bool) {
	digits, negative := cutSign(cell)
	n, ok := allDigits(digits, 0, 0)
	switch {
	case !ok || digits == "" || p.isIdentifier(cell):
		return 0, false
	case len(digits) > 18:
		value, err := strconv.ParseInt(cell, 10, 64)
		return value, err == nil
	case negative:
		return -int64(n), true
	}
	return int64(n), true
}

func (p plain) double(cell string) (float64, bool) {
	digits, negative := cutSign(cell)
	if p.isIdentifier(cell) {
		return 0, false
	}
	whole, mantissa := scanDigits(digits, 0, 0)
	places, simple := len(digits)-whole-1, whole == len(digits) && whole > 0 && whole < 16
	if places > 0 && digits[whole] == '.' && places <= 19 && (whole+places <= 19 || whole == 1 && mantissa == 0) {
		mantissa, simple = allDigits(digits, whole+1, mantissa)
	}
	if !simple || !p.declared && (mantissa >= printf.PowersOfTen[printedDigits] || whole > usualWhole && mantissa >= printf.PowersOfTen[safeDigits]) {
		return p.unusualDouble(cell, digits, whole)
	}
	value := quotient(mantissa, max(places, 0))
	if negative {
		value = -value
	}
	return value, true
}

// reciprocals has 2^126 over each power of ten, after that is shifted up to fill 64 bits.
var reciprocals = func() (all [len(printf.PowersOfTen)]uint64) {
	for i, power := range printf.PowersOfTen {
		all[i], _ = bits.Div64(1<<62, 0, power<<bits.LeadingZeros64(power))
	}
	return all
}()

// quotient returns mantissa / 10^places, rounded once. It works to 62 bits or more, with the lowest set if anything
// remains. A product is less than 2 short of that, so only one that close to a rounding boundary needs a division.
func quotient(mantissa uint64, places int) float64 {
	if mantissa == 0 {
		return 0
	}
	divisor := printf.PowersOfTen[places]
	up, down := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(divisor)
	mantissa, divisor = mantissa<<(up&63), divisor<<(down&63)
	q, _ := bits.Mul64(mantissa, reciprocals[places])
	remainder := uint64(1)
	if (q+2)&0xFF <= 2 {
		q, remainder = bits.Div64(mantissa>>2, mantissa<<62, divisor)
	}
	return float64(int64(q|min(remainder, 1))) * math.Float64frombits(uint64(1023-62-up+down)<<52)
}

func (p plain) unusualDouble(cell, digits string, whole int) (float64, bool) {
	if strings.Trim(digits, "0123456789.eE+-") != "" && !isNonFinite(digits) || strings.ContainsAny(digits, "xX_") {
		return 0, false
	}
	value, err := strconv.ParseFloat(cell, 64)
	if whole == len(digits) && !p.declared && strconv.FormatFloat(math.Abs(value), 'f', 0, 64) != digits {
		return 0, false
	}
	if !p.declared && len(digits) > safeDigits && !keepsDigits(digits, whole, value) {
		return 0, false
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(digits), "e")
	underflowed := value == 0 && strings.ContainsAny(mantissa, "123456789")
	return value, err == nil && value != dtype.NullDouble && !underflowed
}

func isNonFinite(word string) bool {
	return word == "NaN" || word == "nan" || word == "Infinity" || word == "inf" || word == "Inf"
}

func (p plain) float(cell string) (float32, bool) {
	if _, ok := p.double(cell); !ok {
		return 0, false
	}
	value, err := strconv.ParseFloat(cell, 32)
	return float32(value), err == nil && float32(value) != dtype.NullFloat
}

func (p plain) bigInteger(cell string) (any, bool) {
	if digits, _ := cutSign(cell); len(digits) > mostDigits || p.isIdentifier(cell) {
		return nil, false
	}
	return new(big.Int).SetString(cell, 10)
}

func (p plain) decimal(cell string) (any, bool) {
	mantissa, exponent, scientific := strings.Cut(strings.ToLower(cell), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	power, err := strconv.ParseInt(exponent, 10, 16)
	if len(cell) > mostDigits || fraction != "" && !isDigit(fraction[0]) || scientific && err != nil {
		return nil, false
	}
	unscaled, ok := new(big.Int).SetString(whole+fraction, 10)
	return dtype.Decimal{Unscaled: unscaled, Scale: int32(len(fraction)) - int32(power)}, ok
}
