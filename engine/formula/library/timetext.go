package library

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// ParseTimeLiteral reads what stands between single quotes: an Instant, LocalDate, LocalTime, Period, Duration
// or ZoneId.
func ParseTimeLiteral(text string) (vec.Vector, error) {
	if date, err := chrono.ParseDate(text); err == nil {
		return expr.Scalar(dtype.LocalDate, int32(date)), nil
	}
	if len(text) > len(time.DateOnly) && text[4] == '-' && text[0]-'0' <= 9 {
		t, err := chrono.ParseInstant(text)
		return expr.Scalar(dtype.Instant, int64(t)), err
	}
	if clock, err := chrono.ParseClock(text); err == nil {
		return expr.Scalar(dtype.LocalTime, int64(clock)), nil
	}
	if period, err := chrono.ParsePeriod(text); err == nil {
		return expr.Scalar(dtype.Period, period), nil
	}
	if duration, err := chrono.ParseDuration(text); err == nil {
		return expr.Scalar(dtype.Duration, int64(duration)), nil
	}
	if zone, err := chrono.ParseZone(text); err == nil {
		return expr.Scalar(dtype.ZoneID, zone), nil
	}
	return expr.Scalar(expr.Null, nil),
		fmt.Errorf("single quotes hold a char, a time, a duration or a zone, and %.100q is none; a string takes backticks", text)
}

// parsers defines a parser, and its quiet form that gives null in place of an error.
func parsers[R any](name, others, doc string, result *dtype.Type, parse func(string) (R, error)) []signature {
	quiet := chunked(name+"Quiet", "", types(dtype.String), result, 5*stringCost, strict(func(c expr.Call) vec.Vector {
		var failed []int
		out := produce(c, func(out []R) (err error) {
			for i, text := range vec.Values[string](c.Args[0]) {
				if out[i], err = parse(text); err != nil {
					failed = append(failed, i)
				}
			}
			return nil
		})
		for _, row := range failed {
			out.Set(row, nil)
		}
		return out
	}))
	return []signature{try1(name+others, doc, parse).returning(result), quiet}
}

func formatDateTime(c expr.Call) vec.Vector {
	times, zones := read[chrono.Instant](c.Args[0]), read[*time.Location](c.Args[1])
	var zone *time.Location
	var offsets *chrono.Offsets
	var name string
	return texts(c, func(text []byte, row int) ([]byte, error) {
		if zones.at(row) != zone {
			zone = zones.at(row)
			offsets, name = chrono.OffsetsOf(zone), " "+chrono.ShortName(zone)
		}
		return append(chrono.AppendExact(text, offsets.Local(times.at(row))), name...), nil
	})
}

var isoLayouts = map[string]string{
	"ISO_LOCAL_DATE": "yyyy-MM-dd", "ISO_DATE": "yyyy-MM-ddOOO", "BASIC_ISO_DATE": "yyyyMMddOO", "ISO_LOCAL_TIME": "HH:mm:ssF",
	"ISO_LOCAL_DATE_TIME": "yyyy-MM-dd'T'HH:mm:ssF", "ISO_OFFSET_DATE_TIME": "yyyy-MM-dd'T'HH:mm:ssFXXX",
}

func withZone(p *chrono.Pattern, zone *time.Location) *chrono.Pattern {
	zoned := *p
	zoned.Zone = zone
	return &zoned
}

// simpleDateFormat differs from a DateTimeFormatter in having the local zone, and in counting milliseconds with S.
func simpleDateFormat(source string) (*chrono.Pattern, error) {
	for i, letters := range strings.Split(source, "'") {
		if i%2 == 0 && (strings.Contains(letters, "SSSS") || strings.ContainsAny(strings.ReplaceAll(letters, "SSS", ""), "uS")) {
			return nil, errors.New("a SimpleDateFormat does not support the letter u, and takes milliseconds only as SSS")
		}
	}
	p, err := chrono.NewPattern(source)
	if err != nil {
		return nil, err
	}
	return withZone(p, chrono.LocalZone()), nil
}

// formatting defines both ways to write a time in a pattern. local returns the wall clock, and the zoned time if any.
func formatting[T any](doc string, hasDate, hasClock bool, local func(T, *time.Location) (chrono.DateTime, time.Time)) []signature {
	t, pattern := typeOf[T](), typeOf[*chrono.Pattern]()
	return []signature{
		chunked(".format", doc, types(t, pattern), dtype.String, 5*stringCost, strict(func(c expr.Call) vec.Vector {
			times, patterns := read[T](c.Args[0]), read[*chrono.Pattern](c.Args[1])
			var checked *chrono.Pattern
			return texts(c, func(text []byte, row int) (_ []byte, err error) {
				p := patterns.at(row)
				wall, zoned := local(times.at(row), p.Zone)
				if known := t != dtype.Instant || p.Zone != nil; p != checked {
					checked, err = p, p.Check(hasDate && known, hasClock && known, !zoned.IsZero() && known)
				}
				return p.Append(text, wall, zoned), err
			})
		})).with(expr.CanFail),
		macro(".format", "", types(pattern, t), dtype.String, func(b *expr.Builder, args []*expr.Node) *expr.Node { return call(b, ".format", args[1], args[0]) }),
	}
}

