package chrono

import (
	"fmt"
	"strings"
	"time"
)

// name reads the name of one of count things, and returns its number from 1.
func (c *cursor) name(count, letters int, nameOf func(n int) string) int64 {
	for n := 1; n <= count; n++ {
		var buffer [16]byte
		if name := appendName(buffer[:0], nameOf(n), letters); len(c.rest) >= len(name) && strings.EqualFold(c.rest[:len(name)], string(name)) {
			c.rest = c.rest[len(name):]
			return int64(n)
		}
	}
	c.failed = true
	return 1
}

func (c *cursor) zone() *time.Location {
	end := strings.IndexAny(c.rest+" ", " ,[])")
	zone, err := ParseZone(c.rest[:end])
	c.rest, c.failed = c.rest[end:], c.failed || err != nil
	return zone
}

// Parse reads a text. The zone is nil if neither the text nor the pattern has one.
func (p *Pattern) Parse(text string) (t DateTime, zone *time.Location, err error) {
	c, zone := cursor{rest: text}, p.Zone
	var year, month, day, yearDay, hour, halfDay, minute, second, nanos int64 = 1970, 1, 1, 0, 0, 0, 0, 0, 0
	for i := 0; i < len(p.pieces); i++ {
		part := &p.pieces[i]
		most := max(part.count, 2)
		switch part.letter {
		case 0:
			var found bool
			c.rest, found = strings.CutPrefix(c.rest, part.literal)
			if !found && i+2 < len(p.pieces) && p.pieces[i+2].letter == 'F' { // An ISO layout's seconds may be left out.
				i += 2
			} else if !found {
				c.failed = true
			}
		case 'y', 'u':
			if part.count == 2 {
				year = 2000 + c.number(2, 2)
			} else {
				year = c.number(part.count, max(part.count, 4))
			}
		case 'M', 'L':
			if part.count > 2 {
				month = c.name(12, part.count, func(n int) string { return time.Month(n).String() })
			} else {
				month = c.number(part.count, most)
			}
		case 'E':
			c.name(7, part.count, func(n int) string { return time.Weekday(n - 1).String() })
		case 'd':
			day = c.number(part.count, most)
		case 'D':
			yearDay = c.number(part.count, 3)
		case 'H', 'K':
			hour = c.number(part.count, most)
		case 'h':
			hour = c.number(part.count, most)
			hour, c.failed = hour%12, c.failed || hour > 12
		case 'a':
			if halfDay = 0; !c.accept('A', 'a') {
				halfDay, c.failed = 12, !c.accept('P', 'p') || c.failed
			}
			c.failed = !c.accept('M', 'm') || c.failed
		case 'm':
			minute = c.number(part.count, most)
		case 's':
			second = c.number(part.count, most)
		case 'n':
			nanos = c.number(part.count, 9)
		case 'S':
			nanos = c.fraction(part.count, part.count)
		case 'F':
			if c.accept('.', '.') {
				nanos = c.fraction(0, 9)
			}
		case 'O':
			if c.rest != "" {
				zone = c.zone()
			}
		case 'Q', 'k':
			return t, nil, fmt.Errorf("the letter %c of a pattern can be written but not read", part.letter)
		default:
			zone = c.zone()
		}
	}
	if !c.done() || p.uses("h") && !p.uses("a") {
		return t, nil, fmt.Errorf("%.100q does not fit the pattern %.100q", text, p.Source)
	}
	if t.Date, err = DateOf(year, month, day); err != nil {
		return t, nil, err
	}
	t.Date += Date(max(yearDay-1, 0))
	if hour < 12 {
		hour += halfDay
	}
	t.Clock, err = ClockOf(hour, minute, second, nanos)
	return t, zone, err
}

// HasDate reports whether a text of the pattern gives a whole date.
func (p *Pattern) HasDate() bool { return p.uses("yu") && (p.uses("D") || p.uses("ML") && p.uses("d")) }

// HasClock reports whether a text of the pattern gives a time of day.
func (p *Pattern) HasClock() bool { return p.uses("HKh") }
