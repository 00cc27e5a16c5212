// Package business holds calendars of business days and hours. Each question takes constant or logarithmic time,
// from running totals that a calendar builds at first use.
package business

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"deephavengo/engine/formula/chrono"
)

// Span is business time from Start up to End: nanoseconds since midnight in a schedule, and since 1970 on a date.
type Span struct{ Start, End int64 }

// Hours are the spans of one day, in order. A day without any is no business day.
type Hours []Span

// Length is in nanoseconds.
func (h Hours) Length() (nanos int64) {
	for _, span := range h {
		nanos += span.End - span.Start
	}
	return nanos
}

// Elapsed is the business time before t.
func (h Hours) Elapsed(t int64) (nanos int64) {
	for _, span := range h {
		nanos += min(max(t, span.Start), span.End) - span.Start
	}
	return nanos
}

// Contains reports whether t is business time.
func (h Hours) Contains(t int64) bool {
	return slices.ContainsFunc(h, func(span Span) bool { return span.Start <= t && t < span.End })
}

// Calendar never changes once it is in use.
type Calendar struct {
	Name, Description string
	Zone              *time.Location
	First, Last       chrono.Date
	Standard          Hours
	Weekend           []int32 // as chrono.Date.Weekday counts
	// Holidays returns the dates whose hours are not the usual ones.
	Holidays func() map[chrono.Date]Hours

	once    sync.Once
	offsets *chrono.Offsets
	spans   Hours
	// before has an entry for each date from First, and one more.
	before []totals
	// dates lists the other dates at 0, and the business dates at 1.
	dates [2][]chrono.Date
}

type totals struct {
	nanos       int64
	days, spans int32
}

func (c *Calendar) String() string {
	return fmt.Sprintf("Calendar{name='%s', description='%s', timeZone=%v}", c.Name, c.Description, c.Zone)
}

func (c *Calendar) build() {
	c.offsets = chrono.OffsetsOf(c.Zone)
	holidays := c.Holidays()
	c.before = make([]totals, 1, c.Last-c.First+2)
	for date, nanos := c.First, int64(0); date <= c.Last; date++ {
		hours, special := holidays[date]
		if !special && !slices.Contains(c.Weekend, date.Weekday()) {
			hours = c.Standard
		}
		for _, span := range hours {
			start, _ := c.offsets.Instant(chrono.DateTime{Date: date, Clock: chrono.Clock(span.Start)})
			end, _ := c.offsets.Instant(chrono.DateTime{Date: date, Clock: chrono.Clock(span.End)})
			c.spans, nanos = append(c.spans, Span{int64(start), int64(end)}), nanos+int64(end-start)
		}
		kind := min(len(hours), 1)
		c.dates[kind] = append(c.dates[kind], date)
		c.before = append(c.before, totals{nanos, int32(len(c.dates[1])), int32(len(c.spans))})
	}
}

// Offsets are those of the calendar's zone.
func (c *Calendar) Offsets() *chrono.Offsets {
	c.once.Do(c.build)
	return c.offsets
}

func (c *Calendar) outside(date chrono.Date) error {
	return fmt.Errorf("the calendar %s covers %s to %s, and not %s", c.Name, chrono.AppendDate(nil, c.First),
		chrono.AppendDate(nil, c.Last), chrono.AppendDate(nil, date))
}

// around returns the totals before and after a date.
func (c *Calendar) around(date chrono.Date) (before, after totals, err error) {
	if date < c.First || date > c.Last {
		return before, after, c.outside(date)
	}
	c.once.Do(c.build)
	return c.before[date-c.First], c.before[date-c.First+1], nil
}

// On returns a date's business hours, as instants.
func (c *Calendar) On(date chrono.Date) (Hours, error) {
	before, after, err := c.around(date)
	if err != nil {
		return nil, err
	}
	return c.spans[before.spans:after.spans], nil
}

// Kind selects dates.
type Kind uint8

