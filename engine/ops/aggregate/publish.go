package aggregate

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

// result is the rows and stores of a live result.
type result struct {
	rows rowset.Live
	// stores has the keys' stores, and then those of the feeds.
	stores []*column.Store
	feeds  []*feed

	// What the running cycle did.
	come, stay groupList
	gone       []int64
	modified   []int64
}

// feed fills one store. That is an output, or the picked rows through which several outputs read the parent.
type feed struct {
	output
	store *column.Store
	// columns are the result's columns that change with the store.
	columns table.ColumnSet
	// shown pairs the parent's columns that picked rows show with the result's.
	shown []shownColumn
}

type shownColumn struct {
	source int
	result table.ColumnSet
}

func (l *live) makeShape() table.Shape {
	shape := table.Shape{Rows: &l.rows, Names: l.names()}
	for _, c := range l.keyColumns {
		shape.Columns = append(shape.Columns, mem.Retained(l.newStore(c.Type())))
	}
	indexes := map[picker]*feed{}
	for _, out := range l.outputs {
		at := table.ColumnsAt(len(shape.Columns))
		if out.picker == nil || l.parent.Blink {
			f := &feed{output: out, store: l.newStore(out.typ), columns: at}
			l.feeds, shape.Columns = append(l.feeds, f), append(shape.Columns, mem.Retained(f.store))
			continue
		}
		f := indexes[out.picker]
		if f == nil {
			f = &feed{output: output{from: out.from, read: pickedRows(out.picker)}, store: l.newStore(dtype.Long)}
			indexes[out.picker], l.feeds = f, append(l.feeds, f)
		}
		f.columns, f.shown = f.columns.Union(at), append(f.shown, shownColumn{out.source, at})
		l.watched = l.watched.Union(table.ColumnsAt(out.source))
		shape.Columns = append(shape.Columns, column.Redirect(f.store, l.parent.Columns[out.source]))
	}
	if !l.retracts() && len(l.outputs) == 0 || l.onlyFirsts() {
		shape.Traits = table.Appending
	}
	return shape
}

// onlyFirsts reports whether a group's row never changes once it is there.
func (l *live) onlyFirsts() bool {
	return l.appends() && !l.preserveEmpty &&
		!slices.ContainsFunc(l.aggregations, func(a Aggregation) bool { return a.Kind != "first" })
}

func (l *live) newStore(t *dtype.Type) *column.Store {
	l.stores = append(l.stores, column.NewStore(t))
	return l.stores[len(l.stores)-1]
}

// pickedRows reads a picker as a column for column.Redirect.
func pickedRows(p picker) func(*vec.Scratch, []int32) vec.Vector {
	return func(s *vec.Scratch, slots []int32) vec.Vector { return vec.Of(dtype.Long, p.picked(s, slots)) }
}

// publish writes the touched groups to the stores.
func (l *live) publish(ctx *exec.Context) (d table.Delta, err error) {
	l.classify()
	d.Added, d.Removed = rowset.Sorted(l.come.rows), rowset.Sorted(l.gone)
	err = scan.Serial(ctx, d.Added, func(s *vec.Scratch, c scan.Chunk) error {
		l.addRows(s, c.Keys, l.come.slots[c.Start:c.End()])
		return nil
	})
	if err != nil {
		return d, err
	}
	l.modified = l.modified[:0]
	err = scan.Serial(ctx, rowset.Sorted(l.stay.rows), func(s *vec.Scratch, c scan.Chunk) error {
		d.Columns = d.Columns.Union(l.modifyRows(s, c.Keys, l.stay.slots[c.Start:c.End()]))
		return nil
	})
	d.Modified = rowset.Sorted(l.modified)
	for _, p := range l.parts {
		if picks, ok := p.state.(*choice); ok && l.parent.Blink {
			picks.forget(l.come.slots)
			picks.forget(l.stay.slots)
		}
	}
	l.rows.Remove(d.Removed)
	l.rows.Insert(d.Added)
	return d, err
}

func (l *live) addRows(s *vec.Scratch, rows rowset.Keys, slots []int32) {
	for i, key := range l.keysOf(s, slots) {
		l.stores[i].Add(s, rows, key)
	}
	for _, f := range l.feeds {
		if f.picker == nil {
			f.store.Add(s, rows, f.read(s, slots))
		} else {
			f.store.Add(s, rows, l.parent.Columns[f.source].Read(s, rowset.List(f.picker.picked(s, slots)), column.Current))
		}
	}
}

// modifyRows stores the values that differ, so that a group whose results are as before is not reported.
func (l *live) modifyRows(s *vec.Scratch, rows rowset.Keys, slots []int32) (columns table.ColumnSet) {
	changed := vec.Take[bool](s, len(slots))
	clear(changed)
	for _, f := range l.feeds {
		if f.from == nil || f.from.dirty {
			positions, values := l.changes(s, f, rows, slots)
			if len(positions) > 0 && s.Err() == nil {
				columns = columns.Union(f.columns)
				f.store.Set(s, pick(s, rows, positions), values)
			}
			for _, at := range positions {
				changed[at] = true
			}
		}
		if len(f.shown) > 0 && s.Err() == nil {
			columns = columns.Union(l.modifiedThrough(s, f, slots, changed))
		}
	}
	for i, row := range rows.Values(s) {
		if changed[i] {
			l.modified = append(l.modified, row)
		}
	}
	return columns
}

func pick(s *vec.Scratch, rows rowset.Keys, positions []int32) rowset.Keys {
	if len(positions) == rows.Len() {
		return rows
	}
	return rows.Pick(s, positions)
}

// changes returns the positions of the groups for which a feed has new values, and those values.
func (l *live) changes(s *vec.Scratch, f *feed, rows rowset.Keys, slots []int32) ([]int32, vec.Vector) {
	if f.picker != nil {
		// The values of a blink table are copied, and its picks last one cycle: any that is there is new.
		positions, picked := vec.Take[int32](s, len(slots))[:0], f.picker.picked(s, slots)
		for i, row := range picked {
			if row != rowset.NoKey {
				picked[len(positions)], positions = row, append(positions, int32(i))
			}
		}
		return positions, l.parent.Columns[f.source].Read(s, rowset.List(picked[:len(positions)]), column.Current)
	}
	values := f.read(s, slots)
	if s.Err() != nil {
		return nil, values
	}
	positions := differences(s, f.store.Read(s, rows, column.Current), values)
	if len(positions) < len(slots) {
		values = vec.Gather(s, values, positions)
	}
	return positions, values
}

// modifiedThrough marks the groups whose picked row was modified in the parent.
func (l *live) modifiedThrough(s *vec.Scratch, f *feed, slots []int32, changed []bool) (columns table.ColumnSet) {
	d := l.parent.Delta()
	for _, shown := range f.shown {
		if d.Columns.Has(shown.source) {
			columns = columns.Union(shown.result)
		}
	}
	if columns.Empty() {
		return columns
	}
	found := false
	for i, row := range vec.Values[int64](f.read(s, slots)) {
		if d.Modified.Contains(row) {
			changed[i], found = true, true
		}
	}
	if !found {
		return table.ColumnSet{}
	}
	return columns
}
