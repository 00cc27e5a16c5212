package udf

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
)

// longestString is the most bytes that a program builds. Python can fail more gracefully on longer ones.
const longestString = 1 << 14

// stringOrders holds because UTF-8 sorts by code point.
var stringOrders = [...]func(a, b string) bool{
	kernel.Eq: func(a, b string) bool { return a == b }, kernel.Ne: func(a, b string) bool { return a != b },
	kernel.Lt: func(a, b string) bool { return a < b }, kernel.Le: func(a, b string) bool { return a <= b },
	kernel.Gt: func(a, b string) bool { return a > b }, kernel.Ge: func(a, b string) bool { return a >= b },
}

func isUpper(r rune) bool  { return 'A' <= r && r <= 'Z' }
func isLower(r rune) bool  { return 'a' <= r && r <= 'z' }
func isLetter(r rune) bool { return isUpper(r) || isLower(r) }
func isDigit(r rune) bool  { return '0' <= r && r <= '9' }
func isSpace(r rune) bool  { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

// testStrings tests all rows. Those that do not reach it hold empty strings, or those of another branch.
func (c *compiler) testStrings(x, y operand, test func(a, b string) bool) mask {
	return c.newMask(func(f *frame, rows []uint64) {
		a, b := columnOf[string](f, x), columnOf[string](f, y)
		clear(rows)
		for row := range f.n {
			if test(a.at(row), b.at(row)) {
				rows[row>>6] |= 1 << (row & 63)
			}
		}
	}, x, y)
}

func stringTest(test func(a, b string) bool) compileFunc {
	return func(c *compiler, x []operand) (operand, bool) {
		return truthValue(c.testStrings(x[0], x[1], test)), texts(x...)
	}
}

// classTest wants some character in a class, and none in the other; without one, none outside the first.
func classTest(wanted, unwanted func(rune) bool) compileFunc {
	if unwanted == nil {
		unwanted = func(r rune) bool { return !wanted(r) }
	}
	return func(c *compiler, x []operand) (operand, bool) {
		c.leave(c.testStrings(x[0], x[0], func(s, _ string) bool { return !dtype.IsASCII(s) }))
		return truthValue(c.testStrings(x[0], x[0], func(s, _ string) bool {
			return strings.ContainsFunc(s, wanted) && !strings.ContainsFunc(s, unwanted)
		})), texts(x...)
	}
}

func stringPair(compute func(a, b string) string) compileFunc {
	return func(c *compiler, x []operand) (operand, bool) {
		return map2(c, x[0], x[1], func(a, b string) (string, bool) { return compute(a, b), true }), texts(x...)
	}
}

func stripping(trim func(string, func(rune) bool) string) compileFunc {
	return func(c *compiler, x []operand) (operand, bool) {
		return map1(c, x[0], func(s string) (string, bool) { return trim(s, isSpace), true }), texts(x...)
	}
}

// building makes strings in the scratch, from what a function appends to an empty buffer.
func building[A, B any](c *compiler, x, y operand, build func(buffer []byte, a A, b B) ([]byte, bool)) operand {
	return byRow(c, func(f *frame) func(int) (string, bool) {
		a, b := columnOf[A](f, x), columnOf[B](f, y)
		var buffer []byte
		return func(row int) (_ string, ok bool) {
			if buffer, ok = build(buffer[:0], a.at(row), b.at(row)); !ok || len(buffer) > longestString {
				return "", false
			}
			return f.s.Text(buffer), true
		}
	}, x, y)
}

func concatenate(c *compiler, x, y operand) operand {
	return building(c, x, y, func(buffer []byte, a, b string) ([]byte, bool) { return append(append(buffer, a...), b...), true })
}

// recasing leaves all but ASCII to Python, whose tables and special cases depend on its version.
func recasing(upper func(s string, at int) bool) compileFunc {
	return func(c *compiler, x []operand) (operand, bool) {
		return building(c, x[0], x[0], func(buffer []byte, s, _ string) ([]byte, bool) {
			const lowerBit = 'a' - 'A'
			buffer = append(buffer, s...)
			for at, letter := range buffer {
				if isLetter(rune(letter)) {
					if buffer[at] |= lowerBit; upper(s, at) {
						buffer[at] &^= lowerBit
					}
				}
			}
			return buffer, dtype.IsASCII(s)
		}), texts(x...)
	}
}

func toText(c *compiler, x []operand) (operand, bool) {
	switch a := x[0]; a.kind {
	case none:
		return literal(c, "None"), true
	case boolean:
		return c.blend(mask(a.register), literal(c, "True"), literal(c, "False")), true
	case integer:
		return building(c, a, a, func(buffer []byte, n, _ int64) ([]byte, bool) { return strconv.AppendInt(buffer, n, 10), true }), true
	case floating:
		return building(c, a, a, appendFloat), true
	default:
		return a, true
	}
}

func appendFloat(buffer []byte, x, _ float64) ([]byte, bool) {
	if size := math.Abs(x); size != 0 && !(1e-4 <= size && size < 1e16) {
		return strconv.AppendFloat(buffer, x, 'e', -1, 64), size <= math.MaxFloat64
	}
	if buffer = strconv.AppendFloat(buffer, x, 'f', -1, 64); bytes.IndexByte(buffer, '.') < 0 {
		buffer = append(buffer, ".0"...)
	}
	return buffer, true
}

// countBits bounds a string's length.
const countBits = 40

func length(c *compiler, x []operand) (operand, bool) {
	return map1(c, x[0], func(s string) (int64, bool) { return int64(utf8.RuneCountInString(s)), true }).within(countBits), texts(x...)
}

func count(c *compiler, x []operand) (operand, bool) {
	return map2(c, x[0], x[1], func(s, part string) (int64, bool) { return int64(strings.Count(s, part)), true }).within(countBits), texts(x...)
}

func finding(index func(s, part string) int) compileFunc {
	return func(c *compiler, x []operand) (operand, bool) {
		return map2(c, x[0], x[1], func(s, part string) (int64, bool) {
			if at := index(s, part); at >= 0 {
				return int64(utf8.RuneCountInString(s[:at])), true
			}
			return -1, true
		}).within(countBits), texts(x...)
	}
}

func replace(c *compiler, x []operand) (operand, bool) {
	return byRow(c, func(f *frame) func(int) (string, bool) {
		a, olds, news := columnOf[string](f, x[0]), columnOf[string](f, x[1]), columnOf[string](f, x[2])
		return func(row int) (string, bool) {
			s, old, with := a.at(row), olds.at(row), news.at(row)
			if len(s)+strings.Count(s, old)*len(with) > longestString {
				return "", false
			}
			return strings.ReplaceAll(s, old, with), true
		}
	}, x...), texts(x...)
}

func character(c *compiler, x []operand) (operand, bool) {
	return map2(c, x[0], c.asInteger(x[1]), func(s string, at int64) (string, bool) {
		if at < 0 {
			at += int64(len(s))
		}
		if at < 0 || at >= int64(len(s)) || !dtype.IsASCII(s) {
			return "", false
		}
		return s[at : at+1], true
	}), texts(x[0]) && integers(x[1])
}

func slice(c *compiler, x []operand) (operand, bool) {
	from, to := c.asInteger(x[1]), c.asInteger(x[2])
	return byRow(c, func(f *frame) func(int) (string, bool) {
		a, starts, ends := columnOf[string](f, x[0]), columnOf[int64](f, from), columnOf[int64](f, to)
		return func(row int) (string, bool) {
			s := a.at(row)
			start, end := clamp(starts.at(row), len(s)), clamp(ends.at(row), len(s))
			return s[start:max(start, end)], dtype.IsASCII(s)
		}
	}, x[0], from, to), texts(x[0]) && integers(from, to)
}

func clamp(index int64, size int) int {
	if index < 0 {
		return max(int(index)+size, 0)
	}
	return min(int(index), size)
}
