package updateby

import (
	"deephavengo/engine/vec"
)

// rows is consecutive rows of one group, or several such runs.
type rows struct {
	keys, times []int64
	inputs      []vec.Vector
}

// tail is the last rows of a group: those whose results an append could change, and those in their windows.
type tail struct {
	keys, times []int64
	inputs      []buffer
	slider      slider
	// open is the first row that an append could change, and reach is not past its window.
	open  int
	reach span
}

func (t *windowTracker) newTail() *tail {
	return &tail{inputs: make([]buffer, len(t.inputs)), slider: t.window.newSlider()}
}

func (tl *tail) series() series { return series{len(tl.keys), tl.times} }

func (t *windowTracker) read(keys []int64, read func(input) vec.Vector) rows {
	r := rows{keys: keys, inputs: make([]vec.Vector, len(t.inputs))}
	for i, in := range t.inputs {
		r.inputs[i] = read(in)
	}
	if t.window.time != noTime {
		r.times = vec.Values[int64](read(t.times))
	}
	return r
}

// push adds the rows from lo up to hi to a tail, and returns the first row whose result that affects.
func (t *windowTracker) push(s *vec.Scratch, tl *tail, r rows, lo, hi int) (first int) {
	known := len(tl.keys)
	if known+hi-lo > mostRows {
		s.Fail(tooManyRows())
	}
	for i, v := range r.inputs {
		tl.inputs[i].append(s, v.Slice(lo, hi))
	}
	if tl.keys = append(tl.keys, r.keys[lo:hi]...); r.times != nil {
		if tl.times = append(tl.times, r.times[lo:hi]...); !ascends(tl.times[max(known-1, 0):]) {
			s.Fail(timeDecreases(t.times.name))
		}
	}
	return t.firstReaching(tl, tl.open, known, tl.series().position(known))
}

// firstReaching returns the first row from lo up to hi whose window ends at or after a position, or hi.
func (t *windowTracker) firstReaching(tl *tail, lo, hi int, position int64) int {
	for r := tl.series(); lo < hi && moved(r.position(lo), t.window.after) < position; {
		lo++
	}
	return lo
}

// slide computes the results of a tail's rows from first on, as many as out holds. It returns the last window.
func (t *windowTracker) slide(s *vec.Scratch, tl *tail, first int, out vec.Vector) span {
	c, last := windows{inputs: t.views[:0]}, tl.reach
	for i := range tl.inputs {
		c.inputs = append(c.inputs, tl.inputs[i].values())
	}
	t.views = c.inputs
	for lo := 0; lo < out.Len() && s.Err() == nil; lo += s.Ctx.ChunkRows {
		if lo > 0 {
			s.Fail(s.Ctx.Err())
		}
		mark := s.Mark()
		c.first, c.spans = first+lo, vec.Take[span](s, min(s.Ctx.ChunkRows, out.Len()-lo))
		t.window.spans(tl.series(), c.first, last, c.spans)
		tl.slider.slide(s, c, out.Slice(lo, lo+len(c.spans)))
		last = c.spans[len(c.spans)-1]
		s.Rewind(mark)
	}
	return last
}

// trim drops the rows that no append can need. last is the window that the slider saw last.
func (t *windowTracker) trim(tl *tail, last span) {
	r := tl.series()
	next := r.position(r.n-1) + int64(count(r.times == nil)) // the least position of a new row
	tl.open = t.firstReaching(tl, tl.open, r.n, next)
	if tl.open == r.n {
		tl.reach = last
	} else {
		var reach [1]span
		t.window.spans(r, tl.open, tl.reach, reach[:])
		tl.reach = reach[0]
	}
	n := min(tl.open, int(tl.reach.lo), r.n-1) // the last row stays for its time
	tl.keys, tl.open, tl.reach = tl.keys[n:], tl.open-n, span{tl.reach.lo - int32(n), tl.reach.hi - int32(n)}
	if tl.times != nil {
		tl.times = tl.times[n:]
	}
	for i := range tl.inputs {
		tl.inputs[i].drop(n)
	}
	tl.slider.drop(n)
}
