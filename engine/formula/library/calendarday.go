package library

import (
	"fmt"
	"strings"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/business"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

func calendarRegistry() []signature {
	reading := func(names, doc string, result *dtype.Type, get func() any) signature {
		return macro(names, doc, nil, result, func(b *expr.Builder, _ []*expr.Node) *expr.Node { return b.Literal(result, get()) })
	}
	return []signature{
		try1("calendar", "The calendar of that name, or the default one. Each method of a calendar is also a function of the default one.", business.Named),
		checkedMacro("calendar", "", nil, calendarType, defaultCalendar),
		try1("parseCalendar", "Reads a calendar from XML.", business.Parse),
		reading("calendarName", "The name of the default calendar, and of all.", dtype.String, func() any { return business.DefaultName() }),
		reading("calendarNames", "", dtype.ArrayOf(dtype.String), func() any { return vec.Of(dtype.String, business.Names()) }),
		action(try1("setCalendar", "Changes the calendars that later formulas see.", func(name string) (any, error) { return nil, business.SetDefault(name) })),
		action(try1("addCalendar", "", func(c calendar) (any, error) { return nil, business.Add(c) })),
		action(fn1("removeCalendar", "", func(name string) any {
			business.Remove(name)
			return nil
		})),
	}
}

func calendarProperties() []signature {
	weekend := fn1("weekendDays", "", func(c calendar) vec.Vector {
		days := make([]any, len(c.Weekend))
		for i, day := range c.Weekend {
			days[i] = dayOfWeek(day - 1)
		}
		return vec.Of(typeOf[dayOfWeek](), days)
	}).returning(dtype.ArrayOf(typeOf[dayOfWeek]()))
	return append(ofCalendar("weekendDays", "", "", nil, weekend.Result, func(b *expr.Builder, args []*expr.Node) *expr.Node { return weekend.on(b, args...) }),
		fn1(".name", "", func(c calendar) string { return c.Name }), fn1(".description", "", func(c calendar) string { return c.Description }),
		fn1(".firstValidDate", "", func(c calendar) chrono.Date { return c.First }), fn1(".lastValidDate", "", func(c calendar) chrono.Date { return c.Last }),
	)
}

// calendarDay is the business hours of a date, as instants, or of a standard day, as times of day.
type calendarDay struct {
	business.Hours
	times *dtype.Type
}

func (d *calendarDay) end(span business.Span) Boxed {
	if d.times == dtype.LocalTime {
		span.End = min(span.End, chrono.Day-1)
	}
	return Boxed{d.times, span.End}
}

func (d *calendarDay) String() string {
	var spans []string
	for _, span := range d.Hours {
		spans = append(spans, fmt.Sprintf("TimeRange{start=%v, end=%v, inclusiveEnd=%t}", Boxed{d.times, span.Start}, d.end(span), d.end(span).Value != span.End))
	}
	return "CalendarDay{businessTimeRanges=[" + strings.Join(spans, ", ") + "]}"
}

// edge defines the opening or the closing time, which is null on a day without business.
func edge(name string, pick func(*calendarDay) Boxed) signature {
	core := fn1(name, "", func(d *calendarDay) any {
		if len(d.Hours) == 0 {
			return nil
		}
		return pick(d)
	})
	return macro(name, "", core.params, dtype.Object, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		boxed := core.on(b, args...)
		if day, ok := constantOf[*calendarDay](args[0]); ok {
			return convert(b, boxed, day.times)
		} else if args[0].Op == expr.Apply && args[0].Func.Name == "calendarDay" {
			return convert(b, boxed, dtype.Instant)
		}
		return boxed
	})
}

// atTime defines a question about a time of the kind that the day has.
func atTime[R any](name string, ask func(hours business.Hours, t int64) R) []signature {
	var all []signature
	for _, t := range types(dtype.Instant, dtype.LocalTime) {
		sig := try2(name, "", func(d *calendarDay, nanos int64) (answer R, err error) {
			if d.times != t {
				return answer, fmt.Errorf("the hours of this day are %s, not %s", TypeName(d.times), TypeName(t))
			}
			return ask(d.Hours, nanos), nil
		})
		sig.params[1] = t
		all = append(all, sig)
	}
	return all
}

func calendarDayFunctions() []signature {
	remaining := func(hours business.Hours, t int64) int64 { return hours.Length() - hours.Elapsed(t) }
	all := append(
		askDate("calendarDay", "The business hours of a date, and what they tell.", func(c calendar, date chrono.Date) (*calendarDay, error) {
			hours, err := c.On(date)
			return &calendarDay{hours, dtype.Instant}, err
		}),
		fn1(".isBusinessDay", "", func(d *calendarDay) bool { return len(d.Hours) > 0 }),
		edge(".businessStart", func(d *calendarDay) Boxed { return Boxed{d.times, d.Hours[0].Start} }),
		edge(".businessEnd", func(d *calendarDay) Boxed { return d.end(d.Hours[len(d.Hours)-1]) }),
		fn1(".businessNanos", "", (*calendarDay).Length),
		fn1(".businessDuration", "", func(d *calendarDay) time.Duration { return time.Duration(d.Length()) }),
	)
	all = append(all, atTime(".isBusinessTime", business.Hours.Contains)...)
	for suffix, ask := range []func(business.Hours, int64) int64{business.Hours.Elapsed, remaining} {
		name := [...]string{"Elapsed", "Remaining"}[suffix]
		all = append(all, atTime(".businessNanos"+name, ask)...)
		for _, sig := range atTime(".businessDuration"+name, ask) {
			all = append(all, sig.returning(dtype.Duration))
		}
	}
	return all
}
