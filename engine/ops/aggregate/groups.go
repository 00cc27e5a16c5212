package aggregate

import (
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// groups is the groups that some of the parent's rows fall into, with the state of every aggregation.
type groups struct {
	*request
	// ctx is that of the call which plans the outputs.
	ctx   *exec.Context
	index *keys.Table
	sizes tally
	// sized is set if the sizes are counted. Otherwise it matters only that each group has a row, and all are 1.
	sized bool
	// firstRows, if set, has the first row of each of the result's groups, and the index is empty.
	firstRows mem.Array[int64]

	parts   []*part
	shared  map[stateKey]*part
	outputs []output
	// zeros has a state for each floating key, and nil for the others.
	zeros []*zeroSigns
	// serial is set if the rows must be folded on one goroutine, and foreign if that calls the user's code.
	serial, foreign bool
	// layout is set if a static result needs the rows of each group side by side.
	layout *layout
	batch  batch
}

// newGroups returns empty groups, which the caller frees.
func newGroups(ctx *exec.Context, r *request) (*groups, error) {
	index, err := keys.For(r.keyColumns)
	if err != nil {
		return nil, err
	}
	g := &groups{request: r, ctx: ctx, index: index, shared: map[stateKey]*part{}, sized: r.retracts() || r.preserveEmpty || r.initial != nil}
	g.planZeroSigns()
	if err := g.planOutputs(); err != nil {
		g.free()
		return nil, err
	}
	if !g.sized {
		g.sizes.empty = 1
	}
	return g, nil
}

func (g *groups) free() {
	g.index.Free()
	g.firstRows.Free()
	g.sizes.free()
	for _, p := range g.parts {
		p.free()
	}
	if g.layout != nil {
		g.layout.Release()
	}
}

// insert returns the slot of each key, with room in every state. It returns nil after a failure.
func (g *groups) insert(s *vec.Scratch, key []vec.Vector, n int) []int32 {
	if s.Err() != nil {
		return nil
	}
	slots := g.index.Insert(s, key, n)
	if size := g.index.Slots(); size > len(g.sizes.Values) {
		s.Fail(g.grow(size))
	}
	if s.Err() != nil {
		return nil
	}
	return slots
}

func (g *groups) grow(slots int) error {
	err := g.sizes.grow(slots)
	for i := 0; i < len(g.parts) && err == nil; i++ {
		err = g.parts[i].grow(slots)
	}
	return err
}

// growInSteps is grow that can be interrupted, since filling fresh memory is slow.
func (g *groups) growInSteps(ctx *exec.Context, slots int) error {
	const stepChunks = 16
	err := g.sizes.reserve(slots)
	for _, p := range g.parts {
		if r, ok := p.state.(reserver); ok && err == nil {
			err = r.reserve(slots)
		}
	}
	if err != nil {
		return err
	}
	return scan.Serial(ctx.WithChunkRows(stepChunks*ctx.ChunkRows), rowset.Run(0, slots), func(_ *vec.Scratch, c scan.Chunk) error {
		return g.grow(c.End())
	})
}

// begin returns a batch without slots, which is valid until the next call.
func (g *groups) begin(rows rowset.Keys, sign int64) *batch {
	clear(g.batch.vectors)
	g.batch = batch{rows: rows, sign: sign, vectors: g.batch.vectors[:0]}
	return &g.batch
}

// locate returns the batch of rows that enter or leave, or nil after a failure.
func (g *groups) locate(s *vec.Scratch, rows rowset.Keys, sign int64) *batch {
	b := g.begin(rows, sign)
	key := column.ReadAll(s, g.keyColumns, rows, b.when())
	if sign > 0 {
		b.slots = g.insert(s, key, rows.Len())
	} else if s.Err() == nil {
		b.slots = g.index.Find(s, key, rows.Len())
	}
	if s.Err() != nil {
		return nil
	}
	if len(key) == 0 && rows.Len() >= shortestRun {
		b.ends = vec.Take[int32](s, 1)
		b.ends[0] = int32(rows.Len())
	} else {
		b.ends = findRuns(s, b.slots)
	}
	return b
}

func foldAll(s *vec.Scratch, b *batch, parts []*part) {
	for _, p := range parts {
		if s.Err() == nil {
			p.fold(s, b)
		}
	}
}

func (g *groups) settle(ctx *exec.Context) error {
	for _, p := range g.parts {
		if st, ok := p.state.(settler); ok {
			if err := st.settle(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// seed makes the groups that exist without rows.
func (g *groups) seed(ctx *exec.Context) error {
	if len(g.keyColumns) == 0 && g.preserveEmpty {
		return eachChunk(ctx, 1, func(s *vec.Scratch, _ []int32) { g.insert(s, nil, 1) })
	}
	if g.initial == nil {
		return nil
	}
	rows, err := g.initial.InOrder(ctx)
	if err != nil {
		return err
	}
	return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		g.insert(s, column.ReadAll(s, g.initialKeys, c.Keys, column.Current), c.Keys.Len())
		return nil
	})
}

// eachChunk visits the slots 0 to n-1 in order.
func eachChunk(ctx *exec.Context, n int, visit func(s *vec.Scratch, slots []int32)) error {
	return scan.Serial(ctx, rowset.Run(0, n), func(s *vec.Scratch, c scan.Chunk) error {
		visit(s, slotsOf(s, c))
		return nil
	})
}

func slotsOf(s *vec.Scratch, c scan.Chunk) []int32 {
	slots := vec.Take[int32](s, c.Keys.Len())
	kernel.Iota(slots, int32(c.Start))
	return slots
}

// stateKey names a state, so that aggregations which need the same one share it.
type stateKey struct {
	kind         string
	first, other int
}

// share returns the state with that key, making it if it is new. Its inputs are the key's columns that are not -1.
func share[S state](g *groups, key stateKey, build func() S) (S, *part) {
	p := g.shared[key]
	if p == nil {
		p = g.add(build())
		for _, position := range []int{key.first, key.other} {
			if position >= 0 {
				p.inputs = p.inputs.Union(table.ColumnsAt(position))
			}
		}
		g.shared[key] = p
	}
	return p.state.(S), p
}

func (g *groups) add(st state) *part {
	p := &part{state: st}
	g.parts = append(g.parts, p)
	return p
}
