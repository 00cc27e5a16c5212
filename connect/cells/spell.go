package cells

import (
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/formula/printf"
	"deephavengo/engine/vec"
)

// Speller appends one row's cell. A null is no text at all.
type Speller func(text []byte, row int) []byte

// SpellerOf takes values of a fixed kind other than char.
func SpellerOf(values vec.Vector) Speller {
	switch values.Type {
	case dtype.Instant, dtype.LocalTime:
		return timeSpeller(vec.Values[int64](values), values.Type == dtype.Instant)
	case dtype.Int:
		return integerSpeller(vec.Values[int32](values))
	case dtype.Long:
		return integerSpeller(vec.Values[int64](values))
	case dtype.Double:
		numbers := vec.Values[float64](values)
		return func(text []byte, row int) []byte {
			if numbers[row] == dtype.NullDouble {
				return text
			}
			return printf.AppendFloat(text, numbers[row], 64)
		}
	}
	format := library.Formatter(values)
	if values.NoNulls {
		return format
	}
	return func(text []byte, row int) []byte {
		longer := format(text, row)
		if string(longer[len(text):]) == "null" {
			return text
		}
		return longer
	}
}

func integerSpeller[T int32 | int64](numbers []T) Speller {
	null := dtype.Null[T]()
	return func(text []byte, row int) []byte {
		if numbers[row] == null {
			return text
		}
		return printf.AppendInteger(text, int64(numbers[row]))
	}
}

// timeSpeller spells the date and the time of day once for all rows in the same second.
func timeSpeller(nanos []int64, withDate bool) Speller {
	layout := time.TimeOnly
	if withDate {
		layout = "2006-01-02T" + layout
	}
	var spelled []byte
	var spelledSecond int64
	return func(text []byte, row int) []byte {
		if nanos[row] == dtype.NullLong {
			return text
		}
		at := time.Unix(0, nanos[row])
		if spelled == nil || at.Unix() != spelledSecond {
			spelled, spelledSecond = at.UTC().AppendFormat(spelled[:0], layout), at.Unix()
		}
		if text = appendFraction(append(text, spelled...), uint32(at.Nanosecond())); withDate {
			text = append(text, 'Z')
		}
		return text
	}
}

// appendFraction writes 0, 3, 6 or 9 digits.
func appendFraction(text []byte, nanos uint32) []byte {
	if nanos != 0 {
		text = append(text, '.')
	}
	for ; nanos != 0; nanos = nanos % 1e6 * 1e3 {
		text = printf.AppendThree(text, nanos/1e6)
	}
	return text
}
