// Package reduce cuts series of any length down to what a chart's pixels can show. A reducer takes rows in order, a
// chunk at a time, and holds a bounded summary that later rows extend, so an append never reads the history again.
package reduce

import (
	"encoding/json"
	"math"
)

// Reducer summarises several series, which are numbered from 0.
type Reducer interface {
	// Add takes the next rows: the series of each, and its values by column. NaN is missing, and none is infinite.
	Add(series []int32, columns [][]float64)
	// Series returns what to draw, by column. It may be asked of a series that has had no row.
	Series(number int) [][]float64
}

// View is the part of the plane that a chart shows.
type View struct {
	// Width and Height are in pixels.
	Width  int `json:"width"`
	Height int `json:"height"`
	// X and Y are nil on an axis that follows the data.
	X *Range `json:"x"`
	Y *Range `json:"y"`
}

// Range is the lowest and the highest value, both included. It is a struct so that hot loops keep it in registers.
type Range struct{ Lo, Hi float64 }

// UnmarshalJSON reads a list of two numbers.
func (r *Range) UnmarshalJSON(text []byte) error {
	var ends [2]float64
	err := json.Unmarshal(text, &ends)
	*r = Range{ends[0], ends[1]}
	return err
}

var (
	everything = Range{math.Inf(-1), math.Inf(1)}
	nothing    = Range{math.Inf(1), math.Inf(-1)}
)

func (r *Range) orEverything() Range {
	if r == nil {
		return everything
	}
	return *r
}

func (r Range) has(value float64) bool { return value >= r.Lo && value <= r.Hi }

func (r Range) with(value float64) Range {
	if value < r.Lo {
		r.Lo = value
	}
	if value > r.Hi {
		r.Hi = value
	}
	return r
}

// cellWidth is the least power of two of which that many cover the range. Such cells nest as the range grows, and their
// numbers are exact in a float64.
func (r Range) cellWidth(cells int) float64 {
	width := max(r.Hi/float64(cells)-r.Lo/float64(cells), max(-r.Lo, r.Hi)*0x1p-50, 0x1p-1000)
	_, exponent := math.Frexp(width)
	return math.Ldexp(1, exponent)
}

type point struct {
	x, y float64
	// row orders the points of a series.
	row int
}

func columnsOf(points []point) [][]float64 {
	xs, ys := make([]float64, len(points)), make([]float64, len(points))
	for i, p := range points {
		xs[i], ys[i] = p.x, p.y
	}
	return [][]float64{xs, ys}
}

// grown returns the list with room for each of the series.
func grown[T any](list []T, series []int32, fresh func() T) []T {
	highest := int32(-1)
	for _, number := range series {
		highest = max(highest, number)
	}
	for len(list) <= int(highest) {
		list = append(list, fresh())
	}
	return list
}
