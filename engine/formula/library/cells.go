package library

import (
	"fmt"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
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
	made *vec.Vector // the row's result, after make

	// The arguments and the results without their vectors, which are slow to copy for each row.
	args    []operand[byte]
	arrays  []operand[any]
	results unsafe.Pointer

	block   vec.Vector // the elements of later results, from used on
	used    int
	boxes   []vec.Vector // later results
	text    []byte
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
	c.results = unsafe.Pointer(unsafe.SliceData(c.out.Bytes()))
	for _, arg := range c.Args {
		c.args = append(c.args, operand[byte]{arg.Bytes(), -min(arg.Len()-1, 1)})
		if arg.Type.Elem != nil {
			c.arrays = append(c.arrays, read[any](arg))
		}
	}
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
	for i := range c.arrays {
		if c.arrays[i].at(c.row) == nil {
			return false
		}
	}
	return true
}

// place is where an argument holds the row's value.
func (c *cellCall) place(arg int) int { return c.row & c.args[arg].keep }

// scalar reads an argument. T is the Go type of its kind.
func scalar[T any](c *cellCall, arg int) (value T) {
	return *(*T)(unsafe.Pointer(&c.args[arg].values[c.place(arg)*int(unsafe.Sizeof(value))]))
}

// set writes the result. T is the Go type of its kind.
func set[T any](c *cellCall, value T) {
	*(*T)(unsafe.Add(c.results, c.row*int(unsafe.Sizeof(value)))) = value
}

// setElement makes an element the result. An index outside the array leaves null.
func (c *cellCall) setElement(array *vec.Vector, index int64) {
	if 0 <= index && index < int64(array.Len()) {
		copyElement(&c.out, c.row, array, int(index))
	}
}

func copyElement(dst *vec.Vector, to int, src *vec.Vector, from int) {
	switch dst.Type.Kind {
	case dtype.Int64, dtype.Float64:
		vec.Values[int64](*dst)[to] = vec.Values[int64](*src)[from]
	case dtype.Int32, dtype.Float32:
		vec.Values[int32](*dst)[to] = vec.Values[int32](*src)[from]
	case dtype.Text:
		vec.Values[string](*dst)[to] = vec.Values[string](*src)[from]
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
func (c *cellCall) array(arg int) *vec.Vector {
	cell := arrayIn(scalar[any](c, arg))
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
	if c.block.Len()-c.used < n || c.block.Type == nil {
		c.block, c.used = vec.Make(elem, max(n, min(blockElements, n*(c.N-c.row)))), 0
		c.boxes = nil // or else one result would keep the blocks of its neighbours alive
	}
	c.made = c.setPart(&c.block, c.used, c.used+n)
	c.used, c.work = c.used+n, c.work+n
	return true
}

// setPart sets the result to a view of an array's elements from lo up to hi.
func (c *cellCall) setPart(array *vec.Vector, lo, hi int) *vec.Vector {
	if array.Len() > blockElements { // A neighbour must not keep a large array alive.
		c.boxes = make([]vec.Vector, 1)
	} else if len(c.boxes) == 0 {
		c.boxes = make([]vec.Vector, min(boxesPerBlock, c.N-c.row))
	}
	part := &c.boxes[0]
	*part, c.boxes = array.Slice(lo, hi), c.boxes[1:]
	set(c, boxAt(boxedArray, part))
	return part
}

// generate is make for a length that the formula chooses.
func (c *cellCall) generate(n int64) bool {
	if n < 0 {
		c.err = fmt.Errorf("an array cannot have the length %d", n)
	} else if c.room -= int(min(n, largestChunk+1)) * c.Node.Type.Elem.Kind.Width(); c.room < 0 {
		c.err = tooLarge()
	}
	return c.err == nil && c.make(int(n))
}

// gather sets the result to the elements at the indices.
func (c *cellCall) gather(array *vec.Vector, indices []int64) {
	if c.make(len(indices)) {
		gatherers[array.Type.Kind](c.made, array, indices)
	}
}

var gatherers = [...]func(dst, src *vec.Vector, indices []int64){
	dtype.Int8: gatherAs[int8], dtype.Uint16: gatherAs[uint16], dtype.Int16: gatherAs[int16], dtype.Int32: gatherAs[int32],
	dtype.Int64: gatherAs[int64], dtype.Float32: gatherAs[float32], dtype.Float64: gatherAs[float64],
	dtype.Text: gatherAs[string], dtype.Any: gatherAs[any],
}

func gatherAs[T any](dst, src *vec.Vector, indices []int64) {
	vec.GatherValues(vec.Values[T](*dst), vec.Values[T](*src), indices, 0)
}
