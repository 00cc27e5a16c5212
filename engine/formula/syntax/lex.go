package syntax

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	numberToken
	literalToken
	timeToken
	symbolToken
)

type token struct {
	kind       tokenKind
	text       string
	value      any
	start, end int
}

// Longer symbols come first.
var symbols = [...]string{">>>", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->", "**"}

func startsName(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }

// NameLength returns the length in bytes of the identifier that text starts with.
func NameLength(text string) int {
	for i, r := range text {
		if !startsName(r) && (i == 0 || !unicode.IsDigit(r) && !unicode.IsMark(r)) {
			return i
		}
	}
	return len(text)
}

// scan returns the token at or after an offset.
func scan(text string, at int) (token, error) {
	for at < len(text) && strings.IndexByte(" \t\r\n\f", text[at]) >= 0 {
		at++
	}
	rest := text[at:]
	cut := func(kind tokenKind, n int) (token, error) {
		return token{kind: kind, text: rest[:n], start: at, end: at + n}, nil
	}
	if rest == "" {
		return cut(endToken, 0)
	}
	switch c := rest[0]; {
	case isDigit(c) || c == '.' && len(rest) > 1 && isDigit(rest[1]):
		return cut(numberToken, numberLength(rest))
	case c == '`' || c == '"' || c == '\'':
		return scanQuoted(text, at)
	case strings.IndexByte("+-*/%<>=!&|^~?:.,()[]{}", c) >= 0:
		for _, symbol := range symbols {
			if strings.HasPrefix(rest, symbol) {
				return cut(symbolToken, len(symbol))
			}
		}
		return cut(symbolToken, 1)
	}
	if n := NameLength(rest); n > 0 {
		return cut(wordToken, n)
	}
	r, _ := utf8.DecodeRuneInString(rest)
	return token{}, Errorf(at, "unexpected character %q", r)
}

func isHex(text string) bool { return len(text) > 1 && text[0] == '0' && text[1]|0x20 == 'x' }

func numberLength(text string) int {
	exponent := byte('e')
	if isHex(text) {
		exponent = 'p'
	}
	for i := range len(text) {
		c := text[i]
		letter := 'a' <= c|0x20 && c|0x20 <= 'z'
		sign := (c == '+' || c == '-') && text[i-1]|0x20 == exponent
		if !isDigit(c) && !letter && !sign && c != '.' && c != '_' {
			return i
		}
	}
	return len(text)
}

// number gives a numeric token its Java type, except that a whole number too large for an int is a long.
func number(t token, negative bool) (any, error) {
	text, sign := strings.ToLower(strings.ReplaceAll(t.text, "_", "")), ""
	if negative {
		sign = "-"
	}
	floatMarks := ".efd"
	if isHex(text) {
		floatMarks = "p"
	}
	if strings.ContainsAny(text, floatMarks) {
		digits, single := strings.CutSuffix(text, "f")
		if single {
			if x, err := strconv.ParseFloat(sign+digits, 32); err == nil {
				return float32(x), nil
			}
		} else if x, err := strconv.ParseFloat(sign+strings.TrimSuffix(text, "d"), 64); err == nil {
			return x, nil
		}
		return nil, Errorf(t.start, "%s is not a number that a float or double can hold", t.text)
	}
	digits, long := strings.CutSuffix(text, "l")
	var x int64
	var err error
	if len(digits) > 1 && digits[0] == '0' { // Hex, octal and binary literals spell out the sign bit.
		var bits uint64
		bits, err = strconv.ParseUint(digits, 0, 64)
		if x = int64(bits); !long && bits <= math.MaxUint32 {
			x = int64(int32(bits))
		}
		if negative {
			x = -x
		}
	} else {
		x, err = strconv.ParseInt(sign+digits, 10, 64)
	}
	switch {
	case err != nil:
		return nil, Errorf(t.start, "%s is not a number that a long can hold", t.text)
	case !long && x == int64(int32(x)):
		return int32(x), nil
	}
	return x, nil
}

func scanQuoted(text string, start int) (token, error) {
	quote, end := text[start], start+1
	for ; end < len(text) && text[end] != quote; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	if end >= len(text) {
		return token{}, Errorf(start, "the closing %c is missing", quote)
	}
	t := token{kind: literalToken, text: text[start : end+1], start: start, end: end + 1}
	body := text[start+1 : end]
	if quote != '\'' && !strings.Contains(body, `\`) {
		t.value = body
		return t, nil
	}
	units, err := unescape(body, start+1)
	switch {
	case quote != '\'':
		t.value = string(utf16.Decode(units))
	case len(units) == 1:
		t.value = units[0]
	default:
		t.kind, t.value = timeToken, body
	}
	return t, err
}

// unescape applies Java's escapes and returns UTF-16 units, since \u escapes may spell a surrogate pair.
func unescape(body string, offset int) ([]uint16, error) {
	const escapes, meanings = "btnfrs\"'`\\", "\b\t\n\f\r \"'`\\"
	var units []uint16
	for i := 0; i < len(body); {
		r, size := utf8.DecodeRuneInString(body[i:])
		if r != '\\' {
			units, i = utf16.AppendRune(units, r), i+size
			continue
		}
		rest := body[i+1:]
		if simple := strings.IndexByte(escapes, rest[0]); simple >= 0 {
			units, i = append(units, uint16(meanings[simple])), i+2
			continue
		}
		var digits string
		base, length := 8, 0
		if rest[0] == 'u' && len(rest) >= 5 {
			digits, base, length = rest[1:5], 16, 5
		} else {
			for length < len(rest) && (length < 2 || length == 2 && rest[0] <= '3') && '0' <= rest[length] && rest[length] <= '7' {
				length++
			}
			digits = rest[:length]
		}
		unit, err := strconv.ParseUint(digits, base, 16)
		if err != nil {
			return nil, Errorf(offset+i, `unknown escape; write \\ for a backslash`)
		}
		units, i = append(units, uint16(unit)), i+1+length
	}
	return units, nil
}
