// Package barrage reads and writes the control messages of Barrage, Deephaven's protocol for ticking tables over
// Arrow Flight, and does arithmetic on the sets of rows in them.
package barrage

import "math"

// Range is the numbers from Lo up to Hi.
type Range struct{ Lo, Hi int64 }

// Ranges is a set of row keys or positions: ascending ranges, none empty and no two touching.
type Ranges []Range

// Span returns the set of the numbers from lo up to hi.
func Span(lo, hi int64) Ranges { return Ranges(nil).With(lo, hi) }

// With appends the numbers from lo up to hi, which are above all others.
func (rs Ranges) With(lo, hi int64) Ranges {
	switch last := len(rs) - 1; {
	case lo >= hi:
		return rs
	case last >= 0 && rs[last].Hi == lo:
		rs[last].Hi = hi
		return rs
	}
	return append(rs, Range{lo, hi})
}

// Count is the size of the set.
func (rs Ranges) Count() (n int64) {
	for _, r := range rs {
		n += r.Hi - r.Lo
	}
	return n
}

// All yields the numbers in order.
func (rs Ranges) All(yield func(int64) bool) {
	for _, r := range rs {
		for n := r.Lo; n < r.Hi; n++ {
			if !yield(n) {
				return
			}
		}
	}
}

// Union returns the numbers in either set.
func (rs Ranges) Union(other Ranges) Ranges {
	return rs.combine(other, func(mine, theirs bool) bool { return mine || theirs })
}

// Minus returns the numbers that are not in other.
func (rs Ranges) Minus(other Ranges) Ranges {
	return rs.combine(other, func(mine, theirs bool) bool { return mine && !theirs })
}

// Intersect returns the numbers in both sets.
func (rs Ranges) Intersect(other Ranges) Ranges {
	return rs.combine(other, func(mine, theirs bool) bool { return mine && theirs })
}

func (rs Ranges) combine(other Ranges, keep func(mine, theirs bool) bool) (result Ranges) {
	for at := int64(0); len(rs)+len(other) > 0; {
		mine, myEdge := rs.edgeAfter(at)
		theirs, theirEdge := other.edgeAfter(at)
		next := min(myEdge, theirEdge)
		if keep(mine, theirs) {
			result = result.With(at, next)
		}
		if at = next; len(rs) > 0 && rs[0].Hi == at {
			rs = rs[1:]
		}
		if len(other) > 0 && other[0].Hi == at {
			other = other[1:]
		}
	}
	return result
}

// edgeAfter says whether the first range has at, and where that next changes.
func (rs Ranges) edgeAfter(at int64) (inside bool, edge int64) {
	switch {
	case len(rs) == 0:
		return false, math.MaxInt64
	case at < rs[0].Lo:
		return false, rs[0].Lo
	}
	return true, rs[0].Hi
}

// Closing returns where the positions go when the rows at gaps are deleted. Those that are gaps themselves go nowhere.
func (rs Ranges) Closing(gaps Ranges) (result Ranges) {
	var closed int64
	for _, r := range rs.Minus(gaps) {
		for ; len(gaps) > 0 && gaps[0].Lo < r.Lo; gaps = gaps[1:] {
			closed += gaps[0].Hi - gaps[0].Lo
		}
		result = result.With(r.Lo-closed, r.Hi-closed)
	}
	return result
}

// Opening returns where the positions go when rows are inserted, so that they end up at gaps.
func (rs Ranges) Opening(gaps Ranges) (result Ranges) {
	var opened int64
	for _, r := range rs {
		for r.Lo < r.Hi {
			for ; len(gaps) > 0 && gaps[0].Lo <= r.Lo+opened; gaps = gaps[1:] {
				opened += gaps[0].Hi - gaps[0].Lo
			}
			end := r.Hi
			if len(gaps) > 0 {
				end = min(end, gaps[0].Lo-opened)
			}
			result, r.Lo = result.With(r.Lo+opened, end+opened), end
		}
	}
	return result
}

// Shift moves the keys of a range by a distance.
type Shift struct {
	Range
	By int64
}

// ShiftsBetween pairs two sets of one size in order, and returns the moves that turn one into the other.
func ShiftsBetween(from, to Ranges) (shifts []Shift) {
	var source, target Range
	for len(from) > 0 || source.Lo < source.Hi {
		if source.Lo == source.Hi {
			source, from = from[0], from[1:]
		}
		if target.Lo == target.Hi {
			target, to = to[0], to[1:]
		}
		n := min(source.Hi-source.Lo, target.Hi-target.Lo)
		if source.Lo != target.Lo {
			shifts = append(shifts, Shift{Range{source.Lo, source.Lo + n}, target.Lo - source.Lo})
		}
		source.Lo, target.Lo = source.Lo+n, target.Lo+n
	}
	return shifts
}