func showZoned(t time.Time, zone *time.Location) (chrono.DateTime, time.Time) {
	t = t.In(cmp.Or(zone, t.Location()))
	return chrono.Local(t), t
}

// scanning defines the parser of a kind of time by a pattern.
func scanning[R any](names, doc string, needsDate, needsClock, needsZone bool, finish func(chrono.DateTime, *time.Location) R) signature {
	return try2(names, doc, func(text string, p *chrono.Pattern) (result R, err error) {
		t, zone, err := p.Parse(text)
		if err == nil && (needsDate && !p.HasDate() || needsClock && !p.HasClock() || needsZone && zone == nil) {
			err = fmt.Errorf("the pattern %.100q does not give a whole %s", p, TypeName(typeOf[R]()))
		}
		if err != nil {
			return result, err
		}
		return finish(t, zone), nil
	})
}

func timeTextFunctions() []signature {
	viaDate := func(params ...*dtype.Type) signature {
		return viaPart("formatDate", ".toString", "toLocalDate", params, dtype.String)
	}
	lenient := scanning("SimpleDateFormat.parse", "", false, false, true, chrono.DateTime.In)
	return slices.Concat(
		parsers("parseInstant", ",Instant.parse", "Reads text in the form of a quoted literal. The quiet forms give null in place of an error.",
			dtype.Instant, chrono.ParseInstant),
		parsers("parseEpochNanos", "", "", dtype.Long, chrono.ParseInstant),
		parsers("parseZonedDateTime", ",ZonedDateTime.parse", "", dtype.ZonedDateTime, chrono.ParseZoned),
		parsers("parseLocalDate", ",LocalDate.parse", "", dtype.LocalDate, chrono.ParseDate),
		parsers("parseLocalTime", ",LocalTime.parse", "", dtype.LocalTime, chrono.ParseClock),
		parsers("parseLocalDateTime", ",LocalDateTime.parse", "", localDateTime, chrono.ParseDateTime),
		parsers("parseDuration", ",Duration.parse", "", dtype.Duration, chrono.ParseDuration),
		parsers("parseDurationNanos", "", "", dtype.Long, chrono.ParseDuration),
		parsers("parsePeriod", ",Period.parse", "", dtype.Period, chrono.ParsePeriod),
		parsers("parseTimeZone", "", "", dtype.ZoneID, chrono.ParseZone),
		[]signature{
			chunked("formatDateTime", "Spells a time, its date, or a count of nanoseconds.", instantInZone, dtype.String, 4*stringCost, strict(formatDateTime)),
			viaInstant("formatDateTime", "", dtype.String), text1("formatDate", "", chrono.AppendDate),
			viaDate(instantInZone...), viaDate(dtype.ZonedDateTime), viaDate(localDateTime), text1("formatDurationNanos", "", chrono.AppendDurationClock),
			try1("DateTimeFormatter.ofPattern", "A pattern of the letters y u Q M L d D E a H k h K m s S n X x Z z V, in English.", chrono.NewPattern),
			try1("new SimpleDateFormat", "", simpleDateFormat), fn2(".withZone", "", withZone),
		},
		formatting("Writes or reads a time in a pattern.", true, true, showZoned),
		formatting("", true, true, func(t chrono.Instant, zone *time.Location) (chrono.DateTime, time.Time) {
			return showZoned(t.In(time.UTC), zone)
		}),
		formatting("", true, true, func(t chrono.DateTime, _ *time.Location) (chrono.DateTime, time.Time) { return t, time.Time{} }),
		formatting("", true, false, func(d chrono.Date, _ *time.Location) (chrono.DateTime, time.Time) {
			return chrono.DateTime{Date: d}, time.Time{}
		}),
		formatting("", false, true, func(c chrono.Clock, _ *time.Location) (chrono.DateTime, time.Time) {
			return chrono.DateTime{Clock: c}, time.Time{}
		}),
		[]signature{
			scanning("LocalDate.parse", "", true, false, false, func(t chrono.DateTime, _ *time.Location) chrono.Date { return t.Date }),
			scanning("LocalTime.parse", "", false, true, false, func(t chrono.DateTime, _ *time.Location) chrono.Clock { return t.Clock }),
			scanning("LocalDateTime.parse", "", true, true, false, func(t chrono.DateTime, _ *time.Location) chrono.DateTime { return t }),
			scanning("ZonedDateTime.parse", "", true, true, true, chrono.DateTime.In),
			macro(".parse", "", types(typeOf[*chrono.Pattern](), dtype.String), dtype.Instant, func(b *expr.Builder, args []*expr.Node) *expr.Node {
				return call(b, "toInstant", lenient.on(b, args[1], args[0]))
			}),
		},
	)
}
