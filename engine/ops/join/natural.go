package join

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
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
	by, err := newByKey(ctx, m, n.Type)
	if err != nil {
		return nil, err
	}
	plan := n.plan("natural_join")
	switch {
	case by.cheaperThanAnIndex():
		return joinOnRead(by, plan), nil
	case m.left.Blink && m.right.Live():
		return joinBlink(ctx, by, plan)
	default:
		return lookupJoin(ctx, m, by, table.ColumnsAt(m.leftKey...), plan)
	}
}

// cheaperThanAnIndex reports whether looking a key up costs about as much as reading a stored match: the right table
// stays in the cache, and few columns repeat the lookup.
func (b *byKey) cheaperThanAnIndex() bool {
	const mostKeys, mostColumns = 1 << 15, 3
	if b.right.Live() || b.mayFail || b.slots.Len() > mostKeys || len(b.added) > mostColumns || len(b.leftKey) != 1 {
		return false
	}
	switch b.leftColumns[0].(type) {
	case *column.Packed, *column.Store:
		return b.leftColumns[0].Type().Kind != dtype.Any
	default:
		return false
	}
}

// lookedUp is an index that finds the matches whenever it is read.
type lookedUp struct {
	mem.Ref
	by *byKey
}

func (*lookedUp) Type() *dtype.Type { return dtype.Long }

func (l *lookedUp) Read(s *vec.Scratch, rows rowset.Keys, when column.When) vec.Vector {
	matches := vec.Take[int64](s, rows.Len())
	l.by.findAt(s, rows, when, matches)
	if !rows.Ascending() {
		for i, key := range rows.Values(s) {
			matches[i] |= key >> 63 // a missing row must not match the null key
		}
	}
	v := vec.Of(dtype.Long, matches)
	v.NoNulls = true
	return v
}

func joinOnRead(by *byKey, plan *table.Plan) *table.Table {
	m, key, index := by.match, mem.Retained(by.leftColumns[0]), &lookedUp{by: by}
	by.match = nil // the index may outlive the tables
	index.OnFree(func() {
		by.free()
		key.Release()
	})
	defer index.Release()
	return followLeft(m, m.extend(m.left.Share(), index), plan, table.ColumnsAt(m.leftKey...), m.addedColumns())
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
	shape, sources, op := by.left.Share(), by.right.At(by.added), table.Operator{Close: by.free}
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
		return nil
	}
	op.Update = func(ctx *exec.Context) (table.Delta, error) {
		d := by.left.Delta()
		if _, _, err := by.update(ctx, rowset.Keys{}); err != nil {
			return d, err
		}
		return d, scan.Serial(ctx, d.Added, add)
	}
	if err := scan.Serial(ctx, by.left.Rows, add); err != nil {
		op.Release()
		shape.Release()
		return nil, err
	}
	return table.Derive(shape, plan, op, by.left, by.right), nil
}
