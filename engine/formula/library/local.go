package library

import (
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// viaPart defines a function of a longer time by the function of its date or its clock.
func viaPart(names, name, part string, params []*dtype.Type, result *dtype.Type) signature {
	return macro(names, "", params, result, func(b *expr.Builder, args []*expr.Node) *expr.Node { return call(b, name, call(b, part, args...)) })
}

var (
	oneZoned    = types(dtype.ZonedDateTime)
	oneDateTime = types(localDateTime)
)

func dateField[R any](name, methods, doc string, field func(chrono.Date) R) []signature {
	names := name + methods
	ofDate := perRow(names, doc, types(dtype.LocalDate), func(args []vec.Vector, out []R) error {
		dates := vec.Values[chrono.Date](args[0])
		for i, date := range dates {
			if i > 0 && date == dates[i-1] { // rows in time order share dates
				out[i] = out[i-1]
			} else {
				out[i] = field(date)
			}
		}
		return nil
	})
	return []signature{
		ofDate, viaPart(name, name, "toLocalDate", instantInZone, ofDate.Result),
		viaPart(names, name, "toLocalDate", oneZoned, ofDate.Result), viaPart(names, name, "toLocalDate", oneDateTime, ofDate.Result),
	}
}

func yearOf(d chrono.Date) int32 {
	year, _, _ := d.Civil()
	return int32(year)
}

func monthOf(d chrono.Date) int32 {
	_, month, _ := d.Civil()
	return int32(month)
}

func dayOf(d chrono.Date) int32 {
	_, _, day := d.Civil()
	return int32(day)
}

func yearLength(d chrono.Date) int32 {
	year := int64(yearOf(d))
	return int32(chrono.Days(year+1, 1, 1) - chrono.Days(year, 1, 1))
}

// within counts whole units within a longer period.
func within(b *expr.Builder, nanos *expr.Node, unit, period int64, result *dtype.Type) *expr.Node {
	if period != chrono.Day {
		nanos = call(b, "floorMod", nanos, long(b, period))
	}
	if unit > 1 {
		nanos = call(b, "floorDiv", nanos, long(b, unit))
	}
	return convert(b, nanos, result)
}

func clockField(name, methods, doc string, unit, period int64, result *dtype.Type) []signature {
	names := name + methods
	all := []signature{
		macro(names, doc, types(dtype.LocalTime), result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return within(b, nanosOf(b, args[0]), unit, period, result)
		}),
		viaPart(name, name, "toLocalTime", instantInZone, result),
		viaPart(names, name, "toLocalTime", oneZoned, result), viaPart(names, name, "toLocalTime", oneDateTime, result),
	}
	if period != chrono.Day {
		return all
	}
	return append(all, viaInstant(name, "", result, dtype.Bool),
		macro(name, "", types(dtype.Instant, dtype.ZoneID, dtype.Bool), result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			elapsed := call(b, "-", args[0], call(b, "atMidnight", args[0], args[1]))
			return within(b, b.If(args[2], nanosOf(b, call(b, "toLocalTime", args[0], args[1])), elapsed), unit, period, result)
		}))
}

// current defines a function of a zone, or of the local one, by a conversion of now.
func current(names, doc, conversion string, result *dtype.Type) []signature {
	expand := func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return call(b, conversion, call(b, "now"), append(args, call(b, "timeZone"))[0])
	}
	return []signature{macro(names, doc, nil, result, expand), macro(names, "", types(dtype.ZoneID), result, expand)}
}

func clockOfCount(names, doc string, count *dtype.Type, unit int64) signature {
	checked := try1("time of day", "", func(nanos int64) (chrono.Clock, error) {
		if 0 <= nanos && nanos < chrono.Day {
			return chrono.Clock(nanos), nil
		}
		return chrono.ClockOf(nanos/chrono.Hour, nanos/chrono.Minute%60, nanos/chrono.Second%60, nanos%chrono.Second)
	})
	return macro(names, doc, types(count), dtype.LocalTime, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return checked.on(b, scaled(b, args[0], unit, dtype.Long))
	})
}

func ints(count int) []*dtype.Type { return slices.Repeat(types(dtype.Int), count) }

func clockOfParts(args []vec.Vector, out []chrono.Clock) (err error) {
	for i := 0; i < len(out) && err == nil; i++ {
		var parts [4]int64
		for j := range args {
			parts[j] = int64(vec.Values[int32](args[j])[min(i, args[j].Len()-1)])
		}
		out[i], err = chrono.ClockOf(parts[0], parts[1], parts[2], parts[3])
	}
	return err
}

func localConstructors() []signature {
	all := []signature{
		try3("LocalDate.of", "The date or time with those parts, from the longest to the shortest.", func(year, month, day int32) (chrono.Date, error) {
			return chrono.DateOf(int64(year), int64(month), int64(day))
		}),
		macro("LocalDate.of", "", types(dtype.Int, typeOf[month](), dtype.Int), dtype.LocalDate, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "LocalDate.of", args[0], call(b, ".getValue", args[1]), args[2])
		}),
		macro("LocalDate.ofYearDay", "", ints(2), dtype.LocalDate, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, ".withDayOfYear", call(b, "LocalDate.of", args[0], integer(b, 1), integer(b, 1)), args[1])
		}),
		macro("ZonedDateTime.of", "", append(ints(7), dtype.ZoneID), dtype.ZonedDateTime, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "toZonedDateTime", call(b, "LocalDateTime.of", args[:7]...), args[7])
		}),
	}
	for count := 2; count <= 4; count++ {
		all = append(all, perRow("LocalTime.of", "", ints(count), clockOfParts).with(expr.CanFail),
			macro(".atTime", "", append(types(dtype.LocalDate), ints(count)...), localDateTime, func(b *expr.Builder, args []*expr.Node) *expr.Node {
				return call(b, "toLocalDateTime", args[0], call(b, "LocalTime.of", args[1:]...))
			}),
			macro("LocalDateTime.of", "", ints(3+count), localDateTime, func(b *expr.Builder, args []*expr.Node) *expr.Node {
				return call(b, "toLocalDateTime", call(b, "LocalDate.of", args[:3]...), call(b, "LocalTime.of", args[3:]...))
			}))
	}
	return all
}