// The kinds of date.
const (
	NonBusiness Kind = iota
	Business
	Any
)

// ranks counts the dates of a kind before a date, and up to and including it.
func (c *Calendar) ranks(date chrono.Date, kind Kind) (before, through int64, err error) {
	if kind == Any {
		return int64(date), int64(date) + 1, nil
	}
	earlier, later, err := c.around(date)
	if before, through = int64(earlier.days), int64(later.days); kind == NonBusiness {
		before, through = int64(date-c.First)-before, int64(date-c.First)+1-through
	}
	return before, through, err
}

// Plus returns the nth date of a kind after a date, or before it. With n = 0 only a date of that kind is found.
func (c *Calendar) Plus(date chrono.Date, n int64, kind Kind) (moved chrono.Date, found bool, err error) {
	before, through, err := c.ranks(date, kind)
	rank := before + n
	if n > 0 {
		rank = through + n - 1
	}
	switch {
	case err != nil || n == 0:
		return date, through > before, err
	case kind == Any:
		moved, err = chrono.DateOfDays(rank)
		return moved, true, err
	case rank < 0:
		return date, false, c.outside(c.First - 1)
	case rank >= int64(len(c.dates[kind])):
		return date, false, c.outside(c.Last + 1)
	}
	return c.dates[kind][rank], true, nil
}

// Range returns the ranks, from and up to, of the dates of a kind between two dates. DateAt turns a rank into a date.
func (c *Calendar) Range(start, end chrono.Date, withStart, withEnd bool, kind Kind) (from, to int64, err error) {
	from, afterStart, err := c.ranks(start, kind)
	if err != nil {
		return 0, 0, err
	}
	beforeEnd, to, err := c.ranks(end, kind)
	if !withStart {
		from = afterStart
	}
	if !withEnd {
		to = beforeEnd
	}
	return from, max(from, to), err
}

// DateAt returns the date of a kind that has a rank.
func (c *Calendar) DateAt(rank int64, kind Kind) chrono.Date {
	if kind == Any {
		return chrono.Date(rank)
	}
	return c.dates[kind][rank]
}

// IsLast reports whether a date is a business day, and no later one is up to and including end.
func (c *Calendar) IsLast(date, end chrono.Date) (bool, error) {
	before, after, err := c.around(date)
	if err != nil {
		return false, err
	}
	_, atEnd, err := c.around(min(end, c.Last))
	return after.days > before.days && atEnd.days == after.days, err
}

// Elapsed counts the business nanoseconds from the calendar's start to t.
func (c *Calendar) Elapsed(t chrono.Instant) (int64, error) {
	before, after, err := c.around(c.Offsets().Local(t).Date)
	return before.nanos + c.spans[before.spans:after.spans].Elapsed(int64(t)), err
}

// Years measures business time in years, each part by the business time of its own year.
func (c *Calendar) Years(start, end chrono.Instant) (float64, error) {
	var years, elapsed, lengths [2]int64
	for i, t := range [2]chrono.Instant{start, end} {
		nanos, err := c.Elapsed(t)
		if err != nil {
			return 0, err
		}
		years[i], _, _ = c.offsets.Local(t).Date.Civil()
		first, _, _ := c.around(max(c.First, chrono.Date(chrono.Days(years[i], 1, 1))))
		_, last, _ := c.around(min(c.Last, chrono.Date(chrono.Days(years[i], 12, 31))))
		elapsed[i], lengths[i] = nanos-first.nanos, last.nanos-first.nanos
	}
	switch {
	case years[0] == years[1]:
		return float64(elapsed[1]-elapsed[0]) / float64(lengths[0]), nil
	case years[0] > years[1]:
		forward, err := c.Years(end, start)
		return -forward, err
	}
	return float64(lengths[0]-elapsed[0])/float64(lengths[0]) + float64(elapsed[1])/float64(lengths[1]) + float64(years[1]-years[0]-1), nil
}
