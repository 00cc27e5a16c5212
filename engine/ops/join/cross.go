package join

import (
	"slices"
	"sort"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/join/grouped"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Cross has a row for each pair of a left and a right row that match, in left and then right order.
type Cross struct {
	Columns
	// KeepLeft adds the left rows without a match, in their places. KeepRight adds such right rows, at the end.
	KeepLeft  bool `json:"keep_left"`
	KeepRight bool `json:"keep_right"`
}

type crossJoin struct {
	state
	keepLeft, keepRight bool
}

// Apply implements ops.Spec.
func (c Cross) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	m, err := c.resolve(inputs)
	if err != nil {
		return nil, err
	}
	st, err := newState(m)
	if err != nil {
		return nil, err
	}
	j := &crossJoin{st, c.KeepLeft, c.KeepRight}
	plan := c.plan("join")
	if c.KeepRight {
		plan = c.plan("full_outer_join")
	} else if c.KeepLeft {
		plan = c.plan("left_outer_join")
	}
	j.rightRows, err = grouped.New(ctx, m.right, j.slots, grouped.Layout{Key: m.rightKey, InRowOrder: true})
	var lefts, rights mem.Array[int64]
	if err == nil {
		lefts, rights, err = j.allPairs(ctx)
	}
	if err != nil {
		j.free()
		return nil, err
	}
	if m.left.Live() || m.right.Live() {
		return j.follow(ctx, &pairs{lefts: lefts, rights: rights}, plan)
	}
	j.free()
	leftIndex, rightIndex := adoptIndex(lefts), adoptIndex(rights)
	defer leftIndex.Release()
	defer rightIndex.Release()
	shape := j.shape(leftIndex, rightIndex)
	shape.Rows = rowset.Run(0, len(lefts.Values))
	return table.Static(shape, plan, m.left, m.right), nil
}

// adoptIndex makes a column of row keys, in which NoKey stands for null.
func adoptIndex(keys mem.Array[int64]) *column.Packed {
	v := vec.Of(dtype.Long, keys.Values)
	v.NoNulls = true
	return column.Wrap(v, keys.Free)
}

func (j *crossJoin) shape(leftIndex, rightIndex column.Column) table.Shape {
	shape := table.Shape{Names: slices.Clone(j.left.Names)}
	for position, c := range j.left.Columns {
		if from, shared := j.sharedKey(position); shared {
			shape.Columns = append(shape.Columns, eitherSide(leftIndex, c, rightIndex, j.right.Columns[from]))
		} else {
			shape.Columns = append(shape.Columns, column.Redirect(leftIndex, c))
		}
	}
	return j.extend(shape, rightIndex)
}

// sharedKey finds the right column that fills a left one in rows without a left side: a key with the same name.
func (j *crossJoin) sharedKey(position int) (from int, shared bool) {
	for i, left := range j.leftKey {
		if j.keepRight && left == position && j.left.Names[left] == j.right.Names[j.rightKey[i]] {
			return j.rightKey[i], true
		}
	}
	return 0, false
}

// either reads the right column where there is no left row.
type either struct {
	mem.Ref
	leftIndex, left, right column.Column
}

func eitherSide(leftIndex, left, rightIndex, right column.Column) *either {
	e := &either{leftIndex: mem.Retained(leftIndex), left: mem.Retained(left), right: column.Redirect(rightIndex, right)}
	e.OnFree(func() { mem.ReleaseAll([]column.Column{e.leftIndex, e.left, e.right}) })
	return e
}

func (e *either) Type() *dtype.Type { return e.left.Type() }

func (e *either) Read(s *vec.Scratch, rows rowset.Keys, when column.When) vec.Vector {
	lefts, missing := column.AsKeys(s, e.leftIndex.Read(s, rows, when)), vec.Take[int32](s, rows.Len())[:0]
	for i, key := range lefts.Values(s) {
		if key == rowset.NoKey {
			missing = append(missing, int32(i))
		}
	}
	values := e.left.Read(s, lefts, when)
	if len(missing) == 0 {
		return values
	}
	filled := s.New(e.Type(), rows.Len())
	vec.Copy(filled, values)
	vec.Scatter(s, filled, e.right.Read(s, rows.Pick(s, missing), when), missing)
	return filled
}

