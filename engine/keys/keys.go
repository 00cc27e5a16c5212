// Package keys gives each distinct key a dense slot, by which keyed operators index their state. Null is a key like
// any other, all NaNs are one key, and -0.0 is 0.0. A key keeps its slot until it is removed.
package keys

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// Absent is the slot of a key that is not in the table.
const Absent int32 = -1

// Table maps keys of one or more columns to slots. It has one writer, and any number of readers while nobody writes.
type Table struct {
	index
	// Exactly one of these turns keys into the index's words.
	text   *textKeys
	packed *packedKeys
}

// New returns an empty table for keys of these types. With no types, all rows have one key.
func New(types []*dtype.Type) (*Table, error) {
	t := new(Table)
	if len(types) == 1 && !types[0].Kind.Fixed() {
		t.text, t.hash.width = &textKeys{typ: types[0]}, textWords
		return t, nil
	}
	var err error
	if t.packed, err = newPackedKeys(types); err != nil {
		return nil, err
	}
	t.hash.width, t.grid.paired = min(t.packed.width, textWords), len(types) > 1
	return t, nil
}

// Reserve makes room for n keys in an empty table, which then need not grow.
func (t *Table) Reserve(ctx *exec.Context, n int) error { return t.hash.reserve(ctx, n) }

// ExpectRows says how many rows are about to be resolved. The slots of a large dictionary's codes are remembered if the
// rows are several times as many. It counts as writing.
func (t *Table) ExpectRows(n int) {
	if t.text != nil {
		t.text.codes.expectedRows = max(t.text.codes.expectedRows, n)
		return
	}
	for i := range t.packed.fields {
		if inner := t.packed.fields[i].inner; inner != nil {
			inner.ExpectRows(n)
		}
	}
}

// Insert returns the slot of each of n rows. New keys get slots in order of first appearance, freed ones first.
// The result lives in s and may be written to. After a failure, which goes to s, the table can only be freed.
func (t *Table) Insert(s *vec.Scratch, key []vec.Vector, n int) []int32 {
	slots := vec.Take[int32](s, n)
	t.resolve(s, key, slots, true)
	return slots
}

// Find is Insert that gives Absent for a new key.
func (t *Table) Find(s *vec.Scratch, key []vec.Vector, n int) []int32 {
	slots := vec.Take[int32](s, n)
	t.resolve(s, key, slots, false)
	return slots
}

func (t *Table) resolve(s *vec.Scratch, key []vec.Vector, slots []int32, insert bool) {
	if len(slots) > 0 && s.Err() == nil {
		mark := s.Mark()
		if t.text != nil {
			t.text.resolve(s, &t.index, key[0], slots, insert)
		} else {
			t.packed.resolve(s, &t.index, key, slots, insert)
		}
		s.Rewind(mark)
	}
	switch {
	case s.Err() == nil:
	case insert:
		clear(slots)
	default:
		mem.Fill(slots, Absent)
	}
}

// Remove frees a slot that is in use, and its key.
func (t *Table) Remove(slot int32) {
	if t.text != nil {
		t.text.forget(slot)
	} else {
		t.packed.forget(t.packed.stored(&t.index, slot))
	}
	t.remove(slot)
}

// Len is the number of keys.
func (t *Table) Len() int { return t.slots - len(t.freed.Values) }

// Slots is one more than the highest slot that was ever given.
func (t *Table) Slots() int { return t.slots }

// Keys returns the keys of slots that are in use, one vector per column. They live in s.
func (t *Table) Keys(s *vec.Scratch, slots []int32) []vec.Vector {
	if t.text != nil {
		return []vec.Vector{t.text.keys(s, &t.index, slots)}
	}
	return t.packed.keys(s, &t.index, slots)
}

// Free returns the memory. The table must not be used afterwards.
func (t *Table) Free() {
	t.free()
	if t.text != nil {
		t.text.objects.Free()
	} else {
		t.packed.free()
	}
}
