package library

import (
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// constants holds each value as Box would.
var constants = sync.OnceValue(func() map[string]any {
	all := map[string]any{
		"NULL_BOOLEAN": Boxed{Type: dtype.Bool},
		"NULL_CHAR":    dtype.NullChar, "MIN_CHAR": uint16(0), "MAX_CHAR": dtype.NullChar - 1,
		"Math.PI": math.Pi, "PI": math.Pi, "Math.E": math.E, "E": math.E,
		"Boolean.TRUE": true, "Boolean.FALSE": false,
		"MICRO": int64(1e3), "MILLI": int64(1e6), "SECOND": int64(second), "MINUTE": int64(minute), "HOUR": int64(hour),
		"DAY": int64(day), "WEEK": int64(7 * day), "YEAR_365": int64(365 * day), "YEAR_AVG": int64(365.2425 * day),
	}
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
	all[class+".MIN_VALUE"], all[class+".MAX_VALUE"] = null, ^null
}

func floatConstants[T float32 | float64](all map[string]any, suffix, class string, null, lowest, tiniest T) {
	nan, infinity := T(math.NaN()), T(math.Inf(1))
	all["NULL_"+suffix], all["NAN_"+suffix], all["MIN_POS_"+suffix] = null, nan, tiniest
	all["MIN_"+suffix], all["MAX_"+suffix] = -infinity, infinity
	all["NEG_INFINITY_"+suffix], all["POS_INFINITY_"+suffix] = -infinity, infinity
	all["MIN_FINITE_"+suffix], all["MAX_FINITE_"+suffix] = lowest, -null
	all[class+".NaN"], all[class+".MIN_VALUE"], all[class+".MAX_VALUE"] = nan, tiniest, -null
	all[class+".NEGATIVE_INFINITY"], all[class+".POSITIVE_INFINITY"] = -infinity, infinity
}

// Constant resolves the start of a dotted name, and returns how many parts it used, or 0.
func Constant(path []string) (value vec.Vector, used int) {
	first := packageParts(path)
	if class := path[first]; class == "QueryConstants" || class == "DateTimeUtils" {
		first++
	}
	for used = first + 1; used <= min(len(path), first+2); used++ {
		if cell, ok := constants()[strings.Join(path[first:used], ".")]; ok {
			return Unbox(cell), used
		}
	}
	return value, 0
}

// ConstantNames lists the constants, in order.
func ConstantNames() []string { return slices.Sorted(maps.Keys(constants())) }
