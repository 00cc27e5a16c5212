package updateby

import (
	"math"
	"math/bits"

	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

func planRollingMedian(p planner, source input) (*output, error) {
	return p.windowOutput(dtype.Double, func() slider { return new(median) }, source.as(dtype.Double))
}

// median keeps the lower and the upper half of a window in two heaps. The lower one holds its values negated, so
// both have the value nearest to the middle on top, and it is the larger if they differ.
type median struct {
	halves [2][]ranked
	// places has 2*index+half for each row in a heap, at the row's number modulo its length, a power of two.
	places []uint32
	nans   int
	// The heaps have the rows from lo up to hi. Row numbers include the dropped ones, so that they never change.
	lo, hi, dropped int
}

type ranked struct {
	value float64
	row   int
}

const lower, upper = 0, 1

func (m *median) drop(n int) { m.dropped += n }

func (m *median) reset() {
	m.halves, m.nans, m.hi = [2][]ranked{m.halves[lower][:0], m.halves[upper][:0]}, 0, m.lo
}

func (m *median) slide(s *vec.Scratch, c windows, out vec.Vector) {
	values, results := vec.Values[float64](c.inputs[0]), vec.Values[float64](out)
	for i, w := range c.spans {
		lo, hi := int(w.lo)+m.dropped, int(w.hi)+m.dropped
		if hi-lo > len(m.places) {
			const bytesPerRow = 40
			if s.Fail(mem.Check(hi-lo, bytesPerRow)); s.Err() != nil {
				return
			}
			m.places = make([]uint32, 1<<bits.Len(uint(hi-lo)))
			m.reset()
		}
		if m.lo == m.hi || lo >= m.hi || hi < m.hi {
			m.lo = lo
			m.reset()
		}
		for ; m.lo < lo; m.lo++ {
			m.remove(values[m.lo-m.dropped], m.lo)
		}
		for ; m.lo > lo; m.lo-- {
			m.add(values[m.lo-1-m.dropped], m.lo-1)
		}
		for ; m.hi < hi; m.hi++ {
			if interrupted(s, m.hi) {
				return
			}
			m.add(values[m.hi-m.dropped], m.hi)
		}
		results[i] = m.middle()
	}
}

func (m *median) middle() float64 {
	for len(m.halves[lower]) > len(m.halves[upper])+1 {
		m.cross(lower)
	}
	for len(m.halves[upper]) > len(m.halves[lower]) {
		m.cross(upper)
	}
	switch low, high := m.halves[lower], m.halves[upper]; {
	case m.nans > 0:
		return math.NaN()
	case len(low) == 0:
		return dtype.NullDouble
	case len(low) > len(high):
		return -low[0].value
	default:
		return high[0].value/2 - low[0].value/2
	}
}

func (m *median) add(x float64, row int) {
	switch low, high := m.halves[lower], m.halves[upper]; {
	case x == dtype.NullDouble:
	case math.IsNaN(x):
		m.nans++
	case len(low) > 0 && x <= -low[0].value, len(low) == 0 && (len(high) == 0 || x <= high[0].value):
		m.push(lower, ranked{-x, row})
	default:
		m.push(upper, ranked{x, row})
	}
}

func (m *median) remove(x float64, row int) {
	if math.IsNaN(x) {
		m.nans--
	} else if x != dtype.NullDouble {
		place := m.places[row&(len(m.places)-1)]
		m.take(int(place&1), int(place>>1))
	}
}

// cross moves the top of one half to the other.
func (m *median) cross(from int) {
	top := m.halves[from][0]
	m.take(from, 0)
	m.push(1-from, ranked{-top.value, top.row})
}

func (m *median) push(half int, r ranked) {
	m.halves[half] = append(m.halves[half], r)
	m.settle(half, len(m.halves[half])-1, r)
}

func (m *median) take(half, at int) {
	heap := m.halves[half]
	last := len(heap) - 1
	if m.halves[half] = heap[:last]; at < last {
		m.settle(half, at, heap[last])
	}
}

// settle fills a hole in a heap with r, moving the hole up or down to where r belongs.
func (m *median) settle(half, at int, r ranked) {
	heap, places := m.halves[half], m.places
	put := func(r ranked) { heap[at], places[r.row&(len(places)-1)] = r, uint32(2*at+half) }
	for at > 0 && r.value < heap[(at-1)/2].value {
		put(heap[(at-1)/2])
		at = (at - 1) / 2
	}
	for child := 2*at + 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) {
			child += count(heap[child+1].value < heap[child].value)
		}
		if r.value <= heap[child].value {
			break
		}
		put(heap[child])
		at = child
	}
	put(r)
}
