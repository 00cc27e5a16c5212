package cells

import (
	"net/netip"
	"slices"
	"strings"
	"unicode/utf8"

	"deephavengo/engine/vec"
)

// respell turns a number as people write it into a plain one: it takes grouped thousands, a decimal comma if that is
// the mark, and a minus that is typographic, trailing or a pair of brackets. It returns the cell if it is none.
func respell(s *vec.Scratch, cell string, mark rune) (string, bool) {
	body, negative := cutMinus(cell)
	if isNonFinite(body) {
		return cell, true
	}
	var buffer [64]byte
	text := buffer[:0]
	if negative {
		text = append(text, '-')
	} else if len(body) < len(cell) {
		text = append(text, '+')
	}
	// run counts the digits since the start or the last separator.
	run, grouped, whole := 0, false, true
	for _, r := range body {
		if r >= '０' && r <= '９' {
			r += '0' - '０'
		}
		switch isSeparator := r != mark && strings.ContainsRune(",.' \u00A0\u202F\u2009’", r); {
		case r < utf8.RuneSelf && isDigit(byte(r)):
			text, run = append(text, byte(r)), run+1
		case whole && isSeparator && (run == 3 || !grouped && run > 0 && run < 3) && body[0] != '0':
			run, grouped = 0, true
		case whole && (r == mark || r == '．' && mark == '.') && (run == 3 || !grouped):
			text, whole = append(text, '.'), false
		case !grouped && strings.ContainsRune("eE+-", r):
			text, whole = append(text, byte(r)), false
		default:
			return cell, false
		}
	}
	if whole && grouped && run != 3 || len(text) == 0 {
		return cell, false
	}
	return s.Text(text), true
}

func cutMinus(cell string) (body string, negative bool) {
	if len(cell) > 2 && cell[0] == '(' && cell[len(cell)-1] == ')' {
		return cell[1 : len(cell)-1], true
	}
	for _, minus := range []string{"-", "−"} {
		if body, negative = strings.CutPrefix(cell, minus); negative {
			return body, true
		}
	}
	if body, negative = strings.CutSuffix(cell, "-"); negative {
		return body, true
	}
	return strings.TrimPrefix(cell, "+"), false
}

// areAddresses tells the likes of 192.168.100.200 from numbers with grouped thousands.
func areAddresses(cells []string) (found bool) {
	for _, cell := range cells {
		if IsBlank(cell) {
			continue
		}
		if _, err := netip.ParseAddr(cell); err != nil {
			return false
		}
		found = true
	}
	return found
}

// written makes a reading of plain numbers take them as people write them.
func written(r Reading, mark rune) Reading {
	parse := r.Parse
	r.Parse = func(s *vec.Scratch, cells []string) (vec.Vector, int) {
		if mark == ',' && areAddresses(cells) {
			return vec.Vector{}, slices.IndexFunc(cells, func(cell string) bool { return !IsBlank(cell) })
		}
		respelled := vec.Take[string](s, len(cells))
		for i, cell := range cells {
			var ok bool
			if respelled[i], ok = respell(s, cell, mark); !ok && cell != "" && !isMissing(cell) {
				return vec.Vector{}, i
			}
		}
		return parse(s, respelled)
	}
	return r
}
