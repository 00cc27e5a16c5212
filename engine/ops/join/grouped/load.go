package grouped

import (
	"math"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/order"
	"deephavengo/engine/prefetch"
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
		all, err := scan.Keys(ctx, rows, 0, rows.Len())
		if err != nil {
			return err
		}
		listed = rowset.List(all)
	}
	byStamp, err := sorting.Sort(ctx, []sorting.Key{{Column: r.stamp}}, listed)
	defer byStamp.Free()
	if err == nil {
		_, err = r.distribute(ctx, rowset.List(byStamp.Values))
	}
	return err
}

// distribute is a counting sort by slot, in which each worker has a stripe of the rows. It reports whether each
// bucket's codes ascend.
func (r *Rows) distribute(ctx *exec.Context, rows rowset.Sequence) (sorted bool, err error) {
	slots, err := r.slots.Assign(ctx, r.key, rows)
	defer slots.Free()
	if err != nil {
		return false, err
	}
	stripes, err := keys.Count(ctx, slots.Values, r.slots.Slots())
	defer stripes.Free()
	if err == nil {
		err = r.cut(ctx, stripes)
	}
	if err != nil {
		return false, err
	}
	entries := r.slabs[0].Values
	err = stripes.Place(ctx, rows, func(s *vec.Scratch, c scan.Chunk, places []int32) {
		codes := vec.Take[uint64](s, len(places))
		r.codes(s, codes, c.Keys, column.Current)
		scatter(entries, places, codes, c.Keys.Values(s))
	})
	if err != nil || r.stamp == nil {
		return true, err
	}
	return r.ascend(ctx)
}

// cut gives each cell its stretch of the loaded entries.
func (r *Rows) cut(ctx *exec.Context, stripes *keys.Stripes) (err error) {
	r.cells.Free()
	if r.cells, err = mem.Make[cell](r.slots.Slots()); err != nil {
		return err
	}
	starts := stripes.Starts.Values
	return scan.Parallel(ctx, rowset.Run(0, len(r.cells.Values)), func(_ *vec.Scratch, c scan.Chunk) error {
		for slot := c.Start; slot < c.End(); slot++ {
			if r.cells.Values[slot] = (cell{}); starts[slot+1] > starts[slot] {
				r.cells.Values[slot] = cell{start: starts[slot], n: starts[slot+1] - starts[slot]}
			}
		}
		return nil
	})
}

func scatter(entries []order.Entry, places []int32, codes []uint64, keys []int64) {
	prefetch.Scattered(entries, places, 0)
	codes, keys = codes[:len(places)], keys[:len(places)]
	for i, at := range places {
		entries[at] = order.Entry{Code: codes[i], Key: keys[i]}
	}
}

// ascend reports whether each bucket's codes do, and if so finds the highest.
func (r *Rows) ascend(ctx *exec.Context) (bool, error) {
	sorted := true
	err := r.eachBucket(ctx, scan.Serial, func(slot int32) {
		entries, last := r.Array(slot), uint64(0)
		for i := 0; i < len(entries) && sorted; i++ {
			sorted, last = entries[i].Code >= last, entries[i].Code
		}
		r.Highest = max(r.Highest, last)
	})
	return sorted, err
}

// plantLong makes trees now of the buckets that a removal could not scan.
func (r *Rows) plantLong(ctx *exec.Context) (err error) {
	if !r.table.Live() {
		return nil
	}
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
