package aggregate

import (
	"sync"
	"unsafe"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/ungroup"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// grouped is a static column of vectors. Nothing is copied until it is first read; its values are then laid out
// group after group in one buffer, of which every vector is a view.
type grouped struct {
	mem.Ref
	members laidOutRows
	source  column.Column

	filling sync.Mutex
	// values is on Go's heap, since a vector may outlive every table.
	values vec.Vector
}

func newGrouped(l *layout, source column.Column, limit int) *grouped {
	g := &grouped{members: laidOutRows{mem.Retained(l), limit}, source: source}
	g.OnFree(l.Release)
	return g
}

// Type implements column.Column.
func (g *grouped) Type() *dtype.Type { return dtype.VectorOf(g.source.Type()) }

// Read implements column.Column.
func (g *grouped) Read(s *vec.Scratch, keys rowset.Keys, _ column.When) vec.Vector {
	cells := s.Nulls(g.Type(), keys.Len())
	if s.Fail(g.fill(s.Ctx)); s.Err() != nil {
		return cells
	}
	for i, slot := range keys.Values(s) {
		if slot != rowset.NoKey {
			vec.Values[any](cells)[i] = g.values.Slice(g.members.bounds(slot))
		}
	}
	return cells
}

// Source implements ungroup.Lazy.
func (g *grouped) Source() column.Column { return g.source }

// Members implements ungroup.Lazy.
func (g *grouped) Members() ungroup.Members { return g.members }

// laidOutRows is the rows of each group that a limit leaves.
type laidOutRows struct {
	*layout
	limit int
}

func (r laidOutRows) bounds(slot int64) (lo, hi int) {
	lo, hi = r.layout.bounds(int(slot))
	return within(lo, hi, r.limit)
}

// Rows implements ungroup.Members.
func (r laidOutRows) Rows(slot int64) []int64 {
	lo, hi := r.bounds(slot)
	return r.keys[lo:hi]
}

func (g *grouped) fill(ctx *exec.Context) error {
	g.filling.Lock()
	defer g.filling.Unlock()
	if g.values.Type != nil {
		return nil
	}
	if err := mem.Check(g.members.rows.Len(), g.source.Type().Kind.Width()); err != nil {
		return err
	}
	elements, err := g.members.arrange(ctx, g.source)
	if err != nil {
		return err
	}
	defer elements.Release()
	g.values, err = cloned(ctx, elements.Vector())
	return err
}

// cloned is Vector.Clone, on all workers for a fixed kind. After an error the vector is the zero one.
func cloned(ctx *exec.Context, v vec.Vector) (vec.Vector, error) {
	if !v.Type.Kind.Fixed() {
		return v.Clone(), nil
	}
	clone := vec.At(v.Type, unsafe.Pointer(unsafe.SliceData(make([]uint64, len(v.Bytes())/8+1))), v.Len())
	clone.NoNulls = v.NoNulls
	err := scan.Parallel(ctx, rowset.Run(0, v.Len()), func(_ *vec.Scratch, c scan.Chunk) error {
		vec.Copy(clone.Slice(c.Start, c.End()), v.Slice(c.Start, c.End()))
		return nil
	})
	if err != nil {
		return vec.Vector{}, err
	}
	return clone, nil
}
