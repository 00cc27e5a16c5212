package grouped

import (
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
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
	if r.loaded, err = mem.Make[order.Entry](rows.Len()); err != nil {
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
	var cursors mem.Array[cursor]
	defer cursors.Free()
	if err := cursors.Grow(r.slots.Slots(), cursor{}); err != nil {
		return false, err
	}
	if err := r.buckets.Grow(r.slots.Slots(), Bucket{}); err != nil {
		return false, err
	}
	r.cut(slots.Values, cursors.Values)
	sorted = true
	err = scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		if sorted {
			codes := vec.Take[uint64](s, c.Keys.Len())
			r.codes(s, codes, c.Keys, column.Current)
			sorted = scatter(r.loaded.Values, cursors.Values, slots.Values[c.Start:c.End()], codes, c.Keys.Values(s))
		}
		return nil
	})
	return sorted, err
}

type cursor struct {
	next     int
	lastCode uint64
}

// cut gives each bucket its stretch of the loaded entries, and points its cursor at the start.
func (r *Rows) cut(slots []int32, cursors []cursor) {
	for _, slot := range slots {
		cursors[slot].next++
	}
	start := 0
	for slot := range cursors {
		end := start + cursors[slot].next
		r.buckets.Values[slot].array.Values, cursors[slot].next = r.loaded.Values[start:end:end], start
		start = end
	}
}

func scatter(entries []order.Entry, cursors []cursor, slots []int32, codes []uint64, keys []int64) (sorted bool) {
	codes, keys = codes[:len(slots)], keys[:len(slots)]
	for i, slot := range slots {
		c := &cursors[slot]
		if codes[i] < c.lastCode {
			return false
		}
		entries[c.next] = order.Entry{Code: codes[i], Key: keys[i]}
		*c = cursor{c.next + 1, codes[i]}
	}
	return true
}

// plantLong makes trees now of the buckets that a removal could not scan.
func (r *Rows) plantLong(ctx *exec.Context) error {
	inArrays := 0
	for i := range r.buckets.Values {
		b := &r.buckets.Values[i]
		if len(b.array.Values) <= r.longestArray {
			inArrays += len(b.array.Values)
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := r.plant(b); err != nil {
			return err
		}
	}
	if inArrays < len(r.loaded.Values)/2 {
		return r.dropLoaded()
	}
	return nil
}

// dropLoaded gives each array memory of its own.
func (r *Rows) dropLoaded() error {
	for i := range r.buckets.Values {
		var own mem.Array[order.Entry]
		if err := own.Append(r.buckets.Values[i].array.Values...); err != nil {
			return err
		}
		r.buckets.Values[i].array = own
	}
	r.loaded.Free()
	return nil
}
