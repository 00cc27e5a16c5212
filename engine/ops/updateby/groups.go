package updateby

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/keys"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// outside is the slot of a row that has no time, and so is in no window.
const outside = -1

// grouper gives each row the slot of its group.
type grouper struct {
	by    []column.Column
	table *keys.Table   // nil without key columns
	time  column.Column // nil in a pass without one
}

func (p *pass) newGrouper() (g *grouper, err error) {
	g = &grouper{by: p.parent.At(p.by)}
	if p.time != noTime {
		g.time = p.parent.Columns[p.time]
	}
	if len(g.by) == 0 {
		return g, nil
	}
	g.table, err = keys.For(g.by)
	return g, err
}

// count is one more than the highest slot.
func (g *grouper) count() int {
	if g.table == nil {
		return 1
	}
	return g.table.Slots()
}

// assign returns the rows' slots, which are all valid unless the scratch has failed.
func (g *grouper) assign(s *vec.Scratch, rows rowset.Keys) []int32 {
	if g.time == nil {
		return g.insert(s, rows)
	}
	times := g.time.Read(s, rows, column.Current)
	if !column.HasNulls(times) {
		return g.insert(s, rows)
	}
	slots, timed := vec.Take[int32](s, rows.Len()), vec.Take[int32](s, rows.Len())[:0]
	for i, time := range vec.Values[int64](times) {
		if slots[i] = outside; time != dtype.NullLong {
			timed = append(timed, int32(i))
		}
	}
	for i, slot := range g.insert(s, rows.Pick(s, timed)) {
		slots[timed[i]] = slot
	}
	return slots
}

// assignAll is assign for a whole table.
func (g *grouper) assignAll(ctx *exec.Context, rows rowset.Sequence, slots []int32) error {
	if g.table == nil {
		clear(slots)
	} else if err := g.table.AssignRange(ctx, g.by, rows, 0, slots); err != nil {
		return err
	}
	if g.time == nil {
		return nil
	}
	return scan.Parallel(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		if times := g.time.Read(s, c.Keys, column.Current); column.HasNulls(times) {
			for i, time := range vec.Values[int64](times) {
				if time == dtype.NullLong {
					slots[c.Start+i] = outside
				}
			}
		}
		return nil
	})
}

func (g *grouper) insert(s *vec.Scratch, rows rowset.Keys) []int32 {
	if g.table != nil && !rows.Empty() {
		return g.table.Insert(s, column.ReadAll(s, g.by, rows, column.Current), rows.Len())
	}
	slots := vec.Take[int32](s, rows.Len())
	clear(slots)
	return slots
}

func (g *grouper) remove(slot int32) {
	if g.table != nil {
		g.table.Remove(slot)
	}
}

func (g *grouper) free() {
	if g.table != nil {
		g.table.Free()
	}
}
