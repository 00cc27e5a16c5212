package table

import "deephavengo/engine/rowset"

// Delta is what one cycle did to a table. Its keys ascend and stay valid until the cycle ends, so they do not live in
// a scratch. Added and Removed share no key with each other or with the rest.
type Delta struct {
	Added, Removed rowset.Keys
	// Modified has the rows whose values may have changed, in the columns of Columns only.
	Modified rowset.Keys
	// Reordered has the rows that may have moved. All other rows keep their order among themselves.
	Reordered rowset.Keys
	Columns   ColumnSet
}

// Size is the number of changes.
func (d Delta) Size() int {
	return d.Added.Len() + d.Removed.Len() + d.Modified.Len() + d.Reordered.Len()
}

// ModifiedIn returns Modified if any of the columns changed, else nothing.
func (d Delta) ModifiedIn(columns ColumnSet) rowset.Keys {
	if d.Columns.Intersects(columns) {
		return d.Modified
	}
	return rowset.Keys{}
}

// ColumnSet is an immutable set of column positions. Its zero value is empty.
type ColumnSet struct {
	low  uint64
	high []uint64
}

// ColumnsAt returns the set of the positions.
func ColumnsAt(positions ...int) ColumnSet {
	var set ColumnSet
	for _, position := range positions {
		if position < 64 {
			set.low |= 1 << position
			continue
		}
		for len(set.high) < position/64 {
			set.high = append(set.high, 0)
		}
		set.high[position/64-1] |= 1 << (position % 64)
	}
	return set
}

// ColumnRange returns the set of the positions from lo up to hi.
func ColumnRange(lo, hi int) ColumnSet {
	positions := make([]int, hi-lo)
	for i := range positions {
		positions[i] = lo + i
	}
	return ColumnsAt(positions...)
}

// Has reports whether the position is in the set.
func (c ColumnSet) Has(position int) bool {
	if position < 64 {
		return c.low>>position&1 != 0
	}
	return position/64 <= len(c.high) && c.high[position/64-1]>>(position%64)&1 != 0
}

// Empty reports whether the set has no column.
func (c ColumnSet) Empty() bool { return c.low == 0 && len(c.high) == 0 }

// Intersects reports whether the sets share a column.
func (c ColumnSet) Intersects(other ColumnSet) bool {
	for i := range min(len(c.high), len(other.high)) {
		if c.high[i]&other.high[i] != 0 {
			return true
		}
	}
	return c.low&other.low != 0
}

// Union returns the columns in either set.
func (c ColumnSet) Union(other ColumnSet) ColumnSet {
	if len(c.high) < len(other.high) {
		c, other = other, c
	}
	c.low |= other.low
	if len(other.high) > 0 {
		c.high = append([]uint64(nil), c.high...)
		for i, word := range other.high {
			c.high[i] |= word
		}
	}
	return c
}

// Affected returns the positions i for which inputs[i], the columns that a result's column i depends on, meets c.
func (c ColumnSet) Affected(inputs []ColumnSet) ColumnSet {
	if c.Empty() {
		return c
	}
	positions := make([]int, 0, 64)
	for i, columns := range inputs {
		if c.Intersects(columns) {
			positions = append(positions, i)
		}
	}
	return ColumnsAt(positions...)
}
