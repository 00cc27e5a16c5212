package aggregate

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/keys"
	"deephavengo/engine/vec"
)

func planCountDistinct(g *groups, a Aggregation, in input) (output, error) {
	if g.visitsGroups() {
		return g.staticDistinct(a, in, dtype.Long, func(_ *vec.Scratch, counts vec.Vector, row int, _ *keys.Table, values []int32, _ bool) {
			if len(values) > 0 {
				vec.Values[int64](counts)[row] = int64(len(values))
			}
		}), nil
	}
	v, p, err := g.valueSets(a, in)
	return output{typ: dtype.Long, from: p, read: func(s *vec.Scratch, slots []int32) vec.Vector {
		counts := vec.Take[int64](s, len(slots))
		for i, slot := range slots {
			counts[i] = int64(v.sets.Values[slot].size)
		}
		return vec.Of(dtype.Long, nullWhereEmpty(counts, counts))
	}}, err
}

func planDistinct(g *groups, a Aggregation, in input) (output, error) {
	t, empty := dtype.VectorOf(in.Type()), any(vec.Make(in.Type(), 0))
	if g.visitsGroups() {
		return g.staticDistinct(a, in, t, func(s *vec.Scratch, cells vec.Vector, row int, index *keys.Table, values []int32, noRows bool) {
			if noRows {
				cells.Set(row, empty)
			} else if len(values) > 0 {
				cells.Set(row, distinctCell(s, index.Keys(s, values)[0]))
			}
		}), nil
	}
	v, p, err := g.valueSets(a, in)
	v.listed = true
	return output{typ: t, from: p, read: func(s *vec.Scratch, slots []int32) vec.Vector {
		cells := vec.Take[any](s, len(slots))
		for i, slot := range slots {
			if cells[i] = v.list(s, slot); g.sizes.Values[slot] == 0 {
				cells[i] = empty
			}
		}
		return vec.Of(t, cells)
	}}, err
}

// distinctCell has the values in order if their type has one, and otherwise as they came.
func distinctCell(s *vec.Scratch, values vec.Vector) vec.Vector {
	if isOrdered(values.Type) {
		values = sorted(s, values)
	}
	return values.Clone()
}

// list returns a group's values as a cell.
func (v *valueSets) list(s *vec.Scratch, slot int32) any {
	set := v.sets.Values[slot]
	if v.vectors.Values[slot] == nil && set.size > 0 {
		defer s.Rewind(s.Mark())
		entries := vec.Take[int32](s, int(set.size))
		for i, entry := len(entries)-1, set.first; i >= 0; i, entry = i-1, v.entries.Values[entry].next {
			entries[i] = entry
		}
		v.vectors.Values[slot] = distinctCell(s, v.index.Keys(s, entries)[1])
	}
	return v.vectors.Values[slot]
}

func planUnique(g *groups, a Aggregation, in input) (output, error) {
	sentinel, err := g.sentinel(a, in)
	if err != nil {
		return output{}, err
	}
	v, p, err := g.valueSets(a, in)
	return output{typ: in.Type(), from: p, read: func(s *vec.Scratch, slots []int32) vec.Vector {
		results := s.Nulls(in.Type(), len(slots))
		positions, entries := vec.Take[int32](s, len(slots))[:0], vec.Take[int32](s, len(slots))[:0]
		for i, slot := range slots {
			if set := v.sets.Values[slot]; set.size == 1 {
				positions, entries = append(positions, int32(i)), append(entries, set.first)
			} else if set.size > 1 {
				results.Set(i, sentinel)
			}
		}
		if len(entries) > 0 {
			vec.Scatter(s, results, v.index.Keys(s, entries)[1], positions)
		}
		return results
	}}, err
}

// sentinel returns what unique gives for several values, as a value of the column's type.
func (g *groups) sentinel(a Aggregation, in input) (any, error) {
	if a.Sentinel == "" {
		return nil, nil
	}
	program, err := formula.Compile(a.Sentinel, formula.Env{Scope: g.env.Scope})
	if err != nil {
		return nil, err
	}
	value, isConstant := program.Constant()
	s := vec.NewScratch(nil)
	defer s.Close()
	if isConstant && (value.Type == in.Type() || isNumber(value.Type) && isNumber(in.Type())) {
		if converted := formula.Convert(s, value, in.Type()); s.Err() == nil {
			return converted.Get(0), nil
		}
	}
	return nil, fault.Input("the non_unique_sentinel is not a value that the column %s, of type %s, can hold", in.name, in.Type())
}
