package library

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// Lengths of time in nanoseconds.
const (
	second = 1_000_000_000
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
)

var errTimeOverflow = errors.New("the time does not fit in 64 bits of nanoseconds (years 1677 to 2262)")

func instantOf(t time.Time) (instant, error) {
	if nanos := t.UnixNano(); time.Unix(0, nanos).Equal(t) {
		return instant(nanos), nil
	}
	return 0, errTimeOverflow
}

// retype reads a node's bits as another type of the same kind.
func retype(b *expr.Builder, x *expr.Node, to *dtype.Type) *expr.Node {
	if x.Type == to {
		return x
	}
	return b.Apply(&expr.Func{Name: "retype", Result: to, Kernel: func(c expr.Call) vec.Vector {
		v := c.Args[0]
		v.Type = to
		return v
	}}, x)
}

func long(b *expr.Builder, value int64) *expr.Node { return b.Literal(dtype.Long, value) }

// exactSum adds or subtracts times, and fails where that would wrap.
func exactSum(names, doc string, x, y, result *dtype.Type, sign int64) signature {
	sig := perRow(names, doc, types(x, y), func(args []vec.Vector, out []int64) error {
		left, right := read[int64](args[0]), read[int64](args[1])
		var wrapped int64
		for i := range out {
			a, b := left.at(i), sign*right.at(i)
			out[i] = a + b
			wrapped |= (a ^ (a + b)) & (b ^ (a + b))
		}
		if wrapped < 0 {
			return errTimeOverflow
		}
		return nil
	})
	sig.Result, sig.Cost = result, 1
	return sig.with(expr.CanFail)
}

func exactProduct(a, b int64) (int64, error) {
	if math.Abs(float64(a)*float64(b)) >= 1<<63 {
		return 0, errTimeOverflow
	}
	return a * b, nil
}

func periodLength(p dtype.PeriodValue) (time.Duration, error) {
	if p.Years != 0 || p.Months != 0 {
		return 0, fmt.Errorf("%v has no fixed length; add it to a ZonedDateTime or a LocalDate", p)
	}
	nanos, err := exactProduct(int64(p.Days), day)
	return time.Duration(nanos), err
}

func timeArithmetic(names, doc string, sign int64) []signature {
	length := try1("period", "", periodLength).Func
	scaled := func(p dtype.PeriodValue) dtype.PeriodValue {
		return dtype.PeriodValue{Years: p.Years * int32(sign), Months: p.Months * int32(sign), Days: p.Days * int32(sign)}
	}
	return []signature{
		exactSum(names, doc, dtype.Instant, dtype.Long, dtype.Instant, sign),
		exactSum(names, "", dtype.Instant, dtype.Duration, dtype.Instant, sign),
		exactSum(names, "", dtype.Duration, dtype.Duration, dtype.Duration, sign),
		macro(names, "", types(dtype.Instant, dtype.Period), dtype.Instant, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, names[:1], args[0], b.Apply(&length, args[1]))
		}),
		fn2(names, "", func(d localDate, p dtype.PeriodValue) localDate { return d.plus(scaled(p)) }),
		fn2(names, "", func(t time.Time, nanos int64) time.Time { return t.Add(time.Duration(sign * nanos)) }),
		fn2(names, "", func(t time.Time, d time.Duration) time.Time { return t.Add(time.Duration(sign) * d) }),
		fn2(names, "", func(t time.Time, p dtype.PeriodValue) time.Time {
			return inZone(dateOf(t).plus(scaled(p)), timeOf(t), t.Location())
		}),
	}
}

// epochUnits converts between instants and counts of one unit.
func epochUnits(unit string, nanos int64, methods, constructors string) []signature {
	return []signature{
		fn1("epoch"+unit+methods, "", func(t instant) int64 { return int64(t) / nanos }),
		try1("epoch"+unit+"ToInstant"+constructors, "", func(count int64) (instant, error) {
			t, err := exactProduct(count, nanos)
			return instant(t), err
		}),
	}
}

func wholeDifference(unit string) signature {
	return macro("diff"+unit, "", types(dtype.Instant, dtype.Instant), dtype.Long, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return call(b, "epoch"+unit, retype(b, call(b, "-", args[1], args[0]), dtype.Instant))
	})
}

func difference(unit, doc string, nanos int64) signature {
	return macro("diff"+unit, doc, types(dtype.Instant, dtype.Instant), dtype.Double, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return call(b, "/", call(b, "-", args[1], args[0]), long(b, nanos))
	})
}

func retyping(names, doc string, from, to *dtype.Type) signature {
	return macro(names, doc, types(from), to, func(b *expr.Builder, args []*expr.Node) *expr.Node { return retype(b, args[0], to) })
}

func timeOrder(names, doc, op string) signature {
	return checkedMacro(names, doc, types(anything, anything), dtype.Bool, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
		ordered, err := Apply(b, op, args...)
		if err != nil {
			return nil, err
		}
		return b.Logic(expr.And, b.Not(b.Logic(expr.Or, testNull(b, args[0]), testNull(b, args[1]))), ordered), nil
	})
}

