package keys

import (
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

const (
	// serialChunks is the length of a stretch in which most keys are new, so that finding them first is wasted.
	serialChunks  = 8
	chunksPerTask = 4
)

// AssignRange is Assign for the positions from start on, into the caller's slice. It goes by stretches: all workers
// find the keys that are known, then one inserts the rest in order.
func (t *Table) AssignRange(ctx *exec.Context, columns []column.Column, rows rowset.Sequence, start int, slots []int32) error {
	a := assignment{t, columns, rows, start, slots}
	shortest, end := serialChunks*ctx.ChunkRows, start+len(slots)
	for length, mostlyNew := shortest, t.Len() == 0; start < end; {
		hi, before, assign := min(start+length, end), t.Len(), a.findThenInsert
		if mostlyNew || ctx.Workers == 1 || hi-start < shortest {
			assign = a.insert
		}
		if err := assign(ctx, start, hi); err != nil {
			return err
		}
		added := t.Len() - before
		if err := t.expect(ctx, before, hi-start, end-hi); err != nil {
			return err
		}
		// A key that is new in a stretch costs a serial search each time it occurs there.
		if mostlyNew = 2*added > hi-start || added > 0 && mostlyFrom(slots[start-a.first:hi-a.first], int32(before)); 16*added < hi-start {
			length = min(2*length, 32*shortest)
		} else {
			length = max(length/2, shortest)
		}
		start = hi
	}
	return nil
}

// expect makes room for the keys to come, to save growing step by step. If keys are drawn evenly, the share of rows
// whose keys were known is the share of all keys that were.
func (t *Table) expect(ctx *exec.Context, before, rowsDone, rowsLeft int) error {
	const mostGrowth, margin = 32, 1.1
	now := t.Len()
	if t.hash.count < now || now < cachedBuckets || rowsLeft == 0 {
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
}

func (a *assignment) slotsOf(c scan.Chunk) []int32 { return a.slots[c.Start-a.first : c.End()-a.first] }

func (a *assignment) insert(ctx *exec.Context, lo, hi int) error {
	return scan.Range(ctx, a.rows, lo, hi, 0, func(s *vec.Scratch, c scan.Chunk) error {
		a.table.resolve(s, column.ReadAll(s, a.columns, c.Keys, column.Current), a.slotsOf(c), true)
		return nil
	})
}

func (a *assignment) findThenInsert(ctx *exec.Context, lo, hi int) error {
	taskRows := chunksPerTask * ctx.ChunkRows
	incomplete := make([]bool, (hi-lo-1)/ctx.ChunkRows+1)
	err := exec.For(ctx, (hi-lo-1)/taskRows+1, func(ctx *exec.Context, worker, task int) error {
		from := lo + task*taskRows
		return scan.Range(ctx, a.rows, from, min(from+taskRows, hi), worker, func(s *vec.Scratch, c scan.Chunk) error {
			key := column.ReadAll(s, a.columns, c.Keys, column.Current)
			a.table.resolve(s, key, a.slotsOf(c), false)
			incomplete[(c.Start-lo)/ctx.ChunkRows] = anyNegative(a.slotsOf(c))
			return nil
		})
	})
	for chunk := 0; chunk < len(incomplete) && err == nil; chunk++ {
		if from := lo + chunk*ctx.ChunkRows; incomplete[chunk] {
			err = scan.Range(ctx, a.rows, from, min(from+ctx.ChunkRows, hi), 0, a.insertAbsent)
		}
	}
	return err
}

func (a *assignment) insertAbsent(s *vec.Scratch, c scan.Chunk) error {
	slots := a.slotsOf(c)
	absent := negatives(s, slots)
	key := column.ReadAll(s, a.columns, c.Keys.Pick(s, absent), column.Current)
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
