package library

import (
	"cmp"
	"slices"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/business"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
)

type calendar = *business.Calendar

func defaultCalendar(b *expr.Builder, _ []*expr.Node) (*expr.Node, error) {
	c, err := business.Named(business.DefaultName())
	if err != nil {
		return nil, err
	}
	return b.Literal(calendarType, c), nil
}

// ofCalendar defines a method, and the function that calls it on the default calendar. Its name is static, or else
// the method's. If its one other argument is a time, that may be left out to mean now.
func ofCalendar(method, static, doc string, params []*dtype.Type, result *dtype.Type, expand func(b *expr.Builder, args []*expr.Node) *expr.Node) []signature {
	onDefault := func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
		c, err := defaultCalendar(b, nil)
		if err != nil {
			return nil, err
		}
		return Apply(b, "."+method, append([]*expr.Node{c}, args...)...)
	}
	static = cmp.Or(static, method)
	all := []signature{
		macro("."+method, doc, append(types(calendarType), params...), result, expand), checkedMacro(static, "", params, result, onDefault),
	}
	if len(params) != 1 || !isFamily(params[0]) {
		return all
	}
	return append(all, checkedMacro(static, "", nil, result, onDefault),
		macro("."+method, "", types(calendarType), result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return expand(b, append(args, call(b, "now")))
		}))
}

// dateIn returns the date of any kind of time, in the zone of a calendar.
func dateIn(b *expr.Builder, c, x *expr.Node) *expr.Node {
	switch x.Type {
	case dtype.LocalDate:
		return x
	case dtype.String:
		return call(b, "parseLocalDate", x)
	}
	return call(b, "toLocalDate", instantOf(b, x), call(b, ".timeZone", c))
}

// askDate defines a question about a date. A boolean answer is false for null.
func askDate[R any](method, doc string, ask func(calendar, chrono.Date) (R, error)) []signature {
	core := try2(method, "", ask)
	return ofCalendar(method, "", doc, types(anyDate), core.Result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		answer := core.on(b, args[0], dateIn(b, args[0], args[1]))
		if answer.Type == dtype.Bool {
			return orFalse(b, answer)
		}
		return answer
	})
}

// askMoment is askDate for a question about a moment, which gets the hours of its date.
func askMoment[R any](method, doc string, ask func(hours business.Hours, t int64) R) []signature {
	core := try2(method, "", func(c calendar, t chrono.Instant) (R, error) {
		hours, err := c.On(c.Offsets().Local(t).Date)
		return ask(hours, int64(t)), err
	})
	return ofCalendar(method, "", doc, types(moment), core.Result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		answer := core.on(b, args[0], instantOf(b, args[1]))
		if answer.Type == dtype.Bool {
			return orFalse(b, answer)
		}
		return answer
	})
}

func fractionComplete(hours business.Hours, t int64) float64 {
	if len(hours) == 0 {
		return 1
	}
	return float64(hours.Elapsed(t)) / float64(hours.Length())
}

// property defines a method without arguments.
func property[R any](method, static, doc string, get func(calendar) R) []signature {
	core := fn1(method, "", get)
	return ofCalendar(method, static, doc, nil, core.Result, func(b *expr.Builder, args []*expr.Node) *expr.Node { return core.on(b, args...) })
}

func businessFunctions() []signature {
	dates := dtype.ArrayOf(dtype.LocalDate)
	weekday := func(method, static, doc string, result *dtype.Type) []signature {
		return ofCalendar(method, static, doc, types(anyDate), result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, method, dateIn(b, args[0], args[1]))
		})
	}
	standardDay := fn2("standard day", "", func(c calendar, day dayOfWeek) bool { return !slices.Contains(c.Weekend, int32(day)+1) })
	return slices.Concat(calendarRegistry(),
		property("timeZone", "calendarTimeZone", "What a calendar is like.", func(c calendar) *time.Location { return c.Zone }),
		property("standardBusinessNanos", "", "", func(c calendar) int64 { return c.Standard.Length() }),
		property("standardBusinessDuration", "", "", func(c calendar) time.Duration { return time.Duration(c.Standard.Length()) }),
		property("standardBusinessDay", "", "", func(c calendar) *calendarDay { return &calendarDay{c.Standard, dtype.LocalTime} }),
		calendarProperties(),
		ofCalendar("calendarDate", "", "Today's date, or the weekday of a date, in the calendar's zone.", nil, dtype.LocalDate,
			func(b *expr.Builder, args []*expr.Node) *expr.Node { return dateIn(b, args[0], call(b, "now")) }),
		weekday("dayOfWeek", "calendarDayOfWeek", "", typeOf[dayOfWeek]()), weekday("dayOfWeekValue", "calendarDayOfWeekValue", "", dtype.Int),
		askDate("isBusinessDay", "Tests a date or a time, or else now. Null gives false.", func(c calendar, date chrono.Date) (bool, error) {
			hours, err := c.On(date)
			return len(hours) > 0, err
		}),
		ofCalendar("isBusinessDay", "", "", types(typeOf[dayOfWeek]()), dtype.Bool, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return orFalse(b, standardDay.on(b, args...))
		}),
		askMoment("isBusinessTime", "", business.Hours.Contains),
		askDate("isLastBusinessDayOfWeek", "", func(c calendar, d chrono.Date) (bool, error) { return c.IsLast(d, d+chrono.Date(7-d.Weekday())) }),
		askDate("isLastBusinessDayOfMonth", "", func(c calendar, d chrono.Date) (bool, error) {
			return c.IsLast(d, chrono.Date(chrono.Days(int64(yearOf(d)), int64(monthOf(d))+1, 0)))
		}),
		askDate("isLastBusinessDayOfYear", "", func(c calendar, d chrono.Date) (bool, error) {
			return c.IsLast(d, chrono.Date(chrono.Days(int64(yearOf(d)), 12, 31)))
		}),
		askDate("fractionStandardBusinessDay", "A day's length over the standard one, or the part of a day that is over or left.",
			func(c calendar, date chrono.Date) (float64, error) {
				hours, err := c.On(date)
				return float64(hours.Length()) / float64(c.Standard.Length()), err
			}),
		askMoment("fractionBusinessDayComplete", "", fractionComplete),
		askMoment("fractionBusinessDayRemaining", "", func(hours business.Hours, t int64) float64 { return 1 - fractionComplete(hours, t) }),
		stepping("Business", "Moves a date, or today, by days of one kind. Zero days from a date of another kind is null.", business.Business),
		stepping("NonBusiness", "", business.NonBusiness), stepping("", "", business.Any),
		ranging("businessDates", "The dates of one kind between two, or their number. The booleans say whether each end counts.", business.Business, dates),
		ranging("nonBusinessDates", "", business.NonBusiness, dates), ranging("calendarDates", "", business.Any, dates),
		ranging("numberBusinessDates", "", business.Business, dtype.Int), ranging("numberNonBusinessDates", "", business.NonBusiness, dtype.Int),
		ranging("numberCalendarDates", "", business.Any, dtype.Int),
		businessDifferences(), calendarDayFunctions(),
	)
}
