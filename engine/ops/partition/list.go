package partition

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// holder keeps the tables of a live column alive, a removed one until the cycle ends.
type holder struct {
	byRow   map[int64]*table.Table
	dropped []*table.Table
	kept    graph.Kept
}

func (h *holder) hold(row int64, t *table.Table) {
	if h.byRow == nil {
		h.byRow = map[int64]*table.Table{}
	}
	h.byRow[row] = t
	h.kept.Add(t.Node(), 1)
}

func (h *holder) drop(rows rowset.Keys) {
	for i := range rows.Len() {
		t := h.byRow[rows.At(i)]
		h.dropped = append(h.dropped, t)
		h.kept.Add(t.Node(), -1)
		delete(h.byRow, rows.At(i))
	}
}

func (h *holder) commit() {
	mem.ReleaseAll(h.dropped)
	h.dropped = nil
}

func (h *holder) close() {
	h.commit()
	for _, t := range h.byRow {
		t.Release()
	}
}

// list is the live table of a router's keys and constituents.
type list struct {
	holder
	router  *router
	node    *graph.Node
	rows    *rowset.Live
	stores  []*column.Store // the keys, then the tables
	nextRow int64
}

func startList(ctx *exec.Context, r *router, rows []rowset.Keys, names []string, plan *table.Plan) (*table.Table, error) {
	l := &list{router: r, rows: new(rowset.Live)}
	for _, key := range r.keyColumns {
		l.stores = append(l.stores, column.NewStore(key.Type()))
	}
	l.stores = append(l.stores, column.NewStore(dtype.Table))
	op := table.Operator{Update: l.update, Stores: l.stores, Commit: l.commit, Alone: true, Kept: &l.kept, Close: func() {
		r.list = nil
		l.close()
	}}
	if _, err := l.add(ctx, r.parts, func(p *part) rowset.Keys { return rows[p.slot] }); err != nil {
		op.Release()
		return nil, err
	}
	shape := table.Shape{Rows: l.rows, Names: names, Traits: table.Traits{AddOnly: !r.dropEmpty, AppendOnly: !r.dropEmpty}}
	for _, store := range l.stores {
		shape.Columns = append(shape.Columns, mem.Retained(store))
	}
	result := table.Derive(shape, plan, op, r.self)
	l.node, r.list = result.Node(), l
	return result, nil
}

func (l *list) update(ctx *exec.Context) (d table.Delta, err error) {
	var fresh []*part
	var gone []int64
	for _, p := range l.router.touched {
		if p.row == rowset.NoKey {
			fresh = append(fresh, p)
		} else if l.router.leaves(p) {
			gone = append(gone, p.row)
		}
	}
	slices.Sort(gone)
	d.Removed = rowset.Sorted(gone)
	l.rows.Remove(d.Removed)
	l.drop(d.Removed)
	if err := mem.Check(len(l.byRow)+len(fresh), bytesPerConstituent); err != nil {
		return d, err
	}
	d.Added, err = l.add(ctx, fresh, (*part).gained)
	return d, err
}

// add appends a row, and makes a constituent, for each part.
func (l *list) add(ctx *exec.Context, parts []*part, rowsOf func(*part) rowset.Keys) (rowset.Keys, error) {
	added := rowset.Run(l.nextRow, len(parts))
	l.nextRow += int64(len(parts))
	l.rows.Insert(added)
	return added, scan.Serial(ctx, added, func(s *vec.Scratch, c scan.Chunk) error {
		slots, tables := vec.Take[int32](s, c.Keys.Len()), make([]*table.Table, c.Keys.Len())
		for i, p := range parts[c.Start:c.End()] {
			p.row, slots[i], tables[i] = c.Keys.At(i), p.slot, l.router.constituent(p, rowsOf(p))
			l.hold(p.row, tables[i])
		}
		for i, values := range append(l.router.slots.Keys(s, slots), table.AsCells(tables)) {
			l.stores[i].Add(s, c.Keys, values)
		}
		return nil
	})
}
