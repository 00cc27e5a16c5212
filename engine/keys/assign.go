package keys

import (
	"slices"
	"sync"
	"sync/atomic"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// For returns an empty table for the keys that the columns hold.
func For(columns []column.Column) (*Table, error) {
	types := make([]*dtype.Type, len(columns))
	for i, c := range columns {
		types[i] = c.Type()
	}
	return New(types)
}

// Assign is Insert for all the rows of a sequence, on all workers and with the same numbering. It returns the slot
// of each position, in an array that the caller frees.
func (t *Table) Assign(ctx *exec.Context, columns []column.Column, rows rowset.Sequence) (mem.Array[int32], error) {
	slots, err := mem.Make[int32](rows.Len())
	if err == nil {
		err = t.AssignRange(ctx, columns, rows, 0, slots.Values)
	}
	if err != nil {
		slots.Free()
	}
	return slots, err
}

// Lookup is Assign that adds no key, and gives Absent for a new one.
func (t *Table) Lookup(ctx *exec.Context, columns []column.Column, rows rowset.Sequence) (mem.Array[int32], error) {
	slots, err := mem.Make[int32](rows.Len())
	if err == nil {
		err = scan.Parallel(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
			t.resolve(s, column.ReadAll(s, columns, c.Keys, column.Current), slots.Values[c.Start:c.End()], false)
			return nil
		})
	}
	if err != nil {
		slots.Free()
	}
	return slots, err
}

const (
	// serialChunks is the length of a stretch in which many keys are new.
	serialChunks  = 8
	chunksPerTask = 4
	// mostPendingChunks bounds the rows that are inserted at once. Each needs room in the table, though after a calm
	// they are often a few keys in long runs.
	mostPendingChunks = 8 * serialChunks
)

// AssignRange is Assign for the positions from start on, into the caller's slice. It goes by stretches: all workers
// find the keys that are known, and then insert the rest. Keys that are not plain are inserted by one.
func (t *Table) AssignRange(ctx *exec.Context, columns []column.Column, rows rowset.Sequence, start int, slots []int32) error {
	a := assignment{table: t, columns: columns, rows: rows, first: start, slots: slots, pending: pending{index: &t.index}}
	defer a.pending.free()
	t.ExpectRows(len(slots))
	shortest, end := serialChunks*ctx.ChunkRows, start+len(slots)
	for length, serial := shortest, t.Len() == 0; start < end; {
		hi, before, assign := min(start+length, end), t.Len(), a.findThenInsert
		if serial || ctx.Workers == 1 || hi-start < shortest/2 {
			assign = a.insert
		}
		if err := assign(ctx, start, hi); err != nil {
			return err
		}
		added := t.Len() - before
		if err := t.expect(ctx, before, hi-start, end-hi); err != nil {
			return err
		}
		// A key that is new in a stretch is searched for twice each time it occurs there.
		mostlyNew := 4*added > 3*(hi-start) || added > 0 && mostlyFrom(slots[start-a.first:hi-a.first], int32(before))
		byOne := a.insertedByOne || !t.insertsOnAll()
		if serial = mostlyNew && byOne; 16*added < hi-start || !byOne && !mostlyNew && 4*added < hi-start {
			length = min(2*length, 32*shortest)
		} else {
			length = min(max(length/2, shortest, t.Len()/4), 4*shortest)
		}
		start = hi
	}
	return nil
}

// insertsOnAll reports whether plain keys can be pending.
func (t *Table) insertsOnAll() bool { return !t.grid.covers() && len(t.freed.Values) == 0 }

// plainBatch returns some rows' keys. It has no words if the table must store more than the batch, as for objects.
func (t *Table) plainBatch(s *vec.Scratch, key []vec.Vector, rows []int32) batch {
	for i, v := range key {
		key[i] = vec.Gather(s, v, rows)
	}
	switch {
	case t.text == nil:
		return batch{words: t.packed.plainWords(s, key, len(rows))}
	case key[0].Dict != nil:
		return codeBatch(s, key[0].Dict, vec.Values[int32](key[0]))
	case t.text.typ.Kind == dtype.Text:
		return textBatch(s, vec.Values[string](key[0]))
	default:
		return batch{}
	}
}

// expect makes room for the keys to come, to save growing step by step. If keys are drawn evenly, the share of rows
// whose keys were known is the share of all keys that were.
func (t *Table) expect(ctx *exec.Context, before, rowsDone, rowsLeft int) error {
	const mostGrowth, margin = 32, 1.1
	now := t.Len()
	if t.hash.count < now || now < max(cachedBuckets, t.hash.limit/2) || rowsLeft == 0 {
		return nil
	}
	newShare := float64(now-before) / float64(rowsDone)
	all := margin * float64(before+now) / 2 / (1 - newShare)
	expected := int(min(all, float64(now)+newShare*float64(rowsLeft), mostGrowth*float64(now)))
	if expected < 2*t.hash.limit {
		return nil
	}
	if err := t.words.Reserve((expected - now) * t.hash.width); err != nil {
		return err
	}
	return t.hash.reserve(ctx, expected)
}

