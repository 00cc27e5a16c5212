package library

import (
	"fmt"
	"slices"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

const averageYear = 365.2425 * chrono.Day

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

func retyping(names, doc string, from, to *dtype.Type) signature {
	return macro(names, doc, types(from), to, func(b *expr.Builder, args []*expr.Node) *expr.Node { return retype(b, args[0], to) })
}

// nanosOf returns a time, other than a date, as a long.
func nanosOf(b *expr.Builder, x *expr.Node) *expr.Node {
	if x.Type == dtype.ZonedDateTime {
		x, _ = unzoned(b, x)
	}
	return retype(b, x, dtype.Long)
}

// exactSum adds or subtracts 64-bit values, and fails where that would wrap.
func exactSum(names, doc string, x, y, result *dtype.Type, sign int64, overflow error) signature {
	sig := perRow(names, doc, types(x, y), func(args []vec.Vector, out []int64) error {
		left, right := read[int64](args[0]), read[int64](args[1])
		var wrapped int64
		for i := range out {
			a, b := left.at(i), sign*right.at(i)
			sum := a + b
			out[i], wrapped = sum, wrapped|(a^sum)&(b^sum)|sum&-sum // the last term is negative only for null
		}
		if wrapped < 0 {
			return overflow
		}
		return nil
	})
	sig.Result, sig.Cost = result, 1
	return sig.with(expr.CanFail)
}

// scaled multiplies a count by a unit of time, and fails where that would wrap.
func scaled(b *expr.Builder, count *expr.Node, unit int64, result *dtype.Type) *expr.Node {
	return retype(b, call(b, "multiply", retype(b, long(b, unit), dtype.Duration), count), result)
}

// truncated divides by a unit, rounding toward zero.
func truncated(b *expr.Builder, nanos *expr.Node, unit int64) *expr.Node {
	return call(b, "floorDiv", call(b, "-", nanos, call(b, "%", nanos, long(b, unit))), long(b, unit))
}

func periodLength(p chrono.Period) (time.Duration, error) {
	if p.Years != 0 || p.Months != 0 {
		return 0, fmt.Errorf("%v has no fixed length; add it to a ZonedDateTime or a LocalDate", p)
	}
	nanos, err := chrono.Product(int64(p.Days), chrono.Day)
	return time.Duration(nanos), err
}

func timeArithmetic(names, doc string, sign int64) []signature {
	length := try1("length of a period", "", periodLength)
	byPeriod := func(d chrono.Date, p chrono.Period) (chrono.Date, error) {
		return d.Plus(sign*(12*int64(p.Years)+int64(p.Months)), sign*int64(p.Days))
	}
	viaDate := func(t *dtype.Type) signature {
		return macro(names, "", types(t, dtype.Period), t, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, ".with", args[0], call(b, names[:1], call(b, "toLocalDate", args[0]), args[1]))
		})
	}
	viaNanos := func(t, amount *dtype.Type) signature {
		return macro(names, "", types(t, amount), t, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, ".plusNanos", args[0], call(b, "*", nanosOf(b, args[1]), long(b, sign)))
		})
	}
	return []signature{
		exactSum(names, doc, dtype.Instant, dtype.Long, dtype.Instant, sign, chrono.ErrOverflow),
		exactSum(names, "", dtype.Instant, dtype.Duration, dtype.Instant, sign, chrono.ErrOverflow),
		exactSum(names, "", dtype.Duration, dtype.Duration, dtype.Duration, sign, chrono.ErrOverflow),
		macro(names, "", types(dtype.Instant, dtype.Period), dtype.Instant, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, names[:1], args[0], length.on(b, args[1]))
		}),
		try2(names, "", byPeriod), viaDate(dtype.ZonedDateTime), viaDate(localDateTime),
		viaNanos(dtype.ZonedDateTime, dtype.Long), viaNanos(dtype.ZonedDateTime, dtype.Duration),
		viaNanos(localDateTime, dtype.Duration), viaNanos(dtype.LocalTime, dtype.Duration),
		try2(names, "", func(p, q chrono.Period) (chrono.Period, error) {
			return chrono.PeriodOf(int64(p.Years)+sign*int64(q.Years), int64(p.Months)+sign*int64(q.Months), int64(p.Days)+sign*int64(q.Days))
		}),
	}
}

