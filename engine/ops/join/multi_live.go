package join

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// liveMulti keeps a multi-join up to date. A key that leaves all inputs is freed; if it returns, it goes last.
type liveMulti struct {
	*multiJoin
	rows *rowset.Live
	// resultOf has the result's row for each slot, or NoKey.
	resultOf mem.Array[int64]
	nextRow  int64
	// keys has a store for each key column, and indexes one for each input.
	keys, indexes []*column.Store
}

func (j *multiJoin) follow(ctx *exec.Context, plan *table.Plan, parents []*table.Table) (*table.Table, error) {
	l := &liveMulti{multiJoin: j, rows: new(rowset.Live)}
	shape := table.Shape{Rows: l.rows, Names: j.names}
	for _, t := range j.types {
		store := column.NewStore(t)
		l.keys, shape.Columns = append(l.keys, store), append(shape.Columns, mem.Retained(store))
	}
	for _, in := range j.inputs {
		index := column.NewStore(dtype.Long)
		l.indexes, shape.Columns = append(l.indexes, index), in.appendColumns(shape.Columns, index)
	}
	op := table.Operator{Update: l.update, Stores: slices.Concat(l.keys, l.indexes), Close: func() {
		j.free()
		l.resultOf.Free()
	}}
	err := l.resultOf.Grow(j.slots.Slots(), rowset.NoKey)
	if err == nil {
		_, err = l.addRows(ctx, rowset.Run(0, j.slots.Slots()))
	}
	if err != nil {
		op.Release()
		shape.Release()
		return nil, err
	}
	return table.Derive(shape, plan, op, parents...), nil
}

func (l *liveMulti) addRows(ctx *exec.Context, slots rowset.Keys) (rowset.Keys, error) {
	added := rowset.Run(l.nextRow, slots.Len())
	l.nextRow += int64(slots.Len())
	l.rows.Insert(added)
	return added, scan.Serial(ctx, slots, func(s *vec.Scratch, c scan.Chunk) error {
		rows, slots := added.Slice(c.Start, c.End()), slotsOf(s, c.Keys)
		for i, slot := range slots {
			l.resultOf.Values[slot] = rows.At(i)
		}
		for i, values := range l.slots.Keys(s, slots) {
			l.keys[i].Add(s, rows, values)
		}
		for i, in := range l.inputs {
			l.indexes[i].Add(s, rows, vec.Gather(s, vec.Of(dtype.Long, in.rowOf.Values), slots))
		}
		return nil
	})
}

// multiChange is the slots that a cycle touched in one input: those whose row came or went, and those whose row was
// modified.
type multiChange struct{ moved, modified []int64 }

func (l *liveMulti) update(ctx *exec.Context) (d table.Delta, err error) {
	changes := make([]multiChange, len(l.inputs))
	var fresh, modified, removed []int64
	for i, in := range l.inputs {
		if changes[i], err = l.take(ctx, in, &fresh); err != nil {
			return d, err
		}
	}
	first := len(l.keys)
	for i, in := range l.inputs {
		moved := l.existingRows(ascending(changes[i].moved), &removed)
		if err := l.repoint(ctx, i, moved); err != nil {
			return d, err
		}
		if d.Columns = d.Columns.Union(changedColumns(in.Delta().Columns, in.added, first)); len(moved) > 0 {
			d.Columns = d.Columns.Union(table.ColumnRange(first, first+len(in.added)))
		}
		for _, slot := range slices.Concat(moved, l.existingRows(rowset.List(changes[i].modified), &removed)) {
			modified = append(modified, l.resultOf.Values[slot])
		}
		first += len(in.added)
	}
	d.Modified, d.Removed = ascending(modified), ascending(removed)
	l.rows.Remove(d.Removed)
	d.Added, err = l.addRows(ctx, rowset.List(fresh))
	return d, err
}

// take applies an input's delta to its rowOf, and appends the new slots to fresh.
func (l *liveMulti) take(ctx *exec.Context, in *multiInput, fresh *[]int64) (change multiChange, err error) {
	d, key := in.Delta(), in.At(in.key)
	rekeyed := d.ModifiedIn(table.ColumnsAt(in.key...))
	find := func(rows rowset.Keys, when column.When, found *[]int64) error {
		return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
			for _, slot := range l.slots.Find(s, column.ReadAll(s, key, c.Keys, when), c.Keys.Len()) {
				*found = append(*found, int64(slot))
			}
			return nil
		})
	}
	if err := find(rowset.Union(d.Removed, rekeyed), column.Previous, &change.moved); err != nil {
		return change, err
	}
	for _, slot := range change.moved {
		in.rowOf.Values[slot] = rowset.NoKey
	}
	come, err := in.Arranged(ctx, rowset.Union(d.Added, rekeyed))
	if err != nil {
		return change, err
	}
	err = scan.Serial(ctx, come, func(s *vec.Scratch, c scan.Chunk) error {
		slots := l.slots.Insert(s, column.ReadAll(s, key, c.Keys, column.Current), c.Keys.Len())
		if s.Fail(l.resultOf.Grow(l.slots.Slots(), rowset.NoKey)); s.Err() != nil {
			return s.Err()
		}
		for _, slot := range slots {
			if change.moved = append(change.moved, int64(slot)); l.resultOf.Values[slot] == rowset.NoKey {
				l.resultOf.Values[slot], *fresh = awaitsRow, append(*fresh, int64(slot))
			}
		}
		return l.place(s, in, c.Keys, slots)
	})
	if err != nil {
		return change, err
	}
	err = find(d.ModifiedIn(table.ColumnsAt(in.added...)), column.Current, &change.modified)
	return change, err
}

// awaitsRow marks a slot that is new in this cycle.
const awaitsRow int64 = -2

// existingRows returns those of the slots that had a row and keep it. It frees the ones that no input has any more,
// and appends their rows to removed.
func (l *liveMulti) existingRows(slots rowset.Keys, removed *[]int64) (kept []int64) {
	for i := range slots.Len() {
		slot := slots.At(i)
		switch row := l.resultOf.Values[slot]; {
		case row < 0:
		case slices.ContainsFunc(l.inputs, func(in *multiInput) bool { return in.rowOf.Values[slot] != rowset.NoKey }):
			kept = append(kept, slot)
		default:
			l.resultOf.Values[slot], *removed = rowset.NoKey, append(*removed, row)
			l.slots.Remove(int32(slot))
		}
	}
	return kept
}

func (l *liveMulti) repoint(ctx *exec.Context, input int, slots []int64) error {
	return scan.Serial(ctx, rowset.List(slots), func(s *vec.Scratch, c scan.Chunk) error {
		rows := vec.GatherFrom(s, vec.Of(dtype.Long, l.resultOf.Values), c.Keys.Values(s), 0)
		targets := vec.GatherFrom(s, vec.Of(dtype.Long, l.inputs[input].rowOf.Values), c.Keys.Values(s), 0)
		l.indexes[input].Set(s, rowset.List(vec.Values[int64](rows)), targets)
		return nil
	})
}
