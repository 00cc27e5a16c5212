package partition

import (
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/keys"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// router is the node between a live table and its constituents. It deals each delta out by key, and wakes only
// those that get a share. It holds neither them nor their list, so each lives for as long as somebody needs it.
type router struct {
	*splitter
	dropEmpty bool
	keySet    table.ColumnSet
	sources   []table.ColumnSet // of the constituents' columns
	self      *table.Table
	parts     []*part // by slot
	list      *list   // nil once nobody has it

	touched []*part
	columns table.ColumnSet // modified in the running cycle
}

type part struct {
	slot  int32
	size  int
	table *table.Table // nil before the list has made it, and once it is freed
	row   int64        // in the list

	// The running cycle's share.
	touched                             bool
	added, removed, modified, reordered []int64
	entered, left                       []int64 // by a change of key
}

func newRouter(p *splitter, dropEmpty bool, keySet table.ColumnSet) *router {
	r := &router{splitter: p, dropEmpty: dropEmpty, keySet: keySet}
	for _, position := range p.kept {
		r.sources = append(r.sources, table.ColumnsAt(position))
	}
	return r
}

func (r *router) start(ctx *exec.Context, rows []rowset.Keys, names []string, plan *table.Plan) (*table.Table, error) {
	op := table.Operator{Update: r.update, Commit: r.commit, Close: r.slots.Free}
	r.self = table.Derive(table.Shape{Rows: rowset.Keys{}}, &table.Plan{Label: "routing by key"}, op, r.parent)
	defer r.self.Release()
	r.self.Node().Selective = true
	for slot, own := range rows {
		r.parts = append(r.parts, &part{slot: int32(slot), size: own.Len()})
	}
	return startList(ctx, r, rows, names, plan)
}

func (r *router) node() *graph.Node { return r.self.Node() }

func (r *router) update(ctx *exec.Context) (table.Delta, error) {
	d := r.parent.Delta()
	r.columns = d.Columns.Affected(r.sources)
	rekeyed := d.ModifiedIn(r.keySet)
	if err := r.admitKeys(ctx, rowset.Union(d.Added, rekeyed)); err != nil {
		return d, err
	}
	for _, step := range []struct {
		rows rowset.Keys
		deal func(s *vec.Scratch, rows rowset.Keys)
	}{{d.Removed, r.dealRemoved}, {d.Added, r.dealAdded}, {rowset.Union(d.Modified, d.Reordered), r.dealChanged}} {
		err := scan.Serial(ctx, step.rows, func(s *vec.Scratch, c scan.Chunk) error {
			step.deal(s, c.Keys)
			return nil
		})
		if err != nil {
			return d, err
		}
	}
	r.wake()
	return table.Delta{Added: rowset.Run(0, d.Size())}, nil // only its size is ever looked at
}

// admitKeys makes new keys appear in row order, where that is not the order in which the rows are dealt.
func (r *router) admitKeys(ctx *exec.Context, rows rowset.Keys) error {
	if r.parent.Order == nil && rows.Len() == r.parent.Delta().Added.Len() {
		return nil
	}
	rows, err := r.parent.Arranged(ctx, rows)
	if err != nil {
		return err
	}
	return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		for _, slot := range r.slotsOf(s, c.Keys, column.Current) {
			r.touch(slot)
		}
		return nil
	})
}

// slotsOf returns nothing after a failure. Without a list, a new key has nowhere to go and gets no slot.
func (r *router) slotsOf(s *vec.Scratch, rows rowset.Keys, when column.When) (slots []int32) {
	key := column.ReadAll(s, r.keyColumns, rows, when)
	switch {
	case s.Err() != nil:
	case when == column.Current && r.list != nil:
		slots = r.slots.Insert(s, key, rows.Len())
	default:
		slots = r.slots.Find(s, key, rows.Len())
	}
	if s.Err() != nil {
		return nil
	}
	return slots
}

