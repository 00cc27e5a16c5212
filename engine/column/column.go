// Package column stores values by row key. A column knows nothing of which rows a table has or of their order, so
// derived tables share columns freely.
package column

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// When chooses between a column's values now and before the running cycle.
type When bool

// Previous may be asked only of rows that existed before the cycle.
const (
	Current  When = false
	Previous When = true
)

// Column is readable from many goroutines at once.
type Column interface {
	mem.Counted
	Type() *dtype.Type
	// Read returns one value per key. Each key is a row of a table that has this column, or rowset.NoKey, which reads
	// as null. The result is valid until the scratch is reset or the column is written.
	Read(s *vec.Scratch, keys rowset.Keys, when When) vec.Vector
}

// ReadAll reads the same keys from each column.
func ReadAll(s *vec.Scratch, columns []Column, keys rowset.Keys, when When) []vec.Vector {
	vectors := make([]vec.Vector, len(columns))
	for i, c := range columns {
		vectors[i] = c.Read(s, keys, when)
	}
	return vectors
}

// Redirected reads a source column at the keys that another column holds.
type Redirected struct {
	mem.Ref
	index, source Column
}

// Redirect retains both columns. index is a long column of source's keys, with NoKey or null for a missing row.
func Redirect(index, source Column) *Redirected {
	r := &Redirected{index: mem.Retained(index), source: mem.Retained(source)}
	r.OnFree(func() {
		index.Release()
		source.Release()
	})
	return r
}

// Type implements Column.
func (r *Redirected) Type() *dtype.Type { return r.source.Type() }

// Read implements Column.
func (r *Redirected) Read(s *vec.Scratch, keys rowset.Keys, when When) vec.Vector {
	return r.source.Read(s, AsKeys(s, r.index.Read(s, keys, when)), when)
}

// AsKeys views a long vector as row keys, with NoKey for null.
func AsKeys(s *vec.Scratch, v vec.Vector) rowset.Keys {
	keys := vec.Values[int64](v)
	if v.NoNulls {
		return rowset.List(keys)
	}
	clamped := vec.Take[int64](s, len(keys))
	for i, key := range keys {
		clamped[i] = max(key, rowset.NoKey)
	}
	return rowset.List(clamped)
}

// SkipMissing is for columns that compute: it calls read on the keys other than NoKey, and puts nulls in between.
func SkipMissing(s *vec.Scratch, keys rowset.Keys, read func(present rowset.Keys) vec.Vector) vec.Vector {
	if keys.Ascending() {
		return read(keys)
	}
	present, sources := vec.Take[int64](s, keys.Len())[:0], vec.Take[int32](s, keys.Len())
	for i, key := range keys.Values(s) {
		sources[i] = -1
		if key != rowset.NoKey {
			sources[i], present = int32(len(present)), append(present, key)
		}
	}
	if len(present) == keys.Len() {
		return read(keys)
	}
	return vec.Gather(s, read(rowset.List(present)), sources)
}
