package library

import (
	"fmt"
	"slices"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
)

func unitsFrom(unit chronoUnit, lowest, highest chrono.Unit) (chrono.Unit, error) {
	if chrono.Unit(unit) < lowest || chrono.Unit(unit) > highest {
		return 0, chrono.ErrUnit
	}
	return chrono.Unit(unit), nil
}

func fixedLength(unit chronoUnit) (time.Duration, error) {
	fixed, err := unitsFrom(unit, chrono.Nanos, chrono.WholeDays)
	return time.Duration(fixed.Length()), err
}

func moveDate(d chrono.Date, count int64, unit chronoUnit) (chrono.Date, error) {
	if chrono.Unit(unit) == chrono.WholeDays {
		return d.Plus(0, count)
	} else if chrono.Unit(unit) < chrono.WholeDays {
		return 0, chrono.ErrUnit
	}
	moved, err := chrono.DateTime{Date: d}.Plus(count, chrono.Unit(unit))
	return moved.Date, err
}

func moveClock(c chrono.Clock, count int64, unit chronoUnit) (chrono.Clock, error) {
	short, err := unitsFrom(unit, chrono.Nanos, chrono.HalfDays)
	moved, _ := chrono.DateTime{Clock: c}.Plus(count, short)
	return moved.Clock, err
}

var unitNames = [...]string{
	chrono.Nanos: "Nanos", chrono.Millis: "Millis", chrono.Seconds: "Seconds", chrono.Minutes: "Minutes", chrono.Hours: "Hours",
	chrono.WholeDays: "Days", chrono.Weeks: "Weeks", chrono.Months: "Months", chrono.Years: "Years",
}

// moves defines minus, and plusDays and its kin, by plus.
func moves(t *dtype.Type, lowest, highest chrono.Unit) []signature {
	params := types(t, dtype.Long)
	all := []signature{macro(".minus", "", types(t, dtype.Long, typeOf[chronoUnit]()), t, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return call(b, ".plus", args[0], call(b, "-", args[1]), args[2])
	})}
	for unit := lowest; unit <= highest; unit++ {
		if unitNames[unit] == "" {
			continue
		}
		plus, minus := ".plus"+unitNames[unit], ".minus"+unitNames[unit]
		if unit == chrono.WholeDays && (t == dtype.LocalDate || t == localDateTime) {
			plus, minus = plus+",plusDays", minus+",minusDays"
		}
		all = append(all, alias(plus, "", params, t, ".plus", chronoUnit(unit)), alias(minus, "", params, t, ".minus", chronoUnit(unit)))
	}
	return all
}

func moving() []signature {
	length := try1("length of a unit", "", fixedLength)
	elapsing := func(t *dtype.Type) signature {
		return macro(".plus", "", types(t, dtype.Long, typeOf[chronoUnit]()), t, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "+", args[0], call(b, "*", length.on(b, args[2]), args[1]))
		})
	}
	cutting := func(t *dtype.Type, doc string) signature {
		return macro(".truncatedTo", doc, types(t, typeOf[chronoUnit]()), t, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			nanos, width := nanosOf(b, args[0]), nanosOf(b, length.on(b, args[1]))
			if t == dtype.Duration {
				return retype(b, call(b, "-", nanos, call(b, "%", nanos, width)), t)
			}
			return retype(b, call(b, "lowerBin", nanos, width), t)
		})
	}
	return slices.Concat([]signature{
		try3(".plus", "Moves by a count of units. For a ZonedDateTime, days and longer units move the wall clock.", moveDate), try3(".plus", "", moveClock),
		try3(".plus", "", func(t chrono.DateTime, count int64, unit chronoUnit) (chrono.DateTime, error) {
			return t.Plus(count, chrono.Unit(unit))
		}),
		try3(".plus", "", func(t time.Time, count int64, unit chronoUnit) (time.Time, error) {
			return chrono.Move(t, count, chrono.Unit(unit))
		}),
		elapsing(dtype.Instant), elapsing(dtype.Duration),
	},
		moves(dtype.LocalDate, chrono.WholeDays, chrono.Years), moves(dtype.LocalTime, chrono.Nanos, chrono.Hours),
		moves(localDateTime, chrono.Nanos, chrono.Years), moves(dtype.ZonedDateTime, chrono.Nanos, chrono.Years),
		moves(dtype.Instant, chrono.Nanos, chrono.Seconds), moves(dtype.Duration, chrono.Nanos, chrono.WholeDays),
		[]signature{cutting(dtype.Instant, "Drops what is shorter than a unit."), cutting(dtype.LocalTime, ""), cutting(dtype.Duration, "")},
		changingPart(".truncatedTo", "toLocalTime", typeOf[chronoUnit]()),
	)
}

