package library

import (
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
	"sync"

	"deephavengo/engine/decimal"
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/vec"
)

// constants holds each value as Box would.
var constants = sync.OnceValue(func() map[string]any {
	all := map[string]any{
		"NULL_BOOLEAN": Boxed{Type: dtype.Bool},
		"NULL_CHAR":    dtype.NullChar, "MIN_CHAR": uint16(0), "MAX_CHAR": dtype.NullChar - 1,
		"Math.PI": math.Pi, "PI": math.Pi, "Math.E": math.E, "E": math.E,
		"Boolean.TRUE": true, "Boolean.FALSE": false,
		"Character.MIN_VALUE": uint16(0), "Character.MAX_VALUE": dtype.NullChar, "NULL_CHAR_BOXED": dtype.NullChar,
		"Double.MIN_NORMAL": 0x1p-1022, "Float.MIN_NORMAL": float32(0x1p-126),
		"MICRO": int64(1e3), "MILLI": int64(1e6), "SECOND": int64(chrono.Second), "MINUTE": int64(chrono.Minute),
		"HOUR": int64(chrono.Hour), "DAY": int64(chrono.Day), "WEEK": int64(7 * chrono.Day),
		"YEAR_365": int64(365 * chrono.Day), "YEAR_AVG": int64(averageYear),
		"YEARS_PER_NANO_365": 1.0 / (365 * chrono.Day), "YEARS_PER_NANO_AVG": 1.0 / averageYear,
		"Instant.EPOCH": Boxed{dtype.Instant, int64(0)}, "LocalDate.EPOCH": Boxed{dtype.LocalDate, int32(0)},
		"LocalTime.MIN": Boxed{dtype.LocalTime, int64(0)}, "LocalTime.MIDNIGHT": Boxed{dtype.LocalTime, int64(0)},
		"LocalTime.NOON": Boxed{dtype.LocalTime, int64(12 * chrono.Hour)}, "LocalTime.MAX": Boxed{dtype.LocalTime, int64(chrono.Day - 1)},
		"Duration.ZERO": Boxed{dtype.Duration, int64(0)}, "Period.ZERO": chrono.Period{},
		"MathContext.DECIMAL32":  decimal.Context{Precision: 7, Rounding: decimal.HalfEven},
		"MathContext.DECIMAL64":  decimal.Context{Precision: 16, Rounding: decimal.HalfEven},
		"MathContext.DECIMAL128": decimal.Decimal128, "MathContext.UNLIMITED": decimal.Context{Rounding: decimal.HalfUp},
	}
	for unit, nanos := range map[string]float64{"SECONDS": chrono.Second, "MINUTES": chrono.Minute, "HOURS": chrono.Hour, "DAYS": chrono.Day} {
		all[unit+"_PER_NANO"] = 1 / nanos
	}
	enumConstants[weekdays](all, "DayOfWeek.")
	enumConstants[months](all, "Month.")
	enumConstants[units](all, "ChronoUnit.")
	enumConstants[roundings](all, "RoundingMode.")
	enumConstants[searchChoices](all, "")
	enumConstants[locales](all, "Locale.")
	enumConstants[textStyles](all, "TextStyle.")
	fieldConstants(all)
	for name, value := range map[string]int64{"ZERO": 0, "ONE": 1, "TWO": 2, "TEN": 10} {
		all["BigInteger."+name], all["BigDecimal."+name] = big.NewInt(value), decimal.FromInt(value)
	}
	for name, layout := range isoLayouts {
		all["DateTimeFormatter."+name] = chrono.ISO(layout)
	}
	all["ZoneOffset.UTC"], _ = chrono.OffsetZone(0)
	integerConstants(all, "BYTE", "Byte", dtype.NullByte)
	integerConstants(all, "SHORT", "Short", dtype.NullShort)
	integerConstants(all, "INT", "Integer", dtype.NullInt)
	integerConstants(all, "LONG", "Long", dtype.NullLong)
	floatConstants(all, "FLOAT", "Float", dtype.NullFloat, math.Nextafter32(dtype.NullFloat, 0), math.SmallestNonzeroFloat32)
	floatConstants(all, "DOUBLE", "Double", dtype.NullDouble, math.Nextafter(dtype.NullDouble, 0), math.SmallestNonzeroFloat64)
	return all
})

func integerConstants[T int8 | int16 | int32 | int64](all map[string]any, suffix, class string, null T) {
	all["NULL_"+suffix], all["MIN_"+suffix], all["MAX_"+suffix] = null, null+1, ^null
	all["NULL_"+suffix+"_BOXED"], all[class+".MIN_VALUE"], all[class+".MAX_VALUE"] = null, null, ^null
}

func floatConstants[T float32 | float64](all map[string]any, suffix, class string, null, lowest, tiniest T) {
	nan, infinity := T(math.NaN()), T(math.Inf(1))
	all["NULL_"+suffix], all["NAN_"+suffix], all["MIN_POS_"+suffix] = null, nan, tiniest
	all["NULL_"+suffix+"_BOXED"], all["MIN_"+suffix], all["MAX_"+suffix] = null, -infinity, infinity
	all["NEG_INFINITY_"+suffix], all["POS_INFINITY_"+suffix] = -infinity, infinity
	all["MIN_FINITE_"+suffix], all["MAX_FINITE_"+suffix] = lowest, -null
	all[class+".NaN"], all[class+".MIN_VALUE"], all[class+".MAX_VALUE"] = nan, tiniest, -null
	all[class+".NEGATIVE_INFINITY"], all[class+".POSITIVE_INFINITY"] = -infinity, infinity
}

// Constant resolves the start of a dotted name, and returns how many parts it used, or 0.
func Constant(path []string) (value vec.Vector, used int) {
	first := packageParts(path)
	if slices.Contains(importedClasses, path[first]) {
		first++
	}
	for used = first + 1; used <= min(len(path), first+2); used++ {
		name := strings.Join(path[first:used], ".")
		if cell, ok := constants()[name]; ok {
			return Unbox(cell), used
		} else if cell, ok := namedColours()[name]; ok {
			return Unbox(cell), used
		}
	}
	if name := imported(path[0], func(name string) bool { return constants()[name] != nil }); name != "" {
		return Unbox(constants()[name]), 1
	}
	return value, 0
}

// ConstantNames lists the constants, in order.
func ConstantNames() []string { return slices.Sorted(maps.Keys(constants())) }
