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
	dtype.Byte: dtype.Short, dtype.Short: dtype.Int, dtype.Char: dtype.Int, dtype.Int: dtype.Long, dtype.Long: dtype.BigInteger,
	dtype.Float: dtype.Double,
}

// nativeTypes have the same bytes in Arrow as in a column.
var nativeTypes = map[*dtype.Type]arrow.DataType{
	dtype.Byte: arrow.PrimitiveTypes.Int8, dtype.Char: arrow.PrimitiveTypes.Uint16, dtype.Short: arrow.PrimitiveTypes.Int16,
	dtype.Int: arrow.PrimitiveTypes.Int32, dtype.Long: arrow.PrimitiveTypes.Int64,
	dtype.Float: arrow.PrimitiveTypes.Float32, dtype.Double: arrow.PrimitiveTypes.Float64,
	dtype.Instant: instantType, dtype.Duration: arrow.FixedWidthTypes.Duration_ns,
	dtype.LocalTime: arrow.FixedWidthTypes.Time64ns, dtype.LocalDate: arrow.FixedWidthTypes.Date32,
}

// TypeOf returns the column type for an Arrow type.
func TypeOf(from arrow.DataType) *dtype.Type {
	switch from := from.(type) {
	case *arrow.DictionaryType:
		return TypeOf(from.ValueType)
	case *arrow.RunEndEncodedType:
		return TypeOf(from.Encoded())
	case arrow.ExtensionType:
		return TypeOf(from.StorageType())
	case *arrow.MapType:
	case arrow.ListLikeType:
		elem := typeOfField(from.ElemField())
		if elem == dtype.Byte { // byte[] stands for binary, which has no null elements
			elem = dtype.Short
		}
		return dtype.ArrayOf(elem)
	}
	if t, ok := importedTypes[from.ID()]; ok {
		return t
	}
	return nestedType(from)
}

// typeOfField also knows PostgreSQL's numeric, which its ADBC driver spells out.
func typeOfField(field arrow.Field) *dtype.Type {
	if name, _ := field.Metadata.GetValue("ADBC:postgresql:typname"); name == "numeric" && field.Type.ID() == arrow.STRING {
		return dtype.BigDecimal
	}
	return TypeOf(field.Type)
}

// Wider returns the type that can hold t's null sentinel as a value, or nil.
func Wider(t *dtype.Type) *dtype.Type {
	if t.IsArray() && Wider(t.Elem) != nil {
		return dtype.ArrayOf(Wider(t.Elem))
	}
	return widerTypes[t]
}

// Common returns the type that holds all values of two results of TypeOf, or nil.
func Common(a, b *dtype.Type) *dtype.Type {
	for _, pair := range [][2]*dtype.Type{{a, b}, {b, a}} {
		for t := pair[0]; t != nil; t = Wider(t) {
			if t == pair[1] || t == dtype.Object { // Arrow's null type
				return pair[1]
			}
		}
	}
	return nil
}

// Holds reports whether arrays of an Arrow type convert to t. A uint64 converts to long if its values are small enough.
func Holds(t *dtype.Type, from arrow.DataType) bool {
	return Common(t, TypeOf(from)) == t || t == dtype.Long && from.ID() == arrow.UINT64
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
