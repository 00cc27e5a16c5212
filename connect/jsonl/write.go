package jsonl

import (
	"unicode/utf8"

	"github.com/goccy/go-json/jsontext"

	"deephavengo/connect/cells"
	"deephavengo/connect/files"
	"deephavengo/engine/arrowio"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Write saves the table's rows now, compressed if the path ends with .gz or .zst.
func Write(ctx *exec.Context, t *table.Table, path string, chosen []string, progress *files.Progress) error {
	names, columns, rows, err := arrowio.Snapshot(ctx, t, chosen)
	if err != nil {
		return err
	}
	defer mem.ReleaseAll(columns)
	labels := make([]string, len(names))
	for c, name := range names {
		labels[c] = `,"` + name + `":` // names are identifiers
	}
	if len(labels) > 0 {
		labels[0] = labels[0][1:]
	}
	return files.WriteRows(ctx, path, rows, columns, progress, func(s *vec.Scratch, text []byte, lo, hi int) []byte {
		fields := make([]func([]byte, int) []byte, len(names))
		for c := range fields {
			fields[c] = Appender(s, columns[c].(*column.Packed).Vector().Slice(lo, hi))
		}
		for row := range hi - lo {
			text = append(text, '{')
			for c, field := range fields {
				text = field(append(text, labels[c]...), row)
			}
			text = append(text, "}\n"...)
		}
		return text
	})
}

// Appender returns the function that appends the JSON of one of the values.
func Appender(s *vec.Scratch, values vec.Vector) func(text []byte, row int) []byte {
	switch values = values.Flat(s); {
	case values.Type == dtype.String:
		texts := values.Strings(s)
		return func(text []byte, row int) []byte { return appendString(text, texts[row]) }
	case values.Type == dtype.Char || values.Kind() == dtype.Any:
		return objectAppender(s, values)
	}
	spell, isNumber, isBool := cells.SpellerOf(values), values.Type.IsNumeric(), values.Type == dtype.Bool
	return func(text []byte, row int) []byte {
		longer := spell(text, row)
		switch start := len(text); {
		case len(longer) == start:
			return append(text, "null"...)
		case isBool || isNumber && longer[len(longer)-1] <= '9':
			return longer
		default: // a time, NaN or an infinity
			longer = append(longer, '"', '"')
			copy(longer[start+1:], longer[start:len(longer)-2])
			longer[start] = '"'
			return longer
		}
	}
}

func appendString(text []byte, cell string) []byte {
	if dtype.IsNullString(cell) {
		return append(text, "null"...)
	}
	for i := range len(cell) {
		if b := cell[i]; b < ' ' || b == '"' || b == '\\' || b >= utf8.RuneSelf {
			text, _ = jsontext.AppendQuote(text, cell)
			return text
		}
	}
	return append(append(append(text, '"'), cell...), '"')
}

func objectAppender(s *vec.Scratch, values vec.Vector) func(text []byte, row int) []byte {
	format, t := library.Formatter(values), values.Type
	var spelled []byte
	return func(text []byte, row int) []byte {
		if values.Get(row) == nil {
			return append(text, "null"...)
		}
		if t.Elem != nil {
			return appendArray(s, text, values.Get(row).(vec.Vector))
		}
		if spelled = format(spelled[:0], row); t == dtype.BigDecimal {
			return append(text, cells.PadDecimal(string(spelled))...)
		}
		if t == dtype.BigInteger || arrowio.IsNested(t) && jsontext.Value(spelled).IsValid() {
			return append(text, spelled...)
		}
		text, _ = jsontext.AppendQuote(text, spelled)
		return text
	}
}

func appendArray(s *vec.Scratch, text []byte, elements vec.Vector) []byte {
	element := Appender(s, elements)
	text = append(text, '[')
	for i := range elements.Len() {
		if i > 0 {
			text = append(text, ',')
		}
		text = element(text, i)
	}
	return append(text, ']')
}
