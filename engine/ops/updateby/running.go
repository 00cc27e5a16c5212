package updateby

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// running is an output that steps from row to row. Its state has one or more parts, of which the first is the result.
// A table that can change in the middle stores all parts for every row, so that it can resume anywhere.
type running struct {
	parts []*dtype.Type
	// initial is the first part before a group's first row. The other parts start as null.
	initial any
	step    func(s *vec.Scratch, c steps)
}

// steps is a chunk of rows in row order. For each row the kernel advances state[part][slots[row]], and copies it to
// out[part][row].
type steps struct {
	slots          []int32
	in, state, out []vec.Vector
}

// runningOutput makes an output whose state is the result and the hidden parts.
func runningOutput(step func(*vec.Scratch, steps), inputs []input, result *dtype.Type, hidden ...*dtype.Type) *output {
	return &output{typ: result, inputs: inputs, running: &running{parts: append([]*dtype.Type{result}, hidden...), step: step}}
}

// part returns one part of the state, by slot, and of the results, by row.
func part[T any](c steps, index int) (state, out []T) {
	return vec.Values[T](c.state[index]), vec.Values[T](c.out[index])[:len(c.slots)]
}

// soleSlot reports whether all rows are of one group. Its state can then stay in a register, which is thrice as fast.
func (c steps) soleSlot() bool {
	n := len(c.slots)
	bytes := vec.Of(dtype.Int, c.slots).Bytes()
	return n > 1 && string(bytes[4:]) == string(bytes[:4*n-4])
}

// advance steps through the rows, and returns every part for each. The first is written to results.
func (o *output) advance(s *vec.Scratch, rows rowset.Keys, slots []int32, state []vec.Vector, results vec.Vector) []vec.Vector {
	c := steps{slots, readAll(s, o.inputs, rows), state, make([]vec.Vector, len(state))}
	c.out[0] = results
	for i, t := range o.running.parts[1:] {
		c.out[i+1] = s.New(t, len(slots))
	}
	if s.Err() == nil {
		o.running.step(s, c)
	}
	return c.out
}

// states is the state after the last row of each group.
type states struct {
	*output
	bySlot []vec.Vector
}

// extend steps through rows that come last in their groups. The slots are below count.
func (st *states) extend(s *vec.Scratch, rows rowset.Keys, slots []int32, count int, results vec.Vector) []vec.Vector {
	if st.bySlot == nil || st.bySlot[0].Len() < count {
		st.grow(s, count+count/2)
	}
	if s.Err() != nil {
		return nil
	}
	return st.advance(s, rows, slots, st.bySlot, results)
}

func (st *states) grow(s *vec.Scratch, count int) {
	const widestValue = 16
	if s.Fail(mem.Check(count, widestValue*len(st.running.parts))); s.Err() != nil {
		return
	}
	grown := make([]vec.Vector, len(st.running.parts))
	for i, t := range st.running.parts {
		grown[i] = vec.Make(t, count)
	}
	for slot := 0; slot < count && st.running.initial != nil; slot++ {
		grown[0].Set(slot, st.running.initial)
	}
	for i, old := range st.bySlot {
		vec.Copy(grown[i], old)
	}
	st.bySlot = grown
}
