package join

import (
	"math"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// isProduct reports whether the join pairs every row of a static table with every row of another.
func (j *crossJoin) isProduct() bool {
	left, right := j.left.Size(), j.right.Size()
	return len(j.leftKey) == 0 && !j.left.Live() && !j.right.Live() && left > 0 && right > 0 && left <= math.MaxInt/2/right
}

// product stores no pairs: a row's two sides follow from its position.
func (j *crossJoin) product(ctx *exec.Context, plan *table.Plan) (*table.Table, error) {
	lefts, err := newCycle(ctx, j.left, j.right.Size())
	if err != nil {
		return nil, err
	}
	defer lefts.Release()
	rights, err := newCycle(ctx, j.right, 1)
	if err != nil {
		return nil, err
	}
	defer rights.Release()
	shape := j.shape(lefts, rights)
	shape.Rows = rowset.Run(0, j.left.Size()*j.right.Size())
	return table.Static(shape, plan, j.left, j.right), nil
}

// cycle is an index that goes round and round a table's row keys, and gives each a number of times in a row.
type cycle struct {
	mem.Ref
	keys  mem.Array[int64]
	times int64
}

func newCycle(ctx *exec.Context, t *table.Table, times int) (*cycle, error) {
	rows, err := t.InOrder(ctx)
	if err != nil {
		return nil, err
	}
	c := &cycle{times: int64(times)}
	c.OnFree(c.keys.Free)
	if c.keys, err = mem.Make[int64](rows.Len()); err == nil {
		err = scan.Parallel(ctx, rows, func(s *vec.Scratch, chunk scan.Chunk) error {
			copy(c.keys.Values[chunk.Start:], chunk.Keys.Values(s))
			return nil
		})
	}
	if err != nil {
		c.Release()
		return nil, err
	}
	return c, nil
}

func (*cycle) Type() *dtype.Type { return dtype.Long }

func (c *cycle) Read(s *vec.Scratch, rows rowset.Keys, _ column.When) vec.Vector {
	found, keys := vec.Take[int64](s, rows.Len()), c.keys.Values
	if first, isRun := rows.AsRun(); isRun && first >= 0 {
		c.fill(found, first)
	} else {
		for i, row := range rows.Values(s) {
			if found[i] = row; row != rowset.NoKey {
				found[i] = keys[row/c.times%int64(len(keys))]
			}
		}
	}
	v := vec.Of(dtype.Long, found)
	v.NoNulls = true
	return v
}

func (c *cycle) fill(found []int64, first int64) {
	keys := c.keys.Values
	at, left := int(first/c.times%int64(len(keys))), c.times-first%c.times
	if c.times == 1 {
		n := copy(found, keys[at:])
		for n += copy(found[n:], keys[:at]); n < len(found); {
			n += copy(found[n:], found[:n])
		}
		return
	}
	for ; len(found) > 0; left = c.times {
		n := min(int(left), len(found))
		mem.Fill(found[:n], keys[at])
		if found, at = found[n:], at+1; at == len(keys) {
			at = 0
		}
	}
}
