package csv

import (
	"deephavengo/engine/exec"
)

const (
	// blockCells keeps a block's text and cells in the L2 cache.
	blockCells = 8 << 10
	// stretchBytes is how much text a worker searches for rows at a time.
	stretchBytes = 1 << 20
	// MostRecordBytes is the limit on the text of one row, and so of a cell.
	MostRecordBytes = 256 << 20
)

// block is a run of rows that a worker can parse alone.
type block struct {
	at, end, firstRow, rows int
	// regular says that each line is a row, and that there are no quotes.
	regular bool
}

// stretch is the rows that start between two positions.
type stretch struct {
	at, limit int
	blocks    []block
	// end is where the next row starts, and err what stopped the search before it.
	end int
	err error
}

// skips reports whether the line that starts at at is no row: it is blank, or has only delimiters, as spreadsheets
// save their empty rows. In a file of one column, an empty line is a null.
func (f *file) skips(at int) bool {
	if b := f.text[at]; b > ' ' && b != f.delimiter {
		return false
	}
	if len(f.names) == 1 && !f.IgnoreEmptyLines {
		return false
	}
	for at < len(f.text) && (f.isSpace(f.text[at]) || f.text[at] == f.delimiter && !f.exact) {
		at++
	}
	return at == len(f.text) || f.text[at] == f.newline
}

// cutBlocks counts the rows and notes where each block starts. Workers assume that their stretch starts outside
// quotes; one that was wrong about it is searched again.
func (f *file) cutBlocks(ctx *exec.Context, at int) error {
	var stretches []stretch
	for from := at; from < len(f.text); from = stretches[len(stretches)-1].limit {
		stretches = append(stretches, stretch{at: from, limit: f.nextLine(min(from+stretchBytes, len(f.text))), end: -1})
	}
	if f.NumRows == nil {
		err := exec.For(ctx, len(stretches), func(ctx *exec.Context, _, i int) error {
			// Looking no further than the next stretch keeps wrong assumptions cheap.
			near := *f
			near.text, near.guessing = f.text[:stretches[min(i+1, len(stretches)-1)].limit], true
			near.search(ctx, &stretches[i])
			return nil
		})
		if err != nil {
			return err
		}
	}
	toSkip := f.SkipRows
	for _, s := range stretches {
		if s.at != at || s.end < 0 || s.err != nil {
			s = stretch{at: at, limit: s.limit}
			f.search(ctx, &s)
		}
		for _, b := range s.blocks {
			if toSkip = f.addBlock(b, toSkip); f.NumRows != nil && f.rows == *f.NumRows {
				return nil
			}
		}
		if at = s.end; s.err != nil {
			return s.err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// addBlock keeps those rows of a block that skip_rows and num_rows allow, and returns how many are still to skip.
func (f *file) addBlock(b block, toSkip int) int {
	if b.rows <= toSkip {
		return toSkip - b.rows
	}
	for quote := -1; toSkip > 0; {
		if !f.skips(b.at) {
			toSkip, b.rows = toSkip-1, b.rows-1
		}
		end, _ := f.recordEnd(b.at, &quote, b.end)
		b.at = end + 1
	}
	if f.NumRows != nil && b.rows > *f.NumRows-f.rows {
		b.rows, b.regular = *f.NumRows-f.rows, false
	}
	if b.firstRow = f.rows; b.rows > 0 {
		f.blocks, f.rows = append(f.blocks, b), f.rows+b.rows
	}
	return 0
}

func (f *file) search(ctx *exec.Context, s *stretch) {
	blockRows := min(ctx.ChunkRows, max(1, blockCells/len(f.names)))
	b, quote := block{regular: true, at: s.at}, f.find(f.quote, min(s.at, s.limit), s.limit)
	for s.end = s.at; s.end < s.limit; {
		at, before := s.end, quote
		end, err := f.recordEnd(at, &quote, s.limit)
		if err == nil && (end-at > MostRecordBytes || f.guessing && end == len(f.text)) {
			err = f.errorAt(at, "the row is longer than the limit of %d bytes", MostRecordBytes)
		}
		if s.err = err; err != nil {
			break
		}
		s.end = min(end+1, len(f.text))
		if f.skips(at) {
			b.regular = false
			continue
		}
		b.regular = b.regular && before >= end
		if b.end, b.rows = s.end, b.rows+1; b.rows == blockRows {
			s.blocks, b = append(s.blocks, b), block{regular: true, at: s.end}
		}
	}
	s.blocks = append(s.blocks, b)
}

// recordEnd returns the position of the line break that ends the record at at. It jumps between line breaks and
// quotes: *quote is the position of the next quote, or a later one than limit if none comes before that, or -1.
func (f *file) recordEnd(at int, quote *int, limit int) (int, error) {
	end := f.find(f.newline, at, len(f.text))
	if *quote < at {
		*quote = f.find(f.quote, at, max(limit, end))
	}
	for ; *quote < end; *quote = f.find(f.quote, *quote+1, max(limit, end)) {
		if !f.opensCell(at, *quote) {
			continue
		}
		var err error
		if *quote, _, err = f.closingQuote(*quote); err != nil {
			return 0, err
		}
		if *quote > end {
			end = f.find(f.newline, *quote, len(f.text))
		}
	}
	return end, nil
}

// opensCell tells the quote that starts a cell from one inside it, as in 5" pipe.
func (f *file) opensCell(recordAt, quote int) bool {
	for quote > recordAt && f.isSpace(f.text[quote-1]) {
		quote--
	}
	return quote == recordAt || f.text[quote-1] == f.delimiter
}
