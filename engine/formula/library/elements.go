package library

import (
	"fmt"
	"slices"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// ElementType is the type of an array's elements, and any other type itself.
func ElementType(t *dtype.Type) *dtype.Type {
	if t.Elem != nil {
		return t.Elem
	}
	return t
}

// AppliesToElements reports whether a call means one call for each element of its arrays.
func AppliesToElements(name string, args []*expr.Node) bool {
	switch {
	case !slices.ContainsFunc(args, isArray) || name[0] == '.' || name == "[]":
		return false
	case slices.Contains(comparisonSymbols[:], name):
		return true
	case strings.HasPrefix(name, "ifelse"):
		return isArray(args[0])
	case strings.HasPrefix(name, "replaceIf") && len(args) == 2:
		return !isArray(args[1])
	case Accepts(name, args):
		return false
	}
	elements := make([]*expr.Node, len(args))
	for i, arg := range args {
		elements[i] = &expr.Node{Type: ElementType(arg.Type)}
	}
	sig, spread := resolve(name, elements)
	return sig != nil && !spread
}

// batchElements is how many elements, of any number of rows, are computed at once.
const batchElements = 4096

// batch lines up the elements of several rows.
type batch struct {
	*cellCall
	compute func(s *vec.Scratch, n int, values []vec.Vector) vec.Vector
	values  []vec.Vector
	rows    []int32      // of each element
	results []vec.Vector // where the results go, in pieces
}

// ForElements builds the array of what compute gives for the elements of the arguments. Its types are step's.
func ForElements(b *expr.Builder, step *expr.Node, args []*expr.Node, compute func(*vec.Scratch, int, []vec.Vector) vec.Vector) *expr.Node {
	result := step.Type
	if result == expr.Null {
		result = dtype.Object
	}
	first := slices.IndexFunc(args, isArray)
	return b.Apply(&expr.Func{Result: dtype.ArrayOf(result), Traits: step.Traits | expr.CanFail, Cost: cellCost, Kernel: func(call expr.Call) vec.Vector {
		c := batch{cellCall: newCellCall(call), compute: compute, rows: vec.Take[int32](call.S, batchElements)[:0]}
		for _, arg := range c.Args {
			c.values = append(c.values, c.S.New(ElementType(arg.Type), batchElements))
		}
		for c.row = 0; c.row < c.N && c.err == nil; c.row++ {
			if c.hasArrays() && c.make(c.array(first).Len()) {
				c.add()
			}
		}
		c.flush()
		return c.result()
	}}, args...)
}

func (c *batch) add() {
	n := c.made.Len()
	for i, arg := range c.Args {
		if arg.Type.Elem != nil && c.array(i).Len() != n {
			c.err = differentLengths(n, c.array(i).Len())
		}
	}
	var hi int
	for lo := 0; lo < n && c.err == nil; lo = hi {
		used := len(c.rows)
		hi = min(n, lo+batchElements-used)
		for i, arg := range c.Args {
			if arg.Type.Elem != nil {
				vec.Copy(c.values[i].Slice(used, batchElements), c.array(i).Slice(lo, hi))
			}
		}
		for range hi - lo {
			c.rows = append(c.rows, int32(c.row))
		}
		if c.results = append(c.results, c.made.Slice(lo, hi)); len(c.rows) == batchElements {
			c.flush()
		}
	}
}

func differentLengths(a, b int) error {
	return fmt.Errorf("the arrays have different lengths, %d and %d", a, b)
}

func (c *batch) flush() {
	n, values := len(c.rows), slices.Clone(c.Args)
	if n == 0 || c.err != nil {
		return
	}
	defer c.S.Rewind(c.S.Mark())
	for i, arg := range c.Args {
		if arg.Type.Elem != nil {
			values[i] = c.values[i].Slice(0, n)
		} else if arg.Len() > 1 {
			values[i] = vec.Gather(c.S, arg, c.rows)
		}
	}
	computed := expanded(c.S, c.compute(c.S, n, values), n)
	if c.err = c.S.Err(); c.err != nil {
		return
	}
	if computed.Type == dtype.String {
		computed = computed.Clone()
	}
	for _, piece := range c.results {
		vec.Copy(piece, computed.Slice(0, piece.Len()))
		computed = computed.Slice(piece.Len(), computed.Len())
	}
	c.rows, c.results, c.err = c.rows[:0], c.results[:0], c.Poll()
}
