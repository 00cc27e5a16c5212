// Package printf spells numbers as Java does, and reads the formats of String.format.
package printf

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// widest bounds a width and a precision.
const widest = 10_000

// Directive is some literal text and then, unless Verb is 0, one argument.
type Directive struct {
	Literal   string
	Verb      byte // in lower case
	Argument  int  // from 0
	Precision int  // -1 if absent
	upper     bool
	flags     string
	width     int
}

func cutNumber(text string) (number int, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	if len(rest) == len(text) {
		return -1, text
	}
	number, _ = strconv.Atoi(text[:len(text)-len(rest)]) // Too large a number is the largest.
	return number, rest
}

// Parse reads a format for that many arguments.
func Parse(format string, arguments int) ([]Directive, error) {
	var all []Directive
	for next := 0; ; {
		literal, rest, found := strings.Cut(format, "%")
		d := Directive{Literal: literal, Argument: -1, Precision: -1}
		if !found {
			return append(all, d), nil
		}
		if index, after := cutNumber(rest); index > 0 && strings.HasPrefix(after, "$") {
			d.Argument, rest = index-1, after[1:]
		}
		unflagged := strings.TrimLeft(rest, "-+ 0,(")
		d.flags = rest[:len(rest)-len(unflagged)]
		if d.width, rest = cutNumber(unflagged); strings.HasPrefix(rest, ".") {
			d.Precision, rest = cutNumber(rest[1:])
		}
		if rest == "" || strings.IndexByte("sSdxXofeEgGbBcC%n", rest[0]) < 0 || max(d.width, d.Precision) > widest {
			return nil, fmt.Errorf("%.12q is not supported in a format", format[len(literal):])
		}
		switch format = rest[1:]; rest[0] {
		case '%':
			d.Literal += "%"
		case 'n':
			d.Literal += "\n"
		default:
			if d.Verb, d.upper = rest[0]|0x20, rest[0] < 'a'; d.Argument < 0 {
				d.Argument, next = next, next+1
			}
			if d.Argument >= arguments {
				return nil, fmt.Errorf("the format needs more than %d arguments", arguments)
			}
		}
		all = append(all, d)
	}
}

// Plain reports whether the directive is %s, %d, or %f with one to eight places, and has no flag or width.
func (d *Directive) Plain() bool {
	return d.flags == "" && d.width < 0 && !d.upper && (d.hasFewPlaces() || d.Precision < 0 && (d.Verb == 's' || d.Verb == 'd'))
}

func (d *Directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

// Text finishes the text that was appended from start on: it cuts, changes case and pads.
func (d *Directive) Text(text []byte, start int) []byte {
	if d.Precision >= 0 && len(text)-start > d.Precision && utf8.RuneCount(text[start:]) > d.Precision {
		text = append(text[:start], string([]rune(string(text[start:]))[:d.Precision])...)
	}
	return d.pad(text, start)
}

func (d *Directive) pad(text []byte, start int) []byte {
	if d.upper {
		text = append(text[:start], bytes.ToUpper(text[start:])...)
	}
	if d.width <= 0 {
		return text
	}
	at := start
	if d.has('-') {
		at = len(text)
	}
	return insert(text, at, ' ', d.width-utf8.RuneCount(text[start:]))
}

func insert(text []byte, at int, filler byte, count int) []byte {
	if count <= 0 {
		return text
	}
	text = slices.Grow(text, count)[:len(text)+count]
	copy(text[at+count:], text[at:])
	for i := range count {
		text[at+i] = filler
	}
	return text
}

// Number finishes the number that was appended from start on: it groups digits, marks the sign and pads.
func (d *Directive) Number(text []byte, start int) []byte {
	if d.flags == "" {
		return d.pad(text, start)
	}
	digits := start + 1
	switch negative := text[start] == '-'; {
	case negative && d.has('('):
		text = append(text, ')')
		text[start] = '('
	case negative:
	case text[start] == 'N':
		return d.pad(text, start)
	case d.has('+'):
		text = insert(text, start, '+', 1)
	case d.has(' '):
		text = insert(text, start, ' ', 1)
	default:
		digits = start
	}
	end := len(text) - len(bytes.TrimLeft(text[digits:], "0123456789"))
	for at := end - 3; d.has(',') && at > digits; at -= 3 {
		text = insert(text, at, ',', 1)
	}
	if d.has('0') && text[digits] != 'I' {
		text = insert(text, digits, '0', d.width-len(text)+start)
	}
	return d.pad(text, start)
}
