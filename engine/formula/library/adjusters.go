package library

import (
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
)

// adjuster is a TemporalAdjuster. It gives days since the epoch, which may be out of range.
type adjuster struct{ days func(chrono.Date) int64 }

type (
	dateFields    struct{}
	temporalField = enum[dateFields]
)

func (dateFields) names() []string {
	return []string{"YEAR", "MONTH_OF_YEAR", "DAY_OF_MONTH", "DAY_OF_YEAR", "DAY_OF_WEEK", "ALIGNED_WEEK_OF_YEAR", "QUARTER_OF_YEAR", "WEEK_BASED_YEAR", "WEEK_OF_WEEK_BASED_YEAR"}
}

// firstIsoField is the ordinal from which the fields belong to IsoFields instead of ChronoField.
const firstIsoField = 6

// fieldValues is in the order of dateFields. An ISO week belongs to the year of its Thursday.
var fieldValues = [...]func(chrono.Date) int32{
	yearOf, monthOf, dayOf, chrono.Date.YearDay, chrono.Date.Weekday, alignedWeek,
	func(d chrono.Date) int32 { return (monthOf(d) + 2) / 3 },
	func(d chrono.Date) int32 { return yearOf(thursdayOf(d)) },
	func(d chrono.Date) int32 { return alignedWeek(thursdayOf(d)) },
}

func alignedWeek(d chrono.Date) int32 { return (d.YearDay() + 6) / 7 }

func thursdayOf(d chrono.Date) chrono.Date { return d + chrono.Date(4-d.Weekday()) }

func fieldConstants(all map[string]any) {
	for ordinal, name := range (dateFields{}).names() {
		class := "ChronoField."
		if ordinal >= firstIsoField {
			class = "IsoFields."
		}
		all[class+name] = temporalField(ordinal)
	}
}

// onOrAfter is the first such weekday from a day on.
func onOrAfter(days int64, day dayOfWeek) int64 { return days + chrono.FloorMod(int64(day)-days-3, 7) }

func monthStart(d chrono.Date, monthsLater int64) int64 {
	year, month, _ := d.Civil()
	return chrono.Days(year, month+monthsLater, 1)
}

func yearStart(d chrono.Date, yearsLater int64) int64 {
	return chrono.Days(int64(yearOf(d))+yearsLater, 1, 1)
}

// weekdayInMonth counts from the month's start, or for a number below 1 from its end.
func weekdayInMonth(number int32, day dayOfWeek) *adjuster {
	return &adjuster{func(d chrono.Date) int64 {
		if number < 0 {
			return onOrAfter(monthStart(d, 1), day) + 7*int64(number)
		}
		return onOrAfter(monthStart(d, 0), day) + 7*int64(number-1)
	}}
}

func adjusting() []signature {
	const class = "TemporalAdjusters."
	boundary := func(name string, start func(chrono.Date, int64) int64, later, offset int64) signature {
		value := &adjuster{func(d chrono.Date) int64 { return start(d, later) + offset }}
		return macro(class+name, "", nil, typeOf[*adjuster](), func(b *expr.Builder, _ []*expr.Node) *expr.Node { return b.Constant(Unbox(value)) })
	}
	nearby := func(name string, offset int64) signature {
		return fn1(class+name, "", func(day dayOfWeek) *adjuster {
			return &adjuster{func(d chrono.Date) int64 { return onOrAfter(int64(d)+offset, day) }}
		})
	}
	ofDate := func(t *dtype.Type) signature {
		return macro(".get", "", types(t, typeOf[temporalField]()), dtype.Int, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, ".get", call(b, "toLocalDate", args[0]), args[1])
		})
	}
	return slices.Concat([]signature{
		try2(".with", "The date that an adjuster picks.", func(d chrono.Date, a *adjuster) (chrono.Date, error) { return chrono.DateOfDays(a.days(d)) }),
	}, changingPart(".with", "toLocalDate", typeOf[*adjuster]()), []signature{
		boundary("firstDayOfMonth", monthStart, 0, 0), boundary("lastDayOfMonth", monthStart, 1, -1), boundary("firstDayOfNextMonth", monthStart, 1, 0),
		boundary("firstDayOfYear", yearStart, 0, 0), boundary("lastDayOfYear", yearStart, 1, -1), boundary("firstDayOfNextYear", yearStart, 1, 0),
		nearby("next", 1), nearby("nextOrSame", 0), nearby("previous", -7), nearby("previousOrSame", -6),
		fn2(class+"dayOfWeekInMonth", "", weekdayInMonth),
		fn1(class+"firstInMonth", "", func(day dayOfWeek) *adjuster { return weekdayInMonth(1, day) }),
		fn1(class+"lastInMonth", "", func(day dayOfWeek) *adjuster { return weekdayInMonth(-1, day) }),
		fn2(".get", "A field of the date, from ChronoField or IsoFields.", func(d chrono.Date, f temporalField) int32 { return fieldValues[f](d) }),
		ofDate(localDateTime), ofDate(dtype.ZonedDateTime),
	})
}
