package csv

import (
	"strings"
	"time"

	"deephavengo/connect/cells"
	"deephavengo/connect/jsonl"
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

// field appends one row's cell. A null is no text at all.
type field func(text []byte, row int) []byte

func (w *writer) fieldOf(s *vec.Scratch, values vec.Vector, marked int) field {
	switch {
	case values.Type == dtype.String:
		texts := values.Strings(s)
		return func(text []byte, row int) []byte { return w.appendText(text, texts[row], row == marked) }
	case values.Type == dtype.Instant || values.Type == dtype.LocalTime:
		return timeField(vec.Values[int64](values), values.Type == dtype.Instant)
	case values.Type == dtype.Int:
		return integerField(vec.Values[int32](values))
	case values.Type == dtype.Long:
		return integerField(vec.Values[int64](values))
	case values.Type == dtype.Double:
		numbers, format := vec.Values[float64](values), library.Formatter(values)
		return func(text []byte, row int) []byte {
			if text, ok := appendOrdinary(text, numbers[row]); ok || numbers[row] == dtype.NullDouble {
				return text
			}
			return format(text, row)
		}
	case values.Type == dtype.Char || values.Kind() == dtype.Any:
		return func(text []byte, row int) []byte {
			if values.Get(row) == nil {
				return text
			}
			return w.appendText(text, objectText(s, values, row), row == marked)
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

// objectText gives a value that is not null as text that loses nothing of it.
func objectText(s *vec.Scratch, values vec.Vector, row int) string {
	switch {
	case values.Type == dtype.BigDecimal:
		return cells.PadDecimal(library.Format(values, row))
	case values.Type.Elem == dtype.String:
		return string(jsonl.Appender(s, values.Slice(row, row+1))(nil, 0))
	}
	return library.Format(values, row)
}

func integerField[T int32 | int64](numbers []T) field {
	null := dtype.Null[T]()
	return func(text []byte, row int) []byte {
		if numbers[row] == null {
			return text
		}
		return appendInteger(text, int64(numbers[row]))
	}
}

func (w *writer) appendText(text []byte, cell string, marked bool) []byte {
	escaped := !w.KeepFormulas && isFormula(cell)
	if dtype.IsNullString(cell) || !marked && !escaped && !needsQuotes(cell) {
		return append(text, cell...)
	}
	if text = append(text, '"'); escaped {
		text = append(text, '\'')
	}
	return append(append(text, strings.ReplaceAll(cell, `"`, `""`)...), '"')
}

func needsQuotes(cell string) bool {
	if cell == "" || cell[0] <= ' ' || cell[len(cell)-1] <= ' ' {
		return true
	}
	for i := range len(cell) {
		if b := cell[i]; b <= ',' && (b == ',' || b == '"' || b == '\n' || b == '\r') {
			return true
		}
	}
	return false
}

// isFormula recognises text that a spreadsheet would run, and such text behind apostrophes, so that adding one can be undone.
func isFormula(cell string) bool {
	if cell == "" || cell[0] > '@' {
		return false
	}
	cell = strings.TrimLeft(cell, "'")
	return len(cell) > 1 && strings.IndexByte("=+-@\t\r", cell[0]) >= 0 && (cell[0] == '=' || strings.Trim(cell[1:], "0123456789.") != "")
}

// timeField spells the date and the time of day once for all rows in the same second.
func timeField(nanos []int64, withDate bool) field {
	layout, zone := time.TimeOnly, ""
	if withDate {
		layout, zone = time.RFC3339, "Z"
	}
	var spelled []byte
	var spelledSecond int64
	return func(text []byte, row int) []byte {
		if nanos[row] == dtype.NullLong {
			return text
		}
		at := time.Unix(0, nanos[row]).UTC()
		if spelled == nil || at.Unix() != spelledSecond {
			spelled, spelledSecond = at.AppendFormat(spelled[:0], layout), at.Unix()
		}
		return append(appendFraction(append(text, spelled[:len(spelled)-len(zone)]...), at.Nanosecond()), zone...)
	}
}

// appendFraction writes 0, 3, 6 or 9 digits.
func appendFraction(text []byte, nanos int) []byte {
	if nanos != 0 {
		text = append(text, '.')
	}
	for ; nanos != 0; nanos = nanos % 1e6 * 1e3 {
		group := nanos / 1e6
		text = append(text, byte('0'+group/100), byte('0'+group/10%10), byte('0'+group%10))
	}
	return text
}
