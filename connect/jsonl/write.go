package jsonl

import (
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
	return files.WriteRows(ctx, path, rows, len(names), progress, func(s *vec.Scratch, text []byte, lo, hi int) []byte {
		fields := make([]func([]byte, int) []byte, len(names))
		for c := range fields {
			fields[c] = Appender(s, columns[c].(*column.Packed).Vector().Slice(lo, hi))
		}
		for row := range hi - lo {
			text = append(text, '{')
			for c, field := range fields {
				if c > 0 {
					text = append(text, ',')
				}
				text = field(append(append(append(text, '"'), names[c]...), `":`...), row) // names are identifiers
			}
			text = append(text, "}\n"...)
		}
		return text
	})
}

// Appender returns the function that appends the JSON of one of the values.
func Appender(s *vec.Scratch, values vec.Vector) func(text []byte, row int) []byte {
	values = values.Flat(s)
	format, t := library.Formatter(values), values.Type
	var spelled []byte
	return func(text []byte, row int) []byte {
		if column.HasNulls(values.Slice(row, row+1)) {
			return append(text, "null"...)
		}
		if t.Elem != nil {
			return appendArray(s, text, values.Get(row).(vec.Vector))
		}
		if spelled = format(spelled[:0], row); t == dtype.BigDecimal {
			return append(text, cells.PadDecimal(string(spelled))...)
		}
		isNumber := t.IsNumeric() || t == dtype.BigInteger
		if t == dtype.Bool || isNumber && spelled[len(spelled)-1] <= '9' || arrowio.IsNested(t) && jsontext.Value(spelled).IsValid() {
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
