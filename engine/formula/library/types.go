package library

import (
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	"deephavengo/engine/decimal"
	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/business"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/printf"
	"deephavengo/engine/vec"
)

// Types that only the library makes.
var (
	localDateTime = dtype.Opaque("java.time.LocalDateTime")
	calendarType  = dtype.Opaque("io.deephaven.time.calendar.BusinessCalendar")
	// numberClass is only for casts and instanceof. No value has it.
	numberClass = dtype.Opaque("java.lang.Number")
)

// goTypes maps the Go type of a parameter, a result or an Object's cell to its formula type.
var goTypes = map[reflect.Type]*dtype.Type{
	reflect.TypeFor[bool]():                   dtype.Bool,
	reflect.TypeFor[int8]():                   dtype.Byte,
	reflect.TypeFor[uint16]():                 dtype.Char,
	reflect.TypeFor[int16]():                  dtype.Short,
	reflect.TypeFor[int32]():                  dtype.Int,
	reflect.TypeFor[int64]():                  dtype.Long,
	reflect.TypeFor[float32]():                dtype.Float,
	reflect.TypeFor[float64]():                dtype.Double,
	reflect.TypeFor[string]():                 dtype.String,
	reflect.TypeFor[any]():                    dtype.Object,
	reflect.TypeFor[chrono.Instant]():         dtype.Instant,
	reflect.TypeFor[time.Duration]():          dtype.Duration,
	reflect.TypeFor[chrono.Clock]():           dtype.LocalTime,
	reflect.TypeFor[chrono.Date]():            dtype.LocalDate,
	reflect.TypeFor[chrono.DateTime]():        localDateTime,
	reflect.TypeFor[chrono.Period]():          dtype.Period,
	reflect.TypeFor[time.Time]():              dtype.ZonedDateTime,
	reflect.TypeFor[*time.Location]():         dtype.ZoneID,
	reflect.TypeFor[dtype.Decimal]():          dtype.BigDecimal,
	reflect.TypeFor[*big.Int]():               dtype.BigInteger,
	reflect.TypeFor[vec.Vector]():             sequence,
	reflect.TypeFor[*business.Calendar]():     calendarType,
	reflect.TypeFor[*calendarDay]():           dtype.Opaque("io.deephaven.time.calendar.CalendarDay"),
	reflect.TypeFor[*chrono.Pattern]():        dtype.Opaque("java.time.format.DateTimeFormatter"),
	reflect.TypeFor[decimal.Context]():        dtype.Opaque("java.math.MathContext"),
	reflect.TypeFor[*javaRandom]():            dtype.Opaque("java.util.Random"),
	reflect.TypeFor[colour]():                 dtype.Opaque("io.deephaven.gui.color.Color"),
	reflect.TypeFor[*adjuster]():              dtype.Opaque("java.time.temporal.TemporalAdjuster"),
	reflect.TypeFor[temporalField]():          dtype.Opaque("java.time.temporal.TemporalField"),
	reflect.TypeFor[*printf.DecimalPattern](): dtype.Opaque("java.text.DecimalFormat"),
	reflect.TypeFor[*javaMap]():               dtype.Opaque("java.util.Map"),
	reflect.TypeFor[locale]():                 dtype.Opaque("java.util.Locale"),
	reflect.TypeFor[textStyle]():              dtype.Opaque("java.time.format.TextStyle"),
	reflect.TypeFor[yearMonth]():              dtype.Opaque("java.time.YearMonth"),
	reflect.TypeFor[dayOfWeek]():              dtype.Opaque("java.time.DayOfWeek"),
	reflect.TypeFor[month]():                  dtype.Opaque("java.time.Month"),
	reflect.TypeFor[chronoUnit]():             dtype.Opaque("java.time.temporal.ChronoUnit"),
	reflect.TypeFor[roundingMode]():           dtype.Opaque("java.math.RoundingMode"),
	reflect.TypeFor[searchChoice]():           dtype.Opaque("io.deephaven.function.BinSearchAlgo"),
}

func typeOf[T any]() *dtype.Type { return goTypes[reflect.TypeFor[T]()] }

var classes = map[string]*dtype.Type{
	"boolean": dtype.Bool, "Boolean": dtype.Bool, "byte": dtype.Byte, "Byte": dtype.Byte, "char": dtype.Char,
	"Character": dtype.Char, "short": dtype.Short, "Short": dtype.Short, "int": dtype.Int, "Integer": dtype.Int,
	"long": dtype.Long, "Long": dtype.Long, "float": dtype.Float, "Float": dtype.Float, "double": dtype.Double,
	"Double": dtype.Double, "String": dtype.String, "CharSequence": dtype.String, "Instant": dtype.Instant,
	"Duration": dtype.Duration, "LocalTime": dtype.LocalTime, "LocalDate": dtype.LocalDate, "Period": dtype.Period,
	"ZonedDateTime": dtype.ZonedDateTime, "ZoneId": dtype.ZoneID, "BigDecimal": dtype.BigDecimal,
	"BigInteger": dtype.BigInteger, "Table": dtype.Table, "PyObject": dtype.PyObject, "Object": dtype.Object,
	"Comparable": dtype.Object, "Number": numberClass, "LocalDateTime": localDateTime, "DayOfWeek": typeOf[dayOfWeek](),
	"Month": typeOf[month](), "BusinessCalendar": calendarType, "Color": typeOf[colour](), "ObjectVector": dtype.VectorOf(dtype.Object),
}

// Class finds the type of a Java class name.
func Class(name string) (*dtype.Type, error) {
	if element, ok := strings.CutSuffix(name, "[]"); ok {
		t, err := Class(element)
		if err != nil {
			return nil, err
		}
		return dtype.ArrayOf(t), nil
	}
	if t := classes[SimpleName(name)]; t != nil {
		return t, nil
	}
	if element, ok := strings.CutSuffix(SimpleName(name), "Vector"); ok && classes[strings.ToLower(element)] != nil {
		return dtype.VectorOf(classes[strings.ToLower(element)]), nil
	}
	names := slices.Sorted(maps.Keys(classes))
	return nil, fmt.Errorf("there is no type named %s.%s", name, fault.DidYouMean(SimpleName(name), names))
}

// TypeName is a type's short name.
func TypeName(t *dtype.Type) string {
	if t == dtype.Bool {
		return "boolean"
	}
	return SimpleName(t.Name)
}
