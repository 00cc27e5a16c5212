package column

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"deephavengo/engine/dtype"
	"deephavengo/engine/paged"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// cells is the part of a store that depends on the Go type of its values.
type cells interface {
	read(s *vec.Scratch, t *dtype.Type, dict *vec.Dictionary, keys rowset.Keys, when When) vec.Vector
	add(keys rowset.Keys, values vec.Vector) error
	set(keys rowset.Keys, values vec.Vector) error
	commit(removed rowset.Keys)
	count() int
	bytes() int64
	free()
}

var newCells = [...]func() cells{
	dtype.Int8: cellsOf[int8], dtype.Uint16: cellsOf[uint16], dtype.Int16: cellsOf[int16], dtype.Int32: cellsOf[int32],
	dtype.Int64: cellsOf[int64], dtype.Float32: cellsOf[float32], dtype.Float64: cellsOf[float64],
	dtype.Text: cellsOf[int32], dtype.Any: cellsOf[any],
}

func cellsOf[T comparable]() cells { return &typedCells[T]{values: paged.New(dtype.Null[T]())} }

type typedCells[T comparable] struct {
	values *paged.Map[T]

	// The undo log. The first reader of previous values sorts it, if the writes did not come in key order.
	undoKeys   []int64
	undoValues []T
	unsorted   atomic.Bool
	sorting    sync.Mutex
}

func (c *typedCells[T]) read(s *vec.Scratch, t *dtype.Type, dict *vec.Dictionary, keys rowset.Keys, when When) vec.Vector {
	var undone rowset.Keys
	if when == Previous {
		undone = c.sortedUndo()
	}
	values, direct := c.values.View(keys)
	if !direct || !undone.Empty() {
		values = vec.Take[T](s, keys.Len())
		c.gather(s, keys, values, undone)
	}
	if dict != nil {
		return vec.OfCodes(dict, any(values).([]int32))
	}
	return vec.Of(t, values)
}

func (c *typedCells[T]) gather(s *vec.Scratch, keys rowset.Keys, values []T, undone rowset.Keys) {
	if undone.Empty() {
		c.values.Gather(keys, values)
		return
	}
	// The rows that a cycle modified are usually read in the order in which they were written.
	if keys.Len() > 0 && keys.Ascending() {
		if lo := undone.Rank(keys.At(0)); lo+len(values) <= undone.Len() && slices.Equal(c.undoKeys[lo:lo+len(values)], keys.Values(s)) {
			copy(values, c.undoValues[lo:])
			return
		}
	}
	for i, at := range rowset.Ranks(s, undone, keys) {
		if at == rowset.NoKey {
			values[i] = c.values.Get(keys.At(i))
		} else {
			values[i] = c.undoValues[at]
		}
	}
}

func (c *typedCells[T]) sortedUndo() rowset.Keys {
	if c.unsorted.Load() {
		c.sorting.Lock()
		defer c.sorting.Unlock()
		if c.unsorted.Load() {
			c.sortUndo()
			c.unsorted.Store(false)
		}
	}
	return rowset.Sorted(c.undoKeys)
}

// sortUndo keeps, of several writes to a key, the value that the first replaced.
func (c *typedCells[T]) sortUndo() {
	type entry struct {
		key   int64
		index int
		value T
	}
	entries := make([]entry, len(c.undoKeys))
	for i, key := range c.undoKeys {
		entries[i] = entry{key, i, c.undoValues[i]}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.key, b.key), a.index-b.index) })
	clear(c.undoValues)
	c.undoKeys, c.undoValues = c.undoKeys[:0], c.undoValues[:0]
	for _, e := range slices.CompactFunc(entries, func(a, b entry) bool { return a.key == b.key }) {
		c.undoKeys, c.undoValues = append(c.undoKeys, e.key), append(c.undoValues, e.value)
	}
}

func (c *typedCells[T]) add(keys rowset.Keys, values vec.Vector) error {
	return c.values.Add(keys, vec.Values[T](values))
}

func (c *typedCells[T]) set(keys rowset.Keys, values vec.Vector) error {
	logged, n := len(c.undoKeys), keys.Len()
	if n == 0 {
		return nil
	}
	if !keys.Ascending() && n > 1 || logged > 0 && keys.At(0) <= c.undoKeys[logged-1] {
		c.unsorted.Store(true)
	}
	c.undoKeys, c.undoValues = keys.AppendTo(c.undoKeys), slices.Grow(c.undoValues, n)[:logged+n]
	c.values.Gather(keys, c.undoValues[logged:])
	return c.values.Set(keys, vec.Values[T](values))
}

func (c *typedCells[T]) commit(removed rowset.Keys) {
	// The log's memory is reused, unless one large cycle would pin it for many small ones.
	const alwaysKept = 1024
	if logged := len(c.undoKeys); cap(c.undoKeys) > 8*logged+alwaysKept {
		c.undoKeys, c.undoValues = nil, nil
	}
	clear(c.undoValues)
	c.undoKeys, c.undoValues = c.undoKeys[:0], c.undoValues[:0]
	c.unsorted.Store(false)
	c.values.Delete(removed)
}

func (c *typedCells[T]) count() int { return c.values.Len() }

func (c *typedCells[T]) bytes() int64 { return c.values.Bytes() }

func (c *typedCells[T]) free() { c.values.Free() }
