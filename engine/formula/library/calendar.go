package library

import (
	"math"
	"slices"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

const secondsPerDay = day / second

func (d localDate) midnight() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

func dateOf(t time.Time) localDate {
	year, month, dayOfMonth := t.Date()
	return localDate(time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

func timeOf(t time.Time) localTime {
	h, m, s := t.Clock()
	return localTime(h*hour + m*minute + s*second + t.Nanosecond())
}

// plus moves by months first, stopping at the end of a shorter month.
func (d localDate) plus(p dtype.PeriodValue) localDate {
	year, month, dayOfMonth := d.midnight().Date()
	last := time.Date(year+int(p.Years), month+time.Month(p.Months)+1, 0, 0, 0, 0, 0, time.UTC)
	return dateOf(last) - localDate(max(0, last.Day()-dayOfMonth)) + localDate(p.Days)
}

// inZone resolves a wall clock as Java does: a repeated time is the earlier one, and a skipped time moves later.
func inZone(d localDate, t localTime, zone *time.Location) time.Time {
	wall := d.midnight().Add(time.Duration(t))
	var first time.Time
	for i, nearby := range []time.Duration{-day, day} {
		_, offset := wall.Add(nearby).In(zone).Zone()
		candidate := wall.Add(-time.Duration(offset) * second).In(zone)
		if _, actual := candidate.Zone(); actual == offset {
			return candidate
		} else if i == 0 {
			first = candidate
		}
	}
	return first
}

// wallClock adds each row's zone offset. It asks the zone only when a row leaves the span of the last answer.
func wallClock(args []vec.Vector, out []int64) error {
	times, zones := read[int64](args[0]), read[*time.Location](args[1])
	var zone *time.Location
	var from, to, offset int64
	for i := range out {
		t := times.at(i)
		if t < from || t >= to || zones.at(i) != zone {
			zone = zones.at(i)
			from, to, offset = zoneSpan(time.Unix(0, t).In(zone))
		}
		out[i] = t + offset
	}
	return nil
}

func zoneSpan(t time.Time) (from, to, offset int64) {
	_, seconds := t.Zone()
	start, end := t.ZoneBounds()
	from, to = math.MinInt64, math.MaxInt64
	if bound, err := instantOf(start); err == nil {
		from = int64(bound)
	}
	if bound, err := instantOf(end); err == nil {
		to = int64(bound)
	}
	return from, to, int64(seconds) * second
}

// calendar builds the fields of instants in zones from a few shared functions.
type calendar struct{ wall, midnight expr.Func }

func newCalendar() *calendar {
	c := &calendar{wall: perRow("", "", types(dtype.Instant, dtype.ZoneID), wallClock).Func}
	c.wall.Name, c.wall.Cost = "wall clock", 1
	c.midnight = perRow("", "", types(dtype.LocalDate, dtype.ZoneID), func(args []vec.Vector, out []instant) error {
		dates, zones := read[localDate](args[0]), read[*time.Location](args[1])
		for i := range out {
			if i > 0 && dates.at(i) == dates.at(i-1) && zones.at(i) == zones.at(i-1) {
				out[i] = out[i-1]
			} else {
				out[i] = instant(inZone(dates.at(i), 0, zones.at(i)).UnixNano())
			}
		}
		return nil
	}).Func
	c.midnight.Name = "midnight"
	return c
}

func (c *calendar) date(b *expr.Builder, args []*expr.Node) *expr.Node {
	days := call(b, "floorDiv", b.Apply(&c.wall, args[0], args[1]), long(b, day))
	return retype(b, convert(b, days, dtype.Int), dtype.LocalDate)
}

func (c *calendar) time(b *expr.Builder, args []*expr.Node) *expr.Node {
	return retype(b, call(b, "floorMod", b.Apply(&c.wall, args[0], args[1]), long(b, day)), dtype.LocalTime)
}

func (c *calendar) atMidnight(b *expr.Builder, args []*expr.Node) *expr.Node {
	return b.Apply(&c.midnight, c.date(b, args), args[1])
}

var instantInZone = types(dtype.Instant, dtype.ZoneID)

// viaInstant defines a function of a ZonedDateTime by the one of an Instant and a zone.
func viaInstant(name, methods string, result *dtype.Type) signature {
	return macro(name+methods, "", types(dtype.ZonedDateTime), result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return call(b, name, call(b, "toInstant", args[0]), call(b, ".getZone", args[0]))
	})
}

func dateField(name, methods, doc string, field func(time.Time) int) []signature {
	return []signature{
		macro(name, doc, instantInZone, dtype.Int, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, name, call(b, "toLocalDate", args...))
		}),
		perRow(name+methods, "", types(dtype.LocalDate), func(args []vec.Vector, out []int32) error {
			dates := vec.Values[localDate](args[0])
			for i, date := range dates {
				if i > 0 && date == dates[i-1] { // rows in time order share dates
					out[i] = out[i-1]
				} else {
					out[i] = int32(field(date.midnight()))
				}
			}
			return nil
		}),
		viaInstant(name, methods, dtype.Int),
	}
}

