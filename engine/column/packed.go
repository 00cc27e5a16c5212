package column

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// Packed is a static column: one buffer, with a value for each row of a set, in key order.
type Packed struct {
	mem.Ref
	values vec.Vector
	// rows is nil when the keys are the run that starts at first.
	rows  rowset.Set
	first int64
}

// Wrap makes a column with the keys 0 to n-1 of values that never change. Strings must be codes of a frozen
// dictionary. The last release calls free, if it is not nil.
func Wrap(values vec.Vector, free func()) *Packed {
	p := &Packed{values: values}
	p.OnFree(free)
	return p
}

// Adopt is Wrap for an array, which the column then owns.
func Adopt[T any](t *dtype.Type, values mem.Array[T]) *Packed {
	v := vec.Of(t, values.Values)
	v.NoNulls = !HasNulls(v)
	return Wrap(v, values.Free)
}

// KeyBy gives the values the keys of a static set of the same size. Only the column's maker may call it.
func (p *Packed) KeyBy(rows rowset.Set) *Packed {
	keys, isKeys := rows.(rowset.Keys)
	if first, isRun := keys.AsRun(); isKeys && isRun {
		p.rows, p.first = nil, first
	} else {
		p.rows = rows
	}
	return p
}

// Type implements Column.
func (p *Packed) Type() *dtype.Type { return p.values.Type }

// Vector views all values, for as long as the column is retained.
func (p *Packed) Vector() vec.Vector { return p.values }

// Contiguous views the values of rows, if they lie side by side in the buffer.
func (p *Packed) Contiguous(rows rowset.Set) (vec.Vector, bool) {
	n := rows.Len()
	if n == 0 {
		return p.values.Slice(0, 0), true
	}
	return p.between(rows.At(0), rows.At(n-1), n)
}

func (p *Packed) between(first, last int64, n int) (vec.Vector, bool) {
	lo, hi := int(first-p.first), int(last-p.first)+1
	if p.rows != nil {
		lo, hi = p.rows.Rank(first), p.rows.Rank(last)+1
	}
	if hi-lo != n {
		return vec.Vector{}, false
	}
	return p.values.Slice(lo, hi), true
}

// Read implements Column.
func (p *Packed) Read(s *vec.Scratch, keys rowset.Keys, _ When) vec.Vector {
	n := keys.Len()
	if n > 0 && keys.Ascending() {
		if v, ok := p.between(keys.At(0), keys.At(n-1), n); ok {
			return v
		}
	}
	if p.rows == nil {
		return vec.GatherFrom(s, p.values, keys.Values(s), p.first)
	}
	return vec.GatherFrom(s, p.values, rowset.Ranks(s, p.rows, keys), 0)
}
