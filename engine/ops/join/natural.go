package join

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Choice is what a natural join does about a left row with several matches, or with none.
type Choice string

// The choices. The first is the default.
const (
	ErrorOnDuplicate Choice = "error_on_duplicate"
	First            Choice = "first_match"
	Last             Choice = "last_match"
	ExactlyOne       Choice = "exactly_one_match"
)

// Natural adds to each left row the columns of its match, or nulls.
type Natural struct {
	Columns
	Type Choice `json:"type"`
}

// Apply implements ops.Spec.
func (n Natural) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	if n.Type == "" {
		n.Type = ErrorOnDuplicate
	}
	if !slices.Contains([]Choice{ErrorOnDuplicate, First, Last, ExactlyOne}, n.Type) {
		return nil, fault.Input("%q is not a NaturalJoinType", n.Type)
	}
	m, err := n.resolve(inputs)
	if err != nil {
		return nil, err
	}
	m.attributes = m.left.Attributes
	by, err := newByKey(ctx, m, n.Type)
	if err != nil {
		return nil, err
	}
	return by.join(ctx, n.plan("natural_join"))
}

// join takes over the matcher.
func (b *byKey) join(ctx *exec.Context, plan *table.Plan) (*table.Table, error) {
	switch {
	case b.cheaperThanAnIndex():
		return b.joinOnRead(plan), nil
	case !b.left.Live() && !b.right.Live():
		return b.joinStatic(ctx, plan, false)
	case b.left.Blink && b.right.Live():
		return joinBlink(ctx, b, plan)
	default:
		return lookupJoin(ctx, b.match, b, table.ColumnsAt(b.leftKey...), plan)
	}
}

// followLeft makes the result of a join to a static table, whose added columns are computed from the left's reads.
func followLeft(m *match, shape table.Shape, plan *table.Plan, reads, added table.ColumnSet) *table.Table {
	return table.Derive(shape, plan, table.Operator{Update: func(*exec.Context) (table.Delta, error) {
		d := m.left.Delta()
		if d.Columns.Intersects(reads) {
			d.Columns = d.Columns.Union(added)
		}
		return d, nil
	}}, m.left, m.right)
}

// joinBlink copies the right values, since a blink row never changes, though its match may before it leaves.
func joinBlink(ctx *exec.Context, by *byKey, plan *table.Plan) (*table.Table, error) {
	shape, sources, op := by.shareLeft(), by.right.At(by.added), table.Operator{Close: by.free}
	shape.Names = append(shape.Names, by.names...)
	for _, source := range sources {
		store := column.NewStore(source.Type())
		op.Stores, shape.Columns = append(op.Stores, store), append(shape.Columns, mem.Retained(store))
	}
	add := func(s *vec.Scratch, c scan.Chunk) error {
		matches := vec.Take[int64](s, c.Keys.Len())
		by.find(s, 0, c.Keys, matches)
		for i := 0; i < len(sources) && s.Err() == nil; i++ {
			op.Stores[i].Add(s, c.Keys, sources[i].Read(s, rowset.List(matches), column.Current))
		}
		return s.Err()
	}
	op.Update = func(ctx *exec.Context) (table.Delta, error) {
		d := by.left.Delta()
		if _, _, err := by.update(ctx, rowset.Keys{}); err != nil {
			return d, err
		}
		return d, by.finish(ctx, func(ctx *exec.Context) error { return scan.Serial(ctx, d.Added, add) })
	}
	if err := scan.Serial(ctx, by.left.Rows, add); err != nil {
		op.Release()
		shape.Release()
		return nil, err
	}
	return table.Derive(shape, plan, op, by.left, by.right), nil
}
