package business

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"deephavengo/engine/formula/chrono"
)

type calendarFile struct {
	Name        string `xml:"name"`
	Description string `xml:"description"`
	Zone        string `xml:"timeZone"`
	First       string `xml:"firstValidDate"`
	Last        string `xml:"lastValidDate"`
	Default     struct {
		Hours   []spanElement `xml:"businessTime"`
		Weekend []string      `xml:"weekend"`
	} `xml:"default"`
	Holidays []struct {
		Date  string        `xml:"date"`
		Hours []spanElement `xml:"businessTime"`
	} `xml:"holiday"`
}

type spanElement struct {
	Open         string `xml:"open"`
	Close        string `xml:"close"`
	IncludeClose bool   `xml:"includeClose"`
}

// reader keeps its first error.
type reader struct{ err error }

func (r *reader) fail(err error) { r.err = cmp.Or(r.err, err) }

func (r *reader) date(text string) chrono.Date {
	if text = strings.TrimSpace(text); len(text) == len("20240301") && !strings.Contains(text, "-") {
		text = text[:4] + "-" + text[4:6] + "-" + text[6:]
	}
	d, err := chrono.ParseDate(text)
	r.fail(err)
	return d
}

func (r *reader) clock(text string) int64 {
	if text = strings.TrimSpace(text); text == "24:00" {
		return chrono.Day
	}
	clock, err := chrono.ParseClock(text)
	r.fail(err)
	return int64(clock)
}

func (r *reader) hours(elements []spanElement) (hours Hours) {
	for _, element := range elements {
		span := Span{r.clock(element.Open), r.clock(element.Close)}
		if element.IncludeClose {
			span.End = min(span.End+1, chrono.Day)
		}
		hours = append(hours, span)
	}
	slices.SortFunc(hours, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	for i, span := range hours {
		if span.End <= span.Start || i > 0 && span.Start < hours[i-1].End {
			r.fail(errors.New("business times must close after they open, and must not overlap"))
		}
	}
	return hours
}

func (r *reader) weekday(name string) int32 {
	for day := range int32(7) {
		if strings.EqualFold(strings.TrimSpace(name), time.Weekday((day+1)%7).String()) {
			return day + 1
		}
	}
	r.fail(fmt.Errorf("%.100q is not a day of the week", name))
	return 0
}

// mostSpans bounds the size of a calendar's totals.
const mostSpans = 48

// Parse reads a calendar in Deephaven's XML format.
func Parse(text string) (*Calendar, error) {
	var file calendarFile
	if err := xml.Unmarshal([]byte(text), &file); err != nil {
		return nil, fmt.Errorf("a calendar must be XML: %w", err)
	}
	zone, err := chrono.ParseZone(strings.TrimSpace(file.Zone))
	r, holidays := reader{err}, map[chrono.Date]Hours{}
	c := &Calendar{
		Name: strings.TrimSpace(file.Name), Description: strings.TrimSpace(file.Description), Zone: zone,
		Standard: r.hours(file.Default.Hours), Holidays: func() map[chrono.Date]Hours { return holidays },
		First: date(1900, 1, 1), Last: date(lastYear, 12, 31),
	}
	for _, name := range file.Default.Weekend {
		c.Weekend = append(c.Weekend, r.weekday(name))
	}
	for _, holiday := range file.Holidays {
		holidays[r.date(holiday.Date)] = r.hours(holiday.Hours)
	}
	if dates := slices.Sorted(maps.Keys(holidays)); len(dates) > 0 {
		c.First, c.Last = dates[0], dates[len(dates)-1]
	}
	if file.First != "" {
		c.First = r.date(file.First)
	}
	if file.Last != "" {
		c.Last = r.date(file.Last)
	}
	if c.Name == "" || len(c.Standard) == 0 || len(c.Standard) > mostSpans {
		r.fail(fmt.Errorf("a calendar needs a name, and from 1 to %d default business times", mostSpans))
	}
	if c.First > c.Last || c.First < date(1900, 1, 1) || c.Last > date(2190, 12, 31) { // keeps totals within 64 bits
		r.fail(errors.New("a calendar's valid dates must be in order, and within 1900 to 2190"))
	}
	return c, r.err
}
