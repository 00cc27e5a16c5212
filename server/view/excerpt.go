package view

import (
	"bytes"
	"encoding/csv"
	"strconv"
	"strings"
	"time"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/mem"
	"deephavengo/engine/preview"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

const instantLayout = "2006-01-02 15:04:05.000000000"

// excerpt is a copy of some cells, so that they can be spelled without holding up the graph.
type excerpt struct {
	keys   rowset.Keys
	packed []column.Column
	values map[string]vec.Vector
}

// readExcerpt needs the table to stand still.
func readExcerpt(ctx *exec.Context, t *table.Table, names []string, keys rowset.Keys) (e excerpt, err error) {
	positions, err := t.Find(names...)
	if err != nil {
		return e, err
	}
	if e.packed, err = column.Pack(ctx, t.At(positions), keys, column.Current); err != nil {
		return e, err
	}
	e.keys, e.values = keys, make(map[string]vec.Vector, len(names))
	for i, name := range names {
		e.values[name] = e.packed[i].(*column.Packed).Vector()
	}
	return e, nil
}

func (e excerpt) release() { mem.ReleaseAll(e.packed) }

func (e excerpt) fill(f *frame, names []string, zone *time.Location) {
	f.Keys, f.Columns, f.Colours = make([]string, e.keys.Len()), map[string]cells{}, e.colours(wholeRow)
	for i := range f.Keys {
		f.Keys[i] = strconv.FormatInt(e.keys.At(i), 10)
	}
	for _, name := range names {
		f.Columns[name] = cells{spell(e.values[name], zone), e.formatted(name, zone), e.colours(name)}
	}
	if children, isTree := e.values[childrenColumn]; isTree {
		for i := range f.Keys {
			depth, _ := e.values[depthColumn].Get(i).(int32)
			count, _ := children.Get(i).(int64)
			f.Depths, f.Children = append(f.Depths, depth), append(f.Children, count)
		}
	}
}

func spell(values vec.Vector, zone *time.Location) []any {
	texts := make([]any, values.Len())
	for i := range texts {
		if values.Type != dtype.Instant {
			texts[i] = shortened(preview.Spell(values, i))
		} else if nanos := vec.Values[int64](values)[i]; nanos != dtype.NullLong {
			texts[i] = time.Unix(0, nanos).In(zone).Format(instantLayout)
		}
	}
	return texts
}

// shortened also copies the text, which may lie in a column's memory.
func shortened(cell any) any {
	text, isText := cell.(string)
	switch {
	case !isText:
		return nil
	case len(text) > mostCellBytes:
		return strings.ToValidUTF8(text[:mostCellBytes], "") + "…"
	}
	return strings.Clone(text)
}

// spellInFull spells a vector as an array, since its own text stops at ten elements.
func spellInFull(values vec.Vector, row int) string {
	switch cell := values.Get(row).(type) {
	case nil:
		return ""
	case vec.Vector:
		return library.Format(vec.Of(dtype.Object, []any{cell}), 0)
	}
	return library.Format(values, row)
}

// copy returns cells in full and without formats, separated by tabs as spreadsheets expect.
func (v *viewer) copy(ctx *exec.Context, r *request) (any, error) {
	if v.window == nil {
		return nil, fault.Input("there are no rows to copy")
	}
	e, err := v.readCopied(ctx, r)
	if err != nil {
		return nil, err
	}
	defer e.release()
	var text bytes.Buffer
	lines, record := csv.NewWriter(&text), make([]string, len(r.Columns))
	if lines.Comma = '\t'; r.Header {
		_ = lines.Write(r.Columns) // a buffer does not fail
	}
	for row := 0; row < e.keys.Len() && ctx.Err() == nil; row++ {
		for c, name := range r.Columns {
			record[c] = spellInFull(e.values[name], row)
		}
		if e.keys.Len() == 1 && len(record) == 1 && !r.Header { // one cell is pasted into code or a text box
			text.WriteString(record[0] + "\n")
		} else {
			_ = lines.Write(record)
		}
		if text.Len() > mostCopiedBytes {
			return nil, fault.Input("at most %d MB can be copied; write_csv takes any size", mostCopiedBytes>>20)
		}
	}
	lines.Flush()
	return notice{Type: "copied", ID: r.ID, Text: strings.TrimSuffix(text.String(), "\n")}, ctx.Err()
}

func (v *viewer) readCopied(ctx *exec.Context, r *request) (e excerpt, err error) {
	leave, err := v.shown.Observe(ctx)
	if err != nil {
		return e, err
	}
	defer leave()
	size := int64(v.shown.Size())
	lo, hi := min(r.First, size), min(r.First+r.Count, size)
	if (hi-lo)*int64(max(1, len(r.Columns))) > mostCopiedCells {
		return e, fault.Input("at most a million cells can be copied; write_csv takes any size")
	}
	keys, err := v.shown.Between(ctx, int(lo), int(hi))
	if err != nil {
		return e, err
	}
	return readExcerpt(ctx, v.shown, r.Columns, rowset.List(keys))
}
