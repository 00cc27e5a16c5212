package updateby

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/ops/foreign"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// narrowestWave is the fewest rows that repay a call on vectors, where a scalar loop is to be had.
const narrowestWave = 48

func (f *foreignStep) step(s *vec.Scratch, c steps) {
	if groups := c.state[0].Len(); len(f.counts) < groups {
		f.counts = make([]int32, groups)
	}
	if !f.takesNulls {
		if absent := nullsIn(s, c.in); absent != nil {
			f.stepAround(s, c, absent)
			return
		}
	}
	f.stepAll(s, c)
}

// stepAround steps through the rows that are not absent. The others repeat what their group had last.
func (f *foreignStep) stepAround(s *vec.Scratch, c steps, absent []int64) {
	n := len(c.slots)
	taken, rows, sources := vec.Take[int32](s, n)[:0], vec.Take[int32](s, n)[:0], vec.Take[int32](s, n)[:0]
	for i, slot := range c.slots {
		if absent[i] == 0 {
			taken = append(taken, int32(i))
			f.counts[slot] = int32(len(taken))
		}
		if f.counts[slot] > 0 {
			rows, sources = append(rows, int32(i)), append(sources, f.counts[slot]-1)
		}
	}
	for _, slot := range c.slots {
		f.counts[slot] = 0
	}
	for i, state := range c.state {
		vec.GatherInto(c.out[i], state, c.slots)
	}
	dense := c.pick(s, taken)
	if f.stepAll(s, dense); s.Err() != nil {
		return
	}
	for i, out := range dense.out {
		vec.Scatter(s, c.out[i], vec.Gather(s, out, sources), rows)
	}
}

// pick returns some of the rows, with the same state and room for their results.
func (c steps) pick(s *vec.Scratch, rows []int32) steps {
	picked := steps{slots: vec.Take[int32](s, len(rows)), state: c.state}
	vec.GatherValues(picked.slots, c.slots, rows, 0)
	for _, v := range c.in {
		picked.in = append(picked.in, vec.Gather(s, v, rows))
	}
	for _, v := range c.out {
		picked.out = append(picked.out, s.New(v.Type, len(rows)))
	}
	return picked
}

// stepAll calls the function on waves of rows. No group has two rows in a wave, so one call can take them all.
func (f *foreignStep) stepAll(s *vec.Scratch, c steps) {
	folds := f.next.Fold != nil && len(c.state) == 1 && c.state[0].Type == dtype.Double
	if folds && (f.next.FoldsTightly || len(c.slots) < narrowestWave || c.state[0].Len() < narrowestWave || c.soleSlot()) {
		f.fold(s, c)
		return
	}
	rows, ends := foreign.Waves(s, c.slots, f.counts)
	sorted, start := c.pick(s, rows), 0
	for i := 0; i < len(ends) && !interrupted(s, i); i++ {
		if folds && int(ends[i])-start < narrowestWave {
			f.fold(s, sorted.slice(start, len(rows)))
			break
		}
		mark := s.Mark()
		f.advance(s, sorted, start, int(ends[i]))
		s.Rewind(mark)
		start = int(ends[i])
	}
	for i, out := range sorted.out {
		vec.Scatter(s, c.out[i], out, rows)
	}
}

func (c steps) slice(lo, hi int) steps {
	part := steps{slots: c.slots[lo:hi], state: c.state}
	for _, v := range c.in {
		part.in = append(part.in, v.Slice(lo, hi))
	}
	for _, v := range c.out {
		part.out = append(part.out, v.Slice(lo, hi))
	}
	return part
}

func (f *foreignStep) fold(s *vec.Scratch, c steps) {
	if state, out := part[float64](c, 0); len(out) > 0 {
		s.Fail(f.next.Fold(s, c.slots, state, c.in, out))
	}
}

// advance takes the wave of rows from lo up to hi.
func (f *foreignStep) advance(s *vec.Scratch, c steps, lo, hi int) {
	slots, last := c.slots[lo:hi], len(c.state)-1
	f.args = append(f.args[:0], vec.Gather(s, c.state[last], slots))
	for _, v := range c.in {
		f.args = append(f.args, v.Slice(lo, hi))
	}
	keep := func(part int, values vec.Vector) {
		vec.Scatter(s, c.state[part], values, slots)
		vec.Copy(c.out[part].Slice(lo, hi), values)
	}
	states := foreign.Call(s, f.next, f.args, c.out[last].Slice(lo, hi))
	if keep(last, states); last > 0 {
		keep(0, foreign.Call(s, f.result, append(f.args[:0], states), c.out[0].Slice(lo, hi)))
	}
	clear(f.args[:cap(f.args)])
}

// nullsIn returns a value other than 0 for each row in which some vector is null, or nil if there is no such row.
func nullsIn(s *vec.Scratch, vectors []vec.Vector) (absent []int64) {
	for _, v := range vectors {
		if !column.HasNulls(v) {
			continue
		}
		if absent == nil {
			absent = vec.Take[int64](s, v.Len())
			clear(absent)
		}
		whole := input{typ: v.Type, read: func(*vec.Scratch, rowset.Keys) vec.Vector { return v }}
		for i, x := range vec.Values[int64](whole.presence().read(s, rowset.Run(0, v.Len()))) {
			absent[i] |= int64(count(x == dtype.NullLong))
		}
	}
	return absent
}
