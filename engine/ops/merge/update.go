package merge

import (
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
)

// changes collects a delta whose keys come input by input.
type changes struct {
	removed, modified, reordered []int64
	columns                      table.ColumnSet
}

// update visits only the inputs that changed.
func (u *union) update(ctx *exec.Context) (d table.Delta, err error) {
	var c changes
	firstNew, listed := u.nextKey, table.Delta{}
	if u.traits.Blink {
		u.forgetRows()
	}
	if u.list != nil {
		listed = u.list.Delta()
	}
	replaced := listed.ModifiedIn(table.ColumnsAt(u.listColumn))
	for gone, i := rowset.Union(listed.Removed, replaced), 0; i < gone.Len(); i++ {
		u.dismiss(u.byPlace[gone.At(i)], &c)
	}
	for _, node := range u.node.Fired() {
		for _, in := range u.byNode[node] {
			if err := u.follow(ctx, in, &c); err != nil {
				return d, err
			}
		}
	}
	for moved, i := rowset.Minus(listed.Reordered, replaced), 0; i < moved.Len(); i++ {
		c.reordered = u.byPlace[moved.At(i)].appendKeys(c.reordered)
	}
	if err := u.admitListed(ctx, rowset.Union(listed.Added, replaced)); err != nil {
		return d, err
	}
	d = table.Delta{Added: rowset.Run(firstNew, int(u.nextKey-firstNew)), Removed: asSet(c.removed), Modified: asSet(c.modified), Columns: c.columns}
	if d.Reordered = rowset.Minus(asSet(c.reordered), d.Added); u.traits.Blink {
		d.Removed = rowset.Run(firstNew-int64(u.rows.Len()), u.rows.Len())
	}
	u.rows.Remove(d.Removed)
	u.rows.Insert(d.Added)
	u.removed = d.Removed
	return d, nil
}

// forgetRows makes a merge of blink tables blink as a whole: a tick of any input ends the rows of all.
func (u *union) forgetRows() {
	for key := u.nextKey - int64(u.rows.Len()); key < u.nextKey; key++ {
		if in := u.inputs[u.origins.Get(key).input]; in.merged.Len() > 0 {
			in.merged.Free()
		}
	}
}

func (u *union) follow(ctx *exec.Context, in *input, c *changes) (err error) {
	d := in.Delta()
	if !u.traits.Blink {
		c.removed = in.translate(c.removed, d.Removed)
		in.merged.Delete(d.Removed)
		c.reordered = in.translate(c.reordered, d.Reordered)
		c.modified, c.columns = in.translate(c.modified, d.Modified), c.columns.Union(d.Columns.Affected(in.sources))
	}
	if u.traits.AppendOnly {
		if d.Added, err = in.Arranged(ctx, d.Added); err != nil {
			return err
		}
	}
	return u.add(ctx, in, d.Added)
}

// translate appends the result's keys for rows of the input.
func (in *input) translate(keys []int64, rows rowset.Keys) []int64 {
	keys = slices.Grow(keys, rows.Len())[:len(keys)+rows.Len()]
	in.merged.Gather(rows, keys[len(keys)-rows.Len():])
	return keys
}

func (in *input) appendKeys(keys []int64) []int64 {
	in.merged.EachPage(func(values []int64) {
		for _, key := range values {
			if key != rowset.NoKey {
				keys = append(keys, key)
			}
		}
	})
	return keys
}

func asSet(keys []int64) rowset.Keys {
	slices.Sort(keys)
	return rowset.Sorted(slices.Compact(keys))
}

func (u *union) admitListed(ctx *exec.Context, places rowset.Keys) error {
	if places.Empty() {
		return nil
	}
	tables, err := table.Cells(ctx, u.list.Columns[u.listColumn], places)
	if err != nil {
		return err
	}
	defer mem.ReleaseAll(tables)
	leave, err := table.Enter(ctx, append(slices.Clip(tables), u.list)...)
	if err != nil {
		return err
	}
	defer leave()
	for i, t := range tables {
		if err := u.admit(ctx, t, places.At(i)); err != nil {
			return err
		}
	}
	return nil
}

// dismiss removes an input's rows. It stays readable until the cycle ends.
func (u *union) dismiss(in *input, c *changes) {
	c.removed, u.left = in.appendKeys(c.removed), append(u.left, in)
	delete(u.byPlace, in.place)
	if node := in.Node(); node != nil {
		if u.byNode[node] = slices.DeleteFunc(u.byNode[node], func(other *input) bool { return other == in }); len(u.byNode[node]) == 0 {
			delete(u.byNode, node)
		}
		u.node.DropParent(node)
	}
}

func (u *union) commit() {
	u.origins.Delete(u.removed)
	for _, in := range u.left {
		u.inputs[in.id], u.freeIDs = nil, append(u.freeIDs, in.id)
		u.free(in)
	}
	u.removed, u.left = rowset.Keys{}, nil
}
