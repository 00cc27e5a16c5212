package reduce

import (
	"math"
	"slices"
)

const (
	// All the series of a reducer share this many markers, though each has leastMarkers.
	sharedMarkers = 8000
	leastMarkers  = 200
)

// Scatter reduces the columns x and y to one point in each cell of a grid, and the four outermost points.
type Scatter struct {
	view   View
	clouds []cloud
}

// NewScatter returns a reducer that has seen no rows.
func NewScatter(view View) *Scatter { return &Scatter{view: view} }

type cloud struct {
	points []point
	rows   int
	// spans bound all points, and outermost has those that set them.
	spans     [2]Range
	outermost [4]point
	// taken has a bit for each cell of a grid with room around the points. It is nil while all points are kept.
	taken []uint64
	axes  [2]gridAxis
	// pixels is the least side of a cell.
	pixels float64
}

type gridAxis struct{ scale, first, cells float64 }

// Add implements Reducer.
func (r *Scatter) Add(series []int32, columns [][]float64) {
	r.clouds = grown(r.clouds, series, func() cloud { return cloud{spans: [2]Range{nothing, nothing}, pixels: 1.5} })
	shownX, shownY := r.view.X.orEverything(), r.view.Y.orEverything()
	markers := max(sharedMarkers/max(len(r.clouds), 1), leastMarkers)
	for i, number := range series {
		c := &r.clouds[number]
		p := point{columns[0][i], columns[1][i], c.rows}
		if !shownX.has(p.x) || !shownY.has(p.y) {
			continue
		}
		if c.rows++; !c.spans[0].has(p.x) || !c.spans[1].has(p.y) {
			c.reach(p)
		}
		fresh, inside := c.take(p)
		if fresh {
			c.points = append(c.points, p)
		}
		if !inside || len(c.points) > markers {
			for c.thin(r.view); len(c.points) > markers*7/8; c.thin(r.view) {
				c.pixels *= 1.2
			}
		}
	}
}

func (c *cloud) reach(p point) {
	for axis, value := range []float64{p.x, p.y} {
		if value < c.spans[axis].Lo {
			c.outermost[2*axis] = p
		}
		if value > c.spans[axis].Hi {
			c.outermost[2*axis+1] = p
		}
		c.spans[axis] = c.spans[axis].with(value)
	}
}

// take marks the point's cell, and reports whether it was free.
func (c *cloud) take(p point) (fresh, inside bool) {
	if c.taken == nil {
		return true, true
	}
	x, y := &c.axes[0], &c.axes[1]
	column, row := math.Floor(p.x*x.scale)-x.first, math.Floor(p.y*y.scale)-y.first
	if !(column >= 0 && column < x.cells && row >= 0 && row < y.cells) {
		return true, false
	}
	cell := uint(int(row*x.cells + column))
	word, bit := &c.taken[cell/64], uint64(1)<<(cell%64)
	if *word&bit != 0 {
		return false, true
	}
	*word |= bit
	return true, true
}

// thin lays a new grid over the points.
func (c *cloud) thin(view View) {
	for axis, pixels := range []int{view.Width, view.Height} {
		cells := max(int(float64(pixels)/c.pixels), 2)
		scale := 1 / c.spans[axis].cellWidth(cells)
		c.axes[axis] = gridAxis{scale, math.Floor(c.spans[axis].Lo*scale) - float64(cells/4), float64(cells + cells/2 + 2)}
	}
	c.taken = make([]uint64, int(c.axes[0].cells*c.axes[1].cells)/64+1)
	c.points = slices.DeleteFunc(c.points, func(p point) bool {
		fresh, _ := c.take(p)
		return !fresh
	})
}

// Series implements Reducer.
func (r *Scatter) Series(number int) [][]float64 {
	if number >= len(r.clouds) || r.clouds[number].rows == 0 {
		return columnsOf(nil)
	}
	c := &r.clouds[number]
	points := slices.Clone(c.points)
	for _, p := range c.outermost {
		if !slices.Contains(points, p) {
			points = append(points, p)
		}
	}
	return columnsOf(points)
}
