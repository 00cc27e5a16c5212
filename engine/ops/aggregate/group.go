package aggregate

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

func planGroup(g *groups, a Aggregation, in input) (output, error) {
	out := output{typ: dtype.VectorOf(in.Type())}
	switch {
	case !g.parent.Live():
		l := g.laidOut()
		out.build = func(*exec.Context) (column.Column, error) { return newGrouped(l, in.Column, a.Limit), nil }
	case g.appends():
		lists := &valueLists{in: in, limit: a.Limit, none: vec.Make(in.Type(), 0)}
		out.from, out.read = g.add(lists), lists.read
	default:
		members, _ := g.members()
		copies := &groupCopies{members: members, in: in, limit: a.Limit}
		out.from, out.read = g.add(copies), copies.read
		out.from.inputs, out.from.ordered = table.ColumnsAt(in.position), true
	}
	return out, nil
}

// within narrows the positions from lo up to hi to an Aggregation's Limit.
func within(lo, hi, limit int) (int, int) {
	switch {
	case limit > 0:
		return lo, lo + min(hi-lo, limit)
	case limit < 0:
		return max(lo, hi+limit), hi
	default:
		return lo, hi
	}
}

// valueLists has the values of groups that only grow at the end. A vector that was handed out views a stretch of the
// list that is never written again, so adding a row does not copy its group.
type valueLists struct {
	perSlot[valueList]
	in    input
	limit int
	none  vec.Vector
}

// valueList is the stretch of a buffer from lo up to hi.
type valueList struct {
	buffer vec.Vector
	lo, hi int
}

func (v *valueLists) fold(s *vec.Scratch, b *batch) {
	values := b.read(s, v.in.Column)
	if values.Type.Kind == dtype.Text {
		values = values.Clone()
	}
	for i, slot := range b.slots {
		list := &v.Values[slot]
		size := list.hi - list.lo
		if v.limit > 0 && size == v.limit {
			continue
		}
		if list.hi == list.buffer.Len() {
			if s.Fail(mem.Check(2*size, values.Type.Kind.Width())); s.Err() != nil {
				return
			}
			grown := vec.Make(values.Type, max(2*size, 1))
			if size > 0 {
				vec.Copy(grown, list.buffer.Slice(list.lo, list.hi))
			}
			*list = valueList{grown, 0, size}
		}
		vec.Copy(list.buffer.Slice(list.hi, list.hi+1), values.Slice(i, i+1))
		list.lo, list.hi = within(list.lo, list.hi+1, v.limit)
	}
}

func (v *valueLists) read(s *vec.Scratch, slots []int32) vec.Vector {
	cells := vec.Take[any](s, len(slots))
	for i, slot := range slots {
		if list := v.Values[slot]; list.hi > 0 {
			cells[i] = list.buffer.Slice(list.lo, list.hi)
		} else {
			cells[i] = v.none
		}
	}
	return vec.Of(dtype.VectorOf(v.in.Type()), cells)
}

// groupCopies has the values of groups that change anywhere. A group that changed is copied anew.
type groupCopies struct {
	// perSlot has each group's vector, or nil until it is next asked for.
	perSlot[any]
	members *ranking
	in      input
	limit   int
}

func (c *groupCopies) fold(_ *vec.Scratch, b *batch) {
	for _, slot := range b.slots {
		c.Values[slot] = nil
	}
}

func (c *groupCopies) read(s *vec.Scratch, slots []int32) vec.Vector {
	for _, slot := range slots {
		if c.Values[slot] == nil && s.Err() == nil {
			mark, tree := s.Mark(), &c.members.trees.Values[slot]
			lo, hi := within(0, tree.Len(), c.limit)
			if values := c.in.Read(s, tree.Chunk(s, lo, hi), column.Current); s.Err() == nil {
				c.Values[slot] = values.Clone()
			}
			s.Rewind(mark)
			s.Fail(s.Ctx.Err())
		}
	}
	return vec.Of(dtype.VectorOf(c.in.Type()), c.at(s, slots))
}
