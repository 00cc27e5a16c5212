package library

import (
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

const zoningNames = "toZonedDateTime,.atZone,.atOffset,ZonedDateTime.ofInstant"

// unzoned takes a ZonedDateTime apart. One that was just put together is never made, which saves boxing it.
func unzoned(b *expr.Builder, x *expr.Node) (instant, zone *expr.Node) {
	if x.Op == expr.Apply && x.Func.Name == zoningNames {
		instant, zone = x.Args[0], x.Args[1]
		if zone.Op == expr.Constant && zone.Value.NoNulls {
			return instant, zone
		}
	}
	return call(b, "toInstant", x), call(b, ".getZone", x)
}

func instantOf(b *expr.Builder, x *expr.Node) *expr.Node {
	return retype(b, nanosOf(b, x), dtype.Instant)
}

// zonedLike gives an instant the zone of a moment, if that has one.
func zonedLike(b *expr.Builder, instant, model *expr.Node) *expr.Node {
	if model.Type != dtype.ZonedDateTime {
		return instant
	}
	_, zone := unzoned(b, model)
	return call(b, "toZonedDateTime", instant, zone)
}

// viaInstant defines a function of a ZonedDateTime by the one of an Instant and a zone.
func viaInstant(name, methods string, result *dtype.Type, more ...*dtype.Type) signature {
	return macro(name+methods, "", append(types(dtype.ZonedDateTime), more...), result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		instant, zone := unzoned(b, args[0])
		return call(b, name, append([]*expr.Node{instant, zone}, args[1:]...)...)
	})
}

var instantInZone = types(dtype.Instant, dtype.ZoneID)

// byZone defines a function whose last argument is a zone, by its loop over a run of rows that share one.
func byZone[R any](names, doc string, params []*dtype.Type, loop func(offsets *chrono.Offsets, args []vec.Vector, lo int, out []R) error) signature {
	return perRow(names, doc, params, func(args []vec.Vector, out []R) (err error) {
		zones := vec.Values[any](args[len(args)-1])
		known := map[any]*chrono.Offsets{}
		var hi int
		for lo := 0; lo < len(out) && err == nil; lo = hi {
			zone := zones[lo]
			for hi = lo + 1; hi < len(zones) && zones[hi] == zone; {
				hi++
			}
			if len(zones) == 1 {
				hi = len(out)
			}
			if known[zone] == nil {
				known[zone] = chrono.OffsetsOf(zone.(*time.Location))
			}
			err = loop(known[zone], args, lo, out[lo:hi])
		}
		return err
	})
}

func datesInZone(offsets *chrono.Offsets, args []vec.Vector, lo int, out []chrono.Date) error {
	times := read[chrono.Instant](args[0])
	for i := range out {
		out[i] = offsets.Local(times.at(lo + i)).Date
	}
	return nil
}

func clocksInZone(offsets *chrono.Offsets, args []vec.Vector, lo int, out []chrono.Clock) error {
	times := read[chrono.Instant](args[0])
	for i := range out {
		out[i] = offsets.Local(times.at(lo + i)).Clock
	}
	return nil
}

func instantsInZone(offsets *chrono.Offsets, args []vec.Vector, lo int, out []chrono.Instant) (err error) {
	dates, clocks := read[chrono.Date](args[0]), read[chrono.Clock](args[1])
	for i := 0; i < len(out) && err == nil; i++ {
		out[i], err = offsets.Instant(chrono.DateTime{Date: dates.at(lo + i), Clock: clocks.at(lo + i)})
	}
	return err
}

func midnight(b *expr.Builder) *expr.Node { return b.Literal(dtype.LocalTime, int64(0)) }

func offsetSeconds(t time.Time) int32 { return int32(chrono.Offset(t)) }

// excelEpoch is 1970 in the days of a spreadsheet.
const excelEpoch = 25569.0

func toExcel(b *expr.Builder, args []*expr.Node) *expr.Node {
	millis := call(b, "+", call(b, "*", call(b, "epochDays", call(b, "toLocalDate", args[0], args[1])), long(b, chrono.Day/1e6)),
		call(b, "millisOfDay", args[0], args[1]))
	return call(b, "+", call(b, "/", millis, long(b, chrono.Day/1e6)), b.Literal(dtype.Double, excelEpoch))
}

func fromExcel(b *expr.Builder, args []*expr.Node) *expr.Node {
	millis := call(b, "*", call(b, "-", args[0], b.Literal(dtype.Double, excelEpoch)), long(b, chrono.Day/1e6))
	wall, utc := call(b, "epochMillisToInstant", convert(b, millis, dtype.Long)), b.Literal(dtype.ZoneID, time.UTC)
	return call(b, "toInstant", call(b, "toLocalDate", wall, utc), call(b, "toLocalTime", wall, utc), args[1])
}

