package grouped

import (
	"math"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/sorting"
	"deephavengo/engine/vec"
)

// load fills the buckets. Stamps mostly ascend within each key already, so it sorts only after finding otherwise.
func (r *Rows) load(ctx *exec.Context) (err error) {
	var rows rowset.Sequence = r.table.Rows
	if r.ordered {
		if rows, err = r.table.InOrder(ctx); err != nil {
			return err
		}
	}
	if rows.Len() > math.MaxInt32 {
		return fault.Input("this join takes tables of at most %d rows", math.MaxInt32)
	}
	if _, err = r.addSlab(rows.Len()); err != nil {
		return err
	}
	sorted := false
	if r.stamp == nil || r.Exact() {
		if sorted, err = r.distribute(ctx, rows); err != nil {
			return err
		}
	}
	if !sorted {
		if err := r.sortAndDistribute(ctx, rows); err != nil {
			return err
		}
	}
	return r.plantLong(ctx)
}

func (r *Rows) sortAndDistribute(ctx *exec.Context, rows rowset.Sequence) error {
	listed, isKeys := rows.(rowset.Keys)
	if !isKeys {
		keys, err := scan.Keys(ctx, rows, 0, rows.Len())
		if err != nil {
			return err
		}
		listed = rowset.List(keys)
	}
	byStamp, err := sorting.Sort(ctx, []sorting.Key{{Column: r.stamp}}, listed)
	defer byStamp.Free()
	if err == nil {
		_, err = r.distribute(ctx, rowset.List(byStamp.Values))
	}
	return err
}

// distribute is a counting sort by slot. It reports whether each bucket's codes ascend.
func (r *Rows) distribute(ctx *exec.Context, rows rowset.Sequence) (sorted bool, err error) {
	slots, err := r.slots.Assign(ctx, r.key, rows)
	defer slots.Free()
	if err != nil {
		return false, err
	}
	r.cells.Values = r.cells.Values[:0]
	if err := r.cells.Grow(r.slots.Slots(), cell{}); err != nil {
		return false, err
	}
	cut(r.cells.Values, slots.Values)
	sorted = true
	err = scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		if sorted {
			codes := vec.Take[uint64](s, c.Keys.Len())
			r.codes(s, codes, c.Keys, column.Current)
			r.Highest = max(r.Highest, slices.Max(codes))
			sorted = scatter(r.slabs[0].Values, r.cells.Values, slots.Values[c.Start:c.End()], codes, c.Keys.Values(s))
		}
		return nil
	})
	return sorted, err
}

// cut gives each cell its stretch of the loaded entries, still empty.
func cut(cells []cell, slots []int32) {
	for _, slot := range slots {
		cells[slot].start++
	}
	var start int32
	for i := range cells {
		if n := cells[i].start; n > 0 {
			cells[i].start, start = start, start+n
		}
	}
}

func scatter(entries []order.Entry, cells []cell, slots []int32, codes []uint64, keys []int64) (sorted bool) {
	codes, keys = codes[:len(slots)], keys[:len(slots)]
	for i, slot := range slots {
		c := &cells[slot]
		at := c.start + c.n
		if c.n > 0 && codes[i] < entries[at-1].Code {
			return false
		}
		entries[at] = order.Entry{Code: codes[i], Key: keys[i]}
		c.n++
	}
	return true
}

// plantLong makes trees now of the buckets that a removal could not scan.
func (r *Rows) plantLong(ctx *exec.Context) (err error) {
	inArrays := 0
	for i := 0; i < len(r.cells.Values) && err == nil; i++ {
		if c := &r.cells.Values[i]; c.n <= r.longestArray {
			inArrays += int(c.n)
		} else if err = ctx.Err(); err == nil {
			err = r.plant(c)
		}
	}
	if err != nil || inArrays >= len(r.slabs[0].Values)/2 {
		return err
	}
	// The few arrays that are left must not pin all the loaded entries.
	for i := 0; i < len(r.cells.Values) && err == nil; i++ {
		if c := &r.cells.Values[i]; c.n > 0 {
			err = r.grow(c, c.n)
		}
	}
	r.slabs[0].Free()
	return err
}
