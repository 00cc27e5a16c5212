package cells

import (
	"slices"
	"strconv"
	"strings"
)

const (
	// A double keeps any number of safeDigits, and programs print one with up to printedDigits, not always the nearest.
	safeDigits, printedDigits = 15, 17
	// A number with more than usualWhole digits before its point is more likely an amount than a printed double.
	usualWhole = 12
)

// significant returns a number's digits, from the first that is not zero.
func significant(number string) string {
	if at := strings.IndexAny(number, "eE"); at >= 0 {
		number = number[:at]
	}
	return strings.Replace(strings.TrimLeft(number, "+-0."), ".", "", 1)
}

// spells reports whether the digits are those of x, rounded to as many or as few as tell it from other doubles.
func spells(digits string, x float64) bool {
	return digits == significant(strconv.FormatFloat(x, 'e', len(digits)-1, 64)) || isShortest(digits, x)
}

func isShortest(digits string, x float64) bool {
	return strings.TrimRight(digits, "0") == strings.TrimRight(significant(strconv.FormatFloat(x, 'e', -1, 64)), "0")
}

// keepsDigits reports whether x, which was parsed from the cell, has all that the cell says. whole counts the digits
// before its point.
func keepsDigits(cell string, whole int, x float64) bool {
	digits := significant(cell)
	return len(strings.TrimRight(digits, "0")) <= safeDigits || len(digits) <= printedDigits && whole <= usualWhole || spells(digits, x)
}

// PadDecimal adds zeros to the fraction of a decimal that would else be read as a double of another value.
func PadDecimal(number string) string {
	const mostZeros = 20 // one that still reads as a double agrees with it that far
	for range mostZeros {
		x, ok := plain{}.double(number)
		if !ok || !strings.Contains(number, ".") || isShortest(significant(number), x) {
			break
		}
		number = string(slices.Insert([]byte(number), strings.IndexAny(number+"E", "eE"), '0'))
	}
	return number
}

// longDecimal reads the numbers that are in a double's range, with all their digits.
func (p plain) longDecimal(cell string) (any, bool) {
	if _, inRange := (plain{declared: true}).double(cell); !inRange || p.isIdentifier(cell) {
		return nil, false
	}
	return p.decimal(cell)
}
