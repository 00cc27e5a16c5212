package updateby

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// step calls the function on waves of rows. No group has two rows in a wave, so one call can take them all.
func (f *foreignStep) step(s *vec.Scratch, c steps) {
	rows, ends := f.waves(s, c.slots, c.state[0].Len())
	var absent []int64
	if !f.takesNulls {
		absent = nullsIn(s, c.in)
	}
	start := int32(0)
	for i, end := range ends {
		mark := s.Mark()
		f.advance(s, c, rows[start:end], absent)
		s.Rewind(mark)
		if start = end; interrupted(s, i) {
			return
		}
	}
}

// waves sorts the rows by how many of their group come before them. It also returns where each wave ends.
func (f *foreignStep) waves(s *vec.Scratch, slots []int32, groups int) (rows, ends []int32) {
	if len(f.depths) < groups {
		f.depths = make([]int32, groups)
	}
	depths, waveOf, ends := f.depths, vec.Take[int32](s, len(slots)), vec.Take[int32](s, len(slots))
	clear(ends)
	for i, slot := range slots {
		depth := depths[slot]
		waveOf[i], depths[slot] = depth, depth+1
		ends[depth]++
	}
	if n := slices.Index(ends, 0); n >= 0 {
		ends = ends[:n]
	}
	total, rows := int32(0), vec.Take[int32](s, len(slots))
	for wave, size := range ends {
		ends[wave], total = total, total+size
	}
	for i, wave := range waveOf {
		rows[ends[wave]], depths[slots[i]] = int32(i), 0
		ends[wave]++
	}
	return rows, ends
}

func (f *foreignStep) advance(s *vec.Scratch, c steps, wave []int32, absent []int64) {
	taken := wave
	if absent != nil {
		taken = slices.DeleteFunc(append(vec.Take[int32](s, len(wave))[:0], wave...), func(row int32) bool { return absent[row] != 0 })
	}
	slots, last := pick(s, c.slots, taken), len(c.state)-1
	if len(taken) > 0 {
		args := append(make([]vec.Vector, 0, 4), vec.Gather(s, c.state[last], slots))
		for _, v := range c.in {
			args = append(args, vec.Gather(s, v, taken))
		}
		states := call(s, f.next, args, c.state[last].Type)
		if vec.Scatter(s, c.state[last], states, slots); last > 0 {
			vec.Scatter(s, c.state[0], call(s, f.result, []vec.Vector{states}, c.state[0].Type), slots)
		} else if len(taken) == len(wave) {
			vec.Scatter(s, c.out[0], states, wave)
			return
		}
	}
	slots = pick(s, c.slots, wave)
	for i, state := range c.state {
		vec.Scatter(s, c.out[i], vec.Gather(s, state, slots), wave)
	}
}

func pick(s *vec.Scratch, values, indices []int32) []int32 {
	picked := vec.Take[int32](s, len(indices))
	for i, index := range indices {
		picked[i] = values[index]
	}
	return picked
}

// call returns results of a type that outlive the scratch's strings.
func call(s *vec.Scratch, f formula.Bound, args []vec.Vector, t *dtype.Type) vec.Vector {
	n := args[0].Len()
	if s.Err() != nil {
		return s.Nulls(t, n)
	}
	results, err := f.Call(s, n, args, vec.Vector{})
	if s.Fail(err); s.Err() != nil {
		return s.Nulls(t, n)
	}
	if results = formula.Convert(s, results, t); t.Kind == dtype.Text {
		return results.Clone()
	}
	return results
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
