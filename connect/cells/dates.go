package cells

import (
	"strings"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

// calendar reads dates and times as people write them.
type calendar struct {
	dayFirst bool
	// zone is for times that name none. Nil refuses them.
	zone *time.Location
}

var (
	plainDates    = []string{"2006/1/2", "2006-1-2", "2006.1.2", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006"}
	dayFirstDates = []string{"2/1/2006", "2-1-2006", "2.1.2006"}
	// Dots always follow the day.
	monthFirstDates = []string{"1/2/2006", "1-2-2006", "2.1.2006"}
	clocks          = []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM"}
)

func parseAny(layouts []string, text string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}

func (c calendar) date(cell string) (int32, bool) {
	const shortest, longest = len("1/2/2006"), len("September 22, 2006")
	if days, ok := isoDate(cell); ok || len(cell) < shortest || len(cell) > longest {
		return days, ok
	}
	layouts := plainDates
	if endsWithYear(cell) {
		if layouts = monthFirstDates; c.dayFirst {
			layouts = dayFirstDates
		}
	}
	parsed, ok := parseAny(layouts, cell)
	return int32(parsed.Unix() / secondsPerDay), ok
}

// endsWithYear recognises three numbers of which the first is no year.
func endsWithYear(cell string) bool {
	return strings.Trim(cell, "0123456789/-.") == "" && strings.ContainsAny(cell[:3], "/-.")
}

func clock(text string) (nanos int64, rest string, ok bool) {
	if nanos, rest, ok = cutClock(text); ok && !strings.HasSuffix(rest, "M") {
		return nanos, rest, true
	}
	parsed, ok := parseAny(clocks, text)
	return int64(parsed.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC))), "", ok
}

func localTime(cell string) (int64, bool) {
	nanos, rest, ok := clock(cell)
	return nanos, ok && rest == ""
}

// fullTime leaves 12:30 as text, since it may as well be a score or a length of time.
func fullTime(cell string) (int64, bool) {
	nanos, rest, ok := cutClock(cell)
	return nanos, ok && rest == "" && len(cell) >= len("15:04:05")
}

// instant reads a date and a time. With a zone for it, a date alone is its midnight.
func (c calendar) instant(cell string) (int64, bool) {
	if nanos, ok := isoInstant(cell); ok {
		return nanos, true
	}
	date, timeOfDay := cell, "00:00"
	if colon := strings.IndexByte(cell, ':'); colon >= 0 {
		split := strings.LastIndexAny(cell[:colon], " T")
		date, timeOfDay = strings.TrimSuffix(cell[:max(split, 0)], ","), cell[split+1:]
	}
	days, isDate := c.date(date)
	if !isDate {
		return 0, false
	}
	nanos, zone, ok := clock(timeOfDay)
	if ok && zone == "" && c.zone != nil {
		y, m, d := time.Unix(int64(days)*secondsPerDay, 0).UTC().Date()
		return sinceEpoch(time.Date(y, m, d, 0, 0, int(nanos/1e9), 0, c.zone).Unix(), nanos%1e9)
	}
	offset, isZone := zoneOffset(zone)
	nanos, fits := sinceEpoch(int64(days)*secondsPerDay-offset+nanos/1e9, nanos%1e9)
	return nanos, ok && isZone && fits
}

func duration(cell string) (int64, bool) {
	if !strings.HasPrefix(cell, "PT") {
		return 0, false
	}
	parsed, err := library.ParseTimeLiteral(cell)
	if err != nil || parsed.Type != dtype.Duration {
		return 0, false
	}
	return vec.Values[int64](parsed)[0], true
}
