package dtype

import (
	"math"
	"unsafe"
)

// Number is the set of Go types behind the fixed kinds.
type Number interface {
	int8 | uint16 | int16 | int32 | int64 | float32 | float64
}

// Deephaven's null sentinels. The null of the kind Any is nil.
const (
	NullByte   int8    = math.MinInt8
	NullChar   uint16  = math.MaxUint16
	NullShort  int16   = math.MinInt16
	NullInt    int32   = math.MinInt32
	NullLong   int64   = math.MinInt64
	NullFloat  float32 = -math.MaxFloat32
	NullDouble float64 = -math.MaxFloat64
)

var nullAnchor byte

// NullString is the null of the kind Text. It equals "" under ==, so test for it with IsNullString.
var NullString = unsafe.String(&nullAnchor, 0)

// IsNullString tells the null string from the empty one.
func IsNullString(s string) bool { return unsafe.StringData(s) == &nullAnchor }

// Null returns the null of the kind that T holds. Call it once per chunk, outside the loop.
func Null[T any]() T {
	var null T
	switch p := any(&null).(type) {
	case *int8:
		*p = NullByte
	case *uint16:
		*p = NullChar
	case *int16:
		*p = NullShort
	case *int32:
		*p = NullInt
	case *int64:
		*p = NullLong
	case *float32:
		*p = NullFloat
	case *float64:
		*p = NullDouble
	case *string:
		*p = NullString
	}
	return null
}
