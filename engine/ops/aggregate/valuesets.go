package aggregate

import (
	"errors"
	"fmt"

	"deephavengo/engine/dtype"
	"deephavengo/engine/keys"
	"deephavengo/engine/vec"
)

// valueSets has the distinct values of each group. Every pair of a slot and a value has an entry in a key table, and
// the entries of a group are linked.
type valueSets struct {
	in        input
	withNulls bool
	// retracts is set if values can leave, so that their rows must be counted.
	retracts bool
	index    *keys.Table
	entries  perSlot[valueEntry]
	sets     perSlot[valueSet]
	// vectors, if listed, has each group's values in order, or nil until they are next asked for.
	listed  bool
	vectors perSlot[any]
}

type valueEntry struct {
	rows           int64
	next, previous int32
}

type valueSet struct{ first, size int32 }

const noEntry = -1

func (g *groups) valueSets(a Aggregation, in input) (*valueSets, *part, error) {
	var err error
	v, p := share(g, stateKey{fmt.Sprint("distinct ", a.Nulls), in.position, -1}, func() *valueSets {
		v := &valueSets{in: in, withNulls: a.Nulls, retracts: g.retracts(), sets: perSlot[valueSet]{empty: valueSet{first: noEntry}}}
		v.index, err = keys.New([]*dtype.Type{dtype.Int, in.Type()})
		return v
	})
	return v, p, err
}

func (v *valueSets) grow(slots int) error {
	if v.listed {
		return errors.Join(v.sets.grow(slots), v.vectors.grow(slots))
	}
	return v.sets.grow(slots)
}

func (v *valueSets) clear(slot int32) {
	if v.listed {
		v.vectors.clear(slot)
	}
}

func (v *valueSets) free() {
	if v.index != nil {
		v.index.Free()
	}
	v.entries.free()
	v.sets.free()
	v.vectors.free()
}

func (v *valueSets) fold(s *vec.Scratch, b *batch) {
	slots, values := vec.Of(dtype.Int, b.slots), b.read(s, v.in.Column)
	slots.NoNulls = true
	if !v.withNulls && (!values.NoNulls || values.Type.IsFloating()) {
		if kept := present(s, values); len(kept) < values.Len() {
			slots, values = vec.Gather(s, slots, kept), vec.Gather(s, values, kept)
		}
	}
	if slots.Len() == 0 {
		return
	}
	if b.sign > 0 {
		v.insert(s, slots, values)
		return
	}
	entries := v.index.Find(s, []vec.Vector{slots, values}, slots.Len())
	for i := 0; i < len(entries) && s.Err() == nil; i++ {
		v.leave(vec.Values[int32](slots)[i], entries[i])
	}
}

// present returns the positions of the values that are neither null nor NaN.
func present(s *vec.Scratch, v vec.Vector) []int32 {
	if v.Dict != nil {
		v = vec.Of(dtype.Int, vec.Values[int32](v))
	}
	positions, floating := vec.Take[int32](s, v.Len())[:0], v.Type.IsFloating()
	for i, code := range encode(s, v, false) {
		if code != nullCode && (code != nanCode || !floating) {
			positions = append(positions, int32(i))
		}
	}
	return positions
}

func (v *valueSets) insert(s *vec.Scratch, slots, values vec.Vector) {
	known, entries := int32(v.index.Slots()), v.index.Insert(s, []vec.Vector{slots, values}, slots.Len())
	if s.Fail(v.entries.grow(v.index.Slots())); s.Err() != nil {
		return
	}
	for i, entry := range entries {
		if v.retracts {
			if v.entries.Values[entry].rows++; v.entries.Values[entry].rows > 1 {
				continue
			}
		} else if entry < known { // entries are then numbered as they appear
			continue
		}
		v.link(vec.Values[int32](slots)[i], entry)
		known++
	}
}

func (v *valueSets) link(slot, entry int32) {
	e := &v.entries.Values[entry]
	set := &v.sets.Values[slot]
	if e.next, e.previous = set.first, noEntry; e.next != noEntry {
		v.entries.Values[e.next].previous = entry
	}
	*set = valueSet{entry, set.size + 1}
	v.clear(slot)
}

func (v *valueSets) leave(slot, entry int32) {
	entries, set := v.entries.Values, &v.sets.Values[slot]
	e := &entries[entry]
	if e.rows--; e.rows > 0 {
		return
	}
	if e.next != noEntry {
		entries[e.next].previous = e.previous
	}
	if e.previous != noEntry {
		entries[e.previous].next = e.next
	} else {
		set.first = e.next
	}
	set.size--
	v.index.Remove(entry)
	v.clear(slot)
}

func (v *valueSets) merge(s *vec.Scratch, later state, into []int32) {
	other := later.(*valueSets)
	s.Fail(eachChunk(s.Ctx, other.index.Slots(), func(s *vec.Scratch, theirs []int32) {
		pairs := other.index.Keys(s, theirs)
		key := []vec.Vector{vec.Gather(s, vec.Of(dtype.Int, into), vec.Values[int32](pairs[0])), pairs[1]}
		if v.insert(s, key[0], key[1]); v.retracts && s.Err() == nil {
			for i, entry := range v.index.Find(s, key, len(theirs)) {
				v.entries.Values[entry].rows += other.entries.Values[theirs[i]].rows - 1
			}
		}
	}))
}
