package join

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// joinStatic stores the slot of each left row. It takes over the matcher.
func (b *byKey) joinStatic(ctx *exec.Context, plan *table.Plan, dropUnmatched bool) (*table.Table, error) {
	defer b.free()
	rows := b.left.Rows
	slots, err := mem.Make[int32](rows.Len())
	index := column.Wrap(vec.Of(dtype.Int, slots.Values), slots.Free).KeyBy(rows)
	defer index.Release()
	if err == nil {
		err = scan.Parallel(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
			copy(slots.Values[c.Start:], b.checkedSlots(s, c.Keys))
			return nil
		})
	}
	if err == nil && dropUnmatched && rows.Len() > 0 {
		matched := make([]uint64, kernel.Words(rows.Len()))
		kernel.Compare(kernel.Ge, matched, slots.Values, []int32{0})
		rows, err = rowset.Subset(ctx, rows, matched)
	}
	if err != nil {
		return nil, err
	}
	shape := b.extendBySlot(index)
	shape.Rows = rows
	return table.Static(shape, plan, b.left, b.right), nil
}

// extendBySlot adds to the left's shape the columns of a static right table, read at the slots in index.
// It takes the answers.
func (b *byKey) extendBySlot(index column.Column) table.Shape {
	answers, slotsAreKeys := b.answers, true
	for slot, key := range answers.Values[1:] {
		slotsAreKeys = slotsAreKeys && key == int64(slot)
	}
	keys := column.Wrap(vec.Of(dtype.Long, answers.Values[1:]), answers.Free)
	defer keys.Release()
	b.answers = mem.Array[int64]{}
	shape := b.shareLeft()
	shape.Names = append(shape.Names, b.names...)
	for _, source := range b.right.At(b.added) {
		c := &bySlot{index: mem.Retained(index), slots: rowset.Run(0, b.slots.Slots())}
		if slotsAreKeys {
			c.source = mem.Retained(source)
		} else {
			c.source = column.Redirect(keys, source)
		}
		c.OnFree(func() { mem.ReleaseAll([]column.Column{c.index, c.source}) })
		shape.Columns = append(shape.Columns, c)
	}
	return shape
}

// bySlot is column.Redirect for an index of slots, which is half as wide as one of keys.
type bySlot struct {
	mem.Ref
	index, source column.Column
	slots         rowset.Set
}

func (c *bySlot) Type() *dtype.Type { return c.source.Type() }

func (c *bySlot) Read(s *vec.Scratch, rows rowset.Keys, when column.When) vec.Vector {
	slots := vec.Values[int32](c.index.Read(s, rows, when))
	if packed, isPacked := c.source.(*column.Packed); isPacked {
		if values, ok := packed.Contiguous(c.slots); ok {
			return vec.Gather(s, values, slots)
		}
	}
	keys := vec.Take[int64](s, len(slots))
	for i, slot := range slots {
		keys[i] = max(int64(slot), rowset.NoKey)
	}
	return c.source.Read(s, rowset.List(keys), column.Current)
}

// cheaperThanAnIndex reports whether looking a key up costs about as much as reading a stored match: the right table
// stays in the cache, and few columns repeat the lookup.
func (b *byKey) cheaperThanAnIndex() bool {
	const mostKeys, mostColumns = 1 << 13, 3
	if b.right.Live() || b.mayFail || b.slots.Len() > mostKeys || len(b.added) > mostColumns || len(b.leftKey) != 1 {
		return false
	}
	switch b.leftColumns[0].(type) {
	case *column.Packed, *column.Store:
		return b.leftColumns[0].Type().Kind != dtype.Any
	default:
		return false
	}
}

// lookedUp is an index that finds the slots whenever it is read.
type lookedUp struct {
	mem.Ref
	state
}

func (*lookedUp) Type() *dtype.Type { return dtype.Int }

func (l *lookedUp) Read(s *vec.Scratch, rows rowset.Keys, when column.When) vec.Vector {
	slots := l.leftSlots(s, rows, when)
	if !rows.Ascending() {
		for i, key := range rows.Values(s) {
			slots[i] |= int32(key >> 63) // a missing row must not match the null key
		}
	}
	return vec.Of(dtype.Int, slots)
}

// joinOnRead takes over the matcher.
func (b *byKey) joinOnRead(plan *table.Plan) *table.Table {
	index := &lookedUp{state: state{slots: b.slots, leftColumns: []column.Column{mem.Retained(b.leftColumns[0])}}}
	index.OnFree(func() {
		index.free()
		mem.ReleaseAll(index.leftColumns)
	})
	defer index.Release()
	return followLeft(b.match, b.extendBySlot(index), plan, table.ColumnsAt(b.leftKey...), b.addedColumns())
}