func scaling() []signature {
	swapped := func(factor, t *dtype.Type) signature {
		return macro("*,multiply", "", types(factor, t), t, func(b *expr.Builder, args []*expr.Node) *expr.Node { return call(b, "*", args[1], args[0]) })
	}
	return []signature{
		try2("*,multiply,.multipliedBy", "Scales a duration or a period.", func(d time.Duration, factor int64) (time.Duration, error) {
			nanos, err := chrono.Product(int64(d), factor)
			return time.Duration(nanos), err
		}),
		try2("*,multiply,.multipliedBy", "", func(p chrono.Period, factor int32) (chrono.Period, error) {
			return chrono.PeriodOf(int64(p.Years)*int64(factor), int64(p.Months)*int64(factor), int64(p.Days)*int64(factor))
		}),
		swapped(dtype.Long, dtype.Duration), swapped(dtype.Int, dtype.Period),
		try2("/,divide,.dividedBy", "", func(d time.Duration, divisor int64) (time.Duration, error) {
			if divisor == 0 {
				return 0, errDivisionByZero
			}
			return d / time.Duration(divisor), nil
		}),
		macro(".dividedBy", "", types(dtype.Duration, dtype.Duration), dtype.Long, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return nanosOf(b, call(b, "/", args[0], nanosOf(b, args[1])))
		}),
		alias("-,.negated", "", types(dtype.Duration), dtype.Duration, "*", int32(-1)), alias("-,.negated", "", types(dtype.Period), dtype.Period, "*", int32(-1)),
	}
}

func difference(unit, doc string, nanos int64, result *dtype.Type) signature {
	return macro("diff"+unit, doc, types(moment, moment), result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		elapsed := call(b, "-", args[1], args[0])
		if result == dtype.Double {
			return call(b, "/", elapsed, long(b, nanos))
		} else if nanos > 1 {
			return truncated(b, elapsed, nanos)
		}
		return elapsed
	})
}

func timeOrder(names, doc, op string) signature {
	return checkedMacro(names, doc, types(anything, anything), dtype.Bool, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
		ordered, err := Apply(b, op, slices.Clone(args)...)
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

// timeBins are the bins of longs, read as times.
func timeBins() []signature {
	all := slices.Concat(
		bins[int64]("Rounds a time down or up to a multiple of a width, counted from 1970 or from an offset.", moment, dtype.Long),
		bins[int64]("", moment, dtype.Duration))
	for i := range all {
		name := all[i].names
		all[i].expand = func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
			original := args[0]
			for j, arg := range args {
				args[j] = nanosOf(b, arg)
			}
			return zonedLike(b, retype(b, call(b, name, args...), dtype.Instant), original), nil
		}
	}
	return all
}

func timeFunctions() []signature {
	fromNow := func(names, conversion string) signature {
		return macro(names, "", nil, dtype.Long, func(b *expr.Builder, _ []*expr.Node) *expr.Node { return call(b, conversion, call(b, "now")) })
	}
	return slices.Concat([]signature{
		clockReading("now,nowSystem,Instant.now", "The current time, read once for each chunk of rows.", 1),
		clockReading("nowMillisResolution,nowSystemMillisResolution", "", time.Millisecond),
		fromNow("System.currentTimeMillis", "epochMillis"), fromNow("System.nanoTime", "epochNanos"),
	},
		timeArithmetic("+,plus,.plus", "Moves a time. A long counts nanoseconds. Overflow is an error.", 1),
		timeArithmetic("-,minus,.minus", "", -1), scaling(),
		[]signature{
			exactSum("-,minus", "The nanoseconds from the second time to the first.", dtype.Instant, dtype.Instant, dtype.Long, -1, chrono.ErrOverflow),
			macro("-,minus", "", types(moment, moment), dtype.Long, func(b *expr.Builder, args []*expr.Node) *expr.Node {
				return call(b, "-", instantOf(b, args[0]), instantOf(b, args[1]))
			}),
			difference("Nanos", "The time from the first to the second.", 1, dtype.Long),
			difference("Micros", "", 1e3, dtype.Long), difference("Millis", "", 1e6, dtype.Long),
			difference("Seconds", "", chrono.Second, dtype.Double), difference("Minutes", "", chrono.Minute, dtype.Double),
			difference("Days", "", chrono.Day, dtype.Double), difference("Years365", "", 365*chrono.Day, dtype.Double),
			difference("YearsAvg", "", averageYear, dtype.Double),
			timeOrder("isBefore,.isBefore", "Compares times. False if either is null.", "<"), timeOrder("isBeforeOrEqual", "", "<="),
			timeOrder("isAfter,.isAfter", "", ">"), timeOrder("isAfterOrEqual", "", ">="), timeOrder(".isEqual", "", "=="),
		},
		timeBins(), epochFunctions(), zoneFunctions(),
	)
}
