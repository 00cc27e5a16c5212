package chrono

import (
	"bytes"
	"fmt"
	"strings"
	"time"
)

// Pattern is a layout of Java's DateTimeFormatter, in English.
type Pattern struct {
	Source string
	// Zone, if set, is the zone in which times are shown, and that of texts that name none.
	Zone   *time.Location
	pieces []piece
}

// piece is a letter written count times or, without a letter, a literal.
type piece struct {
	letter  byte
	count   int
	literal string
}

// The letters. Only the ISO layouts use F, a fraction that is left out when zero, and O, an offset if there is one.
const (
	dateLetters  = "yuMLdDEQO"
	clockLetters = "HkhKmsSnaF"
	zoneLetters  = "XxZzV"
)

// NewPattern compiles a pattern.
func NewPattern(source string) (*Pattern, error) { return compile(strings.Clone(source), "FO") }

// ISO compiles one of the standard layouts.
func ISO(source string) *Pattern {
	p, _ := compile(source, "")
	return p
}

func compile(source, refused string) (*Pattern, error) {
	p, quoted := &Pattern{Source: source}, false
	for rest := source; rest != ""; {
		next, length := piece{literal: rest[:1]}, 1
		switch c := rest[0]; {
		case strings.HasPrefix(rest, "''"):
			length = 2
		case c == '\'':
			quoted, next.literal = !quoted, ""
		case !quoted && (c|0x20-'a' < 26 || strings.IndexByte("[]{}#", c) >= 0):
			length = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			if strings.IndexByte(dateLetters+clockLetters+zoneLetters, c) < 0 || strings.Contains(refused, rest[:1]) || length > 9 {
				return nil, fmt.Errorf("%.20q is not supported in a pattern of time", rest[:length])
			}
			next = piece{letter: c, count: length}
		}
		p.pieces, rest = append(p.pieces, next), rest[length:]
	}
	if quoted {
		return nil, fmt.Errorf("a quote is not closed in the pattern %.100q", source)
	}
	return p, nil
}

func (p *Pattern) String() string { return p.Source }

func (p *Pattern) uses(letters string) bool {
	for _, part := range p.pieces {
		if strings.IndexByte(letters, part.letter) >= 0 {
			return true
		}
	}
	return false
}

// Check says whether a kind of time has all that the pattern shows.
func (p *Pattern) Check(hasDate, hasClock, hasZone bool) error {
	if !hasDate && p.uses(dateLetters) || !hasClock && p.uses(clockLetters) || !hasZone && p.uses(zoneLetters) {
		return fmt.Errorf("the pattern %.100q shows a date, time or zone that this value lacks; an Instant needs withZone", p.Source)
	}
	return nil
}

func appendName(text []byte, name string, count int) []byte {
	switch {
	case count <= 3:
		name = name[:3]
	case count > 4:
		name = name[:1]
	}
	return append(text, name...)
}

// Append writes a local time. Letters of the zone read zoned.
func (p *Pattern) Append(text []byte, t DateTime, zoned time.Time) []byte {
	year, month, day := t.Date.Civil()
	hour, nanos := int64(t.Clock/Hour), int64(t.Clock%Second)
	for _, part := range p.pieces {
		var number int64
		switch part.letter {
		case 0:
			text = append(text, part.literal...)
			continue
		case 'y', 'u':
			if number = max(year, 1-year); part.count == 2 {
				number %= 100
			}
		case 'M', 'L':
			if number = month; part.count > 2 {
				text = appendName(text, time.Month(month).String(), part.count)
				continue
			}
		case 'E':
			text = appendName(text, time.Weekday(t.Date.Weekday()%7).String(), part.count)
			continue
		case 'Q':
			if number = (month + 2) / 3; part.count > 2 {
				text, part.count = append(text, 'Q'), 1
			}
		case 'd':
			number = day
		case 'D':
			number = int64(t.Date.YearDay())
		case 'H':
			number = hour
		case 'k':
			number = (hour+23)%24 + 1
		case 'h':
			number = (hour+11)%12 + 1
		case 'K':
			number = hour % 12
		case 'm':
			number = int64(t.Clock / Minute % 60)
		case 's':
			number = int64(t.Clock / Second % 60)
		case 'n':
			number = nanos
		case 'S':
			text = appendPadded(text, nanos, 9)[:len(text)+part.count]
			continue
		case 'F':
			text = bytes.TrimSuffix(bytes.TrimRight(appendPadded(append(text, '.'), nanos, 9), "0"), []byte("."))
			continue
		case 'O':
			if !zoned.IsZero() {
				text = piece{letter: 'X', count: part.count}.appendZone(text, zoned)
			}
			continue
		case 'a':
			text = append(text, "AP"[hour/12], 'M')
			continue
		default:
			text = part.appendZone(text, zoned)
			continue
		}
		text = appendPadded(text, number, part.count)
	}
	return text
}

func (part piece) appendZone(text []byte, t time.Time) []byte {
	abbreviation, offset := t.Zone()
	switch {
	case part.letter == 'V':
		return append(text, t.Location().String()...)
	case part.letter == 'z':
		return append(text, abbreviation...)
	case part.letter == 'X' && offset == 0, part.letter == 'Z' && part.count == 5 && offset == 0:
		return append(text, 'Z')
	case part.letter != 'Z' && part.count == 1 && offset%3600 == 0:
		return t.AppendFormat(text, "-07")
	case part.letter != 'Z' && part.count == 3, part.count == 5:
		return t.AppendFormat(text, "-07:00")
	}
	return t.AppendFormat(text, "-0700")
}
