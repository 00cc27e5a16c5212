package csv

import (
	"slices"
	"sync/atomic"

	"deephavengo/connect/cells"
	"deephavengo/connect/jsonscan"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// guess is the search for one column's type. It only moves down the list of readings, and the reading that a whole
// pass leaves standing fits every cell.
type guess struct {
	readings []cells.Reading
	// tried is the reading that the builder stores. best is the first that no block has ruled out.
	tried   int32
	best    atomic.Int32
	builder *column.Builder
	rivalry *rivalry
}

// readColumns parses the file once with the types that its first rows suggest, and again for the columns
// that proved them wrong.
func (f *file) readColumns(ctx *exec.Context) (columns []column.Column, err error) {
	guesses, results := make([]guess, len(f.names)), make([]column.Column, len(f.names))
	defer func() {
		for c := range guesses {
			guesses[c].discard()
		}
		if columns == nil {
			mem.ReleaseAll(results)
		}
	}()
	inferred := f.inferred()
	for c, t := range f.declared {
		if guesses[c].readings = inferred; t != nil {
			if guesses[c].readings = f.declaredAs(t); len(guesses[c].readings) == 0 {
				return nil, fault.Input("column %q: text cannot be read as %s", f.names[c], t)
			}
		}
	}
	if len(f.blocks) > 0 {
		if err := f.pass(ctx, f.blocks[:1], guesses, results); err != nil {
			return nil, err
		}
	}
	for slices.Contains(results, nil) {
		if err := f.store(ctx, guesses, results); err != nil {
			return nil, err
		}
	}
	choice, err := f.settle(guesses)
	if err != nil {
		return nil, err
	}
	if choice != 0 {
		f.style, f.readings = f.style.With(choice), nil
		mem.ReleaseAll(results)
		clear(results)
		return f.readColumns(ctx)
	}
	return results, nil
}

func (f *file) declaredAs(t *dtype.Type) []cells.Reading {
	if asJSON, ok := jsonscan.Reading(t); ok && t.IsArray() {
		return []cells.Reading{asJSON}
	}
	return f.style.Declared(t)
}

// store tries the best reading of each column that is still missing.
func (f *file) store(ctx *exec.Context, guesses []guess, results []column.Column) error {
	for c := range guesses {
		if g := &guesses[c]; results[c] == nil {
			g.tried = g.best.Load()
			builder, err := column.NewBuilder(ctx, g.readings[g.tried].Type, f.rows)
			if err != nil {
				return err
			}
			g.builder, g.rivalry = builder, new(rivalry)
		}
	}
	if err := f.pass(ctx, f.blocks, guesses, results); err != nil {
		return err
	}
	for c := range guesses {
		g := &guesses[c]
		if results[c] == nil && g.tried == g.best.Load() {
			packed, err := g.builder.Finish(ctx)
			if err != nil {
				return err
			}
			results[c] = packed
		}
		g.discard()
	}
	return nil
}

func (f *file) pass(ctx *exec.Context, blocks []block, guesses []guess, results []column.Column) error {
	if len(blocks) > 0 {
		f.Progress.Expect(int64(blocks[len(blocks)-1].end - blocks[0].at))
	}
	return exec.For(ctx, len(blocks), func(ctx *exec.Context, worker, i int) error {
		s := vec.NewScratch(ctx)
		defer s.Close()
		all, err := f.split(s, blocks[i])
		if err != nil {
			return err
		}
		f.Progress.Advance(int64(blocks[i].end - blocks[i].at))
		for c := range guesses {
			if results[c] != nil {
				continue
			}
			g, mark := &guesses[c], s.Mark()
			if all.quoted != nil && all.quoted[c] && f.declared[c] == nil {
				g.best.Store(int32(len(g.readings) - 1))
			}
			if bad := g.read(s, worker, blocks[i].firstRow, all.column(c), all.starts); bad >= 0 {
				return f.errorAt(all.starts[bad], "column %q holds %.60q, which is not a %s", f.names[c], all.column(c)[bad], f.declared[c])
			}
			s.Rewind(mark)
		}
		return s.Err()
	})
}

// read moves on to a reading that fits the cells. If none does it returns the index of a misfit, else -1.
func (g *guess) read(s *vec.Scratch, worker, firstRow int, texts []string, starts []int) int {
	for {
		at := g.best.Load()
		values, bad := g.readings[at].Parse(s, texts)
		if bad < 0 && g.builder != nil && at == g.tried {
			g.builder.Write(s, worker, firstRow, values)
			if rival := g.readings[at].Rival; rival != nil {
				g.rivalry.compare(s, rival, values, texts, starts)
			}
		}
		if bad < 0 || int(at) == len(g.readings)-1 {
			return bad
		}
		g.best.CompareAndSwap(at, at+1)
	}
}

func (g *guess) discard() {
	if g.builder != nil {
		g.builder.Discard()
		g.builder = nil
	}
}