func clockReading(names, doc string, resolution time.Duration) signature {
	return chunked(names, doc, nil, dtype.Instant, 0, func(expr.Call) vec.Vector {
		return expr.Scalar(dtype.Instant, time.Now().Truncate(resolution).UnixNano())
	}).with(expr.Impure)
}

func durationIn(names, doc string, unit time.Duration) []signature {
	return []signature{
		try1("Duration.of"+names, doc, func(count int64) (time.Duration, error) {
			nanos, err := exactProduct(count, int64(unit))
			return time.Duration(nanos), err
		}),
		fn1(".to"+names, "", func(d time.Duration) int64 { return int64(d / unit) }),
	}
}

func scaleDuration(d time.Duration, factor int64) (time.Duration, error) {
	nanos, err := exactProduct(int64(d), factor)
	return time.Duration(nanos), err
}

func timeFunctions() []signature {
	return slices.Concat([]signature{
		clockReading("now,nowSystem,Instant.now", "The current time, read once for each chunk of rows.", 1),
		clockReading("nowMillisResolution,nowSystemMillisResolution", "", time.Millisecond),
		try1("timeZone,parseTimeZone,ZoneId.of", "The zone of that name, or the local one.", ParseZone),
		macro("timeZone", "", nil, dtype.ZoneID, func(b *expr.Builder, _ []*expr.Node) *expr.Node { return b.Literal(dtype.ZoneID, time.Local) }),
		try1("parseInstant,Instant.parse", "Reads text in the form of a quoted literal.", parseInstant),
		try1("parseZonedDateTime", "", parseZoned), try1("parseLocalDate,LocalDate.parse", "", parseLocalDate),
		try1("parseLocalTime,LocalTime.parse", "", parseLocalTime), try1("parseDuration,Duration.parse", "", parseDuration),
		try1("parsePeriod,Period.parse", "", parsePeriod),
	},
		timeArithmetic("+,plus,.plus", "Moves a time. A long counts nanoseconds. Overflow is an error.", 1),
		timeArithmetic("-,minus,.minus", "", -1),
		[]signature{
			exactSum("-,minus", "The nanoseconds between two times.", dtype.Instant, dtype.Instant, dtype.Long, -1),
			fn2("-,minus", "", func(a, b time.Time) int64 { return int64(a.Sub(b)) }),
			try2("*,multiply", "Scales a duration.", scaleDuration),
			try2("*,multiply", "", func(factor int64, d time.Duration) (time.Duration, error) { return scaleDuration(d, factor) }),
			try2("/,divide", "", func(d time.Duration, divisor int64) (time.Duration, error) {
				if divisor == 0 {
					return 0, errDivisionByZero
				}
				return d / time.Duration(divisor), nil
			}),
			timeOrder("isBefore,.isBefore", "Compares times. False if either is null.", "<"), timeOrder("isBeforeOrEqual", "", "<="),
			timeOrder("isAfter,.isAfter", "", ">"), timeOrder("isAfterOrEqual", "", ">="),
			retyping("epochNanos", "Converts between a time and a count of units since 1970.", dtype.Instant, dtype.Long),
			retyping("epochNanosToInstant", "", dtype.Long, dtype.Instant),
		},
		epochUnits("Micros", 1e3, "", ""), epochUnits("Millis", 1e6, ",.toEpochMilli", ",Instant.ofEpochMilli"),
		epochUnits("Seconds", second, ",.getEpochSecond", ",Instant.ofEpochSecond"),
		[]signature{
			macro("diffNanos", "The time from the first to the second.", types(dtype.Instant, dtype.Instant), dtype.Long,
				func(b *expr.Builder, args []*expr.Node) *expr.Node { return call(b, "-", args[1], args[0]) }),
			wholeDifference("Micros"), wholeDifference("Millis"),
			difference("Seconds", "", second), difference("Minutes", "", minute), difference("Days", "", day),
			difference("Years365", "", 365*day), difference("YearsAvg", "", 365.2425*day),
		},
		durationIn("Nanos", "Converts between a duration and a count of units.", 1), durationIn("Millis", "", time.Millisecond),
		durationIn("Seconds", "", second), durationIn("Minutes", "", minute), durationIn("Hours", "", hour), durationIn("Days", "", day),
		timeBins(), calendarFunctions(),
	)
}

// timeBins are the bins of longs, read as instants.
func timeBins() []signature {
	all := slices.Concat(
		bins[int64]("Rounds a time down or up to a multiple of a width, counted from 1970 or from an offset.", dtype.Instant, dtype.Long),
		bins[int64]("", dtype.Instant, dtype.Duration))
	for i, sig := range all {
		all[i].expand = func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
			for j, arg := range args {
				args[j] = retype(b, arg, dtype.Long)
			}
			return retype(b, call(b, sig.names, args...), dtype.Instant), nil
		}
	}
	return all
}
