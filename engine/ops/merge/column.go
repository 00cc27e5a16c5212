package merge

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// layout says where the rows of a merged table come from.
type layout interface {
	mem.Counted
	inputCount() int
	// locate returns each row's input, or one that stands for all, and its place there.
	locate(s *vec.Scratch, keys rowset.Keys) (inputs []int32, places rowset.Keys)
	read(s *vec.Scratch, input int32, position int, places rowset.Keys, when column.When) vec.Vector
}

// stacked reads one column of a merged table from the inputs.
type stacked struct {
	layout
	typ      *dtype.Type
	position int
}

func stackAll(l layout, like []column.Column) []column.Column {
	columns := make([]column.Column, len(like))
	for position, c := range like {
		columns[position] = &stacked{mem.Retained(l), c.Type(), position}
	}
	return columns
}

func (c *stacked) Type() *dtype.Type { return c.typ }

func (c *stacked) Read(s *vec.Scratch, keys rowset.Keys, when column.When) vec.Vector {
	return column.SkipMissing(s, keys, func(present rowset.Keys) vec.Vector {
		if present.Empty() {
			return s.Nulls(c.typ, 0)
		}
		if static, ok := c.layout.(*concatenation); ok {
			if first, isRun := present.AsRun(); isRun {
				return c.assemble(s, static.readRun(s, c.position, first, present.Len()), nil, present.Len())
			}
		}
		inputs, places := c.locate(s, present)
		if len(inputs) == 1 {
			return c.read(s, inputs[0], c.position, places, when)
		}
		return c.readMixed(s, inputs, places, when)
	})
}

// readMixed reads each input once.
func (c *stacked) readMixed(s *vec.Scratch, inputs []int32, places rowset.Keys, when column.When) vec.Vector {
	rows, parts := byInput(s, inputs, c.inputCount()), make([]vec.Vector, 0, 8)
	for rest := rows; len(rest) > 0; {
		input, n := inputs[rest[0]], 1
		for n < len(rest) && inputs[rest[n]] == input {
			n++
		}
		own := vec.Take[int64](s, n)
		for i, row := range rest[:n] {
			own[i] = places.At(int(row))
		}
		parts, rest = append(parts, c.read(s, input, c.position, asKeys(own), when)), rest[n:]
	}
	return c.assemble(s, parts, rows, len(rows))
}

// assemble puts the n values of the parts at the rows, or end to end if rows is nil. Strings stay codes if all parts
// share a dictionary.
func (c *stacked) assemble(s *vec.Scratch, parts []vec.Vector, rows []int32, n int) vec.Vector {
	if s.Err() != nil {
		return s.Nulls(c.typ, n)
	}
	like := parts[0]
	if len(parts) == 1 && rows == nil {
		return like
	}
	if slices.ContainsFunc(parts, func(part vec.Vector) bool { return part.Dict != like.Dict }) {
		like.Dict = nil
	}
	out, at := s.Like(like, n), 0
	out.NoNulls = true
	for _, part := range parts {
		if rows == nil {
			vec.Copy(out.Slice(at, n), part)
		} else {
			vec.Scatter(s, out, part, rows[at:at+part.Len()])
		}
		at, out.NoNulls = at+part.Len(), out.NoNulls && part.NoNulls
	}
	return out
}

// byInput returns the rows of a chunk, stably sorted by their inputs.
func byInput(s *vec.Scratch, inputs []int32, inputCount int) []int32 {
	rows := vec.Take[int32](s, len(inputs))
	if inputCount > 8*len(inputs) {
		for i := range rows {
			rows[i] = int32(i)
		}
		slices.SortStableFunc(rows, func(a, b int32) int { return int(inputs[a] - inputs[b]) })
		return rows
	}
	starts := vec.Take[int32](s, inputCount+1)
	clear(starts)
	for _, input := range inputs {
		starts[input+1]++
	}
	for i := range inputCount {
		starts[i+1] += starts[i]
	}
	for row, input := range inputs {
		rows[starts[input]] = int32(row)
		starts[input]++
	}
	return rows
}

// asKeys notices keys that ascend, which columns read faster.
func asKeys(keys []int64) rowset.Keys {
	for i := 1; i < len(keys); i++ {
		if keys[i] <= keys[i-1] {
			return rowset.List(keys)
		}
	}
	return rowset.Sorted(keys)
}

// located is locate's result for an input and a place per row.
func located(inputs []int32, places []int64) ([]int32, rowset.Keys) {
	if slices.ContainsFunc(inputs, func(input int32) bool { return input != inputs[0] }) {
		return inputs, rowset.List(places)
	}
	return inputs[:1], asKeys(places)
}
