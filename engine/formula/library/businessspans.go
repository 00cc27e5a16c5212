package library

import (
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/business"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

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
		switch x.Type {
		case dtype.LocalDate:
			return date
		case dtype.String:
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
				vec.Values[string](*c.made)[i] = string(chrono.AppendDate(nil, date))
			} else {
				vec.Values[chrono.Date](*c.made)[i] = date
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
