package library

import (
	"slices"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
)

func ofDuration(names, doc string, result *dtype.Type, expand func(b *expr.Builder, nanos *expr.Node) *expr.Node) signature {
	return macro(names, doc, types(dtype.Duration), result, func(b *expr.Builder, args []*expr.Node) *expr.Node { return expand(b, nanosOf(b, args[0])) })
}

// durationIn defines the conversions for one unit. Parts of it make up the next unit.
func durationIn(unit chrono.Unit, doc string, parts int64) []signature {
	name, length := unitNames[unit], unit.Length()
	whole := func(b *expr.Builder, nanos *expr.Node) *expr.Node {
		if unit < chrono.Seconds {
			return truncated(b, nanos, length)
		}
		return truncated(b, call(b, "floorDiv", nanos, long(b, chrono.Second)), length/chrono.Second) // Java keeps seconds rounded down.
	}
	all := []signature{
		macro("Duration.of"+name, doc, types(dtype.Long), dtype.Duration, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return scaled(b, args[0], length, dtype.Duration)
		}),
		ofDuration(".to"+name, "", dtype.Long, whole),
	}
	if parts == 0 {
		return all
	}
	return append(all, ofDuration(".to"+name+"Part", "", dtype.Int, func(b *expr.Builder, nanos *expr.Node) *expr.Node {
		if unit == chrono.Millis {
			return within(b, nanos, length, chrono.Second, dtype.Int)
		}
		return convert(b, call(b, "%", whole(b, nanos), long(b, parts)), dtype.Int)
	}))
}

func periodBetween(start, end chrono.Date) (chrono.Period, error) {
	months := start.MonthsUntil(end)
	days := int64(dayOf(end) - dayOf(start))
	if moved, _ := start.Plus(months, 0); start < end && days < 0 {
		days = int64(end - moved)
	} else if start > end && days > 0 {
		days -= chrono.MonthLength(int64(yearOf(end)), int64(monthOf(end)))
	}
	return chrono.PeriodOf(months/12, months%12, days)
}

func totalMonths(p chrono.Period) int64 { return 12*int64(p.Years) + int64(p.Months) }

func periodOf(name string, years, months, days int64) signature {
	return try1("Period.of"+name, "", func(n int32) (chrono.Period, error) {
		return chrono.PeriodOf(years*int64(n), months*int64(n), days*int64(n))
	})
}

func amountFunctions() []signature {
	between := func(t *dtype.Type) signature {
		return macro("Duration.between", "", types(t, t), dtype.Duration, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return retype(b, call(b, ".until", args[0], args[1], b.Constant(Unbox(chronoUnit(chrono.Nanos)))), dtype.Duration)
		})
	}
	return slices.Concat(
		durationIn(chrono.Nanos, "Converts between a duration and counts of units.", 0), durationIn(chrono.Millis, "", 1000),
		durationIn(chrono.Seconds, "", 60), durationIn(chrono.Minutes, "", 60), durationIn(chrono.Hours, "", 24), durationIn(chrono.WholeDays, "", 0),
		[]signature{
			alias(".getSeconds", "", types(dtype.Duration), dtype.Long, ".toSeconds"), alias(".toDaysPart", "", types(dtype.Duration), dtype.Long, ".toDays"),
			macro("Duration.of", "", types(dtype.Long, typeOf[chronoUnit]()), dtype.Duration, func(b *expr.Builder, args []*expr.Node) *expr.Node {
				return call(b, ".plus", b.Literal(dtype.Duration, int64(0)), args[0], args[1])
			}),
			macro("Duration.ofSeconds", "", types(dtype.Long, dtype.Long), dtype.Duration, func(b *expr.Builder, args []*expr.Node) *expr.Node {
				return call(b, ".plusNanos", call(b, "Duration.ofSeconds", args[0]), args[1])
			}),
			macro("Duration.between", "The time from the first to the second.", types(moment, moment), dtype.Duration, func(b *expr.Builder, args []*expr.Node) *expr.Node {
				return retype(b, call(b, "diffNanos", args...), dtype.Duration)
			}),
			between(dtype.LocalTime), between(localDateTime), try2("Period.between,.until", "", periodBetween),
			fn1(".abs", "The magnitude and the sign of a duration or a period.", time.Duration.Abs),
			fn1(".isZero", "", func(d time.Duration) bool { return d == 0 }), fn1(".isNegative", "", func(d time.Duration) bool { return d < 0 }),
			fn1(".isZero", "", func(p chrono.Period) bool { return p == chrono.Period{} }),
			fn1(".isNegative", "", func(p chrono.Period) bool { return p.Years|p.Months|p.Days < 0 }),
			fn3("Period.of", "Converts between a period and its years, months and days.", func(years, months, days int32) chrono.Period {
				return chrono.Period{Years: years, Months: months, Days: days}
			}),
			periodOf("Years", 1, 0, 0), periodOf("Months", 0, 1, 0), periodOf("Weeks", 0, 0, 7), periodOf("Days", 0, 0, 1),
			fn1(".getYears", "", func(p chrono.Period) int32 { return p.Years }), fn1(".getMonths", "", func(p chrono.Period) int32 { return p.Months }),
			fn1(".getDays", "", func(p chrono.Period) int32 { return p.Days }), fn1(".toTotalMonths", "", totalMonths),
			try1(".normalized", "", func(p chrono.Period) (chrono.Period, error) {
				return chrono.PeriodOf(totalMonths(p)/12, totalMonths(p)%12, int64(p.Days))
			}),
		},
	)
}
