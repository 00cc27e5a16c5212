package csv

import (
	"encoding/binary"
	"strings"
	"unsafe"

	"deephavengo/connect/cells"
	"deephavengo/connect/jsonl"
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

func (w *writer) fieldOf(s *vec.Scratch, values vec.Vector, marked int) cells.Speller {
	switch {
	case values.Type == dtype.String:
		texts := values.Strings(s)
		return func(text []byte, row int) []byte { return w.appendText(text, texts[row], row == marked) }
	case values.Type == dtype.Char || values.Kind() == dtype.Any:
		return func(text []byte, row int) []byte {
			if values.Get(row) == nil {
				return text
			}
			return w.appendText(text, objectText(s, values, row), row == marked)
		}
	}
	return cells.SpellerOf(values)
}

// objectText gives a value that is not null as text that loses nothing of it.
func objectText(s *vec.Scratch, values vec.Vector, row int) string {
	switch {
	case values.Type == dtype.BigDecimal:
		return cells.PadDecimal(library.Format(values, row))
	case values.Type.Elem != nil && !values.Type.Elem.IsNumeric() && values.Type.Elem != dtype.Bool:
		return string(jsonl.Appender(s, values.Slice(row, row+1))(nil, 0))
	}
	return library.Format(values, row)
}

func (w *writer) appendText(text []byte, cell string, marked bool) []byte {
	if n := len(cell); n >= 4 && n <= 16 && cell[0] > '@' && !marked && isPlain(cell) {
		return append(text, cell...)
	}
	escaped := !w.KeepFormulas && isFormula(cell)
	if dtype.IsNullString(cell) || !marked && !escaped && !needsQuotes(cell) {
		return append(text, cell...)
	}
	if text = append(text, '"'); escaped {
		text = append(text, '\'')
	}
	return append(append(text, strings.ReplaceAll(cell, `"`, `""`)...), '"')
}

// isPlain takes 4 to 16 bytes, and reports whether all come after the comma, as letters and digits do.
func isPlain(cell string) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	b, n := unsafe.Slice(unsafe.StringData(cell), len(cell)), len(cell)
	first := uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<32
	last := first
	if n > 8 {
		first, last = binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[n-8:])
	}
	return ((first-(','+1)*ones)&^first|(last-(','+1)*ones)&^last)&highs == 0
}

func needsQuotes(cell string) bool {
	if cell == "" || cell[0] <= ' ' || cell[len(cell)-1] <= ' ' {
		return true
	}
	if len(cell) >= 32 { // four vectorised searches then cost less than one loop
		return strings.Contains(cell, ",") || strings.Contains(cell, `"`) || strings.Contains(cell, "\n") || strings.Contains(cell, "\r")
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
