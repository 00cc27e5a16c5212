package stream

import (
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// backlog is a snapshot that has its source's keys, and notes what changes between two triggers.
type backlog struct {
	*snapshotter
	// written has the source's rows that are new or modified; displaced, the snapshot's that left or moved.
	written, displaced *rowset.Live
	// order is the source's at the last trigger, or nil for key order.
	order *order.Kept
}

func (sn *snapshotter) incremental(ctx *exec.Context, shape *table.Shape, initial bool) (update, error) {
	written, err := rowset.LiveCopy(ctx, sn.source.Rows)
	if err != nil {
		return nil, err
	}
	b := &backlog{snapshotter: sn, written: written, displaced: new(rowset.Live)}
	if sn.source.Order != nil {
		compare, err := sn.source.Order.Comparator(ctx)
		if err != nil {
			return nil, err
		}
		b.order = order.NewKept(sn.stored.Rows, compare)
		shape.Order = b.order
	}
	triggered, err := sn.onTrigger(ctx, initial, b.catchUp)
	return func(ctx *exec.Context) (table.Delta, error) {
		d := sn.source.Delta()
		b.written.Remove(rowset.Intersect(d.Removed, b.written))
		b.written.Insert(rowset.Minus(rowset.Union(d.Added, d.Modified), b.written))
		b.displaced.Insert(rowset.Minus(rowset.Intersect(rowset.Union(d.Removed, d.Reordered), sn.stored.Rows), b.displaced))
		return triggered(ctx)
	}, err
}

func drain(ctx *exec.Context, set *rowset.Live) (rowset.Keys, error) {
	keys, err := scan.Keys(ctx, set, 0, set.Len())
	*set = rowset.Live{}
	return rowset.Sorted(keys), err
}

func (b *backlog) catchUp(ctx *exec.Context) (d table.Delta, err error) {
	written, err := drain(ctx, b.written)
	if err != nil {
		return d, err
	}
	displaced, err := drain(ctx, b.displaced)
	if err != nil {
		return d, err
	}
	rows := b.stored.Rows
	d.Added, d.Modified, d.Removed = rowset.Minus(written, rows), rowset.Intersect(written, rows), rowset.Minus(displaced, b.source.Rows)
	d.Columns = table.ColumnRange(0, len(b.columns))
	rows.Remove(d.Removed)
	rows.Insert(d.Added)
	if b.order != nil {
		d.Reordered = rowset.Minus(displaced, d.Removed)
		placed, err := b.source.Arranged(ctx, rowset.Union(d.Added, d.Reordered))
		if err == nil {
			err = b.order.RemoveAll(displaced)
		}
		if err == nil {
			err = b.order.InsertAll(ctx, placed)
		}
		if err != nil {
			return d, err
		}
	}
	if err := b.copy(ctx, d.Added, (*column.Store).Add); err != nil {
		return d, err
	}
	return d, b.copy(ctx, d.Modified, (*column.Store).Set)
}

func (b *backlog) copy(ctx *exec.Context, rows rowset.Keys, put func(*column.Store, *vec.Scratch, rowset.Keys, vec.Vector)) error {
	return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		for i, store := range b.stored.Stores {
			put(store, s, c.Keys, b.columns[i].Read(s, c.Keys, column.Current))
		}
		return nil
	})
}
