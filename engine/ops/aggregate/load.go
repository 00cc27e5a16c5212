package aggregate

import (
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// fewestStripeChunks is the least work that repays a second set of groups and its merging.
const fewestStripeChunks = 8

// piece is some of the parent's rows, folded into groups of their own.
type piece struct {
	*groups
	// lo and hi bound the rows' positions.
	lo, hi int
	// into has, for each of the piece's slots, the slot in the result.
	into mem.Array[int32]
	seen sightings
}

func (p *piece) release() {
	p.free()
	p.into.Free()
	p.seen.Free()
}

// loader folds in the parent's current rows piece by piece, and merges the pieces. Since sums are exact, nothing
// depends on how the rows were divided.
type loader struct {
	*groups
	rows   rowset.Sequence
	pieces []piece
}

func (g *groups) load(ctx *exec.Context) (err error) {
	l := &loader{groups: g}
	defer l.freePieces()
	if l.rows, err = g.rowsToFold(ctx); err != nil {
		return err
	}
	if err := g.seed(ctx); err != nil {
		return err
	}
	if g.layout != nil {
		if err := g.layout.start(l.rows); err != nil {
			return err
		}
	}
	if err = l.foldAndMerge(ctx); err == nil {
		err = g.settle(ctx)
	}
	if err != nil || g.layout == nil {
		return err
	}
	return g.layout.finish(ctx, g.sizes.Values, l.pieces)
}

// sumsAndCounts are the kinds whose results, being exact, are the same in any order of the rows.
var sumsAndCounts = []string{"count", "count_distinct", "sum", "abs_sum", "avg", "var", "std", "weighted_sum", "weighted_avg"}

// rowsToFold returns the parent's rows in order or, where that makes no difference, as they lie in memory.
func (g *groups) rowsToFold(ctx *exec.Context) (rowset.Sequence, error) {
	needsOrder := func(a Aggregation) bool { return !slices.Contains(sumsAndCounts, a.Kind) }
	if len(g.keyColumns) > 0 || g.parent.Live() || slices.ContainsFunc(g.aggregations, needsOrder) {
		return g.parent.InOrder(ctx)
	}
	return g.parent.Rows, nil
}

func (l *loader) foldAndMerge(ctx *exec.Context) error {
	if !l.divisible(ctx) || len(l.keyColumns) == 0 {
		return l.byStripes(ctx)
	}
	if !l.parent.Live() && l.initial == nil { // a grid keeps no key table for later cycles
		if grid, err := l.findGrid(ctx); err != nil {
			return err
		} else if grid != nil {
			return l.byGrid(ctx, grid)
		}
	}
	if groups, err := l.manyGroups(ctx); err != nil {
		return err
	} else if groups > 0 {
		return l.bySharedSlots(ctx, groups)
	}
	return l.byStripes(ctx)
}

func (l *loader) divisible(ctx *exec.Context) bool {
	return !l.serial && l.rows.Len() >= 2*fewestStripeChunks*ctx.ChunkRows && !slices.ContainsFunc(l.parts, func(p *part) bool {
		_, merges := p.state.(merger)
		return !merges
	})
}

func (l *loader) freePieces() {
	for i := range l.pieces {
		if p := &l.pieces[i]; p.groups != nil && p.groups != l.groups {
			p.release()
		}
	}
}

// stripe divides the rows into up to that many stretches.
func (l *loader) stripe(ctx *exec.Context, most int) {
	n := l.rows.Len()
	l.pieces = make([]piece, max(1, min(most, n/(fewestStripeChunks*ctx.ChunkRows))))
	for i := range l.pieces {
		l.pieces[i].lo, l.pieces[i].hi = n*i/len(l.pieces), n*(i+1)/len(l.pieces)
	}
}

// equip gives empty groups to the pieces that have none.
func (l *loader) equip(ctx *exec.Context) (err error) {
	for i := 0; i < len(l.pieces) && err == nil; i++ {
		if l.pieces[i].groups == nil {
			l.pieces[i].groups, err = newGroups(ctx, l.request)
		}
	}
	return err
}

func (l *loader) eachPiece(ctx *exec.Context, visit func(s *vec.Scratch, p *piece, c scan.Chunk)) error {
	return exec.For(ctx, len(l.pieces), func(ctx *exec.Context, _, i int) error {
		p := &l.pieces[i]
		return scan.Range(ctx, l.rows, p.lo, p.hi, 0, func(s *vec.Scratch, c scan.Chunk) error {
			visit(s, p, c)
			return nil
		})
	})
}

// fold takes in the batch, if there is one, of the rows from a position on.
func (l *loader) fold(s *vec.Scratch, p *piece, b *batch, start int) {
	if b == nil {
		return
	}
	if l.sized {
		p.sizes.count(b)
	}
	foldAll(s, b, p.parts)
	if l.layout != nil {
		copy(l.layout.places.Values[start:], b.slots)
	}
}

// byStripes gives each worker one stretch of the rows. Merging those in order keeps the groups in order.
func (l *loader) byStripes(ctx *exec.Context) error {
	if l.stripe(ctx, 1); l.divisible(ctx) {
		l.stripe(ctx, ctx.Workers)
	}
	l.pieces[0].groups = l.groups
	err := l.equip(ctx)
	for i := 0; i < len(l.pieces) && err == nil; i++ {
		l.pieces[i].index.ExpectRows(l.pieces[i].hi - l.pieces[i].lo)
	}
	if err == nil {
		err = l.eachPiece(ctx, func(s *vec.Scratch, p *piece, c scan.Chunk) { l.fold(s, p, p.locate(s, c.Keys, 1), c.Start) })
	}
	for i := 1; i < len(l.pieces) && err == nil; i++ {
		later := &l.pieces[i]
		err = eachChunk(ctx, later.index.Slots(), func(s *vec.Scratch, slots []int32) {
			s.Fail(later.into.Append(l.insert(s, later.index.Keys(s, slots), len(slots))...))
		})
	}
	if err != nil {
		return err
	}
	return l.merge(ctx, l.pieces[1:])
}

func (l *loader) merge(ctx *exec.Context, pieces []piece) error {
	tasks := len(l.parts) + 1
	if !l.sized || len(pieces) == 0 {
		tasks--
	}
	return exec.For(ctx, tasks, func(ctx *exec.Context, _, part int) error {
		s := vec.NewScratch(ctx)
		defer s.Close()
		for _, p := range pieces {
			if s.Fail(ctx.Err()); s.Err() != nil {
				break
			}
			if part == len(l.parts) {
				l.sizes.absorb(&p.sizes, p.into.Values)
			} else {
				l.parts[part].state.(merger).merge(s, p.parts[part].state, p.into.Values)
			}
		}
		return s.Err()
	})
}
