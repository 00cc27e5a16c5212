package csv

import (
	"slices"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// grid is the cells of a block, column after column.
type grid struct {
	cells []string
	// starts has the position of each row.
	starts []int
	// quoted is set, in an exact file, for the columns that have a quoted cell.
	quoted []bool
}

func (g grid) column(c int) []string { return g.cells[c*len(g.starts):][:len(g.starts)] }

// split cuts a block into cells, which live in the text or the scratch.
func (f *file) split(s *vec.Scratch, b block) (grid, error) {
	width, at := len(f.names), b.at
	g := grid{cells: vec.Take[string](s, width*b.rows), starts: vec.Take[int](s, b.rows)}
	if b.regular && len(f.NullValues) == 0 && b.end-b.at <= 2*stretchBytes && f.splitRegular(s, b, g) {
		return g, nil
	}
	if f.exact {
		g.quoted = make([]bool, width)
	}
	for row := range b.rows {
		for f.skips(at) {
			at = f.nextLine(at)
		}
		r := f.record(s, at, g.cells[row:], b.rows, g.quoted)
		switch {
		case s.Err() != nil:
			return g, s.Err()
		case r.count < width && !f.AllowMissingColumns:
			return g, f.errorAt(at, "it has %d of the %d cells; pass allow_missing_columns=True to read the rest as null, or num_rows to stop earlier", r.count, width)
		case r.used > width && !f.IgnoreExcessColumns:
			return g, f.errorAt(at, "it has %d cells where %d are expected; a cell that holds %q needs quotes. "+
				"Pass header_row if the header is further down, or ignore_excess_columns=True to drop the rest", r.count, width, f.delimiter)
		case r.count > width && r.count != f.usualWidth && !f.IgnoreExcessColumns:
			return g, f.errorAt(at, "it has %d cells where %d are expected; a cell that holds %q needs quotes. "+
				"Pass ignore_excess_columns=True to drop the empty rest", r.count, width, f.delimiter)
		}
		for c := r.count; c < width; c++ {
			g.column(c)[row] = dtype.NullString
		}
		g.starts[row], at = at, r.next
	}
	return g, nil
}

// splitRegular finds all delimiters and line breaks at once. It gives up if a row has too few or too many cells.
func (f *file) splitRegular(s *vec.Scratch, b block, g grid) bool {
	defer s.Rewind(s.Mark())
	text, width := f.text[b.at:b.end], len(f.names)
	if len(text) < 2 || text[len(text)-1] != f.newline {
		return false
	}
	bytes := unsafe.Slice((*int8)(unsafe.Pointer(unsafe.StringData(text))), len(text))
	mask := vec.Take[uint64](s, kernel.Words(len(text)))
	kernel.In(mask, bytes, []int8{int8(f.delimiter), int8(f.newline)})
	if kernel.Count(mask) != len(g.cells) {
		return false
	}
	// Cell i lies between ends[i] and ends[i+1].
	ends := vec.Take[int32](s, 1+len(g.cells))
	ends[0] = -1
	kernel.Indices(ends[1:], mask, 0)
	for row := range g.starts {
		if g.starts[row] = b.at + int(ends[row*width]) + 1; text[ends[(row+1)*width]] != f.newline {
			return false
		}
	}
	for c := range width {
		cells, at := g.column(c), c
		for row := range cells {
			cell := text[ends[at]+1 : ends[at+1]]
			if at += width; cell == "" || cell[0] <= ' ' || cell[len(cell)-1] <= ' ' {
				cell = f.tidy(cell)
			}
			cells[row] = cell
		}
	}
	return true
}

// tidy finishes a cell without quotes. An empty one is null.
func (f *file) tidy(cell string) string {
	if n := len(cell) - 1; n >= 0 && cell[n] == '\r' {
		cell = cell[:n]
	}
	for !f.KeepSpaces && cell != "" && f.isSpace(cell[0]) {
		cell = cell[1:]
	}
	for !f.KeepSpaces && cell != "" && f.isSpace(cell[len(cell)-1]) {
		cell = cell[:len(cell)-1]
	}
	if cell == "" || len(f.NullValues) > 0 && slices.Contains(f.NullValues, cell) {
		return dtype.NullString
	}
	return cell
}
