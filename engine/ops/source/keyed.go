package source

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// keyedRows keeps one row per key. A key that was deleted and returns gets a new row, at the end.
type keyedRows struct {
	stored     *table.Stored
	keyColumns []int
	values     table.ColumnSet
	slots      *keys.Table
	bySlot     mem.Array[keyedRow]

	// The keys that the running cycle wrote over or deleted, and the rows that it both added and deleted.
	written, deleted []int64
	fleeting         rowset.Keys
}

type keyedRow struct {
	key int64
	// lastAt is the position of the key's last row in the chunk at hand.
	lastAt int32
}

func newKeyedRows(stored *table.Stored, keyColumns []int, types []*dtype.Type) (*keyedRows, error) {
	slots, err := keys.New(types)
	if err != nil {
		return nil, err
	}
	k := &keyedRows{stored: stored, keyColumns: keyColumns, slots: slots}
	for i := range stored.Stores {
		if !slices.Contains(keyColumns, i) {
			k.values = k.values.Union(table.ColumnsAt(i))
		}
	}
	return k, nil
}

func (k *keyedRows) apply(ctx *exec.Context, batches []batch) (table.Delta, error) {
	first := k.stored.Next
	for _, b := range batches {
		err := scan.Serial(ctx, b.rows, func(s *vec.Scratch, c scan.Chunk) error {
			vectors := column.ReadAll(s, b.columns, c.Keys, column.Current)
			if b.deletes {
				k.delete(s, vectors, c.Keys.Len())
				return nil
			}
			return k.write(s, vectors, c.Keys.Len())
		})
		if err != nil {
			return table.Delta{}, err
		}
	}
	slices.Sort(k.deleted)
	slices.Sort(k.written)
	deleted, written := rowset.Sorted(k.deleted), rowset.Sorted(slices.Compact(k.written))
	k.fleeting = deleted.Slice(deleted.Rank(first), deleted.Len())
	d := table.Delta{
		Added: rowset.Minus(k.stored.Since(first), k.fleeting), Removed: deleted.Slice(0, deleted.Rank(first)),
		Modified: rowset.Minus(written.Slice(0, written.Rank(first)), deleted), Columns: k.values,
	}
	k.stored.Rows.Insert(d.Added)
	k.stored.Rows.Remove(d.Removed)
	return d, nil
}

func (k *keyedRows) write(s *vec.Scratch, vectors []vec.Vector, n int) error {
	key := make([]vec.Vector, len(k.keyColumns))
	for i, position := range k.keyColumns {
		key[i] = vectors[position]
	}
	slots := k.slots.Insert(s, key, n)
	if s.Fail(k.bySlot.Grow(k.slots.Slots(), keyedRow{key: rowset.NoKey})); s.Err() != nil {
		return s.Err()
	}
	first, rows := k.stored.Next, k.bySlot.Values
	for i, slot := range slots {
		if rows[slot].lastAt = int32(i); rows[slot].key == rowset.NoKey {
			rows[slot].key = k.stored.Next
			k.stored.Next++
		}
	}
	added, logged := k.stored.Since(first), len(k.written)
	addFrom, setFrom := vec.Take[int32](s, added.Len()), vec.Take[int32](s, n)[:0]
	for i, slot := range slots {
		if row := rows[slot]; row.key >= first {
			addFrom[row.key-first] = row.lastAt
		} else if row.lastAt == int32(i) {
			k.written, setFrom = append(k.written, row.key), append(setFrom, row.lastAt)
		}
	}
	for i, store := range k.stored.Stores {
		store.Add(s, added, vec.Gather(s, vectors[i], addFrom))
		if k.values.Has(i) {
			store.Set(s, rowset.List(k.written[logged:]), vec.Gather(s, vectors[i], setFrom))
		}
	}
	return nil
}

func (k *keyedRows) delete(s *vec.Scratch, key []vec.Vector, n int) {
	for _, slot := range k.slots.Find(s, key, n) {
		if s.Err() == nil && slot >= 0 && k.bySlot.Values[slot].key != rowset.NoKey {
			k.deleted, k.bySlot.Values[slot].key = append(k.deleted, k.bySlot.Values[slot].key), rowset.NoKey
			k.slots.Remove(slot)
		}
	}
}

func (k *keyedRows) commit() {
	for _, store := range k.stored.Stores {
		store.Commit(k.fleeting)
	}
	k.written, k.deleted, k.fleeting = nil, nil, rowset.Keys{}
}

func (k *keyedRows) free() {
	k.slots.Free()
	k.bySlot.Free()
}
