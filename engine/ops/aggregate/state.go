package aggregate

import (
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/prefetch"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// state is what an aggregation remembers of every group, in arrays indexed by slot.
type state interface {
	// grow makes room for that many slots.
	grow(slots int) error
	// fold takes in the rows of a batch, or takes them back. Failure is reported through the scratch.
	fold(s *vec.Scratch, b *batch)
	// clear readies the slot of a group that has lost all rows for the next one.
	clear(slot int32)
	free()
}

// merger is a state that can be computed stripe by stripe.
type merger interface {
	// merge takes in a state of the same kind that saw later rows. Its slot i is the slot into[i] here.
	merge(s *vec.Scratch, later state, into []int32)
}

// reserver is a state that can set memory aside, so that growing up to that many slots moves nothing.
type reserver interface {
	reserve(slots int) error
}

// settler is a state that puts off some work until all rows of a cycle, or of the first load, are folded.
type settler interface {
	settle(ctx *exec.Context) error
}

// part is a state with what it depends on.
type part struct {
	state
	inputs table.ColumnSet
	// ordered is set if the order of the rows matters.
	ordered bool
	// dirty is set while the running cycle has changed the state.
	dirty bool
}

// batch is a chunk of rows with the slots of their groups. Rows that enter come in row order.
type batch struct {
	rows  rowset.Keys
	slots []int32
	// sign is 1 for rows that enter and -1 for rows that leave.
	sign int64
	// ends, if set, has the end of each run of equal slots, which are then long.
	ends []int32

	vectors []readVector
}

type readVector struct {
	column column.Column
	values vec.Vector
}

func (b *batch) when() column.When { return b.sign < 0 }

// read returns the rows' values: those from before the cycle if they leave.
func (b *batch) read(s *vec.Scratch, c column.Column) vec.Vector {
	for _, known := range b.vectors {
		if known.column == c {
			return known.values
		}
	}
	v := c.Read(s, b.rows, b.when())
	if s.Err() != nil {
		return s.Nulls(c.Type(), b.rows.Len())
	}
	b.vectors = append(b.vectors, readVector{c, v})
	return v
}

// runs yields each run's slot and bounds. It needs ends.
func (b *batch) runs(visit func(slot int32, lo, hi int)) {
	lo := 0
	for _, end := range b.ends {
		visit(b.slots[lo], lo, int(end))
		lo = int(end)
	}
}

// shortestRun is the mean length from which a loop per run beats one that waits for its own last store.
const shortestRun = 16

func findRuns(s *vec.Scratch, slots []int32) []int32 {
	n := len(slots)
	if n < shortestRun {
		return nil
	}
	ends := vec.Take[int32](s, n/shortestRun+1)[:0]
	for end := 0; end < n; {
		const slack = 4 // runs that may be short before the rest is taken to be like them
		if len(ends) == cap(ends) || len(ends) > end/shortestRun+slack {
			return nil
		}
		end += runLength(slots[end:])
		ends = append(ends, int32(end))
	}
	return ends
}

func runLength(slots []int32) int {
	first, n := slots[0], 0
	for ; n+4 <= len(slots); n += 4 {
		if next := (*[4]int32)(slots[n:]); (next[0]^first)|(next[1]^first)|(next[2]^first)|(next[3]^first) != 0 {
			break
		}
	}
	for n < len(slots) && slots[n] == first {
		n++
	}
	return n
}

// perSlot is an array of one value per slot, for states to embed.
type perSlot[T any] struct {
	mem.Array[T]
	empty T
}

func (p *perSlot[T]) grow(slots int) error    { return p.Grow(slots, p.empty) }
func (p *perSlot[T]) reserve(slots int) error { return p.Reserve(slots - len(p.Values)) }
func (p *perSlot[T]) clear(slot int32)        { p.Values[slot] = p.empty }
func (p *perSlot[T]) free()                   { p.Free() }

// at returns the values of the slots.
func (p *perSlot[T]) at(s *vec.Scratch, slots []int32) []T {
	values := vec.Take[T](s, len(slots))
	for i, slot := range slots {
		values[i] = p.Values[slot]
	}
	return values
}

// tally is a long per slot.
type tally struct{ perSlot[int64] }

// count adds the batch's sign for each of its rows.
func (t *tally) count(b *batch) {
	if b.ends == nil {
		t.bump(b.slots, b.sign)
		return
	}
	b.runs(func(slot int32, lo, hi int) { t.Values[slot] += b.sign * int64(hi-lo) })
}

func (t *tally) bump(slots []int32, by int64) {
	totals := t.Values
	prefetch.Scattered(totals, slots, 0)
	// Finding four addresses before the first store lets the processor overlap the additions.
	for ; len(slots) >= 4; slots = slots[4:] {
		a, b, c, d := &totals[slots[0]], &totals[slots[1]], &totals[slots[2]], &totals[slots[3]]
		*a += by
		*b += by
		*c += by
		*d += by
	}
	for _, slot := range slots {
		totals[slot] += by
	}
}

func (t *tally) absorb(other *tally, into []int32) {
	totals := t.Values
	for i, value := range other.Values[:min(len(into), len(other.Values))] {
		totals[into[i]] += value
	}
}

// keysOf is rows.Values, made faster for a run.
func keysOf(s *vec.Scratch, rows rowset.Keys) []int64 {
	first, isRun := rows.AsRun()
	if !isRun {
		return rows.Values(s)
	}
	keys := vec.Take[int64](s, rows.Len())
	kernel.Iota(keys, first)
	return keys
}