// changingPart defines a method of the longer times by the same method of their date or clock.
func changingPart(name, part string, param *dtype.Type) []signature {
	expand := func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return call(b, ".with", args[0], call(b, name, call(b, part, args[0]), args[1]))
	}
	return []signature{
		macro(name, "", types(localDateTime, param), localDateTime, expand), macro(name, "", types(dtype.ZonedDateTime, param), dtype.ZonedDateTime, expand),
	}
}

func withDatePart(name string, change func(year, month, day, value int64) (chrono.Date, error)) []signature {
	return append(changingPart(name, "toLocalDate", dtype.Int), try2(name, "", func(d chrono.Date, value int32) (chrono.Date, error) {
		year, month, day := d.Civil()
		return change(year, month, day, int64(value))
	}))
}

func withClockPart(name string, index int) []signature {
	return append(changingPart(name, "toLocalTime", dtype.Int), try2(name, "", func(c chrono.Clock, value int32) (chrono.Clock, error) {
		parts := [...]int64{int64(c / chrono.Hour), int64(c / chrono.Minute % 60), int64(c / chrono.Second % 60), int64(c % chrono.Second)}
		parts[index] = int64(value)
		return chrono.ClockOf(parts[0], parts[1], parts[2], parts[3])
	}))
}

func changing() []signature {
	nearest := func(year, month, day int64) (chrono.Date, error) {
		return chrono.DateOf(year, month, min(day, chrono.MonthLength(year, month)))
	}
	return slices.Concat([]signature{
		fn2(".with", "The time with one part changed.", func(t chrono.DateTime, d chrono.Date) chrono.DateTime {
			return chrono.DateTime{Date: d, Clock: t.Clock}
		}),
		fn2(".with", "", func(t chrono.DateTime, c chrono.Clock) chrono.DateTime {
			return chrono.DateTime{Date: t.Date, Clock: c}
		}),
		fn2(".with", "", func(t time.Time, d chrono.Date) time.Time {
			return chrono.DateTime{Date: d, Clock: chrono.Local(t).Clock}.Like(t)
		}),
		fn2(".with", "", func(t time.Time, c chrono.Clock) time.Time {
			return chrono.DateTime{Date: chrono.Local(t).Date, Clock: c}.Like(t)
		}),
		fn2(".with", "", func(d chrono.Date, day dayOfWeek) chrono.Date { return d + chrono.Date(int32(day)+1-d.Weekday()) }),
	},
		changingPart(".with", "toLocalDate", typeOf[dayOfWeek]()),
		withDatePart(".withYear", func(_, month, day, year int64) (chrono.Date, error) { return nearest(year, month, day) }),
		withDatePart(".withMonth", func(year, _, day, month int64) (chrono.Date, error) { return nearest(year, month, day) }),
		withDatePart(".withDayOfMonth", func(year, month, _, day int64) (chrono.Date, error) { return chrono.DateOf(year, month, day) }),
		withDatePart(".withDayOfYear", func(year, _, _, day int64) (chrono.Date, error) {
			if day < 1 || chrono.Days(year, 1, day) >= chrono.Days(year+1, 1, 1) {
				return 0, fmt.Errorf("there is no day %d in %d", day, year)
			}
			return chrono.DateOfDays(chrono.Days(year, 1, day))
		}),
		withClockPart(".withHour", 0), withClockPart(".withMinute", 1), withClockPart(".withSecond", 2), withClockPart(".withNano", 3),
	)
}

func measuringTime() []signature {
	all := []signature{
		try3(".until", "The whole units from one time to another.", func(a, b chrono.Date, unit chronoUnit) (int64, error) {
			if chrono.Unit(unit) < chrono.WholeDays {
				return 0, chrono.ErrUnit
			}
			return chrono.DateTime{Date: a}.Until(chrono.DateTime{Date: b}, chrono.Unit(unit))
		}),
		try3(".until", "", func(a, b chrono.Clock, unit chronoUnit) (int64, error) {
			short, err := unitsFrom(unit, chrono.Nanos, chrono.HalfDays)
			return int64(b-a) / short.Length(), err
		}),
		try3(".until", "", func(a, b chrono.Instant, unit chronoUnit) (int64, error) {
			if _, err := fixedLength(unit); err != nil {
				return 0, err
			}
			return a.UTC().Until(b.UTC(), chrono.Unit(unit))
		}),
		try3(".until", "", func(a, b chrono.DateTime, unit chronoUnit) (int64, error) { return a.Until(b, chrono.Unit(unit)) }),
		try3(".until", "", func(a, b time.Time, unit chronoUnit) (int64, error) { return chrono.Between(a, b, chrono.Unit(unit)) }),
	}
	for _, until := range all {
		t := until.params[0]
		all = append(all, macro(".between", "", types(typeOf[chronoUnit](), t, t), dtype.Long, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, ".until", args[1], args[2], args[0])
		}))
	}
	return append(all, amountFunctions()...)
}

func javaTimeFunctions() []signature {
	return slices.Concat(moving(), changing(), adjusting(), measuringTime(), yearMonthFunctions())
}
