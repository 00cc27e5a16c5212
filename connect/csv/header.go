package csv

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"deephavengo/connect/cells"
	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

const (
	// MostColumns is the limit on the cells of a record.
	MostColumns = 100_000
	// sampledRecords is how many records decide the delimiter.
	sampledRecords = 50
)

// readHeader settles the delimiter, the names and the declared types, and returns where the rows start.
func (f *file) readHeader(s *vec.Scratch) (int, error) {
	at := 0
	for line := 0; line < f.HeaderRow && at < len(f.text); line++ {
		at = f.nextLine(at)
	}
	if hint, ok := strings.CutPrefix(f.text[at:], "sep="); ok && hint != "" && hint[0] < 0x7F && f.isBlank(at+len("sep=,")) {
		at = f.nextLine(at + len("sep=,")) // Excel's way to name the delimiter
		if f.Delimiter == "" && hint[0] != f.quote && hint[0] != '\r' && hint[0] != '\n' {
			f.Delimiter, f.delimiter = hint[:1], hint[0]
		}
	}
	for !f.Headless && at < len(f.text) && strings.Trim(f.text[at:f.nextLine(at)], " \t\r\n,;") == "" {
		at = f.nextLine(at)
	}
	if at == len(f.text) && (!f.Headless || f.Names == nil) {
		return 0, fault.Input("it has no header and no rows")
	}
	if strings.IndexByte(f.text[at:f.nextLine(at)], 0) >= 0 && !f.Headless {
		return 0, f.errorAt(at, `it has a zero byte, so this is not text, or is UTF-16; pass encoding="utf-16le" for that`)
	}
	if f.exact = f.isExact(at); f.Delimiter == "" && !f.exact {
		f.delimiter = f.likeliestDelimiter(at)
	}
	f.usualWidth, _ = f.commonWidth(at)
	if f.Headless && f.Names != nil {
		f.names, f.declared = f.Names, f.Types
		return at, nil
	}
	if !f.Headless && !f.exact && f.HeaderRow == 0 {
		at = f.skipTitle(at)
	}
	next, err := f.readNames(s, at)
	if err != nil {
		return 0, err
	}
	return next, f.declare(at)
}

// isExact recognises the mark that Write leaves where guessing would go wrong: needless quotes around the first name
// alone. In such a file quoted cells are text, and rows of nulls are rows.
func (f *file) isExact(at int) bool {
	header := f.text[at:f.nextLine(at)]
	name, rest, closed := strings.Cut(strings.TrimPrefix(header, `"`), `"`)
	if f.Headless || !closed || header[0] != '"' || f.quote != '"' || f.delimiter != ',' || strings.ContainsAny(name+rest, "\"\r ;\t|") {
		return false
	}
	if rest != "\n" {
		return name != "" && !strings.Contains(name, ",") && strings.HasPrefix(rest, ",")
	}
	first := f.nextLine(at) // one column could also be a file with every cell in quotes
	second := f.text[f.nextLine(first):]
	return !strings.HasPrefix(f.text[first:], `"`) || !strings.HasPrefix(second, `"`) || f.mayNeedQuotes(second)
}

func (f *file) mayNeedQuotes(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	return len(line) < 2 || !strings.HasSuffix(line, `"`) || needsQuotes(line[1:len(line)-1]) || line[1] == '\''
}

// skipTitle returns the position of the header, if the lines before it are clearly a title or notes: they fill few
// cells, and the header has the table's width and only words.
func (f *file) skipTitle(start int) int {
	s := vec.NewScratch(nil)
	defer s.Close()
	width := min(f.usualWidth, MostColumns)
	for at, i := start, 0; i < sampledRecords && at < len(f.text) && width > 1; i++ {
		found := make([]string, width)
		r := f.record(s, at, found, 1, nil)
		found = slices.DeleteFunc(found, func(cell string) bool { return cell == "" })
		if len(found) <= min(2, width/2) && r.used < width {
			at = r.next
			continue
		}
		isValue := func(cell string) bool {
			return !f.readsAsText(s, cell) && len(cell) > 1 || strings.Trim(cell, "0123456789") == ""
		}
		if at == start || s.Err() != nil || r.count != width || slices.ContainsFunc(found, isValue) {
			break
		}
		f.warn(start, fmt.Sprintf("it looks like a title, so line %d is taken as the header; pass header_row to say where that is", f.lineOf(at)))
		return at
	}
	return start
}