// clockField counts whole units within a longer period.
func (c *calendar) clockField(name, methods, doc string, unit, period int64, result *dtype.Type) []signature {
	field := func(b *expr.Builder, nanos *expr.Node) *expr.Node {
		if nanos = retype(b, nanos, dtype.Long); period != day {
			nanos = call(b, "floorMod", nanos, long(b, period))
		}
		return convert(b, call(b, "floorDiv", nanos, long(b, unit)), result)
	}
	all := []signature{
		macro(name, doc, instantInZone, result, func(b *expr.Builder, args []*expr.Node) *expr.Node { return field(b, c.time(b, args)) }),
		macro(name+methods, "", types(dtype.LocalTime), result, func(b *expr.Builder, args []*expr.Node) *expr.Node { return field(b, args[0]) }),
		viaInstant(name, methods, result),
	}
	if period != day {
		return all
	}
	return append(all, macro(name, "", types(dtype.Instant, dtype.ZoneID, dtype.Bool), result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		elapsed := call(b, "-", retype(b, args[0], dtype.Long), retype(b, c.atMidnight(b, args), dtype.Long))
		return field(b, b.If(args[2], retype(b, c.time(b, args), dtype.Long), elapsed))
	}))
}

func formatDateTime(t instant, zone *time.Location) string {
	name := zone.String()
	for alias, full := range zoneAliases {
		if full == name {
			name = alias
		}
	}
	return time.Unix(0, int64(t)).In(zone).Format("2006-01-02T15:04:05.000000000 ") + name
}

func calendarFunctions() []signature {
	c := newCalendar()
	today := func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return call(b, "toLocalDate", call(b, "now"), append(args, call(b, "timeZone"))[0])
	}
	todayText := func(b *expr.Builder, args []*expr.Node) *expr.Node { return call(b, ".toString", today(b, args)) }
	return slices.Concat([]signature{
		macro("toLocalDate", "The date, the time of day, or the start of the day in a zone.", instantInZone, dtype.LocalDate, c.date),
		fn1("toLocalDate,.toLocalDate", "", dateOf),
		macro("toLocalTime", "", instantInZone, dtype.LocalTime, c.time), fn1("toLocalTime,.toLocalTime", "", timeOf),
		macro("atMidnight", "", instantInZone, dtype.Instant, c.atMidnight),
		macro("todayLocalDate", "Today's date.", nil, dtype.LocalDate, today), macro("todayLocalDate", "", types(dtype.ZoneID), dtype.LocalDate, today),
		macro("today", "", nil, dtype.String, todayText), macro("today", "", types(dtype.ZoneID), dtype.String, todayText),
		fn2("toZonedDateTime,.atZone", "Converts between kinds of time.", func(t instant, zone *time.Location) time.Time {
			return time.Unix(0, int64(t)).In(zone)
		}),
		fn3("toZonedDateTime", "", inZone), try1("toInstant,.toInstant", "", instantOf),
		try3("toInstant", "", func(d localDate, t localTime, zone *time.Location) (instant, error) {
			return instantOf(inZone(d, t, zone))
		}),
		fn1("epochDays", "", func(d localDate) int64 { return int64(d) }),
		fn1("epochDaysToLocalDate", "", func(d int64) localDate { return localDate(d) }),
		fn1("nanosOfDayToLocalTime", "", func(n int64) localTime { return localTime(n) }),
		try1("epochNanos", "", func(t time.Time) (int64, error) { n, err := instantOf(t); return int64(n), err }),
		fn2(".plusSeconds", "", func(t instant, n int64) instant { return t + instant(n*second) }),
		fn1(".getYears", "", func(p dtype.PeriodValue) int32 { return p.Years }),
		fn1(".getMonths", "", func(p dtype.PeriodValue) int32 { return p.Months }),
		fn1(".getDays", "", func(p dtype.PeriodValue) int32 { return p.Days }),
		fn1(".getZone", "", time.Time.Location),
		fn2("plusDays,.plusDays", "Moves a date.", func(d localDate, days int64) localDate { return d + localDate(days) }),
		fn2("minusDays,.minusDays", "", func(d localDate, days int64) localDate { return d - localDate(days) }),
		fn2("formatDateTime", "Spells a time or its date.", formatDateTime),
		macro("formatDate", "", instantInZone, dtype.String, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, ".toString", c.date(b, args))
		}),
	},
		dateField("year", ",.getYear", "A field of the date. Months, days and weekdays count from 1, which is Monday.", time.Time.Year),
		dateField("yearOfCentury", "", "", func(t time.Time) int { return t.Year() % 100 }),
		dateField("monthOfYear", ",.getMonthValue", "", func(t time.Time) int { return int(t.Month()) }),
		dateField("dayOfMonth", ",.getDayOfMonth", "", time.Time.Day), dateField("dayOfYear", ",.getDayOfYear", "", time.Time.YearDay),
		dateField("dayOfWeekValue", "", "", func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }),
		c.clockField("hourOfDay", ",.getHour", "A field of the wall clock. A last argument of false counts the time that has passed "+
			"since midnight, which differs on the days when clocks change.", hour, day, dtype.Int),
		c.clockField("minuteOfDay", "", "", minute, day, dtype.Int), c.clockField("secondOfDay", "", "", second, day, dtype.Int),
		c.clockField("millisOfDay", "", "", 1e6, day, dtype.Int), c.clockField("nanosOfDay", "", "", 1, day, dtype.Long),
		c.clockField("minuteOfHour", ",.getMinute", "", minute, hour, dtype.Int),
		c.clockField("secondOfMinute", ",.getSecond", "", second, minute, dtype.Int),
		c.clockField("millisOfSecond", "", "", 1e6, second, dtype.Int), c.clockField("microsOfSecond", "", "", 1e3, second, dtype.Long),
		c.clockField("nanosOfSecond", "", "", 1, second, dtype.Long),
	)
}
