package merge

import (
	"math"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// concatenation lays static tables end to end. A row's place is its position in its input.
type concatenation struct {
	mem.Ref
	inputs []staticInput
	// starts has each input's first key, and then the number of rows.
	starts []int64
}

type staticInput struct {
	rows    rowset.Sequence
	columns []column.Column
}

func concatenate(ctx *exec.Context, like *table.Table, tables []*table.Table) (table.Shape, error) {
	c := &concatenation{starts: []int64{0}}
	var held []*table.Table
	c.OnFree(func() { mem.ReleaseAll(held) })
	defer c.Release()
	for _, t := range tables {
		positions, err := align(like, t)
		if err != nil {
			return table.Shape{}, err
		}
		rows, err := t.InOrder(ctx)
		if err != nil {
			return table.Shape{}, err
		}
		start := c.starts[len(c.inputs)]
		if int64(rows.Len()) > math.MaxInt64/2-start {
			return table.Shape{}, fault.Input("the merged table would have more than 2^62 rows")
		}
		if rows.Len() > 0 {
			c.inputs, c.starts = append(c.inputs, staticInput{rows, t.At(positions)}), append(c.starts, start+int64(rows.Len()))
			held = append(held, mem.Retained(t))
		}
	}
	return table.Shape{Rows: rowset.Run(0, int(c.starts[len(c.inputs)])), Names: like.Names, Columns: stackAll(c, like.Columns)}, nil
}

func (c *concatenation) inputCount() int { return len(c.inputs) }

func (c *concatenation) inputOf(key int64) int32 {
	next, _ := slices.BinarySearch(c.starts, key+1)
	return int32(next - 1)
}

func (c *concatenation) locate(s *vec.Scratch, keys rowset.Keys) ([]int32, rowset.Keys) {
	input := c.inputOf(keys.At(0))
	inputs, places := vec.Take[int32](s, keys.Len()), vec.Take[int64](s, keys.Len())
	for i, key := range keys.Values(s) {
		if key < c.starts[input] || key >= c.starts[input+1] {
			input = c.inputOf(key)
		}
		inputs[i], places[i] = input, key-c.starts[input]
	}
	return located(inputs, places)
}

func (c *concatenation) read(s *vec.Scratch, input int32, position int, places rowset.Keys, when column.When) vec.Vector {
	in := c.inputs[input]
	return in.columns[position].Read(s, keysAt(s, in.rows, places), when)
}

// readRun returns each input's part of the n rows from the key first on.
func (c *concatenation) readRun(s *vec.Scratch, position int, first int64, n int) []vec.Vector {
	end := first + int64(n)
	input := c.inputOf(first)
	parts := make([]vec.Vector, 0, c.inputOf(end-1)+1-input)
	for ; first < end; input++ {
		next := min(c.starts[input+1], end)
		parts = append(parts, c.read(s, input, position, rowset.Run(first-c.starts[input], int(next-first)), column.Current))
		first = next
	}
	return parts
}

func keysAt(s *vec.Scratch, rows rowset.Sequence, positions rowset.Keys) rowset.Keys {
	if first, isRun := positions.AsRun(); isRun {
		return rows.Chunk(s, int(first), int(first)+positions.Len())
	}
	keys := vec.Take[int64](s, positions.Len())
	// Listing a stretch costs a few nanoseconds a row, and finding one row of a filtered table some dozens.
	const worthListing = 16
	listed, isListed := rows.(rowset.Keys)
	first, last := int(positions.At(0)), int(positions.At(len(keys)-1))
	if isListed {
		first = 0
	} else if isListed = positions.Ascending() && last-first < worthListing*len(keys); isListed {
		listed = rows.Chunk(s, first, last+1)
	}
	mark := s.Mark()
	for i := range keys {
		if position := int(positions.At(i)); isListed {
			keys[i] = listed.At(position - first)
		} else {
			keys[i] = rows.Chunk(s, position, position+1).At(0)
			s.Rewind(mark)
		}
	}
	return asKeys(keys)
}