// allPairs lists the result's rows in order, as the keys of their two sides.
func (j *crossJoin) allPairs(ctx *exec.Context) (lefts, rights mem.Array[int64], err error) {
	rows, err := j.left.InOrder(ctx)
	if err != nil {
		return lefts, rights, err
	}
	slots, err := mem.Make[int32](rows.Len())
	defer slots.Free()
	if err != nil {
		return lefts, rights, err
	}
	starts, err := j.count(ctx, rows, slots.Values)
	if err != nil {
		return lefts, rights, err
	}
	unmatched, err := j.unmatchedRight(ctx, slots.Values)
	if err != nil {
		return lefts, rights, err
	}
	matched := starts[len(starts)-1]
	if lefts, err = mem.Make[int64](matched + len(unmatched)); err == nil {
		rights, err = mem.Make[int64](matched + len(unmatched))
	}
	if err == nil {
		mem.Fill(lefts.Values[matched:], rowset.NoKey)
		copy(rights.Values[matched:], unmatched)
		err = j.expand(ctx, rows, slots.Values, starts, lefts.Values[:matched], rights.Values[:matched])
	}
	if err != nil {
		lefts.Free()
		rights.Free()
	}
	return lefts, rights, err
}

// partners is the number of result rows for a left row with these right rows.
func (j *crossJoin) partners(right *grouped.Bucket) int {
	if j.keepLeft {
		return max(right.Len(), 1)
	}
	return right.Len()
}

// count finds the slot of each left row. It returns where each chunk's pairs start, and then their total.
func (j *crossJoin) count(ctx *exec.Context, rows rowset.Sequence, slots []int32) ([]int, error) {
	starts := make([]int, (rows.Len()+ctx.ChunkRows-1)/ctx.ChunkRows+1)
	err := scan.Parallel(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		found, total := j.leftSlots(s, c.Keys, column.Current), 0
		for _, slot := range found {
			total += j.partners(j.rightRows.Bucket(slot))
		}
		copy(slots[c.Start:], found)
		starts[c.Start/ctx.ChunkRows+1] = total
		return nil
	})
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	return starts, err
}

// expand splits the work by the result's rows, since a few left rows may have most of them.
func (j *crossJoin) expand(ctx *exec.Context, rows rowset.Sequence, slots []int32, starts []int, lefts, rights []int64) error {
	chunkRows := ctx.ChunkRows
	return scan.Parallel(ctx.WithChunkRows(16*chunkRows), rowset.Run(0, len(lefts)), func(s *vec.Scratch, c scan.Chunk) error {
		for at := c.Start; at < c.End(); s.Reset() {
			chunk := sort.SearchInts(starts, at+1) - 1
			lo, skip := chunk*chunkRows, at-starts[chunk]
			for i, key := range rows.Chunk(s, lo, min(lo+chunkRows, rows.Len())).Values(s) {
				right := j.rightRows.Bucket(slots[lo+i])
				n := min(j.partners(right)-skip, c.End()-at)
				if n <= 0 {
					skip = max(-n, 0)
					continue
				}
				if entries, _ := right.Array(); len(entries) == 1 {
					lefts[at], rights[at] = key, entries[0].Key
				} else if mem.Fill(lefts[at:at+n], key); right.Len() == 0 {
					rights[at] = rowset.NoKey
				} else {
					right.AppendKeys(rights[at:at], skip, skip+n)
				}
				at, skip = at+n, 0
			}
		}
		return nil
	})
}

func (j *crossJoin) unmatchedRight(ctx *exec.Context, leftSlots []int32) (unmatched []int64, err error) {
	if !j.keepRight {
		return nil, nil
	}
	matched := make([]bool, j.slots.Slots()+1)
	for _, slot := range leftSlots {
		matched[slot+1] = true
	}
	rows, err := j.right.InOrder(ctx)
	if err != nil {
		return nil, err
	}
	err = scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		for i, slot := range j.rightRows.Find(s, c.Keys, column.Current) {
			if !matched[slot+1] {
				unmatched = append(unmatched, c.Keys.At(i))
			}
		}
		return mem.Check(len(unmatched), 8)
	})
	return unmatched, err
}
