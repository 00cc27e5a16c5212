package updateby

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// tracker keeps one output of a live table up to date.
type tracker interface {
	// extend adds results for rows that come last in their groups.
	extend(s *vec.Scratch, b *batch)
	// revise recomputes what the changes affect. New rows have nulls by then.
	revise(s *vec.Scratch, m *members, edited bool)
	result() *results
}

// livePass is a pass with its state.
type livePass struct {
	*pass
	groups   *grouper
	trackers []tracker
	// members is nil if the parent is append-only.
	members *members
	batch   batch
}

// follower is the operator of a live result.
type follower struct {
	parent *table.Table
	passes []*livePass
	// replaced has the positions of the parent's columns that results replace.
	replaced []int
}

func follow(ctx *exec.Context, parent *table.Table, outputs []*output, passes []*pass, plan *table.Plan, release func()) (*table.Table, error) {
	f := &follower{parent: parent}
	op := table.Operator{Update: f.update, Close: func() {
		f.close()
		release()
	}}
	computed, byOutput := map[*output]column.Column{}, map[*output]*results{}
	for _, o := range outputs {
		r := newResults(o, parent.AppendOnly)
		byOutput[o], computed[o] = r, mem.Retained(r.stores[0])
		op.Stores, op.Alone = append(op.Stores, r.stores...), op.Alone || o.foreign
	}
	shape := shapeOf(parent, outputs, computed)
	shape.Blink = false
	for _, o := range outputs {
		byOutput[o].position = slices.Index(shape.Names, o.name)
		if at, replaces := parent.Lookup(o.name); replaces {
			f.replaced = append(f.replaced, at)
		}
		if !parent.AppendOnly || o.window != nil && o.window.revises() {
			shape.Traits = table.Traits{}
		}
	}
	if err := f.start(ctx, passes, byOutput); err != nil {
		shape.Release()
		op.Release()
		return nil, err
	}
	return table.Derive(shape, plan, op, parent), nil
}

func (f *follower) start(ctx *exec.Context, passes []*pass, byOutput map[*output]*results) error {
	rows, err := f.parent.InOrder(ctx)
	if err != nil {
		return err
	}
	for _, p := range passes {
		lp := &livePass{pass: p}
		if lp.groups, err = p.newGrouper(); err != nil {
			return err
		}
		f.passes = append(f.passes, lp)
		if !f.parent.AppendOnly {
			if lp.members, err = newMembers(ctx, p, lp.groups); err != nil {
				return err
			}
		}
		for _, o := range p.outputs {
			lp.trackers = append(lp.trackers, newTracker(p, byOutput[o]))
		}
		if err := lp.extend(ctx, rows, true); err != nil {
			return err
		}
	}
	return nil
}

func newTracker(p *pass, r *results) tracker {
	if r.running != nil {
		return &runningTracker{states{output: r.output}, r}
	}
	t := &windowTracker{results: r}
	if p.time != noTime {
		t.times = columnInput(p.parent, p.time)
	}
	return t
}

func (f *follower) close() {
	for _, p := range f.passes {
		p.groups.free()
		if p.members != nil {
			p.members.free()
		}
	}
}

func (f *follower) update(ctx *exec.Context) (table.Delta, error) {
	d := f.parent.Delta()
	for _, p := range f.passes {
		if err := p.update(ctx, d); err != nil {
			return d, err
		}
	}
	if d.Columns = f.passedOn(d.Columns); d.Columns.Empty() {
		d.Modified = rowset.Keys{}
	}
	for _, p := range f.passes {
		for _, t := range p.trackers {
			if changed := rowset.Minus(t.result().takeChanged(), d.Added); !changed.Empty() {
				d.Modified, d.Columns = rowset.Union(d.Modified, changed), d.Columns.Union(table.ColumnsAt(t.result().position))
			}
		}
	}
	return d, nil
}

// passedOn returns those of the parent's columns that the result still has.
func (f *follower) passedOn(columns table.ColumnSet) table.ColumnSet {
	if len(f.replaced) == 0 || columns.Empty() {
		return columns
	}
	var kept []int
	for at := range f.parent.Columns {
		if columns.Has(at) && !slices.Contains(f.replaced, at) {
			kept = append(kept, at)
		}
	}
	return table.ColumnsAt(kept...)
}

// chunksPerBatch gives a window's groups enough rows each to repay visiting them.
const chunksPerBatch = 16

// extend takes in rows that come after all others. While loading, nobody has seen the results, so none is kept as
// a previous value.
func (p *livePass) extend(ctx *exec.Context, rows rowset.Sequence, loading bool) error {
	for lo, size := 0, chunksPerBatch*ctx.ChunkRows; lo < rows.Len(); {
		hi := min(lo+size, rows.Len())
		err := scan.Range(ctx.WithChunkRows(size), rows, lo, hi, 0, func(s *vec.Scratch, c scan.Chunk) error {
			s.Ctx = ctx
			p.batch.set(c.Keys, p.groups.assign(s, c.Keys), p.groups.count())
			if p.members != nil && s.Err() == nil {
				p.members.load(s, &p.batch)
			}
			for _, t := range p.trackers {
				if s.Err() == nil {
					t.extend(s, &p.batch)
				}
				// Windows that reach far ahead revise many rows per batch, which only as many new rows repay.
				size = max(size, t.result().lastRevised)
				if loading {
					t.result().settle()
				}
			}
			return ctx.Err()
		})
		if lo = hi; err != nil {
			return err
		}
	}
	return nil
}

func (p *livePass) update(ctx *exec.Context, d table.Delta) error {
	if p.members != nil {
		return p.revise(ctx, d)
	}
	added, err := p.parent.Arranged(ctx, d.Added)
	if err != nil {
		return err
	}
	return p.extend(ctx, added, false)
}

func (p *livePass) revise(ctx *exec.Context, d table.Delta) error {
	var reads table.ColumnSet
	for _, o := range p.outputs {
		reads = reads.Union(o.reads())
	}
	if err := p.members.update(ctx, d, reads); err != nil {
		return err
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	for _, t := range p.trackers {
		r := t.result()
		r.blank(s, d.Added, p.members.timeless)
		if s.Err() == nil {
			t.revise(s, p.members, d.Columns.Intersects(r.reads()))
		}
		s.Reset()
	}
	p.members.endCycle()
	return s.Err()
}