// mostlyFrom samples whether most slots are at least first, as when rows are sorted by their keys.
func mostlyFrom(slots []int32, first int32) bool {
	const stride = 256
	later := 0
	for i := 0; i < len(slots); i += stride {
		if slots[i] >= first {
			later++
		}
	}
	return 2*later*stride > len(slots)
}

type assignment struct {
	table   *Table
	columns []column.Column
	rows    rowset.Sequence
	first   int
	slots   []int32
	pending pending
	// insertedByOne is set if the last stretch with new keys had some that were not plain.
	insertedByOne bool
	// room is how many more of the stretch's rows may be pending. It is negative if some were refused.
	room atomic.Int64
}

func (a *assignment) slotsOf(c scan.Chunk) []int32 { return a.slots[c.Start-a.first : c.End()-a.first] }

func (a *assignment) insert(ctx *exec.Context, lo, hi int) error {
	return scan.Range(ctx, a.rows, lo, hi, 0, func(s *vec.Scratch, c scan.Chunk) error {
		a.table.resolve(s, column.ReadAll(s, a.columns, c.Keys, column.Current), a.slotsOf(c), true)
		return nil
	})
}

func (a *assignment) findThenInsert(ctx *exec.Context, lo, hi int) error {
	incomplete, plain, err := a.find(ctx, lo, hi)
	if err != nil || !slices.Contains(incomplete, true) {
		return err
	}
	if a.insertedByOne = !plain; plain && a.room.Load() >= 0 {
		return a.insertPending(ctx, a.slots[lo-a.first:hi-a.first])
	}
	for chunk := 0; chunk < len(incomplete) && err == nil; chunk++ {
		if from := lo + chunk*ctx.ChunkRows; incomplete[chunk] {
			err = scan.Range(ctx, a.rows, from, min(from+ctx.ChunkRows, hi), 0, a.insertAbsent)
		}
	}
	return err
}

// find reports which chunks have new keys, and whether all of those are plain. They are then pending, if they had room.
func (a *assignment) find(ctx *exec.Context, lo, hi int) (incomplete []bool, plain bool, err error) {
	incomplete = make([]bool, (hi-lo-1)/ctx.ChunkRows+1)
	var byOne atomic.Bool
	byOne.Store(!a.table.insertsOnAll())
	a.room.Store(int64(mostPendingChunks * ctx.ChunkRows))
	ready := sync.OnceValue(func() error { return a.pending.reset(len(incomplete), ctx.ChunkRows) })
	taskRows := ctx.ChunkRows * min(max(len(incomplete)/(4*ctx.Workers), 1), chunksPerTask)
	err = exec.For(ctx, (hi-lo-1)/taskRows+1, func(ctx *exec.Context, worker, task int) error {
		from := lo + task*taskRows
		return scan.Range(ctx, a.rows, from, min(from+taskRows, hi), worker, func(s *vec.Scratch, c scan.Chunk) error {
			key, chunk := column.ReadAll(s, a.columns, c.Keys, column.Current), (c.Start-lo)/ctx.ChunkRows
			a.table.resolve(s, key, a.slotsOf(c), false)
			absent := negatives(s, a.slotsOf(c))
			if incomplete[chunk] = len(absent) > 0; len(absent) == 0 || byOne.Load() || s.Err() != nil {
				return s.Err()
			}
			if a.room.Add(-int64(len(absent))) < 0 {
				return nil
			}
			if b := a.table.plainBatch(s, key, absent); b.words == nil {
				byOne.Store(true)
			} else if s.Fail(ready()); s.Err() == nil {
				a.pending.set(chunk, absent, b)
			}
			return nil
		})
	})
	return incomplete, !byOne.Load(), err
}

func (a *assignment) insertPending(ctx *exec.Context, slots []int32) error {
	t, before := a.table, len(a.table.words.Values)
	if err := a.pending.insert(ctx, slots); err != nil {
		return err
	}
	if t.text != nil {
		t.text.codes.noteInsert(&t.index)
		return nil
	}
	return t.packed.adopt(t.words.Values[before:])
}

func (a *assignment) insertAbsent(s *vec.Scratch, c scan.Chunk) error {
	slots := a.slotsOf(c)
	absent := negatives(s, slots)
	key := column.ReadAll(s, a.columns, c.Keys.Pick(s, absent), column.Current)
	a.table.mostlyNew = true
	for i, slot := range a.table.Insert(s, key, len(absent)) {
		slots[absent[i]] = slot
	}
	return nil
}

func anyNegative(slots []int32) bool {
	var all int32
	for ; len(slots) >= 4; slots = slots[4:] {
		all |= slots[0] | slots[1] | slots[2] | slots[3]
	}
	for _, slot := range slots {
		all |= slot
	}
	return all < 0
}
