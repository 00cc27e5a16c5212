package jsonl

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"deephavengo/connect/cells"
	"deephavengo/connect/jsonscan"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

var errTooManyKeys = fmt.Errorf("it has more different keys than the limit of %d", MostColumns)

// guess is the search for one column's type. Its kinds only grow and it only moves down their readings, so the
// reading that a whole pass leaves standing fits every value.
type guess struct {
	key string
	// first is the position of the key's first use.
	first       int
	declared    *cells.Reading
	kinds, best atomic.Int32
	// builder stores the reading that was the best when the pass began.
	builder *column.Builder
	tried   choice
	result  *column.Packed
}

type choice struct {
	reading *cells.Reading
	mixed   bool
}

// readingsByKinds ends each list with text.
var readingsByKinds = sync.OnceValue(func() (lists [2 * nested][]cells.Reading) {
	all := cells.Style{Decimal: "."}.Inferred()
	types := map[int][]*dtype.Type{
		number: {dtype.Long, dtype.BigInteger, dtype.Double, dtype.BigDecimal}, boolean: {dtype.Bool}, text: {dtype.Instant, dtype.LocalDate},
	}
	for kinds := range lists {
		for _, t := range types[kinds] { // the first reading of each type is the strict one
			lists[kinds] = append(lists[kinds], all[slices.IndexFunc(all, func(r cells.Reading) bool { return r.Type == t })])
		}
		lists[kinds] = append(lists[kinds], all[len(all)-1])
	}
	return lists
})

func (g *guess) choose(best int32) choice {
	if g.declared != nil {
		return choice{reading: g.declared}
	}
	kinds := g.kinds.Load()
	readings := readingsByKinds()[kinds]
	return choice{&readings[min(int(best), len(readings)-1)], isMixed(kinds)}
}

func (f *file) declare() error {
	for c, name := range f.Names {
		reading, ok := jsonscan.Reading(f.Types[c])
		if !ok {
			return fault.Input("column %q: JSON cannot be read as %s", name, f.Types[c])
		}
		f.byKey[name] = &guess{key: name, first: c - len(f.Names), declared: &reading}
		f.guesses = append(f.guesses, f.byKey[name])
	}
	return nil
}

// guessFor returns nil for a key that is not wanted.
func (f *file) guessFor(key string, at int) (*guess, error) {
	f.finding.Lock()
	defer f.finding.Unlock()
	g := f.byKey[key]
	switch {
	case g != nil:
		g.first = min(g.first, at)
	case len(f.Names) > 0:
		g = f.byKey[table.Legalize([]string{key})[0]]
	case len(f.guesses) == MostColumns:
		return nil, errTooManyKeys
	default:
		g = &guess{key: strings.Clone(key), first: at}
		f.byKey[g.key], f.guesses = g, append(f.guesses, g)
	}
	return g, nil
}

// readColumns parses the file once with the keys and types that its first rows suggest, and again for the columns
// that proved them wrong.
func (f *file) readColumns(ctx *exec.Context) error {
	err := f.pass(ctx, f.blocks[:min(1, len(f.blocks))], nil)
	for checked := false; err == nil; checked = true {
		missing := slices.DeleteFunc(slices.Clone(f.guesses), func(g *guess) bool { return g.result != nil })
		if checked && len(missing) == 0 {
			break
		}
		err = f.store(ctx, missing)
	}
	slices.SortFunc(f.guesses, func(a, b *guess) int { return a.first - b.first })
	return err
}

func (f *file) store(ctx *exec.Context, missing []*guess) error {
	for _, g := range missing {
		g.tried = g.choose(g.best.Load())
		builder, err := column.NewBuilder(ctx, g.tried.reading.Type, f.rows)
		if err != nil {
			return err
		}
		g.builder = builder
	}
	err := f.pass(ctx, f.blocks, missing)
	for _, g := range missing {
		if err == nil && g.tried == g.choose(g.best.Load()) {
			g.result, err = g.builder.Finish(ctx)
		}
		g.builder.Discard()
		g.builder = nil
	}
	return err
}

func (f *file) pass(ctx *exec.Context, blocks []block, storing []*guess) error {
	if len(blocks) > 0 {
		f.Progress.Expect(int64(blocks[len(blocks)-1].end - blocks[0].at))
	}
	return exec.For(ctx, len(blocks), func(ctx *exec.Context, worker, i int) error {
		s, b := vec.NewScratch(ctx), blocks[i]
		defer s.Close()
		sp, err := f.split(s, b)
		if err != nil {
			return err
		}
		f.Progress.Advance(int64(b.end - b.at))
		mark, seen := s.Mark(), make(map[*guess]bool, len(sp.strips))
		for _, st := range sp.strips {
			if seen[st.guess] {
				return f.errorAt(b.at, fmt.Errorf("two keys would be the column %q", st.guess.key))
			}
			if bad := st.guess.read(s, worker, b.firstRow, st); bad >= 0 {
				return f.errorAt(sp.starts[bad], fmt.Errorf("the key %q holds %.60q, which is not a %s", st.key, st.cells[bad], st.guess.declared.Type))
			}
			seen[st.guess] = true
			s.Rewind(mark)
		}
		for _, g := range storing {
			if !seen[g] {
				g.builder.Write(s, worker, b.firstRow, s.Nulls(g.tried.reading.Type, b.rows))
				s.Rewind(mark)
			}
		}
		return s.Err()
	})
}

// read moves on to a reading that fits the cells. If a declared one does not, it returns the index of a misfit, else -1.
func (g *guess) read(s *vec.Scratch, worker, firstRow int, st *strip) int {
	if g.declared == nil {
		g.kinds.Or(st.kinds)
	}
	for {
		best := g.best.Load()
		chosen := g.choose(best)
		values, bad := chosen.reading.Parse(s, st.cells)
		if bad < 0 && g.declared == nil && st.kinds == text && chosen.reading.Type != dtype.String {
			// In JSON an empty string or "NA" is a value, never a null.
			bad = slices.IndexFunc(st.cells, func(cell string) bool { return cells.IsBlank(cell) && !dtype.IsNullString(cell) })
		}
		if bad < 0 && g.builder != nil && chosen == g.tried {
			g.builder.Write(s, worker, firstRow, values)
		}
		if bad < 0 || g.declared != nil {
			return bad
		}
		g.best.CompareAndSwap(best, best+1)
	}
}

func (g *guess) discard() {
	if g.builder != nil {
		g.builder.Discard()
	}
	if g.result != nil {
		g.result.Release()
	}
}
