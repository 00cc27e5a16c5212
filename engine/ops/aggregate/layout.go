package aggregate

import (
	"math"
	"slices"
	"sync"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/prefetch"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// layout puts the rows of a static table side by side, group after group, and in row order within a group.
type layout struct {
	mem.Ref
	parent *table.Table
	rows   rowset.Sequence
	// places has the place of each of rows. Until finish it has their slots.
	places mem.Array[int32]
	// starts has the first place of each slot, and then the number of rows.
	starts mem.Array[int32]
	// inPlace is set if the rows lie so already.
	inPlace bool

	// keys has the row at each place, once it is asked for.
	keys     []int64
	freeKeys func()
	listing  sync.Mutex
}

func (g *groups) laidOut() *layout {
	if g.layout == nil {
		l := &layout{parent: mem.Retained(g.parent)}
		l.OnFree(func() {
			l.places.Free()
			l.starts.Free()
			if l.freeKeys != nil {
				l.freeKeys()
			}
			l.parent.Release()
		})
		g.layout = l
	}
	return g.layout
}

func (l *layout) start(rows rowset.Sequence) (err error) {
	if rows.Len() > math.MaxInt32 {
		return fault.Input("groups and percentiles can be taken of at most %d rows", math.MaxInt32)
	}
	l.rows = rows
	l.places, err = mem.Make[int32](rows.Len())
	return err
}

// finish turns the slots into places. Within a group each stripe's rows come before those of the next.
func (l *layout) finish(ctx *exec.Context, sizes []int64, stripes []piece) (err error) {
	if l.starts, err = mem.Make[int32](len(sizes) + 1); err != nil {
		return err
	}
	starts := l.starts.Values
	starts[0] = 0
	for slot, size := range sizes {
		starts[slot+1] = starts[slot] + int32(size)
	}
	cursors := make([]mem.Array[int32], len(stripes))
	for i := range cursors {
		defer cursors[i].Free()
		if cursors[i], err = mem.Make[int32](len(stripes[i].sizes.Values)); err != nil {
			return err
		}
	}
	ends, err := mem.Make[int32](len(sizes))
	if err != nil {
		return err
	}
	defer ends.Free()
	copy(ends.Values, starts[1:])
	for i, p := range slices.Backward(stripes) {
		if p.layout == l { // the result's own groups, whose sizes now count the later rows too
			copy(cursors[i].Values, starts)
		}
		for own, slot := range p.into.Values {
			ends.Values[slot] -= int32(p.sizes.Values[own])
			cursors[i].Values[own] = ends.Values[slot]
		}
	}
	moves := make([]int32, len(stripes))
	err = exec.For(ctx, len(stripes), func(ctx *exec.Context, _, i int) error {
		return scan.Range(ctx, rowset.Run(0, l.rows.Len()), stripes[i].lo, stripes[i].hi, 0, func(_ *vec.Scratch, c scan.Chunk) error {
			moves[i] |= place(l.places.Values[c.Start:c.End()], cursors[i].Values, int32(c.Start))
			return nil
		})
	})
	l.inPlace = true
	for _, moved := range moves {
		l.inPlace = l.inPlace && moved == 0
	}
	if l.inPlace {
		l.places.Free()
	}
	return err
}

// place returns 0 if every row is at its place already.
func place(places, cursors []int32, position int32) (moved int32) {
	prefetch.Scattered(cursors, places, 0)
	for i, slot := range places {
		at := cursors[slot]
		cursors[slot], places[i] = at+1, at
		moved |= at ^ (position + int32(i))
	}
	return moved
}

func (l *layout) bounds(slot int) (lo, hi int) {
	return int(l.starts.Values[slot]), int(l.starts.Values[slot+1])
}

// scatter returns what compute gives for each chunk of rows, by place, and the function that frees it.
func (l *layout) scatter(ctx *exec.Context, t *dtype.Type, compute func(*vec.Scratch, scan.Chunk) vec.Vector) (vec.Vector, func(), error) {
	all, free, err := vec.Allocate(t, l.rows.Len())
	if err != nil {
		return all, nil, err
	}
	err = scan.Parallel(ctx, l.rows, func(s *vec.Scratch, c scan.Chunk) error {
		switch v := compute(s, c); {
		case s.Err() != nil:
		case l.inPlace:
			vec.Copy(all.Slice(c.Start, c.End()), v)
		default:
			vec.Scatter(s, all, v, l.places.Values[c.Start:c.End()])
		}
		return s.Err()
	})
	if err != nil {
		free()
		return all, nil, err
	}
	return all, free, nil
}

// Prepare implements ungroup.Members.
func (l *layout) Prepare(ctx *exec.Context) error {
	l.listing.Lock()
	defer l.listing.Unlock()
	if l.freeKeys != nil {
		return nil
	}
	keys, free, err := l.scatter(ctx, dtype.Long, func(s *vec.Scratch, c scan.Chunk) vec.Vector {
		return vec.Of(dtype.Long, keysOf(s, c.Keys))
	})
	if err == nil {
		l.keys, l.freeKeys = vec.Values[int64](keys), free
	}
	return err
}

// arrange returns one of the parent's columns with places as its keys. It shares the values if they lie so already.
func (l *layout) arrange(ctx *exec.Context, c column.Column) (*column.Packed, error) {
	if !l.inPlace && c.Type().Kind != dtype.Text {
		values, free, err := l.scatter(ctx, c.Type(), func(s *vec.Scratch, chunk scan.Chunk) vec.Vector {
			return c.Read(s, chunk.Keys, column.Current)
		})
		if err != nil {
			return nil, err
		}
		return column.Wrap(values, free), nil
	}
	columns, err := column.Pack(ctx, []column.Column{c}, l.rows, column.Current)
	if err != nil {
		return nil, err
	}
	packed := columns[0].(*column.Packed)
	if l.inPlace {
		return packed, nil
	}
	defer packed.Release()
	dict, unplaced := packed.Vector().Dict, vec.Values[int32](packed.Vector())
	codes, free, err := l.scatter(ctx, dtype.Int, func(_ *vec.Scratch, chunk scan.Chunk) vec.Vector {
		return vec.Of(dtype.Int, unplaced[chunk.Start:chunk.End()])
	})
	if err != nil {
		return nil, err
	}
	dict.Retain()
	return column.Wrap(vec.OfCodes(dict, vec.Values[int32](codes)), func() {
		free()
		dict.Release()
	}), nil
}
