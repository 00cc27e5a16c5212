package aggregate

import (
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// live keeps the result of a live parent up to date. A group's row key is drawn from a counter when the group
// appears, so key order is the order of appearance, even though slots are reused.
type live struct {
	*groups
	result
	// rowOf has the key of each slot's row in the result, or NoKey.
	rowOf   perSlot[int64]
	nextRow int64
	touched slotSet
	// watched has the parent's columns that picked rows show.
	watched table.ColumnSet
	stale   []*part
	// reused is set once a slot was freed. Until then slots are in the order of their rows.
	reused bool
}

// newLive takes over groups that have the parent's current rows.
func newLive(ctx *exec.Context, g *groups) (*table.Table, error) {
	l := &live{groups: g, rowOf: perSlot[int64]{empty: rowset.NoKey}}
	shape := l.makeShape()
	op := table.Operator{Update: l.update, Stores: l.stores, Close: l.close, Alone: g.foreign}
	err := eachChunk(ctx, len(g.sizes.Values), func(s *vec.Scratch, slots []int32) { l.touch(s, slots) })
	if err == nil {
		_, err = l.publish(ctx)
	}
	if err != nil {
		shape.Release()
		op.Release()
		return nil, err
	}
	return table.Derive(shape, g.plan, op, g.parent), nil
}

func (l *live) close() {
	l.free()
	l.rowOf.free()
	l.touched.marks.Free()
}

func (l *live) update(ctx *exec.Context) (table.Delta, error) {
	d := l.parent.Delta()
	// Rows that moved leave and enter every state. Those that changed in place do so for the states that read them.
	moved := d.ModifiedIn(l.keySet)
	l.stale = l.stale[:0]
	for _, p := range l.parts {
		if p.ordered {
			moved = rowset.Union(moved, d.Reordered)
		}
		if p.dirty = d.Columns.Intersects(p.inputs); p.dirty {
			l.stale = append(l.stale, p)
		}
	}
	var changed, leaving rowset.Keys
	if (len(l.stale) > 0 || d.Columns.Intersects(l.watched)) && moved != d.Modified {
		changed = rowset.Minus(d.Modified, moved)
	}
	if !l.parent.Blink {
		leaving = rowset.Union(d.Removed, moved)
	}
	entering, err := l.parent.Arranged(ctx, rowset.Union(d.Added, moved))
	if err == nil {
		err = l.foldMoved(ctx, leaving, -1)
	}
	if err == nil && len(l.stale) > 0 {
		err = l.foldChanged(ctx, changed, -1)
	}
	if err == nil {
		err = l.foldChanged(ctx, changed, 1)
	}
	if err == nil {
		err = l.foldMoved(ctx, entering, 1)
	}
	if err == nil {
		err = l.settle(ctx)
	}
	if err != nil || len(l.touched.slots) == 0 {
		return table.Delta{}, err
	}
	return l.publish(ctx)
}

func (l *live) foldMoved(ctx *exec.Context, rows rowset.Keys, sign int64) error {
	if rows.Empty() {
		return nil
	}
	for _, p := range l.parts {
		p.dirty = true
	}
	return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		if b := l.locate(s, c.Keys, sign); b != nil {
			if l.sized {
				l.sizes.count(b)
			}
			l.touch(s, b.slots)
			foldAll(s, b, l.parts)
		}
		return nil
	})
}

func (l *live) foldChanged(ctx *exec.Context, rows rowset.Keys, sign int64) error {
	if rows.Empty() {
		return nil
	}
	return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		if b := l.locate(s, c.Keys, sign); b != nil {
			l.touch(s, b.slots)
			foldAll(s, b, l.stale)
		}
		return nil
	})
}

func (l *live) touch(s *vec.Scratch, slots []int32) {
	s.Fail(l.rowOf.grow(len(l.sizes.Values)))
	s.Fail(l.touched.add(slots, len(l.sizes.Values)))
}

// classify sorts the touched groups into those that come, stay and go.
func (l *live) classify() {
	l.come.reset()
	l.stay.reset()
	l.gone = l.gone[:0]
	if !l.reused {
		l.touched.sortIfDense()
	}
	rowOf, sizes := l.rowOf.Values, l.sizes.Values
	for _, slot := range l.touched.slots {
		switch row := rowOf[slot]; {
		case l.sized && sizes[slot] == 0 && !l.preserveEmpty:
			if row != rowset.NoKey {
				l.gone = append(l.gone, row)
			}
			l.drop(slot)
		case row == rowset.NoKey:
			rowOf[slot] = l.nextRow
			l.come.add(slot, l.nextRow)
			l.nextRow++
		default:
			l.stay.slots = append(l.stay.slots, slot)
		}
	}
	l.touched.reset()
	slices.Sort(l.gone)
	l.stay.sort(rowOf)
}

func (l *live) drop(slot int32) {
	l.reused = true
	l.index.Remove(slot)
	l.rowOf.clear(slot)
	for _, p := range l.parts {
		p.clear(slot)
	}
}
