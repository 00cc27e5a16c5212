package arrowio

import (
	"github.com/apache/arrow-go/v18/arrow"

	"deephavengo/engine/dtype"
)

var (
	bytesType   = dtype.ArrayOf(dtype.Byte)
	instantType = &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "UTC"}
)

var importedTypes = map[arrow.Type]*dtype.Type{
	arrow.NULL: dtype.Object, arrow.BOOL: dtype.Bool,
	arrow.INT8: dtype.Byte, arrow.INT16: dtype.Short, arrow.INT32: dtype.Int, arrow.INT64: dtype.Long,
	arrow.UINT8: dtype.Short, arrow.UINT16: dtype.Char, arrow.UINT32: dtype.Long, arrow.UINT64: dtype.BigInteger,
	arrow.FLOAT16: dtype.Float, arrow.FLOAT32: dtype.Float, arrow.FLOAT64: dtype.Double,
	arrow.DECIMAL32: dtype.BigDecimal, arrow.DECIMAL64: dtype.BigDecimal,
	arrow.DECIMAL128: dtype.BigDecimal, arrow.DECIMAL256: dtype.BigDecimal,
	arrow.STRING: dtype.String, arrow.LARGE_STRING: dtype.String, arrow.STRING_VIEW: dtype.String,
	arrow.BINARY: bytesType, arrow.LARGE_BINARY: bytesType, arrow.BINARY_VIEW: bytesType, arrow.FIXED_SIZE_BINARY: bytesType,
	arrow.TIMESTAMP: dtype.Instant, arrow.DURATION: dtype.Duration, arrow.TIME32: dtype.LocalTime, arrow.TIME64: dtype.LocalTime,
	arrow.DATE32: dtype.LocalDate, arrow.DATE64: dtype.LocalDate, arrow.INTERVAL_MONTH_DAY_NANO: dtype.Period,
}

// widerTypes can hold the null sentinel of their key as a value.
var widerTypes = map[*dtype.Type]*dtype.Type{
	dtype.Byte: dtype.Short, dtype.Short: dtype.Int, dtype.Char: dtype.Int, dtype.Int: dtype.Long, dtype.Float: dtype.Double,
}

// nativeTypes have the same bytes in Arrow as in a column.
var nativeTypes = map[*dtype.Type]arrow.DataType{
	dtype.Byte: arrow.PrimitiveTypes.Int8, dtype.Char: arrow.PrimitiveTypes.Uint16, dtype.Short: arrow.PrimitiveTypes.Int16,
	dtype.Int: arrow.PrimitiveTypes.Int32, dtype.Long: arrow.PrimitiveTypes.Int64,
	dtype.Float: arrow.PrimitiveTypes.Float32, dtype.Double: arrow.PrimitiveTypes.Float64,
	dtype.Instant: instantType, dtype.Duration: arrow.FixedWidthTypes.Duration_ns,
	dtype.LocalTime: arrow.FixedWidthTypes.Time64ns, dtype.LocalDate: arrow.FixedWidthTypes.Date32,
}

// typeOf returns the column type for an Arrow type, or nil if there is none.
func typeOf(from arrow.DataType, wide bool) *dtype.Type {
	switch from := from.(type) {
	case *arrow.DictionaryType:
		return typeOf(from.ValueType, wide)
	case arrow.ExtensionType:
		return typeOf(from.StorageType(), wide)
	case arrow.ListLikeType:
		elem := typeOf(from.Elem(), wide)
		if elem == dtype.Byte { // byte[] stands for binary, which has no null elements
			elem = dtype.Short
		}
		if elem == nil {
			return nil
		}
		return dtype.ArrayOf(elem)
	}
	t := importedTypes[from.ID()]
	if wider, ok := widerTypes[t]; ok && wide {
		return wider
	}
	return t
}

// nativeType returns the column type that has the same bytes as an Arrow type, or nil.
func nativeType(from arrow.DataType) *dtype.Type {
	if stamp, ok := from.(*arrow.TimestampType); ok && stamp.Unit == arrow.Nanosecond {
		return dtype.Instant
	}
	if t := importedTypes[from.ID()]; nativeTypes[t] != nil && arrow.TypeEqual(from, nativeTypes[t]) {
		return t
	}
	return nil
}
