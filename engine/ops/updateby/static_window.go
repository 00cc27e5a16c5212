package updateby

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// Where a group is cut decides how its sums round, so these do not follow the context's tuning.
const (
	pieceRows = 1 << 16 // the least work of a task
	slideRows = 1 << 11 // the most windows in one call of a slider
)

// laidOut is a pass over a static table whose rows lie side by side by group.
type laidOut struct {
	layout
	timeName string
	times    []int64 // by place, or nil
}

func (p *pass) computeWindows(ctx *exec.Context, rows rowset.Sequence, keep func(*output, *column.Packed)) (err error) {
	var l laidOut
	l.layout, err = p.newLayout(ctx, rows)
	defer l.places.Free()
	if err != nil {
		return err
	}
	if p.time != noTime {
		times, free, err := l.arrange(ctx, columnInput(p.parent, p.time), false, false)
		if err != nil {
			return err
		}
		defer free()
		l.timeName, l.times = p.parent.Names[p.time], vec.Values[int64](times)
	}
	for _, o := range p.outputs {
		if o.window == nil {
			continue
		}
		packed, err := l.compute(ctx, o)
		if err != nil {
			return err
		}
		keep(o, packed)
	}
	return nil
}

func (l *laidOut) compute(ctx *exec.Context, o *output) (*column.Packed, error) {
	inputs := make([]vec.Vector, len(o.inputs))
	for i, in := range o.inputs {
		arranged, free, err := l.arrange(ctx, in, o.window.keepsInputs, o.foreign)
		if err != nil {
			return nil, err
		}
		defer free()
		inputs[i] = arranged
	}
	results, free, err := vec.Allocate(o.typ, l.rows.Len())
	if err != nil {
		return nil, err
	}
	results.Slice(0, int(l.starts[0])).FillNull()
	cuts := l.cut(o.window.frame)
	err = forEach(ctx, len(cuts)-1, o.foreign, func(ctx *exec.Context, _, task int) error {
		return l.slide(ctx, o.window, inputs, results, cuts[task], cuts[task+1])
	})
	if err != nil {
		free()
		return nil, err
	}
	return l.restore(ctx, o.typ, results, free)
}

// groupAt returns the group that has a place.
func (l *laidOut) groupAt(place int) int {
	after, _ := slices.BinarySearch(l.starts, int32(place)+1)
	return after - 1
}

func (l *laidOut) series(group int) (start int, r series) {
	start, end := int(l.starts[group]), int(l.starts[group+1])
	if r.n = end - start; l.times != nil {
		r.times = l.times[start:end]
	}
	return start, r
}

// cut returns the bounds of the tasks. Each must first summarise a whole window, so it gets several windows' worth.
func (l *laidOut) cut(f frame) []int {
	const windowsPerPiece = 4
	cuts := []int{int(l.starts[0])}
	for at, n := cuts[0], l.rows.Len(); at < n; cuts = append(cuts, at) {
		start, r := l.series(l.groupAt(at))
		w := f.spanOf(r, at-start)
		at = min(n, at+max(pieceRows, windowsPerPiece*int(w.hi-w.lo)))
	}
	return cuts
}

// slide computes the results at the places from lo up to hi.
func (l *laidOut) slide(ctx *exec.Context, w *window, inputs []vec.Vector, results vec.Vector, lo, hi int) error {
	s := vec.NewScratch(ctx)
	defer s.Close()
	sliding, own := w.newSlider(), make([]vec.Vector, len(inputs))
	spans, sinceCheck := vec.Take[span](s, min(slideRows, hi-lo)), 0
	mark := s.Mark()
	for group := l.groupAt(lo); lo < hi; group++ {
		start, r := l.series(group)
		for i, v := range inputs {
			own[i] = v.Slice(start, start+r.n)
		}
		sliding.reset()
		var last span
		if lo > start {
			last = w.spanOf(r, lo-start)
		}
		for end := min(hi, start+r.n); lo < end; {
			chunk := spans[:min(len(spans), end-lo)]
			if r.times != nil && !ascends(l.times[max(lo-1, start):lo+len(chunk)]) {
				return timeDecreases(l.timeName)
			}
			w.spans(r, lo-start, last, chunk)
			out := results.Slice(lo, lo+len(chunk))
			sliding.slide(s, windows{own, lo - start, chunk}, out)
			s.Rewind(mark)
			lo, last = lo+len(chunk), chunk[len(chunk)-1]
			if sinceCheck += len(chunk); sinceCheck >= len(spans) {
				sinceCheck = 0
				s.Fail(ctx.Err())
			}
			if s.Err() != nil {
				return s.Err()
			}
		}
	}
	return nil
}
