package library

import (
	"fmt"
	"strconv"
	"time"
	"unicode/utf8"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/printf"
	"deephavengo/engine/vec"
)

// Format spells a value as Java's toString does, and null as "null".
func Format(v vec.Vector, i int) string {
	if v.Dict != nil {
		return Format(Unbox(v.Get(i)), 0)
	}
	return string(formatter(v.Slice(i, i+1))(nil, 0))
}

// Formatter is Format for all of a vector without dictionary codes. Its result appends the text of one row.
func Formatter(v vec.Vector) func(text []byte, row int) []byte { return formatter(v) }

// appender appends the text of one row.
type appender func(text []byte, row int) []byte

//go:noinline
func formatted[S dtype.Number](v vec.Vector, write func([]byte, S) []byte) appender {
	values, null := read[S](v), dtype.Null[S]()
	return func(text []byte, row int) []byte {
		if value := values.at(row); value != null {
			return write(text, value)
		}
		return append(text, "null"...)
	}
}

func appendInteger[T int8 | int16 | int32 | int64](text []byte, x T) []byte {
	return printf.AppendInteger(text, int64(x))
}

// formatter switches on the type once for all of v, which has no dictionary codes.
func formatter(v vec.Vector) appender {
	switch v.Type {
	case dtype.Bool:
		return formatted(v, func(text []byte, x int8) []byte { return strconv.AppendBool(text, x == 1) })
	case dtype.Byte:
		return formatted(v, appendInteger[int8])
	case dtype.Char:
		return formatted(v, func(text []byte, x uint16) []byte { return utf8.AppendRune(text, rune(x)) })
	case dtype.Short:
		return formatted(v, appendInteger[int16])
	case dtype.Int:
		return formatted(v, appendInteger[int32])
	case dtype.Long:
		return formatted(v, appendInteger[int64])
	case dtype.Float:
		return formatted(v, func(text []byte, x float32) []byte { return printf.AppendFloat(text, float64(x), 32) })
	case dtype.Double:
		return formatted(v, func(text []byte, x float64) []byte { return printf.AppendFloat(text, x, 64) })
	case dtype.Instant:
		return formatted(v, func(text []byte, x int64) []byte { return chrono.AppendInstant(text, chrono.Instant(x)) })
	case dtype.LocalTime:
		return formatted(v, func(text []byte, x int64) []byte { return chrono.AppendClock(text, chrono.Clock(x)) })
	case dtype.LocalDate:
		return formatted(v, func(text []byte, x int32) []byte { return chrono.AppendDate(text, chrono.Date(x)) })
	case dtype.Duration:
		return formatted(v, func(text []byte, x int64) []byte { return chrono.AppendDuration(text, time.Duration(x)) })
	case dtype.String:
		texts := read[string](v)
		return func(text []byte, row int) []byte {
			if dtype.IsNullString(texts.at(row)) {
				return append(text, "null"...)
			}
			return append(text, texts.at(row)...)
		}
	}
	cells := read[any](v)
	return func(text []byte, row int) []byte {
		if cell, ok := cells.at(row).(vec.Vector); ok && v.Type.IsVector() {
			return appendVector(text, cell)
		}
		return appendObject(text, cells.at(row))
	}
}

func appendObject(text []byte, cell any) []byte {
	switch value := cell.(type) {
	case nil:
		return append(text, "null"...)
	case string:
		return append(text, value...)
	case uint16, float32, float64:
		return formatter(Unbox(cell))(text, 0)
	case time.Time:
		return chrono.AppendZoned(text, value)
	case vec.Vector:
		return append(appendJoined(append(text, '['), value, ", "), ']')
	}
	return fmt.Append(text, cell)
}

// appendJoined stops early once the text is too large to keep, since nested arrays may share their elements.
func appendJoined(text []byte, v vec.Vector, separator string) []byte {
	element := formatter(v)
	for i := 0; i < v.Len() && len(text) <= largestChunk; i++ {
		if i > 0 {
			text = append(text, separator...)
		}
		text = element(text, i)
	}
	return text
}

// appendVector writes the first elements, with a space for null.
func appendVector(text []byte, v vec.Vector) []byte {
	const shown = 10
	text, element := append(text, '['), formatter(v)
	for i := range min(v.Len(), shown) {
		if i > 0 {
			text = append(text, ',')
		}
		if isNullAt(v, i) {
			text = append(text, ' ')
		} else {
			text = element(text, i)
		}
	}
	if v.Len() > shown {
		text = append(text, ", ..."...)
	}
	return append(text, ']')
}
