package aggregate

import (
	"errors"
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// A grid has a slot for every combination of a few values in each key column, so that a row's slot is arithmetic on
// vectors and needs no search.
type grid struct {
	axes  []axis
	slots int
}

// axis numbers the values of one key column from 0 up to size.
type axis struct {
	size int
	// runLength is the mean length of a run of equal values, where that is known to be long.
	runLength int
	// read returns the numbers of a chunk's rows, which must not be written to.
	read func(s *vec.Scratch, c scan.Chunk) []int32
}

// rowsPerCell keeps the cost of a grid's empty slots below that of the searches that it saves.
const rowsPerCell = 8

// findGrid returns nil if the keys need too large a grid.
func (l *loader) findGrid(ctx *exec.Context) (*grid, error) {
	const mostSlots = 1 << 22
	g, room := &grid{slots: 1}, min(l.rows.Len()/rowsPerCell, mostSlots)
	finders := make([]axisFinder, len(l.keyColumns))
	for i, c := range l.keyColumns {
		if finders[i] = l.probe(ctx, c, room); finders[i] == nil {
			return nil, nil
		}
	}
	for _, find := range finders {
		a, err := find(ctx)
		if err != nil || a.size == 0 || a.size > room/g.slots {
			return nil, err
		}
		g.axes, g.slots = append(g.axes, a), g.slots*a.size
	}
	// The axis that changes least often varies slowest, so that the slots in use at a time lie together.
	slices.SortStableFunc(g.axes, func(a, b axis) int { return b.runLength - a.runLength })
	return g, nil
}

func (g *grid) locate(s *vec.Scratch, c scan.Chunk) []int32 {
	slots := g.axes[0].read(s, c)
	for _, a := range g.axes[1:] {
		finer := vec.Take[int32](s, len(slots))
		kernel.Arith(kernel.Mul, finer, slots, []int32{int32(a.size)}, false)
		kernel.Arith(kernel.Add, finer, finer, a.read(s, c), false)
		slots = finer
	}
	return slots
}

// sightings has the position at which each slot was first seen.
type sightings struct {
	perSlot[int64]
	unseen int
}

func (f *sightings) note(b *batch, start int) {
	firsts := f.Values
	see := func(slot int32, at, _ int) {
		if firsts[slot] == rowset.NoKey {
			firsts[slot] = int64(start + at)
			f.unseen--
		}
	}
	if b.ends != nil {
		b.runs(see)
		return
	}
	if f.unseen > 0 {
		for i, slot := range b.slots {
			see(slot, i, 0)
		}
	}
}

func (l *loader) byGrid(ctx *exec.Context, g *grid) error {
	l.stripe(ctx, min(ctx.Workers, l.rows.Len()/g.slots/(rowsPerCell/2)))
	if err := l.equip(ctx); err != nil {
		return err
	}
	err := exec.For(ctx, len(l.pieces), func(_ *exec.Context, _, i int) error {
		p := &l.pieces[i]
		p.seen.empty, p.seen.unseen = rowset.NoKey, g.slots
		return errors.Join(p.grow(g.slots), p.seen.grow(g.slots))
	})
	if err != nil {
		return err
	}
	err = l.eachPiece(ctx, func(s *vec.Scratch, p *piece, c scan.Chunk) {
		b := p.begin(c.Keys, 1)
		if b.slots = g.locate(s, c); s.Err() == nil {
			b.ends = findRuns(s, b.slots)
			p.seen.note(b, c.Start)
			l.fold(s, p, b, c.Start)
		}
	})
	if err != nil {
		return err
	}
	earliest := l.pieces[0].seen.Values
	for _, p := range l.pieces[1:] {
		for slot, position := range p.seen.Values {
			earliest[slot] = int64(min(uint64(earliest[slot]), uint64(position))) // NoKey is the highest
		}
	}
	return l.mergeByFirstRows(ctx, earliest)
}
