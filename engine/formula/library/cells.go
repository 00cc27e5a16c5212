package library

import (
	"fmt"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

const (
	// cellCost is in nanoseconds per row, for a short array.
	cellCost = 50
	// blockElements is how many elements of short results share an allocation, which any one of them keeps alive.
	blockElements = 512
	// pollElements is the work between two questions of whether to stop.
	pollElements = 1 << 16
)

// cellCall is a call of a function of arrays, at one of its rows.
type cellCall struct {
	expr.Call
	out  vec.Vector
	row  int
	err  error
	made vec.Vector // the row's result, after make

	block   vec.Vector
	work    int
	room    int
	buffers [2][]int64
}

// overCells defines a function by its step for one row. A null array gives null, and so does a step that sets nothing.
func overCells(names, doc string, params []*dtype.Type, result *dtype.Type, step func(c *cellCall)) signature {
	return chunked(names, doc, params, result, cellCost, cellKernel(step))
}

func cellKernel(step func(c *cellCall)) expr.Kernel {
	return func(call expr.Call) vec.Vector {
		c := newCellCall(call)
		for c.row = 0; c.row < c.N && c.err == nil; c.row++ {
			if c.hasArrays() {
				step(c)
			}
			c.pollIfDue()
		}
		return c.result()
	}
}

func newCellCall(call expr.Call) *cellCall {
	c := &cellCall{Call: call, out: call.Out(), room: roomOf(call)}
	c.out.FillNull()
	return c
}

func (c *cellCall) result() vec.Vector {
	if c.err != nil {
		return c.Fail(c.err)
	}
	return c.out
}

func (c *cellCall) pollIfDue() {
	if c.work >= pollElements && c.err == nil {
		c.work, c.err = 0, c.Poll()
	}
}

func (c *cellCall) hasArrays() bool {
	for i := range c.Args {
		if c.Args[i].Type.Elem != nil && scalar[any](c, i) == nil {
			return false
		}
	}
	return true
}

// place is where an argument holds the row's value.
func (c *cellCall) place(arg int) int { return min(c.row, c.Args[arg].Len()-1) }

func scalar[T any](c *cellCall, arg int) T { return vec.Values[T](c.Args[arg])[c.place(arg)] }

func set[T any](c *cellCall, value T) { vec.Values[T](c.out)[c.row] = value }

func (c *cellCall) setBool(value bool) { set(c, value) }

// setElement makes an element the result. An index outside the array leaves null.
func (c *cellCall) setElement(array vec.Vector, index int64) {
	if 0 <= index && index < int64(array.Len()) {
		copyElement(c.out, c.row, array, int(index))
	}
}

func copyElement(dst vec.Vector, to int, src vec.Vector, from int) {
	switch dst.Type.Kind {
	case dtype.Int64, dtype.Float64:
		vec.Values[int64](dst)[to] = vec.Values[int64](src)[from]
	case dtype.Int32, dtype.Float32:
		vec.Values[int32](dst)[to] = vec.Values[int32](src)[from]
	default:
		vec.Copy(dst.Slice(to, to+1), src.Slice(from, from+1))
	}
}

func isNullAt(v vec.Vector, i int) bool {
	switch v.Kind() {
	case dtype.Text:
		return dtype.IsNullString(vec.Values[string](v)[i])
	case dtype.Any:
		return vec.Values[any](v)[i] == nil
	}
	return numeric[v.Kind()].isNull(v, i)
}

func (loops[T]) isNull(v vec.Vector, i int) bool { return vec.Values[T](v)[i] == dtype.Null[T]() }

// array returns an argument's cell, and counts it as work.
func (c *cellCall) array(arg int) vec.Vector {
	cell := scalar[any](c, arg).(vec.Vector)
	c.work += cell.Len()
	return cell
}

// affords reports whether there is memory for a large array. Go's heap would not fail cleanly.
func (c *cellCall) affords(n, width int) bool {
	if n > blockElements && c.err == nil {
		c.err = mem.Check(n, width)
	}
	return c.err == nil
}

// make sets the result to a new array of n nulls, which it leaves in made for the step to fill.
func (c *cellCall) make(n int) bool {
	elem := c.Node.Type.Elem
	if !c.affords(n, elem.Kind.Width()) {
		return false
	}
	if c.block.Len() < n || c.block.Type == nil {
		c.block = vec.Make(elem, max(n, min(blockElements, n*(c.N-c.row))))
	}
	c.made, c.block, c.work = c.block.Slice(0, n), c.block.Slice(n, c.block.Len()), c.work+n
	set[any](c, c.made)
	return true
}

// generate is make for a length that the formula chooses.
func (c *cellCall) generate(n int64) bool {
	if n < 0 {
		c.err = fmt.Errorf("an array cannot have the length %d", n)
	} else if c.room -= int(min(n, largestChunk+1)) * c.Node.Type.Elem.Kind.Width(); c.room < 0 {
		c.err = errTooLarge
	}
	return c.err == nil && c.make(int(n))
}

// gather sets the result to the elements at the indices.
func (c *cellCall) gather(array vec.Vector, indices []int64) {
	if c.make(len(indices)) {
		mark := c.S.Mark()
		for lo := 0; lo < len(indices); lo += pollElements {
			part := indices[lo:min(lo+pollElements, len(indices))]
			vec.Copy(c.made.Slice(lo, lo+len(part)), vec.GatherFrom(c.S, array, part, 0))
			c.S.Rewind(mark)
		}
	}
}

// wide is a type in which functions of numeric arrays compute.
type wide interface{ int64 | float64 }

// buffer returns n values that last until the next row, or none if memory is short.
func buffer[T wide](c *cellCall, slot, n int) []T {
	if len(c.buffers[slot]) < n {
		if !c.affords(n, 8) {
			return nil
		}
		c.buffers[slot] = make([]int64, max(n, min(2*n, blockElements)))
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(c.buffers[slot]))), n)
}

func wideType[T wide]() *dtype.Type {
	if T(1)/2 == 0 {
		return dtype.Long
	}
	return dtype.Double
}

// widened returns the elements of an array of a fixed kind: the array's own, or else those of the slot's buffer.
func widened[T wide](c *cellCall, slot int, array vec.Vector) []T {
	if array.Type.Kind == wideType[T]().Kind {
		return vec.Values[T](array)
	}
	values := buffer[T](c, slot, array.Len())
	if len(values) > 0 {
		loops[T]{}.cast(vec.Of(wideType[T](), values), array)
	}
	return values
}

// present is widened without the nulls.
func present[T wide](c *cellCall, array vec.Vector) []T {
	values := widened[T](c, 0, array)
	if array.NoNulls || !kernel.AnyNull(values) {
		return values
	}
	kept, null, count := buffer[T](c, 0, len(values)), dtype.Null[T](), 0
	for _, x := range values[:len(kept)] {
		if kept[count] = x; x != null {
			count++
		}
	}
	return kept[:count]
}

// store sets the result to an array of the values, converted to its element type.
func store[T wide](c *cellCall, values []T) {
	if c.make(len(values)) && len(values) > 0 {
		numeric[c.made.Kind()].cast(c.made, vec.Of(wideType[T](), values))
	}
}
