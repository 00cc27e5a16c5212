package aggregate

import (
	"cmp"
	"errors"

	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// picker chooses one row of each group.
type picker interface {
	// picked returns the rows' keys, which the caller may overwrite, with NoKey for a group without one.
	picked(s *vec.Scratch, slots []int32) []int64
}

// forgotten stands for a row of a blink table that an earlier cycle picked.
const forgotten = rowset.NoKey - 1

// choice picks among rows that come in order and never leave: the first or last, of all or of those that tie in a
// contest.
type choice struct {
	rows    perSlot[int64]
	last    bool
	contest *contest
}

// contest keeps the lowest or highest value of each group.
type contest struct {
	by                input
	lowest, skipNulls bool
	codes             perSlot[int64]
	// objects has the values themselves, if their codes are only rough.
	objects perSlot[any]
}

func newChoice(c *contest, last bool) *choice {
	return &choice{rows: perSlot[int64]{empty: rowset.NoKey}, last: last, contest: c}
}

func (c *choice) grow(slots int) error {
	if c.contest == nil {
		return c.rows.grow(slots)
	}
	err := errors.Join(c.rows.grow(slots), c.contest.codes.grow(slots))
	if err == nil && !c.contest.by.Type().Kind.Fixed() {
		err = c.contest.objects.grow(slots)
	}
	return err
}

func (c *choice) clear(slot int32) { c.rows.clear(slot) }

func (c *choice) free() {
	c.rows.free()
	if c.contest != nil {
		c.contest.codes.free()
		c.contest.objects.free()
	}
}

func (c *choice) fold(s *vec.Scratch, b *batch) {
	switch {
	case c.contest != nil:
		v := b.read(s, c.contest.by.Column).Flat(s)
		c.compete(b.slots, b.rows.Values(s), sortCodes(s, v), v)
	case b.ends != nil:
		b.runs(func(slot int32, lo, hi int) {
			if c.last {
				c.rows.Values[slot] = b.rows.At(hi - 1)
			} else if c.rows.Values[slot] == rowset.NoKey {
				c.rows.Values[slot] = b.rows.At(lo)
			}
		})
	default:
		c.offer(b.slots, keysOf(s, b.rows))
	}
}

func (c *choice) offer(slots []int32, offered []int64) {
	rows := c.rows.Values
	offered = offered[:len(slots)]
	if c.last {
		for i, slot := range slots {
			rows[slot] = offered[i]
		}
		return
	}
	for i, slot := range slots {
		if rows[slot] == rowset.NoKey {
			rows[slot] = offered[i]
		}
	}
}

// compete offers rows with their codes and, if those are rough, their values.
func (c *choice) compete(slots []int32, offered, codes []int64, values vec.Vector) {
	contest, rows := c.contest, c.rows.Values
	best, rough := contest.codes.Values, !contest.by.Type().Kind.Fixed()
	for i, slot := range slots {
		if contest.skipNulls && codes[i] == nullCode || offered[i] == rowset.NoKey {
			continue
		}
		if rows[slot] != rowset.NoKey {
			order := cmp.Compare(codes[i], best[slot])
			if order == 0 && rough && codes[i] != nullCode {
				order = compareAt(values, i, contest.objects.Values[slot])
			}
			if order == 0 && !c.last || order != 0 && order < 0 != contest.lowest {
				continue
			}
		}
		rows[slot], best[slot] = offered[i], codes[i]
		if rough {
			contest.objects.Values[slot] = values.Get(i)
		}
	}
}

func (c *choice) merge(s *vec.Scratch, later state, into []int32) {
	other := later.(*choice)
	if c.contest == nil {
		for i, row := range other.rows.Values {
			if held := &c.rows.Values[into[i]]; row != rowset.NoKey && (c.last || *held == rowset.NoKey) {
				*held = row
			}
		}
		return
	}
	for lo := 0; lo < len(into); lo += s.Ctx.ChunkRows {
		hi := min(len(into), lo+s.Ctx.ChunkRows)
		var values vec.Vector
		if objects := other.contest.objects.Values; objects != nil {
			values = unboxed(s, c.contest.by.Type(), objects[lo:hi])
		}
		c.compete(into[lo:hi], other.rows.Values[lo:hi], other.contest.codes.Values[lo:hi], values)
		s.Reset()
	}
}

func (c *choice) picked(s *vec.Scratch, slots []int32) []int64 {
	rows := c.rows.at(s, slots)
	for i, row := range rows {
		rows[i] = max(row, rowset.NoKey)
	}
	return rows
}

// forget ends a cycle of a blink table, whose rows can then no longer be read.
func (c *choice) forget(slots []int32) {
	for _, slot := range slots {
		if c.rows.Values[slot] != rowset.NoKey {
			c.rows.Values[slot] = forgotten
		}
	}
}

func planEnd(g *groups, a Aggregation, in input) (output, error) {
	out, last := output{typ: in.Type(), source: in.position}, a.Kind == "last"
	if g.appends() {
		out.picker, out.from = share(g, stateKey{a.Kind, -1, -1}, func() *choice { return newChoice(nil, last) })
		return out, nil
	}
	members, p := g.members()
	out.picker, out.from = end{members, last}, p
	return out, nil
}

func planSortedEnd(g *groups, a Aggregation, in input) (output, error) {
	by, err := g.input(a.Other)
	if err != nil {
		return output{}, err
	}
	if !isOrdered(by.Type()) {
		return output{}, unsuitable(a, by)
	}
	out, last := output{typ: in.Type(), source: in.position}, a.Kind == "sorted_last"
	if g.appends() {
		out.picker, out.from = share(g, stateKey{a.Kind, by.position, -1}, func() *choice {
			return newChoice(&contest{by: by, lowest: !last}, last)
		})
		return out, nil
	}
	ranks, p := g.ranking(by, true)
	out.picker, out.from = end{ranks, last}, p
	return out, nil
}
