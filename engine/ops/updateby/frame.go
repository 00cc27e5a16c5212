package updateby

import (
	"math"
	"sort"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

// window is an output that summarises the rows of a frame.
type window struct {
	frame
	// time is the position of the time column, or noTime.
	time      int
	newSlider func() slider
	// keepsInputs is set when results are slices of the inputs, which must then be on Go's heap.
	keepsInputs bool
}

// slider summarises spans of one group's inputs, and remembers enough to make the next span cheap.
type slider interface {
	// slide fills out with a result per span. Spans move forward, apart from a step back after the inputs grew.
	slide(s *vec.Scratch, c windows, out vec.Vector)
	// drop says that the inputs lost their first n values.
	drop(n int)
	// reset prepares for other inputs.
	reset()
}

// windows is the spans of consecutive rows, from first on, in one group's inputs.
type windows struct {
	inputs []vec.Vector
	first  int
	spans  []span
}

// span is the rows from lo up to hi.
type span struct{ lo, hi int32 }

// mostRows is the most that a span can index.
const mostRows = math.MaxInt32 - 1

func tooManyRows() error {
	return fault.Input("rolling operations take at most %d rows at once", mostRows)
}

// frame says that the window of the row at a position has the positions from before ahead of it through after behind
// it. A position is a row's time, or else its rank in its group.
type frame struct{ before, after int64 }

func (p planner) windowOutput(result *dtype.Type, newSlider func() slider, inputs ...input) (*output, error) {
	time, err := p.timeColumn()
	if err != nil {
		return nil, err
	}
	if moved(p.Rev, p.Fwd) < 0 || min(p.Rev, p.Fwd) == math.MinInt64 {
		return nil, fault.Input("the window of %s ends before it starts: it reaches %d back and %d forward", p.Kind, p.Rev, p.Fwd)
	}
	f := frame{p.Rev, p.Fwd}
	if time == noTime {
		const beyondAnyTable = 1 << 60
		f = frame{min(max(p.Rev, -beyondAnyTable), beyondAnyTable) - 1, min(max(p.Fwd, -beyondAnyTable), beyondAnyTable)}
	}
	for i, in := range inputs {
		inputs[i] = in.lasting()
	}
	return &output{typ: result, inputs: inputs, window: &window{frame: f, time: time, newSlider: newSlider}}, nil
}

// around returns the positions of some rows and of their windows.
func (f frame) around(rows stretch) stretch {
	return stretch{moved(rows.first, -max(f.before, 0)), moved(rows.last, max(f.after, 0))}
}

// affected overwrites ascending changes with the disjoint stretches of rows whose results they can affect.
func (f frame) affected(changes []stretch) []stretch {
	merged := changes[:0]
	for _, change := range changes {
		reach := frame{f.after, f.before}.around(change)
		if n := len(merged); n > 0 && reach.first <= moved(merged[n-1].last, 1) {
			merged[n-1].last = max(merged[n-1].last, reach.last)
		} else {
			merged = append(merged, reach)
		}
	}
	return merged
}

// moved is a sum that saturates.
func moved(position, by int64) int64 {
	sum := position + by
	if (position^sum)&(by^sum) < 0 {
		return by>>63 ^ math.MaxInt64
	}
	return sum
}

// series is the positions of n rows of a group, side by side. Without times they count from 0.
type series struct {
	n     int
	times []int64
}

func (r series) position(row int) int64 {
	if r.times == nil {
		return int64(row)
	}
	return r.times[row]
}

// spanOf searches for a row's window.
func (f frame) spanOf(r series, row int) span {
	first, last := moved(r.position(row), -f.before), moved(r.position(row), f.after)
	return span{
		int32(sort.Search(r.n, func(i int) bool { return r.position(i) >= first })),
		int32(sort.Search(r.n, func(i int) bool { return r.position(i) > last })),
	}
}

// spans fills in the windows of the rows from first on. It walks from a span that is not past the first of them.
func (f frame) spans(r series, first int, from span, spans []span) {
	if r.times == nil {
		f.spansOfRanks(int64(first), int64(r.n), spans)
		return
	}
	times, own, lo, hi := r.times, r.times[first:first+len(spans)], int(from.lo), int(from.hi)
	if len(own) > 0 && f.after == 0 && f.before >= 0 && own[0] >= math.MinInt64+f.before { // the usual window, in fewer steps
		for i, time := range own {
			lo, hi = skipBelow(times, lo, time-f.before), max(hi, first+i+1)
			for hi < len(times) && times[hi] == time {
				hi++
			}
			spans[i] = span{int32(lo), int32(hi)}
		}
		return
	}
	for i, time := range own {
		lo = skipBelow(times, lo, moved(time, -f.before))
		for last := moved(time, f.after); hi < len(times) && times[hi] <= last; {
			hi++
		}
		spans[i] = span{int32(lo), int32(hi)}
	}
}

func (f frame) spansOfRanks(first, n int64, spans []span) {
	lo, hi := first-f.before, first+f.after+1
	if lo >= 0 && hi+int64(len(spans)) <= n+1 {
		for i := range spans {
			spans[i] = span{int32(lo) + int32(i), int32(hi) + int32(i)}
		}
		return
	}
	for i := range spans {
		spans[i] = span{int32(min(max(lo+int64(i), 0), n)), int32(min(max(hi+int64(i), 0), n))}
	}
}

// skipBelow returns the first index from at on whose time is not below bound. With irregular times the distance is
// short but unpredictable, so it takes four at a time without branching.
func skipBelow(times []int64, at int, bound int64) int {
	for at+4 <= len(times) {
		next := times[at : at+4 : at+4]
		below := count(next[0] < bound) + count(next[1] < bound) + count(next[2] < bound) + count(next[3] < bound)
		if at += below; below < 4 {
			return at
		}
	}
	for at < len(times) && times[at] < bound {
		at++
	}
	return at
}

func ascends(times []int64) bool {
	for i := 1; i < len(times); i++ {
		if times[i] < times[i-1] {
			return false
		}
	}
	return true
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
