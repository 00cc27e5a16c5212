package aggregate

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// distinctResult sets a group's result, given the slots that its distinct values have in a key table.
type distinctResult func(s *vec.Scratch, results vec.Vector, row int, index *keys.Table, values []int32, empty bool)

// visitsGroups reports whether to find distinct values group by group. That needs no table of all pairs of a group
// and a value, which would leave the cache.
func (g *groups) visitsGroups() bool { return !g.parent.Live() }

func (g *groups) staticDistinct(a Aggregation, in input, t *dtype.Type, result distinctResult) output {
	if g.isOneGroup() {
		return output{typ: t, build: func(ctx *exec.Context) (column.Column, error) { return g.distinctOfAll(ctx, a, in, t, result) }}
	}
	l := g.laidOut()
	g.sized = true
	return output{typ: t, build: func(ctx *exec.Context) (column.Column, error) {
		index, err := keys.For([]column.Column{in.Column})
		if err != nil {
			return nil, err
		}
		defer index.Free()
		placed, free, err := placedSlots(ctx, l, index, in)
		if err != nil {
			return nil, err
		}
		defer free()
		ignored, err := ignoredValues(ctx, a, index)
		if err != nil {
			return nil, err
		}
		// Each worker notes the last group in which it met each value.
		lastMet := make([]mem.Array[int32], ctx.Workers)
		for i := range lastMet {
			defer lastMet[i].Free()
		}
		return collectGroups(ctx, l, t, func(s *vec.Scratch, c scan.Chunk) vec.Vector {
			results := s.Nulls(t, c.Keys.Len())
			s.Fail(lastMet[c.Worker].Grow(index.Slots(), -1))
			for row := 0; row < results.Len() && s.Err() == nil; row++ {
				values, mark := vec.Values[int32](placed.Slice(l.bounds(c.Start+row))), s.Mark()
				result(s, results, row, index, firstMet(values, ignored, lastMet[c.Worker].Values, int32(c.Start+row)), len(values) == 0)
				s.Rewind(mark)
			}
			return results
		})
	}}
}

func (g *groups) distinctOfAll(ctx *exec.Context, a Aggregation, in input, t *dtype.Type, result distinctResult) (column.Column, error) {
	index, err := keys.For([]column.Column{in.Column})
	if err != nil {
		return nil, err
	}
	defer index.Free()
	rows, err := g.rowsToFold(ctx)
	if err != nil {
		return nil, err
	}
	slots, err := index.Assign(ctx, []column.Column{in.Column}, rows)
	if err != nil {
		return nil, err
	}
	defer slots.Free()
	ignored, err := ignoredValues(ctx, a, index)
	if err != nil {
		return nil, err
	}
	values := slots.Values[:index.Slots()]
	kernel.Iota(values, 0)
	for _, slot := range slices.Backward(ignored) {
		values = slices.Delete(values, int(slot), int(slot)+1)
	}
	return oneValue(ctx, t, func(s *vec.Scratch) vec.Vector {
		results := s.Nulls(t, 1)
		result(s, results, 0, index, values, false)
		return results
	})
}

func placedSlots(ctx *exec.Context, l *layout, index *keys.Table, in input) (vec.Vector, func(), error) {
	slots, err := index.Assign(ctx, []column.Column{in.Column}, l.rows)
	if err != nil {
		return vec.Vector{}, nil, err
	}
	defer slots.Free()
	return l.scatter(ctx, dtype.Int, func(_ *vec.Scratch, c scan.Chunk) vec.Vector {
		return vec.Of(dtype.Int, slots.Values[c.Start:c.End()])
	})
}

// ignoredValues returns the slots of null and NaN in order, unless those count.
func ignoredValues(ctx *exec.Context, a Aggregation, index *keys.Table) (absent []int32, err error) {
	if a.Nulls {
		return nil, nil
	}
	err = eachChunk(ctx, index.Slots(), func(s *vec.Scratch, slots []int32) {
		kept := present(s, index.Keys(s, slots)[0])
		for i := 0; i < len(slots) && len(kept) < len(slots); i++ {
			if _, found := slices.BinarySearch(kept, int32(i)); !found {
				absent = append(absent, slots[i])
			}
		}
	})
	return absent, err
}

// firstMet packs, in place, the first occurrence of each value that is not ignored.
func firstMet(values, ignored, lastMet []int32, group int32) []int32 {
	for _, value := range ignored {
		lastMet[value] = group
	}
	n := 0
	for _, value := range values {
		if values[n] = value; lastMet[value] != group {
			n++
		}
		lastMet[value] = group
	}
	return values[:n]
}
