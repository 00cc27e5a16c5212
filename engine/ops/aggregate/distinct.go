package aggregate

import (
	"errors"
	"fmt"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/keys"
	"deephavengo/engine/vec"
)

// valueSets has the distinct values of each group. Every pair of a slot and a value has an entry in a key table, and
// the entries of a group are linked.
type valueSets struct {
	in        input
	withNulls bool
	index     *keys.Table
	entries   perSlot[valueEntry]
	sets      perSlot[valueSet]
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
		v := &valueSets{in: in, withNulls: a.Nulls, sets: perSlot[valueSet]{empty: valueSet{first: noEntry}}}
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
	owners := vec.Values[int32](slots)
	if b.sign > 0 {
		for i, entry := range v.insert(s, slots, values) {
			v.enter(owners[i], entry, 1)
		}
		return
	}
	entries := v.index.Find(s, []vec.Vector{slots, values}, slots.Len())
	for i := 0; i < len(entries) && s.Err() == nil; i++ {
		v.leave(owners[i], entries[i])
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

func (v *valueSets) insert(s *vec.Scratch, slots, values vec.Vector) []int32 {
	entries := v.index.Insert(s, []vec.Vector{slots, values}, slots.Len())
	if s.Fail(v.entries.grow(v.index.Slots())); s.Err() != nil {
		return nil
	}
	return entries
}

func (v *valueSets) enter(slot, entry int32, rows int64) {
	e := &v.entries.Values[entry]
	if e.rows += rows; e.rows > rows {
		return
	}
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
		slots := vec.Gather(s, vec.Of(dtype.Int, into), vec.Values[int32](pairs[0]))
		for i, entry := range v.insert(s, slots, pairs[1]) {
			v.enter(vec.Values[int32](slots)[i], entry, other.entries.Values[theirs[i]].rows)
		}
	}))
}

func planCountDistinct(g *groups, a Aggregation, in input) (output, error) {
	v, p, err := g.valueSets(a, in)
	return output{typ: dtype.Long, from: p, read: func(s *vec.Scratch, slots []int32) vec.Vector {
		counts := vec.Take[int64](s, len(slots))
		for i, slot := range slots {
			counts[i] = int64(v.sets.Values[slot].size)
		}
		return vec.Of(dtype.Long, nullWhereEmpty(counts, counts))
	}}, err
}

func planDistinct(g *groups, a Aggregation, in input) (output, error) {
	v, p, err := g.valueSets(a, in)
	v.listed = true
	t, empty := dtype.VectorOf(in.Type()), any(vec.Make(in.Type(), 0))
	return output{typ: t, from: p, read: func(s *vec.Scratch, slots []int32) vec.Vector {
		cells := vec.Take[any](s, len(slots))
		for i, slot := range slots {
			if cells[i] = v.list(s, slot); g.sizes.Values[slot] == 0 {
				cells[i] = empty
			}
		}
		return vec.Of(t, cells)
	}}, err
}

// list returns a group's values as a cell: in order if their type has one, and otherwise as they came.
func (v *valueSets) list(s *vec.Scratch, slot int32) any {
	set := v.sets.Values[slot]
	if v.vectors.Values[slot] == nil && set.size > 0 {
		defer s.Rewind(s.Mark())
		entries := vec.Take[int32](s, int(set.size))
		for i, entry := len(entries)-1, set.first; i >= 0; i, entry = i-1, v.entries.Values[entry].next {
			entries[i] = entry
		}
		values := v.index.Keys(s, entries)[1]
		if isOrdered(values.Type) {
			values = sorted(s, values)
		}
		v.vectors.Values[slot] = values.Clone()
	}
	return v.vectors.Values[slot]
}

func planUnique(g *groups, a Aggregation, in input) (output, error) {
	sentinel, err := g.sentinel(a, in)
	if err != nil {
		return output{}, err
	}
	v, p, err := g.valueSets(a, in)
	return output{typ: in.Type(), from: p, read: func(s *vec.Scratch, slots []int32) vec.Vector {
		results := s.Nulls(in.Type(), len(slots))
		positions, entries := vec.Take[int32](s, len(slots))[:0], vec.Take[int32](s, len(slots))[:0]
		for i, slot := range slots {
			if set := v.sets.Values[slot]; set.size == 1 {
				positions, entries = append(positions, int32(i)), append(entries, set.first)
			} else if set.size > 1 {
				results.Set(i, sentinel)
			}
		}
		if len(entries) > 0 {
			vec.Scatter(s, results, v.index.Keys(s, entries)[1], positions)
		}
		return results
	}}, err
}

// sentinel returns what unique gives for several values, as a value of the column's type.
func (g *groups) sentinel(a Aggregation, in input) (any, error) {
	if a.Sentinel == "" {
		return nil, nil
	}
	program, err := formula.Compile(a.Sentinel, formula.Env{Scope: g.env.Scope})
	if err != nil {
		return nil, err
	}
	value, isConstant := program.Constant()
	s := vec.NewScratch(nil)
	defer s.Close()
	if isConstant && (value.Type == in.Type() || isNumber(value.Type) && isNumber(in.Type())) {
		if converted := formula.Convert(s, value, in.Type()); s.Err() == nil {
			return converted.Get(0), nil
		}
	}
	return nil, fault.Input("the non_unique_sentinel is not a value that the column %s, of type %s, can hold", in.name, in.Type())
}