// touch returns the slot's part, which is one that nobody reads for an absent key.
func (r *router) touch(slot int32) *part {
	if slot == keys.Absent {
		return new(part)
	}
	if int(slot) == len(r.parts) {
		r.parts = append(r.parts, nil)
	}
	p := r.parts[slot]
	if p == nil {
		p = &part{slot: slot, row: rowset.NoKey}
		r.parts[slot] = p
	}
	if !p.touched {
		p.touched, r.touched = true, append(r.touched, p)
	}
	return p
}

func (r *router) dealRemoved(s *vec.Scratch, rows rowset.Keys) {
	for i, slot := range r.slotsOf(s, rows, column.Previous) {
		p := r.touch(slot)
		p.removed = append(p.removed, rows.At(i))
	}
}

func (r *router) dealAdded(s *vec.Scratch, rows rowset.Keys) {
	for i, slot := range r.slotsOf(s, rows, column.Current) {
		p := r.touch(slot)
		p.added = append(p.added, rows.At(i))
	}
}

func (r *router) dealChanged(s *vec.Scratch, rows rowset.Keys) {
	d := r.parent.Delta()
	now := r.slotsOf(s, rows, column.Current)
	before := now
	if d.Columns.Intersects(r.keySet) {
		before = r.slotsOf(s, rows, column.Previous)
	}
	modified, reordered := rowset.Ranks(s, d.Modified, rows), rowset.Ranks(s, d.Reordered, rows)
	for i, slot := range before {
		p, key := r.touch(slot), rows.At(i)
		if now[i] != slot {
			other := r.touch(now[i])
			p.left, other.entered = append(p.left, key), append(other.entered, key)
			continue
		}
		if modified[i] != rowset.NoKey {
			p.modified = append(p.modified, key)
		}
		if reordered[i] != rowset.NoKey {
			p.reordered = append(p.reordered, key)
		}
	}
}

func (r *router) wake() {
	listChanges := false
	for _, p := range r.touched {
		p.size += len(p.added) + len(p.entered) - len(p.removed) - len(p.left)
		listChanges = listChanges || p.row == rowset.NoKey || r.leaves(p)
		if p.table != nil {
			r.node().Choose(p.table.Node())
		}
	}
	if listChanges && r.list != nil {
		r.node().Choose(r.list.node)
	}
}

func (r *router) leaves(p *part) bool { return r.dropEmpty && p.size == 0 }

func (r *router) commit() {
	for _, p := range r.touched {
		if r.leaves(p) {
			r.slots.Remove(p.slot)
			r.parts[p.slot] = nil
		}
		*p = part{slot: p.slot, size: p.size, table: p.table, row: p.row, added: reused(p.added), removed: reused(p.removed)}
	}
	clear(r.touched)
	r.touched = r.touched[:0]
}

// reused keeps a small buffer for the next cycle.
func reused(keys []int64) []int64 {
	const largest = 256
	if cap(keys) > largest {
		return nil
	}
	return keys[:0]
}

func (p *part) gained() rowset.Keys {
	return rowset.Union(rowset.Sorted(p.added), rowset.Sorted(p.entered))
}

// constituent makes a part's table, with the rows that it has now.
func (r *router) constituent(p *part, initial rowset.Keys) *table.Table {
	rows := new(rowset.Live)
	rows.Insert(initial)
	p.table = table.Derive(r.shape(rows), &table.Plan{Label: r.label}, table.Operator{
		Close: func() { p.table = nil },
		Update: func(*exec.Context) (table.Delta, error) {
			d := table.Delta{
				Added: p.gained(), Removed: rowset.Union(rowset.Sorted(p.removed), rowset.Sorted(p.left)),
				Modified: rowset.Sorted(p.modified), Reordered: rowset.Sorted(p.reordered), Columns: r.columns,
			}
			rows.Remove(d.Removed)
			rows.Insert(d.Added)
			return d, nil
		},
	}, r.self)
	return p.table
}
