package merge

import (
	"slices"
	"sync"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/order"
	"deephavengo/engine/paged"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// union is a live merge. Each row gets the next key when it comes, and no key is used twice.
type union struct {
	mem.Ref // as a layout and an order; the table frees the state
	like    *table.Table
	traits  table.Traits
	node    *graph.Node
	rows    *rowset.Live
	nextKey int64
	origins *paged.Map[origin]

	inputs  []*input // by id; nil for a free one
	freeIDs []int32
	byNode  map[*graph.Node][]*input
	byPlace map[int64]*input
	kept    graph.Kept

	// list, if set, is the live table whose rows are the inputs. Their places are its keys.
	list       *table.Table
	listColumn int

	preparing    sync.Mutex
	comparePlace order.Comparator // nil until somebody compares rows

	// What the running cycle removed.
	removed rowset.Keys
	left    []*input
}

type origin struct {
	input int32
	key   int64
}

type input struct {
	*table.Table
	id    int32
	place int64
	// columns are in the result's order, and sources has the position of each in the input.
	columns []column.Column
	sources []table.ColumnSet
	merged  *paged.Map[int64] // the result's key for each row
	compare order.Comparator
}

func newUnion(like *table.Table, traits table.Traits) *union {
	blank := table.Shape{Rows: rowset.Keys{}, Names: like.Names} // holds none of like's data
	for _, c := range like.Columns {
		blank.Columns = append(blank.Columns, column.Wrap(vec.Vector{Type: c.Type()}, nil))
	}
	return &union{
		like: table.Static(blank, &table.Plan{}), traits: traits, rows: new(rowset.Live), origins: paged.New(origin{input: -1}),
		byNode: map[*graph.Node][]*input{}, byPlace: map[int64]*input{},
	}
}

func (u *union) start(ctx *exec.Context, tables []*table.Table, places rowset.Keys, plan *table.Plan, parents ...*table.Table,
) (*table.Table, error) {
	for i, t := range tables {
		if err := u.admit(ctx, t, places.At(i)); err != nil {
			u.close()
			return nil, err
		}
	}
	u.rows.Insert(rowset.Run(0, int(u.nextKey)))
	shape := table.Shape{
		Rows: u.rows, Names: u.like.Names, Columns: stackAll(u, u.like.Columns), Traits: u.traits, Attributes: commonAttributes(tables),
	}
	if !u.traits.AppendOnly {
		shape.Order = mem.Retained(u)
	}
	all := slices.Concat(parents, tables)
	g := all[slices.IndexFunc(all, (*table.Table).Live)].Node().Graph()
	op := table.Operator{Update: u.update, Commit: u.commit, Close: u.close, Alone: u.list != nil, Kept: &u.kept}
	result := table.Source(g, shape, plan, op, parents...)
	u.node = result.Node()
	for _, in := range u.inputs {
		if in.Live() {
			u.node.AddParent(in.Node())
		}
	}
	return result, nil
}

// admit adds an entered table and its rows.
func (u *union) admit(ctx *exec.Context, t *table.Table, place int64) error {
	positions, err := align(u.like, t)
	if err != nil {
		return err
	}
	if u.traits.Blink && !t.Blink {
		return fault.Input("a table that is not blink cannot join a merge of blink tables")
	}
	in := &input{Table: mem.Retained(t), id: int32(len(u.inputs)), place: place, columns: t.At(positions), merged: paged.New(rowset.NoKey)}
	u.kept.Add(t.Node(), 1)
	for _, position := range positions {
		in.sources = append(in.sources, table.ColumnsAt(position))
	}
	if last := len(u.freeIDs) - 1; last >= 0 {
		in.id, u.freeIDs = u.freeIDs[last], u.freeIDs[:last]
	} else {
		u.inputs = append(u.inputs, nil)
	}
	u.inputs[in.id], u.byPlace[place] = in, in
	if t.Live() {
		u.byNode[t.Node()] = append(u.byNode[t.Node()], in)
		if u.node != nil {
			u.node.AddParent(t.Node())
		}
	}
	if u.comparePlace != nil {
		if in.compare, err = order.ComparatorOf(ctx, t.Order); err != nil {
			return err
		}
	}
	var rows rowset.Sequence = t.Rows
	if u.traits.AppendOnly {
		if rows, err = t.InOrder(ctx); err != nil {
			return err
		}
	}
	return u.add(ctx, in, rows)
}

// add gives keys to new rows of an input.
func (u *union) add(ctx *exec.Context, in *input, rows rowset.Sequence) error {
	return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		n := c.Keys.Len()
		keys, origins := vec.Take[int64](s, n), vec.Take[origin](s, n)
		kernel.Iota(keys, u.nextKey)
		for i := range origins {
			origins[i] = origin{in.id, c.Keys.At(i)}
		}
		s.Fail(u.origins.Add(rowset.Run(u.nextKey, n), origins))
		u.nextKey += int64(n)
		if u.traits.AppendOnly { // nothing will ask for the row again
			return nil
		}
		return in.merged.Add(c.Keys, keys)
	})
}

func (u *union) close() {
	for _, in := range u.inputs {
		if in != nil {
			u.free(in)
		}
	}
	u.origins.Free()
}

func (u *union) free(in *input) {
	in.merged.Free()
	u.kept.Add(in.Node(), -1)
	in.Release()
}

func (u *union) inputCount() int { return len(u.inputs) }

func (u *union) locate(s *vec.Scratch, keys rowset.Keys) ([]int32, rowset.Keys) {
	origins, direct := u.origins.View(keys)
	if !direct {
		origins = vec.Take[origin](s, keys.Len())
		u.origins.Gather(keys, origins)
	}
	inputs, places := vec.Take[int32](s, len(origins)), vec.Take[int64](s, len(origins))
	for i, o := range origins {
		inputs[i], places[i] = o.input, o.key
	}
	return located(inputs, places)
}

func (u *union) read(s *vec.Scratch, input int32, position int, places rowset.Keys, when column.When) vec.Vector {
	if input < 0 {
		return s.Nulls(u.like.Columns[position].Type(), places.Len())
	}
	return u.inputs[input].columns[position].Read(s, places, when)
}