func (f *file) readsAsText(s *vec.Scratch, cell string) bool {
	values, _ := cells.Fit(s, f.inferred(), []string{cell})
	return values.Type == dtype.String
}

func (f *file) readNames(s *vec.Scratch, at int) (next int, err error) {
	first := at
	for f.Headless && first < len(f.text) && f.isBlank(first) {
		first = f.nextLine(first)
	}
	r := f.record(s, first, nil, 1, nil)
	if r.count > MostColumns {
		return 0, f.errorAt(first, "it has %d cells, and the limit is %d", r.count, MostColumns)
	}
	f.names = make([]string, r.count)
	verbatim := *f
	verbatim.NullValues = nil
	verbatim.record(s, first, f.names, 1, nil)
	for c, name := range f.names {
		if f.names[c] = strings.Clone(name); name == "" || f.Headless {
			f.names[c] = "Column" + strconv.Itoa(c+1)
		}
	}
	if f.Headless {
		return at, s.Err()
	}
	f.unnamedTail = r.count - max(r.used, 1)
	return r.next, s.Err()
}

func (f *file) declare(headerAt int) error {
	f.declared = make([]*dtype.Type, len(f.names))
	positions := make(map[string]int, len(f.names))
	for c, name := range slices.Backward(f.names) {
		positions[name] = c
	}
	for i, name := range f.Names {
		c, found := positions[name]
		if found {
			f.declared[c] = f.Types[i]
			continue
		}
		if len(f.Names) != len(f.names) && !f.AllowMissingColumns && !f.IgnoreExcessColumns {
			return f.errorAt(headerAt, "it has %d columns and none named %q, but header has %d.%s",
				len(f.names), name, len(f.Names), fault.DidYouMean(name, f.names))
		}
		f.names, f.declared, f.unnamedTail = f.Names, f.Types, 0
		break
	}
	return nil
}

// likeliestDelimiter returns the usual delimiter that cuts the most records into equally many cells. One that also
// cuts the first record so comes first.
func (f *file) likeliestDelimiter(at int) byte {
	s := vec.NewScratch(nil)
	defer s.Close()
	best, bestScore := byte(','), 0
	for _, candidate := range []byte("\t;,|") { // of two that fit, the earlier is less likely to be part of a cell
		if candidate == f.quote {
			continue
		}
		trial := *f
		trial.delimiter = candidate
		width, score := trial.commonWidth(at)
		if first := trial.record(s, at, nil, 1, nil).count; first == width {
			score += sampledRecords
		} else if first > 1 {
			width, score = first, 1
		} else if trial.usualWidth, trial.warnings = width, nil; f.Headless || trial.skipTitle(at) == at {
			continue
		}
		if width > 1 && score > bestScore {
			best, bestScore = candidate, score
		}
	}
	return best
}

// commonWidth returns the commonest number of cells in the next records, and how many of them have it.
func (f *file) commonWidth(at int) (width, records int) {
	s := vec.NewScratch(nil)
	defer s.Close()
	seen := map[int]int{}
	for i := 0; i < sampledRecords && at < len(f.text); i++ {
		r := f.record(s, at, nil, 1, nil)
		if s.Err() == nil && !f.isBlank(at) {
			if seen[r.count]++; seen[r.count] > records || seen[r.count] == records && r.count > width {
				width, records = r.count, seen[r.count]
			}
		}
		at = r.next
	}
	return width, records
}
