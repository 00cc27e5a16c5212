package aggregate

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/prefetch"
	"deephavengo/engine/vec"
)

// extreme is the minimum or maximum of values of a fixed kind that never leave. It keeps the highest code, which
// for a minimum is a descending one.
type extreme struct {
	perSlot[int64]
	in      input
	minimum bool
}

func (e *extreme) fold(s *vec.Scratch, b *batch) {
	codes := encode(s, b.read(s, e.in.Column), e.minimum)
	if b.ends == nil {
		raise(e.Values, b.slots, codes)
		return
	}
	b.runs(func(slot int32, lo, hi int) {
		highest := e.Values[slot]
		for _, code := range codes[lo:hi] {
			highest = max(highest, code)
		}
		e.Values[slot] = highest
	})
}

// raise goes by fours, as tally.bump does.
func raise(highest []int64, slots []int32, codes []int64) {
	prefetch.Scattered(highest, slots, 0)
	for ; len(slots) >= 4 && len(codes) >= 4; slots, codes = slots[4:], codes[4:] {
		a, b, c, d := &highest[slots[0]], &highest[slots[1]], &highest[slots[2]], &highest[slots[3]]
		*a = max(*a, codes[0])
		*b = max(*b, codes[1])
		*c = max(*c, codes[2])
		*d = max(*d, codes[3])
	}
	for i, slot := range slots {
		highest[slot] = max(highest[slot], codes[i])
	}
}

func (e *extreme) merge(_ *vec.Scratch, later state, into []int32) {
	raise(e.Values, into, later.(*extreme).Values)
}

func planExtreme(g *groups, a Aggregation, in input) (output, error) {
	t, minimum, key := in.Type(), a.Kind == "min", stateKey{a.Kind, in.position, -1}
	switch {
	case !isOrdered(t):
		return output{}, unsuitable(a, in)
	case g.retracts():
		return g.rankedValues(in, t, func(count int) (lower, upper int) {
			if minimum {
				return 0, 0
			}
			return count - 1, count - 1
		}), nil
	case t.Kind.Fixed():
		e, p := share(g, key, func() *extreme { return &extreme{perSlot[int64]{empty: nullCode}, in, minimum} })
		return output{typ: t, from: p, read: func(s *vec.Scratch, slots []int32) vec.Vector {
			return decode(s, t, e.at(s, slots), minimum)
		}}, nil
	}
	c, p := share(g, key, func() *choice { return newChoice(&contest{by: in, lowest: minimum, skipNulls: true}, false) })
	return output{typ: t, from: p, read: func(s *vec.Scratch, slots []int32) vec.Vector {
		return c.contest.at(s, slots)
	}}, nil
}

func unboxed(s *vec.Scratch, t *dtype.Type, values []any) vec.Vector {
	v := s.New(t, len(values))
	for i, value := range values {
		v.Set(i, value)
	}
	return v
}