func zoneFunctions() []signature {
	zoned, zone := dtype.ZonedDateTime, dtype.ZoneID
	return []signature{
		macro("timeZone,ZoneId.systemDefault", "The local zone, or that of a time, a name or an offset.", nil, zone,
			func(b *expr.Builder, _ []*expr.Node) *expr.Node { return b.Literal(zone, chrono.LocalZone()) }),
		fn1(".getZone", "", time.Time.Location),
		try1("timeZone,ZoneId.of,ZoneOffset.of", "", chrono.ParseZone),
		try1("ZoneOffset.ofHours", "", func(hours int32) (*time.Location, error) { return chrono.OffsetZone(3600 * int(hours)) }),
		try1(".getOffset", "", func(t time.Time) (*time.Location, error) { return chrono.OffsetZone(int(offsetSeconds(t))) }),
		fn1(".getTotalSeconds", "The seconds of an offset, and the name of a zone.", func(z *time.Location) int32 { return offsetSeconds(time.Unix(0, 0).In(z)) }),
		fn1(".getId", "", (*time.Location).String),
		action(try2("timeZoneAliasAdd", "Adds or removes a name for a zone.", func(alias, name string) (any, error) { return nil, chrono.AddAlias(alias, name) })),
		action(fn1("timeZoneAliasRm", "", chrono.RemoveAlias)),

		fn2(zoningNames, "Converts between kinds of time. A wall clock that happens twice is the earlier moment; one that is skipped moves later.", chrono.Instant.In),
		fn2("toZonedDateTime,.atZone,ZonedDateTime.of", "", chrono.DateTime.In),
		fn3("toZonedDateTime,ZonedDateTime.of", "", func(d chrono.Date, c chrono.Clock, z *time.Location) time.Time {
			return chrono.DateTime{Date: d, Clock: c}.In(z)
		}),
		fn2(".withZoneSameInstant", "", time.Time.In),
		fn2(".withZoneSameLocal", "", func(t time.Time, z *time.Location) time.Time { return chrono.Local(t).In(z) }),
		try1("toInstant,.toInstant,Instant.from", "", chrono.InstantOf),
		macro("toInstant,.toInstant,toDate,Date.from", "", types(moment), dtype.Instant, func(b *expr.Builder, args []*expr.Node) *expr.Node { return instantOf(b, args[0]) }),
		byZone("toInstant", "", types(dtype.LocalDate, dtype.LocalTime, zone), instantsInZone).with(expr.CanFail),
		macro("toInstant,.toInstant", "", types(localDateTime, zone), dtype.Instant, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "toInstant", call(b, "toLocalDate", args[0]), call(b, "toLocalTime", args[0]), args[1])
		}),
		byZone("toLocalDate,LocalDate.ofInstant", "", instantInZone, datesInZone), viaInstant("toLocalDate", ",.toLocalDate", dtype.LocalDate),
		fn1("toLocalDate,.toLocalDate", "", func(t chrono.DateTime) chrono.Date { return t.Date }),
		byZone("toLocalTime,LocalTime.ofInstant", "", instantInZone, clocksInZone), viaInstant("toLocalTime", ",.toLocalTime", dtype.LocalTime),
		fn1("toLocalTime,.toLocalTime", "", func(t chrono.DateTime) chrono.Clock { return t.Clock }),
		fn2("toLocalDateTime,LocalDateTime.of,.atTime", "", func(d chrono.Date, c chrono.Clock) chrono.DateTime { return chrono.DateTime{Date: d, Clock: c} }),
		macro("toLocalDateTime,LocalDateTime.ofInstant", "", instantInZone, localDateTime, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "toLocalDateTime", call(b, "toLocalDate", args[0], args[1]), call(b, "toLocalTime", args[0], args[1]))
		}),
		fn1("toLocalDateTime,.toLocalDateTime", "", chrono.Local),
		macro(".atDate", "", types(dtype.LocalTime, dtype.LocalDate), localDateTime, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "toLocalDateTime", args[1], args[0])
		}),

		macro("atMidnight", "The start of the day.", instantInZone, dtype.Instant, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "toInstant", call(b, "toLocalDate", args[0], args[1]), midnight(b), args[1])
		}),
		macro("atMidnight,.atStartOfDay", "", types(dtype.LocalDate, zone), zoned, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "toZonedDateTime", call(b, "toInstant", args[0], midnight(b), args[1]), args[1])
		}),
		macro("atMidnight", "", types(localDateTime, zone), zoned, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "atMidnight", call(b, "toLocalDate", args[0]), args[1])
		}),
		macro("atMidnight", "", types(zoned), zoned, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			_, its := unzoned(b, args[0])
			return call(b, "atMidnight", call(b, "toLocalDate", args[0]), its)
		}),
		alias(".atStartOfDay", "", types(dtype.LocalDate), localDateTime, "toLocalDateTime", Boxed{dtype.LocalTime, int64(0)}),

		macro("toExcelTime", "Converts between a time and the days that a spreadsheet counts.", instantInZone, dtype.Double, toExcel),
		viaInstant("toExcelTime", "", dtype.Double),
		macro("excelToInstant", "", types(dtype.Double, zone), dtype.Instant, fromExcel),
		macro("excelToZonedDateTime", "", types(dtype.Double, zone), zoned, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "toZonedDateTime", fromExcel(b, args), args[1])
		}),
	}
}
