package updateby

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// layout puts the rows of a static table side by side by group, each group in row order.
type layout struct {
	rows rowset.Sequence
	// places has the place of each row. It is empty if the rows lie so already.
	places mem.Array[int32]
	// Group g has the places from starts[g] up to starts[g+1]. Those before starts[0] are for the rows outside.
	starts []int32
}

// newLayout is a counting sort. Free places when done.
func (p *pass) newLayout(ctx *exec.Context, rows rowset.Sequence) (l layout, err error) {
	if rows.Len() > mostRows {
		return l, tooManyRows()
	}
	groups, err := p.newGrouper()
	if err != nil {
		return l, err
	}
	defer groups.free()
	if l.places, err = mem.Make[int32](rows.Len()); err != nil {
		return l, err
	}
	l.rows = rows
	if err = groups.assignAll(ctx, rows, l.places.Values); err == nil {
		err = l.sort(ctx, groups.count())
	}
	return l, err
}

// sort turns slots into places.
func (l *layout) sort(ctx *exec.Context, groups int) error {
	stripes, err := keys.Count(ctx, l.places.Values, groups)
	defer stripes.Free()
	if err != nil {
		return err
	}
	if l.starts = slices.Clone(stripes.Starts.Values); stripes.InOrder {
		l.places.Free()
		return nil
	}
	return stripes.Place(ctx, rowset.Run(0, l.rows.Len()), nil)
}

// arrange returns an input's values by place, and the function that frees them.
func (l *layout) arrange(ctx *exec.Context, in input, onHeap, inTurn bool) (v vec.Vector, free func(), err error) {
	if view, ok := l.view(in); ok && !onHeap {
		return view, func() {}, nil
	}
	if n := l.rows.Len(); !onHeap {
		v, free, err = vec.Allocate(in.typ, n)
	} else if err = mem.Check(n, in.typ.Kind.Width()); err == nil {
		v, free = vec.Make(in.typ, n), func() {}
	}
	if err != nil {
		return v, nil, err
	}
	err = walker(inTurn)(ctx, l.rows, func(s *vec.Scratch, c scan.Chunk) error {
		switch values := in.read(s, c.Keys); {
		case s.Err() != nil:
			return s.Err()
		case len(l.places.Values) == 0:
			vec.Copy(v.Slice(c.Start, c.End()), values)
		default:
			vec.Scatter(s, v, values, l.places.Values[c.Start:c.End()])
		}
		return nil
	})
	if err != nil {
		free()
	}
	return v, free, err
}

// view returns an input's own memory, if that is arranged already.
func (l *layout) view(in input) (vec.Vector, bool) {
	run, isKeys := l.rows.(rowset.Keys)
	if !isKeys || !run.Ascending() || len(l.places.Values) > 0 || in.packed == nil || !in.typ.Kind.Fixed() {
		return vec.Vector{}, false
	}
	return in.packed.Contiguous(run)
}

// restore undoes arrange. It takes over the values, which free frees.
func (l *layout) restore(ctx *exec.Context, t *dtype.Type, byPlace vec.Vector, free func()) (*column.Packed, error) {
	if len(l.places.Values) == 0 && t.Kind != dtype.Text {
		byPlace.NoNulls = !column.HasNulls(byPlace)
		return column.Wrap(byPlace, free), nil
	}
	defer free()
	if len(l.places.Values) == 0 {
		return column.FromVector(ctx, byPlace)
	}
	b, err := column.NewBuilder(ctx, t, byPlace.Len())
	if err != nil {
		return nil, err
	}
	defer b.Discard()
	err = scan.Parallel(ctx, rowset.Run(0, byPlace.Len()), func(s *vec.Scratch, c scan.Chunk) error {
		out := room(s, b, t, c)
		vec.GatherInto(out, byPlace, l.places.Values[c.Start:c.End()])
		b.Write(s, c.Worker, c.Start, out)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b.Finish(ctx)
}

// room returns where to compute a chunk's values: in the column itself, if they can be.
func room(s *vec.Scratch, b *column.Builder, t *dtype.Type, c scan.Chunk) vec.Vector {
	if t.Kind.Fixed() {
		return b.Window(c.Start, c.End())
	}
	return s.New(t, c.Keys.Len())
}

func walker(inTurn bool) scan.Walker {
	if inTurn {
		return scan.Serial
	}
	return scan.Parallel
}
