package column

import (
	"sync/atomic"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// Builder fills a packed column of known size from several workers. End it with Finish or Discard.
type Builder struct {
	values   vec.Vector
	free     func()
	sawNulls atomic.Bool
	strings  *stringBuilder
}

// NewBuilder allocates n values, all of which must then be written.
func NewBuilder(ctx *exec.Context, t *dtype.Type, n int) (*Builder, error) {
	b, held := new(Builder), t
	if t.Kind == dtype.Text {
		b.strings, held = newStringBuilder(ctx.Workers, n), dtype.Int
	}
	var err error
	b.values, b.free, err = vec.Allocate(held, n)
	return b, err
}

// SpareRareRepeats lets a column of strings stop looking for repeats early if it meets few. Call it before Write.
func (b *Builder) SpareRareRepeats() {
	if b.strings != nil {
		b.strings.impatient = true
	}
}

// Write copies v to the positions from start on. Failure is reported through the scratch.
func (b *Builder) Write(s *vec.Scratch, worker, start int, v vec.Vector) {
	if !b.sawNulls.Load() && HasNulls(v) {
		b.sawNulls.Store(true)
	}
	if v.Type.Kind == dtype.Any {
		s.Fail(mem.CheckHeap())
	}
	into := b.values.Slice(start, start+v.Len())
	if b.strings == nil {
		if !vec.SameMemory(into, v) {
			vec.Copy(into, v)
		}
	} else if err := b.strings.write(s, worker, vec.Values[int32](into), v); err != nil {
		s.Fail(err)
	}
}

// ExpectDistinct says that no value will be written twice, so that many strings are not searched for repeats.
func (b *Builder) ExpectDistinct() {
	if b.strings != nil && b.strings.rows > vec.InternLimit {
		b.strings.spilling.Store(true)
	}
}

// Spilling reports whether a column of strings has met too many to look for repeats, which allows WriteFramed.
func (b *Builder) Spilling() bool { return b.strings != nil && b.strings.spilling.Load() }

// WriteFramed is Write for strings that each follow their length, in four bytes. They go to those of the rows that
// valid holds, or to all if it is nil.
func (b *Builder) WriteFramed(s *vec.Scratch, start, rows int, framed []byte, valid []uint64) {
	into := vec.Values[int32](b.values)[start : start+rows]
	codes := into
	if valid != nil {
		codes = vec.Take[int32](s, kernel.Count(valid))
		b.sawNulls.Store(true)
	}
	first, err := b.strings.spill.addFramed(framed, len(codes), float64(b.strings.rows)/float64(max(rows, 1)))
	s.Fail(err)
	if kernel.Iota(codes, first); valid != nil {
		mem.Fill(into, dtype.NullInt)
		kernel.Expand(into, valid, codes)
	}
}

// Window views the positions from lo up to hi of a column of a fixed kind, for computing values in their place.
// Pass the result to Write all the same.
func (b *Builder) Window(lo, hi int) vec.Vector { return b.values.Slice(lo, hi) }

// Finish returns the column, with the keys 0 to n-1.
func (b *Builder) Finish(ctx *exec.Context) (*Packed, error) {
	values, free := b.values, b.free
	if b.strings != nil {
		dict, err := b.strings.finish(ctx)
		if err != nil {
			b.Discard()
			return nil, err
		}
		freeCodes := free
		values, free = vec.OfCodes(dict, vec.Values[int32](values)), func() {
			freeCodes()
			dict.Release()
		}
	}
	if values.Type == dtype.Table {
		free = holdTables(vec.Values[any](values), free)
	}
	values.NoNulls, b.free = !b.sawNulls.Load(), nil
	b.Discard()
	return Wrap(values, free), nil
}

// holdTables keeps the tables among the cells alive until the function that it returns has run.
func holdTables(cells []any, free func()) func() {
	type table interface {
		mem.Counted
		TryRetain() bool
	}
	var held []table
	for _, cell := range cells {
		if t, ok := cell.(table); ok && t.TryRetain() {
			held = append(held, t)
		}
	}
	return func() {
		mem.ReleaseAll(held)
		free()
	}
}

// Discard frees what Finish has not handed over, so it can be deferred.
func (b *Builder) Discard() {
	if b.free != nil {
		b.free()
	}
	if b.strings != nil {
		b.strings.discard()
	}
	b.free, b.strings = nil, nil
}

// Collect stores what compute gives for each chunk of rows, with the keys 0 to n-1.
func Collect(ctx *exec.Context, t *dtype.Type, rows rowset.Sequence, walk scan.Walker,
	compute func(s *vec.Scratch, c scan.Chunk) vec.Vector,
) (*Packed, error) {
	b, err := NewBuilder(ctx, t, rows.Len())
	if err != nil {
		return nil, err
	}
	defer b.Discard()
	err = walk(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		if v := compute(s, c); s.Err() == nil {
			b.Write(s, c.Worker, c.Start, v)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b.Finish(ctx)
}

// FromVector copies values into a column with the keys 0 to n-1.
func FromVector(ctx *exec.Context, values vec.Vector) (*Packed, error) {
	return Collect(ctx, values.Type, rowset.Run(0, values.Len()), scan.Parallel, func(_ *vec.Scratch, c scan.Chunk) vec.Vector {
		return values.Slice(c.Start, c.End())
	})
}
