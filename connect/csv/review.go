package csv

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"deephavengo/connect/cells"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/vec"
)

const mostWarnings = 10

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// numberLike also has numbers with a currency or a per cent sign.
	numberLike = pattern(`^[-+−(]?\p{Sc}?\pZ?[-−]?\d+([.,'’\pZ]\d{3})*([.,]\d+)?([eE][-+]?\d+)?\pZ?[-%)\p{Sc}]?$`)
	dateLike   = pattern(`^(\d{1,4}[-/. ]+(\d\d?|\pL{3,9}\.?)[-/., ]+\d{1,4}|\pL{3,9}\.? \d\d?,? \d{4})($|[ T]+\d)`)
)

func (f *file) warn(at int, text string) {
	if len(f.warnings) < mostWarnings {
		f.warnings = append(f.warnings, fmt.Sprintf("line %d: %s", f.lineOf(at), text))
	}
}

// doubt is about a column that stayed text although it starts with numbers or times.
type doubt struct {
	column int
	advice string
}

// review warns of each such column, and names the cell that is to blame.
func (f *file) review(ctx *exec.Context, columns []column.Column) error {
	if f.rows == 0 || f.exact {
		return nil
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	sample, err := f.split(s, block{at: f.blocks[0].at, rows: min(f.rows, sampledRecords)})
	if err != nil {
		return err
	}
	var doubts []doubt
	for c, col := range columns {
		if col.Type() != dtype.String || f.declared[c] != nil || len(doubts) == mostWarnings {
			continue
		}
		if filled := slices.DeleteFunc(sample.column(c), cells.IsBlank); mostly(filled, numberLike()) {
			doubts = append(doubts, doubt{c, "a number; see the arguments null_values, skip_rows, num_rows and header"})
		} else if mostly(filled, dateLike()) {
			doubts = append(doubts, doubt{c, "a date with a full year, or a time with a zone; see the arguments time_zone, null_values and header"})
		}
	}
	for i := 0; i < len(f.blocks) && len(doubts) > 0; i++ {
		g, err := f.split(s, f.blocks[i])
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		doubts = slices.DeleteFunc(doubts, func(d doubt) bool { return f.blame(s, g, d) })
		s.Reset()
	}
	return nil
}

func mostly(sample []string, like *regexp.Regexp) bool {
	return len(sample) > 0 && 2*len(slices.DeleteFunc(slices.Clone(sample), like.MatchString)) <= len(sample)
}

// blame finds the cell that stops the reading that gets furthest, if the block has one.
func (f *file) blame(s *vec.Scratch, g grid, d doubt) (found bool) {
	texts, furthest := g.column(d.column), 0
	for _, r := range f.inferred() {
		if r.Type == dtype.String || r.Type == dtype.Char {
			continue
		}
		_, bad := r.Parse(s, texts)
		if bad < 0 {
			return false
		}
		furthest = max(furthest, bad)
	}
	if isIdentifier := strings.Trim(texts[furthest], "+0123456789") == ""; !isIdentifier {
		f.warn(g.starts[furthest], fmt.Sprintf("column %q is read as text, because %.60q is not %s", f.names[d.column], texts[furthest], d.advice))
	}
	return true
}
