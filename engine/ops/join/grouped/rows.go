package grouped

import (
	"cmp"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/sorting"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Layout says how to group a table's rows.
type Layout struct {
	// Key has the positions of the key columns.
	Key []int
	// Stamp has the position of the column that sorts each bucket, if one does.
	Stamp []int
	// Computed, if set, sorts them instead, and Stamp has the columns that it reads.
	Computed column.Column
	// InRowOrder is set when rows with equal stamps must be in row order, as opposed to any order.
	InRowOrder bool
}

// Rows is a table's rows by slot. It borrows the table and the slots.
type Rows struct {
	// Gone and Come are the rows that the cycle takes out and puts in. A row that moves is in both.
	Gone, Come Change
	// Touched has the slots of Gone and Come, once each.
	Touched []int32
	// Highest is at least the code of every row in a bucket.
	Highest uint64

	table   *table.Table
	slots   *keys.Table
	key     []column.Column
	stamp   column.Column
	reads   table.ColumnSet
	ordered bool // the table's own order breaks ties

	storage
	cells        mem.Array[cell]
	forest       *order.Forest
	longestArray int32
	comparing    *vec.Scratch
}

// Change is some rows, with the slot of each.
type Change struct {
	Keys  rowset.Keys
	Slots []int32
	codes []uint64
	when  column.When
}

// New groups the rows of an entered table, and inserts their keys into slots. Free it when done.
func New(ctx *exec.Context, t *table.Table, slots *keys.Table, layout Layout) (*Rows, error) {
	r := &Rows{
		table: t, slots: slots, key: t.At(layout.Key), ordered: layout.InRowOrder && t.Order != nil, longestArray: mostScanned,
		reads: table.ColumnsAt(layout.Key...).Union(table.ColumnsAt(layout.Stamp...)), forest: order.NewForest(cmp.Compare[int64]),
	}
	r.Gone.when = column.Previous
	if t.AddOnly || t.Blink {
		r.longestArray = 1 << 28
	}
	var err error
	if r.ordered && t.Live() {
		r.forest.Tie, err = t.Order.Comparator(ctx)
	}
	if layout.Computed != nil {
		r.sortBy(layout.Computed)
	} else if len(layout.Stamp) > 0 {
		r.sortBy(t.Columns[layout.Stamp[0]])
	}
	if err == nil {
		err = r.load(ctx)
	}
	if err != nil {
		r.Free()
		return nil, err
	}
	return r, nil
}

// Free returns the memory. A nil Rows has none.
func (r *Rows) Free() {
	if r == nil {
		return
	}
	r.cells.Free()
	r.free()
	r.forest.Free()
}

// Find returns the slots of rows of the table.
func (r *Rows) Find(s *vec.Scratch, rows rowset.Keys, when column.When) []int32 {
	return r.slots.Find(s, column.ReadAll(s, r.key, rows, when), rows.Len())
}

// Prepare works out Gone, Come and Touched from the table's delta, and inserts the new keys. No bucket changes.
func (r *Rows) Prepare(ctx *exec.Context) error {
	d := r.table.Delta()
	moved := d.ModifiedIn(r.reads)
	if r.ordered {
		moved = rowset.Union(moved, d.Reordered)
	}
	r.Touched = r.Touched[:0]
	if err := r.describe(ctx, &r.Gone, rowset.Union(d.Removed, moved)); err != nil {
		return err
	}
	return r.describe(ctx, &r.Come, rowset.Union(d.Added, moved))
}

func (r *Rows) describe(ctx *exec.Context, c *Change, rows rowset.Keys) error {
	c.Keys, c.Slots, c.codes = rows, Resized(c.Slots, rows.Len()), Resized(c.codes, rows.Len())
	err := scan.Serial(ctx, rows, func(s *vec.Scratch, chunk scan.Chunk) error {
		copy(c.Slots[chunk.Start:], r.slots.Insert(s, column.ReadAll(s, r.key, chunk.Keys, c.when), chunk.Keys.Len()))
		r.codes(s, c.codes[chunk.Start:chunk.End()], chunk.Keys, c.when)
		return nil
	})
	if err == nil {
		err = r.cells.Grow(r.slots.Slots(), cell{})
	}
	if err != nil {
		return err
	}
	for _, slot := range c.Slots {
		if at := &r.cells.Values[slot]; !at.touched {
			at.touched, r.Touched = true, append(r.Touched, slot)
		}
	}
	return nil
}

// Resized returns n values with arbitrary contents. It reuses the buffer, unless one large cycle would pin it.
func Resized[T any](buffer []T, n int) []T {
	const alwaysKept = 4096
	if n > cap(buffer) || cap(buffer) > 8*n+alwaysKept {
		return make([]T, n, n+n/4)
	}
	return buffer[:n]
}

func (r *Rows) codes(s *vec.Scratch, codes []uint64, rows rowset.Keys, when column.When) {
	switch {
	case r.stamp != nil:
		sorting.Codes(s, codes, r.stamp.Read(s, rows, when))
	case r.ordered:
		clear(codes)
	default:
		for i := range codes {
			codes[i] = uint64(rows.At(i))
		}
	}
}

// Apply moves the rows that Prepare found.
func (r *Rows) Apply(ctx *exec.Context) error {
	if err := r.ApplyGone(ctx); err != nil {
		return err
	}
	return r.ApplyCome(ctx)
}

// ApplyGone is the first half of Apply.
func (r *Rows) ApplyGone(ctx *exec.Context) error {
	return scan.Serial(ctx, r.Gone.Keys, func(s *vec.Scratch, c scan.Chunk) error {
		for i, key := range c.Keys.Values(s) {
			if err := r.remove(r.Gone.Slots[c.Start+i], key); err != nil {
				return err
			}
		}
		return nil
	})
}

// ApplyCome is the second half of Apply.
func (r *Rows) ApplyCome(ctx *exec.Context) error {
	return scan.Serial(ctx, r.Come.Keys, func(s *vec.Scratch, c scan.Chunk) error {
		r.comparing = s
		slots, codes, keys := r.Come.Slots[c.Start:c.End()], r.Come.codes[c.Start:c.End()], c.Keys.Values(s)
		r.Highest = max(r.Highest, slices.Max(codes))
		for i := r.appendAll(slots, codes, keys); i < len(slots); i += 1 + r.appendAll(slots[i+1:], codes[i+1:], keys[i+1:]) {
			if err := r.insert(slots[i], order.Entry{Code: codes[i], Key: keys[i]}); err != nil {
				return err
			}
		}
		return nil
	})
}

// appendAll adds rows for as long as each goes at the end of an array that has room, and returns how many did.
func (r *Rows) appendAll(slots []int32, codes []uint64, keys []int64) int {
	cells, slabs, codes, keys := r.cells.Values, r.slabs, codes[:len(slots)], keys[:len(slots)]
	for i, slot := range slots {
		c := &cells[slot]
		if c.n >= min(c.capacity(), r.longestArray) {
			return i
		}
		last := slabs[c.slab].Values[c.start+c.n-1:][:2]
		if last[0].Code >= codes[i] {
			return i
		}
		last[1] = order.Entry{Code: codes[i], Key: keys[i]}
		c.n++
	}
	return len(slots)
}
