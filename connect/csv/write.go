package csv

import (
	"bytes"
	"slices"
	"strings"

	"deephavengo/connect/cells"
	"deephavengo/connect/files"
	"deephavengo/engine/arrowio"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// WriteOptions has the names of the arguments of Python's write_csv.
type WriteOptions struct {
	Columns []string `json:"cols"`
	// KeepFormulas leaves out the apostrophe before text that a spreadsheet would run.
	KeepFormulas bool            `json:"keep_formulas"`
	Progress     *files.Progress `json:"-"`
}

type writer struct {
	WriteOptions
	columns []vec.Vector
	rows    int
	// marked has, for each column, the row that gets quotes to show that it is text, or -1.
	marked []int
}

// Write saves the table's rows now. The path holds its old contents until the new ones are complete.
func Write(ctx *exec.Context, t *table.Table, path string, options WriteOptions) error {
	names, columns, rows, err := arrowio.Snapshot(ctx, t, options.Columns)
	if err != nil {
		return err
	}
	defer mem.ReleaseAll(columns)
	if len(names) == 0 {
		return fault.Input("a CSV file needs at least one column")
	}
	w := &writer{WriteOptions: options, rows: rows}
	for _, c := range columns {
		w.columns = append(w.columns, c.(*column.Packed).Vector())
	}
	exact, err := w.needsExactMark(ctx)
	if err != nil {
		return err
	}
	if names = slices.Clone(names); exact {
		names[0] = `"` + names[0] + `"`
	}
	return files.WriteRows(ctx, path, rows, columns, w.Progress, func(s *vec.Scratch, text []byte, lo, hi int) []byte {
		if lo == 0 {
			text = append(append(text, strings.Join(names, ",")...), '\n')
		}
		return w.appendRows(s, text, lo, hi)
	})
}

func (w *writer) appendRows(s *vec.Scratch, text []byte, lo, hi int) []byte {
	fields := make([]cells.Speller, len(w.columns))
	for c, values := range w.columns {
		fields[c] = w.fieldOf(s, values.Slice(lo, hi), w.marked[c]-lo)
	}
	for row := 0; row < hi-lo && s.Err() == nil; row++ {
		for _, field := range fields {
			text = append(field(text, row), ',')
		}
		if text[len(text)-1] = '\n'; len(text) > MostRecordBytes {
			s.Fail(mem.Check(len(text), 4))
		}
	}
	return text
}

// needsExactMark reports whether Read could mistake anything in the file: see isExact.
func (w *writer) needsExactMark(ctx *exec.Context) (exact bool, err error) {
	s := vec.NewScratch(ctx)
	defer s.Close()
	readings, everyColumnHasNulls := cells.Style{Likely: "."}.Inferred(), true
	for _, values := range w.columns {
		marked := -1
		if values.Dict != nil {
			telling := func(code int32) bool { return !cells.IsBlank(values.Dict.At(code)) }
			if first := slices.IndexFunc(vec.Values[int32](values), telling); first >= 0 {
				if read, _ := cells.Fit(s, readings, values.Slice(first, first+1).Strings(s)); read.Type != dtype.String {
					marked = first
				}
			}
			exact = exact || marked >= 0 || !w.KeepFormulas && hasFormula(values.Dict) || len(w.columns) == 1 && hasDelimiter(values.Dict)
		} else if values.Type == dtype.Char {
			chars := vec.Values[uint16](values)
			if !slices.ContainsFunc(chars, func(c uint16) bool { return c-'0' > 9 && c != dtype.NullChar }) {
				marked = slices.IndexFunc(chars, func(c uint16) bool { return c != dtype.NullChar })
				exact = exact || marked >= 0
			}
		}
		w.marked, everyColumnHasNulls = append(w.marked, marked), everyColumnHasNulls && !values.NoNulls
	}
	if exact || !everyColumnHasNulls {
		return exact, nil
	}
	err = scan.Serial(ctx, rowset.Run(0, w.rows), func(_ *vec.Scratch, c scan.Chunk) error {
		for row := c.Start; row < c.End() && !exact; row++ {
			exact = !slices.ContainsFunc(w.columns, func(v vec.Vector) bool { return !column.HasNulls(v.Slice(row, row+1).Flat(s)) })
			s.Reset()
		}
		return nil
	})
	return exact, err
}

func hasFormula(dict *vec.Dictionary) bool {
	offsets, text := dict.Layout()
	for code, start := range offsets[:dict.Len()] {
		if int(start) < len(text) && text[start] <= '@' && isFormula(dict.At(int32(code))) {
			return true
		}
	}
	return false
}

func hasDelimiter(dict *vec.Dictionary) bool {
	_, text := dict.Layout()
	return bytes.ContainsAny(text, "\t;|")
}
