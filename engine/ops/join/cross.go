package join

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/rowset"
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
	plan := c.plan("join")
	if c.KeepRight {
		plan = c.plan("full_outer_join")
	} else if c.KeepLeft {
		plan = c.plan("left_outer_join")
	}
	if t, err := c.toUniqueKeys(ctx, m, plan); t != nil || err != nil {
		return t, err
	}
	st, err := newState(m)
	if err != nil {
		return nil, err
	}
	j := &crossJoin{st, c.KeepLeft, c.KeepRight}
	if j.isProduct() {
		defer j.free()
		return j.product(ctx, plan)
	}
	lefts, rights, err := j.allPairs(ctx)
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

// toUniqueKeys joins as natural_join does, and so shares the left columns, if no left row can have two matches.
// Otherwise it returns nil.
func (c Cross) toUniqueKeys(ctx *exec.Context, m *match, plan *table.Plan) (*table.Table, error) {
	// Finding out indexes the right table, which must cost little beside the join.
	if c.KeepRight || m.right.Live() || m.left.Live() || m.right.Size() > m.left.Size() {
		return nil, nil
	}
	by, err := newByKey(ctx, m, ErrorOnDuplicate)
	if err != nil {
		return nil, err
	}
	if by.mayFail {
		by.free()
		return nil, nil
	}
	return by.joinStatic(ctx, plan, !c.KeepLeft)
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
