package aggregate

import (
	"cmp"
	"errors"
	"strings"

	"deephavengo/engine/dtype"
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
	// One of these has the values: as codes if their kind is fixed.
	codes   perSlot[int64]
	texts   perSlot[string]
	objects perSlot[any]
}

func (c *contest) grow(slots int) error {
	switch c.by.Type().Kind {
	case dtype.Text:
		c.texts.empty = dtype.NullString
		return c.texts.grow(slots)
	case dtype.Any:
		return c.objects.grow(slots)
	default:
		return c.codes.grow(slots)
	}
}

// at returns the strings or objects of the slots.
func (c *contest) at(s *vec.Scratch, slots []int32) vec.Vector {
	if c.by.Type().Kind == dtype.Text {
		return vec.Of(c.by.Type(), c.texts.at(s, slots))
	}
	return vec.Of(c.by.Type(), c.objects.at(s, slots))
}

func newChoice(c *contest, last bool) *choice {
	return &choice{rows: perSlot[int64]{empty: rowset.NoKey}, last: last, contest: c}
}

func (c *choice) grow(slots int) error {
	if c.contest == nil {
		return c.rows.grow(slots)
	}
	return errors.Join(c.rows.grow(slots), c.contest.grow(slots))
}

func (c *choice) reserve(slots int) error { return c.rows.reserve(slots) }

func (c *choice) clear(slot int32) { c.rows.clear(slot) }

func (c *choice) free() {
	c.rows.free()
	if c.contest != nil {
		c.contest.codes.free()
		c.contest.texts.free()
		c.contest.objects.free()
	}
}

func (c *choice) fold(s *vec.Scratch, b *batch) {
	switch {
	case c.contest != nil:
		v := b.read(s, c.contest.by.Column)
		if v.Type.Kind.Fixed() {
			c.competeByCode(b.slots, keysOf(s, b.rows), sortCodes(s, v))
		} else {
			c.competeByValue(b.slots, keysOf(s, b.rows), v.Flat(s))
		}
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

// wins says whether a value that compares so with the one held takes its place.
func (c *choice) wins(order int) bool {
	return order == 0 && c.last || order != 0 && order < 0 == c.contest.lowest
}

func (c *choice) competeByCode(slots []int32, offered, codes []int64) {
	rows, best := c.rows.Values, c.contest.codes.Values
	for i, slot := range slots {
		if offered[i] != rowset.NoKey && (rows[slot] == rowset.NoKey || c.wins(cmp.Compare(codes[i], best[slot]))) {
			rows[slot], best[slot] = offered[i], codes[i]
		}
	}
}

func (c *choice) competeByValue(slots []int32, offered []int64, v vec.Vector) {
	if v.Type.Kind == dtype.Text {
		compete(c, slots, offered, vec.Values[string](v), c.contest.texts.Values, dtype.CompareStrings, keptString)
	} else {
		compete(c, slots, offered, vec.Values[any](v), c.contest.objects.Values, compareBoxed, func(value any) (any, bool) { return value, value == nil })
	}
}

func keptString(text string) (kept string, null bool) {
	if dtype.IsNullString(text) {
		return text, true
	}
	return strings.Clone(text), false
}

func compete[T any](c *choice, slots []int32, offered []int64, values, best []T, compare func(a, b T) int, keep func(T) (kept T, null bool)) {
	rows := c.rows.Values
	for i, slot := range slots {
		if offered[i] != rowset.NoKey && (rows[slot] == rowset.NoKey || c.wins(compare(values[i], best[slot]))) {
			if kept, null := keep(values[i]); !null || !c.contest.skipNulls {
				rows[slot], best[slot] = offered[i], kept
			}
		}
	}
}

func (c *choice) merge(_ *vec.Scratch, later state, into []int32) {
	other := later.(*choice)
	if c.contest == nil {
		for i, row := range other.rows.Values {
			if held := &c.rows.Values[into[i]]; row != rowset.NoKey && (c.last || *held == rowset.NoKey) {
				*held = row
			}
		}
		return
	}
	switch t := c.contest.by.Type(); t.Kind {
	case dtype.Text:
		c.competeByValue(into, other.rows.Values, vec.Of(t, other.contest.texts.Values))
	case dtype.Any:
		c.competeByValue(into, other.rows.Values, vec.Of(t, other.contest.objects.Values))
	default:
		c.competeByCode(into, other.rows.Values, other.contest.codes.Values)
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