func localFunctions() []signature {
	ofSecond := func(names, doc string, param *dtype.Type, period int64) signature {
		return macro(names, doc, types(param), dtype.Int, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return within(b, nanosOf(b, args[0]), 1, period, dtype.Int)
		})
	}
	return slices.Concat(
		current("today", "The present date or time, in a zone or in the local one.", "formatDate", dtype.String),
		current("todayLocalDate,LocalDate.now", "", "toLocalDate", dtype.LocalDate), current("LocalTime.now", "", "toLocalTime", dtype.LocalTime),
		current("LocalDateTime.now", "", "toLocalDateTime", localDateTime), current("ZonedDateTime.now", "", "toZonedDateTime", dtype.ZonedDateTime),
		localConstructors(),
		[]signature{
			retyping("epochDaysAsInt", "Converts between a date and the days since 1970.", dtype.LocalDate, dtype.Int),
			macro("epochDays,.toEpochDay", "", types(dtype.LocalDate), dtype.Long, func(b *expr.Builder, args []*expr.Node) *expr.Node {
				return convert(b, retype(b, args[0], dtype.Int), dtype.Long)
			}),
			try1("epochDaysToLocalDate,epochDaysAsIntToLocalDate,LocalDate.ofEpochDay", "", chrono.DateOfDays),
			clockOfCount("nanosOfDayToLocalTime,LocalTime.ofNanoOfDay", "The time of day that long after midnight.", dtype.Long, 1),
			clockOfCount("microsOfDayToLocalTime", "", dtype.Long, 1e3), clockOfCount("millisOfDayToLocalTime", "", dtype.Long, 1e6),
			clockOfCount("LocalTime.ofSecondOfDay", "", dtype.Long, chrono.Second),
		},
		dateField("year", ",.getYear", "A field of the date. Months, days and weekdays count from 1, which is Monday.", yearOf),
		dateField("yearOfCentury", "", "", func(d chrono.Date) int32 { return yearOf(d) % 100 }),
		dateField("monthOfYear", ",.getMonthValue", "", monthOf), dateField("dayOfMonth", ",.getDayOfMonth", "", dayOf),
		dateField("dayOfYear", ",.getDayOfYear", "", chrono.Date.YearDay), dateField("dayOfWeekValue", "", "", chrono.Date.Weekday),
		dateField("dayOfWeek", ",.getDayOfWeek", "", func(d chrono.Date) dayOfWeek { return dayOfWeek(d.Weekday() - 1) }),
		[]signature{
			fn1(".getMonth", "", func(d chrono.Date) month { return month(monthOf(d) - 1) }),
			viaPart(".getMonth", ".getMonth", "toLocalDate", oneZoned, typeOf[month]()), viaPart(".getMonth", ".getMonth", "toLocalDate", oneDateTime, typeOf[month]()),
			fn1(".lengthOfMonth", "", func(d chrono.Date) int32 { return int32(chrono.MonthLength(int64(yearOf(d)), int64(monthOf(d)))) }),
			fn1(".lengthOfYear", "", yearLength), fn1(".isLeapYear", "", func(d chrono.Date) bool { return yearLength(d) == 366 }),
		},
		clockField("hourOfDay", ",.getHour", "A field of the wall clock. A last argument of false counts the time that has passed "+
			"since midnight, which differs on the days when clocks change.", chrono.Hour, chrono.Day, dtype.Int),
		clockField("minuteOfDay", "", "", chrono.Minute, chrono.Day, dtype.Int),
		clockField("secondOfDay", ",.toSecondOfDay", "", chrono.Second, chrono.Day, dtype.Int),
		clockField("millisOfDay", "", "", 1e6, chrono.Day, dtype.Int), clockField("nanosOfDay", ",.toNanoOfDay", "", 1, chrono.Day, dtype.Long),
		clockField("minuteOfHour", ",.getMinute", "", chrono.Minute, chrono.Hour, dtype.Int),
		clockField("secondOfMinute", ",.getSecond", "", chrono.Second, chrono.Minute, dtype.Int),
		clockField("millisOfSecond", "", "", 1e6, chrono.Second, dtype.Int), clockField("microsOfSecond", "", "", 1e3, chrono.Second, dtype.Long),
		clockField("nanosOfSecond", "", "", 1, chrono.Second, dtype.Long),
		[]signature{
			ofSecond(".getNano", "The nanoseconds within the second or the millisecond, or the nearest microsecond.", moment, chrono.Second),
			ofSecond(".getNano", "", dtype.LocalTime, chrono.Second), ofSecond(".getNano,.toNanosPart", "", dtype.Duration, chrono.Second),
			viaPart(".getNano", ".getNano", "toLocalTime", oneDateTime, dtype.Int), ofSecond("nanosOfMilli", "", moment, 1e6),
			macro("microsOfMilli", "", types(moment), dtype.Int, func(b *expr.Builder, args []*expr.Node) *expr.Node {
				return call(b, "floorDiv", call(b, "+", call(b, "nanosOfMilli", args...), integer(b, 500)), integer(b, 1000))
			}),
		},
		enumMembers[weekdays]("The members of DayOfWeek and Month. Values count from 1, and ordinals from 0."), enumMembers[months](""),
	)
}
