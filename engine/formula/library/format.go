package library

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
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
	return strconv.AppendInt(text, int64(x), 10)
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
		return formatted(v, func(text []byte, x float32) []byte { return appendFloat(text, float64(x), 32) })
	case dtype.Double:
		return formatted(v, func(text []byte, x float64) []byte { return appendFloat(text, x, 64) })
	case dtype.Instant:
		return formatted(v, func(text []byte, x int64) []byte {
			return append(appendDateTime(text, time.Unix(0, x).UTC(), true), 'Z')
		})
	case dtype.LocalTime:
		return formatted(v, func(text []byte, x int64) []byte { return appendClock(text, time.Unix(0, x).UTC(), false) })
	case dtype.LocalDate:
		return formatted(v, func(text []byte, x int32) []byte { return localDate(x).midnight().AppendFormat(text, time.DateOnly) })
	case dtype.Duration:
		return formatted(v, appendDuration)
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
	return func(text []byte, row int) []byte { return appendObject(text, cells.at(row)) }
}

func appendObject(text []byte, cell any) []byte {
	switch value := cell.(type) {
	case nil:
		return append(text, "null"...)
	case uint16, float32, float64:
		return formatter(Unbox(cell))(text, 0)
	case time.Time:
		text = value.AppendFormat(appendDateTime(text, value, false), "Z07:00")
		if zone := value.Location().String(); zone != "Z" && zone[0] != '+' && zone[0] != '-' {
			text = fmt.Appendf(text, "[%s]", zone)
		}
		return text
	case vec.Vector:
		text = append(text, '[')
		for i := range value.Len() {
			if i > 0 {
				text = append(text, ", "...)
			}
			text = append(text, Format(value, i)...)
		}
		return append(text, ']')
	}
	return fmt.Append(text, cell)
}

// appendFloat writes the shortest digits that read back, in scientific form below 1e-3 and from 1e7.
func appendFloat(text []byte, x float64, bits int) []byte {
	start := len(text)
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(text, "NaN"...)
	case math.IsInf(x, 1):
		return append(text, "Infinity"...)
	case math.IsInf(x, -1):
		return append(text, "-Infinity"...)
	case size == 0 || 1e-3 <= size && size < 1e7:
		if text = strconv.AppendFloat(text, x, 'f', -1, bits); size == math.Trunc(size) {
			return append(text, ".0"...)
		}
		return text
	}
	if text = strconv.AppendFloat(text, x, 'E', -1, bits); bytes.IndexByte(text[start:], '.') < 0 {
		text = strconv.AppendFloat(text[:start], x, 'E', 1, bits)
	}
	mark := start + bytes.IndexByte(text[start:], 'E') + 1
	exponent, _ := strconv.Atoi(string(text[mark:]))
	return strconv.AppendInt(text[:mark], int64(exponent), 10)
}

func appendDateTime(text []byte, t time.Time, alwaysSeconds bool) []byte {
	return appendClock(append(t.AppendFormat(text, time.DateOnly), 'T'), t, alwaysSeconds)
}

func appendClock(text []byte, t time.Time, alwaysSeconds bool) []byte {
	layout := "15:04:05.000000000"
	switch nanos := t.Nanosecond(); {
	case nanos == 0 && t.Second() == 0 && !alwaysSeconds:
		layout = "15:04"
	case nanos == 0:
		layout = time.TimeOnly
	case nanos%1e6 == 0:
		layout = "15:04:05.000"
	case nanos%1e3 == 0:
		layout = "15:04:05.000000"
	}
	return t.AppendFormat(text, layout)
}

func appendDuration(text []byte, nanos int64) []byte {
	text = append(text, "PT"...)
	if hours := nanos / hour; hours != 0 {
		text = append(appendInteger(text, hours), 'H')
	}
	if minutes := nanos % hour / minute; minutes != 0 {
		text = append(appendInteger(text, minutes), 'M')
	}
	if rest := nanos % minute; rest != 0 || nanos == 0 {
		text = append(strconv.AppendFloat(text, float64(rest)/second, 'f', -1, 64), 'S')
	}
	return text
}

// largestChunk bounds the bytes that one call may make for one chunk, so that a formula cannot exhaust memory.
const largestChunk = 1 << 30

var errTooLarge = fmt.Errorf("the results for one chunk of rows would take more than %d bytes", largestChunk)

var concatenation = expr.Func{Name: "concatenate", Result: dtype.String, Cost: 2 * stringCost, Kernel: func(c expr.Call) vec.Vector {
	parts := make([]appender, len(c.Args))
	for i, arg := range c.Args {
		parts[i] = formatter(arg)
	}
	out, total := c.Out(), 0
	var text []byte
	for row := range c.N {
		text = text[:0]
		for _, part := range parts {
			if text = part(text, row); total+len(text) > largestChunk {
				return c.Fail(errTooLarge)
			}
		}
		vec.Values[string](out)[row], total = c.S.Text(text), total+len(text)
	}
	out.NoNulls = true
	return out
}}

// concatenate joins the texts of its arguments. A chain of + becomes one call, with no strings in between.
func concatenate(b *expr.Builder, args []*expr.Node) *expr.Node {
	if args[0].Func == &concatenation {
		args = slices.Concat(args[0].Args, args[1:])
	}
	return b.Apply(&concatenation, args...)
}
