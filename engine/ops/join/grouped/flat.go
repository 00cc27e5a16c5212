package grouped

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// Flat is a copy of the keys of all buckets, end to end.
type Flat struct {
	// Keys starts with NoKey.
	Keys mem.Array[int64]
	// spans has the positions of each slot's keys, after those of keys.Absent.
	spans mem.Array[Span]
}

// Span is some positions in a row.
type Span struct{ Start, Len int }

// Flatten copies the buckets. Free the result, also after an error.
func (r *Rows) Flatten(ctx *exec.Context) (f Flat, err error) {
	if err = f.spans.Grow(r.slots.Slots()+1, Span{}); err != nil {
		return f, err
	}
	spans, total := f.spans.Values[1:], 1
	err = scan.Serial(ctx, rowset.Run(0, len(r.cells.Values)), func(_ *vec.Scratch, c scan.Chunk) error {
		for slot := c.Start; slot < c.End(); slot++ {
			spans[slot] = Span{total, r.Bucket(int32(slot)).Len()}
			total += spans[slot].Len
		}
		return nil
	})
	if err == nil {
		f.Keys, err = mem.Make[int64](total)
	}
	if err != nil {
		return f, err
	}
	f.Keys.Values[0] = rowset.NoKey
	return f, r.eachBucket(ctx, scan.Parallel, func(slot int32) {
		r.Bucket(slot).AppendAll(f.Keys.Values[spans[slot].Start:][:0])
	})
}

// FlatOf is Flatten for rows that are not kept in buckets. It is given the slot of each, which it overwrites, and the
// number of slots. Rows whose slot is keys.Absent are in no span.
func FlatOf(ctx *exec.Context, rows rowset.Sequence, slots []int32, size int) (f Flat, err error) {
	stripes, err := keys.Count(ctx, slots, size)
	defer stripes.Free()
	if err == nil {
		f.Keys, err = mem.Make[int64](rows.Len() + 1)
	}
	if err == nil {
		f.spans, err = mem.Make[Span](size + 1)
	}
	if err != nil {
		return f, err
	}
	f.Keys.Values[0], f.spans.Values[0] = rowset.NoKey, Span{}
	starts := stripes.Starts.Values
	err = scan.Parallel(ctx, rowset.Run(0, size), func(_ *vec.Scratch, c scan.Chunk) error {
		for slot := c.Start; slot < c.End(); slot++ {
			f.spans.Values[slot+1] = Span{int(starts[slot]) + 1, int(starts[slot+1] - starts[slot])}
		}
		return nil
	})
	if err != nil {
		return f, err
	}
	return f, stripes.Place(ctx, rows, func(s *vec.Scratch, c scan.Chunk, places []int32) {
		vec.Scatter(s, vec.Of(dtype.Long, f.Keys.Values[1:]), vec.Of(dtype.Long, c.Keys.Values(s)), places)
	})
}

// eachBucket visits the slots in chunks that have about as many rows as usual.
func (r *Rows) eachBucket(ctx *exec.Context, walk scan.Walker, visit func(slot int32)) error {
	slots := len(r.cells.Values)
	perChunk := min(max(ctx.ChunkRows*slots/max(r.table.Size(), 1), 1), ctx.ChunkRows)
	return walk(ctx.WithChunkRows(perChunk), rowset.Run(0, slots), func(_ *vec.Scratch, c scan.Chunk) error {
		for slot := c.Start; slot < c.End(); slot++ {
			visit(int32(slot))
		}
		return nil
	})
}

// PadEmpty gives each slot without rows the one key NoKey.
func (f *Flat) PadEmpty() {
	for i, span := range f.spans.Values {
		if span.Len == 0 {
			f.spans.Values[i] = Span{0, 1}
		}
	}
}

// Span returns the positions of a slot's keys.
func (f *Flat) Span(slot int32) Span { return f.spans.Values[slot+1] }

// Spans is Span for many slots.
func (f *Flat) Spans(s *vec.Scratch, slots []int32) []Span {
	found, spans := vec.Take[Span](s, len(slots))[:len(slots)], f.spans.Values
	for i, slot := range slots {
		found[i] = spans[slot+1]
	}
	return found
}

// Free returns the memory.
func (f *Flat) Free() {
	f.Keys.Free()
	f.spans.Free()
}
