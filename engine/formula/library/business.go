package library

import (
	"cmp"
	"slices"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/business"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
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

// stepping defines the moves by days of one kind. A time keeps its wall clock in the calendar's zone.
func stepping(infix, doc string, kind business.Kind) []signature {
	core := try3("plus"+infix+"Days", "", func(c calendar, date chrono.Date, days int32) (chrono.Date, error) {
		moved, found, err := c.Plus(date, int64(days), kind)
		if !found {
			moved = chrono.Date(dtype.NullInt)
		}
		return moved, err
	})
	move := func(b *expr.Builder, c, x, days *expr.Node) *expr.Node {
		date, zone := core.on(b, c, dateIn(b, c, x), days), call(b, ".timeZone", c)
		if x.Type == dtype.LocalDate {
			return date
		} else if x.Type == dtype.String {
			return call(b, "formatDate", date)
		}
		moved := call(b, "toInstant", date, call(b, "toLocalTime", instantOf(b, x), zone), zone)
		if x.Type == dtype.Instant {
			return moved
		}
		return call(b, "toZonedDateTime", moved, zone)
	}
	both, count := types(anyDate, dtype.Int), types(dtype.Int)
	return slices.Concat(
		ofCalendar("plus"+infix+"Days", "", doc, both, anyDate, func(b *expr.Builder, args []*expr.Node) *expr.Node { return move(b, args[0], args[1], args[2]) }),
		ofCalendar("minus"+infix+"Days", "", "", both, anyDate, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return move(b, args[0], args[1], call(b, "-", args[2]))
		}),
		ofCalendar("future"+infix+"Date", "", "", count, dtype.LocalDate, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return move(b, args[0], call(b, ".calendarDate", args[0]), args[1])
		}),
		ofCalendar("past"+infix+"Date", "", "", count, dtype.LocalDate, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return move(b, args[0], call(b, ".calendarDate", args[0]), call(b, "-", args[1]))
		}),
	)
}

// ranging defines a function of the dates of one kind between two.
func ranging(method, doc string, kind business.Kind, result *dtype.Type) []signature {
	kernel := strict(cellKernel(func(c *cellCall) {
		cal := scalar[any](c, 0).(calendar)
		from, to, err := cal.Range(scalar[chrono.Date](c, 1), scalar[chrono.Date](c, 2), scalar[bool](c, 3), scalar[bool](c, 4), kind)
		if c.err = err; result == dtype.Int {
			set(c, int32(to-from))
			return
		}
		if !c.generate(to - from) {
			return
		}
		for i := range c.made.Len() {
			if date := cal.DateAt(from+int64(i), kind); c.made.Type == dtype.String {
				vec.Values[string](c.made)[i] = string(chrono.AppendDate(nil, date))
			} else {
				vec.Values[chrono.Date](c.made)[i] = date
			}
		}
	}))
	expand := func(b *expr.Builder, args []*expr.Node) *expr.Node {
		f := &expr.Func{Name: method, Result: result, Traits: expr.CanFail, Cost: cellCost, Kernel: kernel}
		if result != dtype.Int && args[1].Type == dtype.String {
			f.Result = dtype.ArrayOf(dtype.String)
		}
		args = append(args, b.Bool(true), b.Bool(true))
		return b.Apply(f, args[0], dateIn(b, args[0], args[1]), dateIn(b, args[0], args[2]), args[3], args[4])
	}
	return append(ofCalendar(method, "", doc, types(anyDate, anyDate), result, expand),
		ofCalendar(method, "", "", types(anyDate, anyDate, dtype.Bool, dtype.Bool), result, expand)...)
}

func businessDifferences() []signature {
	elapsed, years := try2("business time", "", calendar.Elapsed), try3("business years", "", calendar.Years)
	nanos := func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return call(b, "-", elapsed.on(b, args[0], instantOf(b, args[2])), elapsed.on(b, args[0], instantOf(b, args[1])))
	}
	otherNanos := func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return call(b, "-", call(b, "-", args[2], args[1]), nanos(b, args))
	}
	span := types(moment, moment)
	return slices.Concat(
		ofCalendar("diffBusinessNanos", "", "The business time, or the other time, from the first to the second. Days are standard business days.", span, dtype.Long, nanos),
		ofCalendar("diffNonBusinessNanos", "", "", span, dtype.Long, otherNanos),
		ofCalendar("diffBusinessDuration", "", "", span, dtype.Duration, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return retype(b, nanos(b, args), dtype.Duration)
		}),
		ofCalendar("diffNonBusinessDuration", "", "", span, dtype.Duration, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return retype(b, otherNanos(b, args), dtype.Duration)
		}),
		ofCalendar("diffBusinessDays", "", "", span, dtype.Double, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "/", nanos(b, args), call(b, ".standardBusinessNanos", args[0]))
		}),
		ofCalendar("diffBusinessYears", "", "", span, dtype.Double, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return years.on(b, args[0], instantOf(b, args[1]), instantOf(b, args[2]))
		}),
	)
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
