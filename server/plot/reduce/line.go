package reduce

import (
	"math"
	"slices"
)

const (
	// All the lines of a reducer share this many cells, though each has leastCells. A browser redraws that in 50 ms.
	sharedCells = 24_000
	leastCells  = 128
)

// Lines reduces the columns x and y, which are joined in row order. Each stretch of rows within a pixel's width keeps
// its ends and its extremes, and a missing y breaks the line.
type Lines struct {
	shown Range
	cells int
	lines []line
}

// NewLines returns a reducer that has seen no rows.
func NewLines(view View) *Lines { return &Lines{shown: view.X.orEverything(), cells: 2 * view.Width} }

// stretch is consecutive points of a line.
type stretch struct {
	first, last, low, high, left, right point
	// broken says that a gap comes before it.
	broken bool
}

type line struct {
	// open is the last stretch, which takes the points from cell.Lo up to cell.Hi.
	open   stretch
	cell   Range
	rows   int
	gap    bool
	closed []stretch
	// width is that of a cell, and 0 for as long as all visible points are kept.
	width float64
	// leastRows rises above 0 for a line that goes back and forth, and so enters more cells than there are.
	leastRows int
}

// Add implements Reducer.
func (r *Lines) Add(series []int32, columns [][]float64) {
	r.lines = grown(r.lines, series, func() line { return line{cell: nothing} })
	xs, ys := columns[0][:len(series)], columns[1][:len(series)]
	for i, number := range series {
		l := &r.lines[number]
		p := point{xs[i], ys[i], l.rows}
		if !(p.x >= l.cell.Lo && p.x < l.cell.Hi) || math.IsNaN(p.y) {
			r.leaveCell(l, p)
			continue
		}
		if p.y < l.open.low.y {
			l.open.low = p
		} else if p.y > l.open.high.y {
			l.open.high = p
		}
		l.open.last, l.gap = p, false
		l.rows++
	}
}

func (r *Lines) leaveCell(l *line, p point) {
	if math.IsNaN(p.x) || math.IsNaN(p.y) {
		l.gap = l.gap || !math.IsNaN(p.x)
		return
	}
	next := stretch{p, p, p, p, p, p, l.gap}
	if l.rows == 0 {
		l.open = next
	} else if r.joins(l, &l.open, &next) {
		l.open.extend(&next)
	} else {
		l.closed, l.open = append(l.closed, l.open), next
	}
	if cells := max(min(r.cells, sharedCells/len(r.lines)), leastCells); len(l.closed) > cells+cells/8 {
		r.coarsen(l, cells)
	}
	l.rows, l.gap, l.cell = l.rows+1, false, r.cellOf(l, p.x)
}

// cellOf treats all that lies to one side of the view as one cell.
func (r *Lines) cellOf(l *line, x float64) Range {
	end := math.Nextafter(r.shown.Hi, math.Inf(1))
	switch {
	case x < r.shown.Lo:
		return Range{math.Inf(-1), r.shown.Lo}
	case x >= end:
		return Range{end, math.Inf(1)}
	case l.width == 0:
		return nothing
	}
	start := math.Floor(x/l.width) * l.width
	return Range{max(start, r.shown.Lo), min(start+l.width, end)}
}

func (r *Lines) joins(l *line, a, b *stretch) bool {
	if b.last.row-a.first.row < l.leastRows {
		return true
	}
	cell := r.cellOf(l, a.last.x)
	return b.left.x >= cell.Lo && b.right.x < cell.Hi && b.last.x >= cell.Lo && b.last.x < cell.Hi
}

func (s *stretch) extend(next *stretch) {
	s.last = next.last
	if next.low.y < s.low.y {
		s.low = next.low
	}
	if next.high.y > s.high.y {
		s.high = next.high
	}
	if next.left.x < s.left.x {
		s.left = next.left
	}
	if next.right.x > s.right.x {
		s.right = next.right
	}
}

func (r *Lines) coarsen(l *line, cells int) {
	all, span := append(l.closed, l.open), nothing //nolint:gocritic // closed is replaced below
	for i := range all {
		for _, x := range []float64{all[i].left.x, all[i].right.x} {
			if r.shown.has(x) {
				span = span.with(x)
			}
		}
	}
	if span != nothing {
		l.width = max(l.width, span.cellWidth(cells))
	}
	for all = r.merged(l, all); len(all) > cells+4; all = r.merged(l, all) {
		l.leastRows = max(2, 2*l.leastRows)
	}
	l.closed, l.open = all[:len(all)-1], all[len(all)-1]
}

func (r *Lines) merged(l *line, all []stretch) []stretch {
	kept := all[:1]
	for i := 1; i < len(all); i++ {
		if last := &kept[len(kept)-1]; r.joins(l, last, &all[i]) {
			last.extend(&all[i])
		} else {
			kept = append(kept, all[i])
		}
	}
	return kept
}

// Series implements Reducer. A gap is a point whose y is NaN.
func (r *Lines) Series(number int) [][]float64 {
	if number >= len(r.lines) || r.lines[number].rows == 0 {
		return columnsOf(nil)
	}
	l := &r.lines[number]
	all := append(l.closed, l.open) //nolint:gocritic // the spare room of closed is free
	points := make([]point, 0, 2*len(all))
	for i := range all {
		s, start := &all[i], len(points)
		if s.broken && i > 0 {
			points, start = append(points, point{s.first.x, math.NaN(), 0}), start+1
		}
		hidden := s.right.x < r.shown.Lo || s.left.x > r.shown.Hi
		if !hidden {
			points = append(points, s.low, s.high)
		}
		if !hidden && l.leastRows > 0 {
			points = append(points, s.left, s.right)
		}
		// Between neighbouring cells the ends add nothing that the eye could see.
		if i == 0 && !hidden || i > 0 && (hidden || s.broken || !r.near(l, all[i-1].last, s.first)) {
			points = append(points, s.first)
		}
		if last := i == len(all)-1; last && !hidden || !last && (hidden || all[i+1].broken || !r.near(l, s.last, all[i+1].first)) {
			points = append(points, s.last)
		}
		slices.SortFunc(points[start:], func(a, b point) int { return a.row - b.row })
		points = points[:start+len(slices.Compact(points[start:]))]
	}
	return columnsOf(points)
}

func (r *Lines) near(l *line, a, b point) bool {
	return math.Abs(b.x-a.x) < l.width && r.shown.has(a.x) && r.shown.has(b.x)
}
