package join

import (
	"sort"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/join/grouped"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// expansion lists the pairs of the rows that the tables have now.
type expansion struct {
	*crossJoin
	rows  rowset.Sequence
	slots []int32 // of each left row
	flat  grouped.Flat
	// starts has where the pairs of each chunk of left rows start, and then their total.
	starts []int
}

// allPairs returns the result's rows in order, as the keys of their two sides.
func (j *crossJoin) allPairs(ctx *exec.Context) (lefts, rights mem.Array[int64], err error) {
	e := &expansion{crossJoin: j}
	if e.rows, err = j.left.InOrder(ctx); err != nil {
		return lefts, rights, err
	}
	slots, err := mem.Make[int32](e.rows.Len())
	defer slots.Free()
	defer e.flat.Free()
	if e.slots = slots.Values; err == nil {
		err = e.count(ctx)
	}
	var unmatched []int64
	if err == nil {
		unmatched, err = j.unmatchedRight(ctx, e.slots)
	}
	if err != nil {
		return lefts, rights, err
	}
	matched := e.starts[len(e.starts)-1]
	if lefts, err = mem.Make[int64](matched + len(unmatched)); err == nil {
		rights, err = mem.Make[int64](matched + len(unmatched))
	}
	if err == nil {
		mem.Fill(lefts.Values[matched:], rowset.NoKey)
		copy(rights.Values[matched:], unmatched)
		err = e.expand(ctx, lefts.Values[:matched], rights.Values[:matched])
	}
	if err != nil {
		lefts.Free()
		rights.Free()
	}
	return lefts, rights, err
}

// flatRight groups the right rows, and keeps them in buckets if later cycles need those.
func (j *crossJoin) flatRight(ctx *exec.Context) (flat grouped.Flat, err error) {
	if j.left.Live() || j.right.Live() {
		if j.rightRows, err = grouped.New(ctx, j.right, j.slots, grouped.Layout{Key: j.rightKey, InRowOrder: true}); err != nil {
			return flat, err
		}
		return j.rightRows.Flatten(ctx)
	}
	rows, err := j.right.InOrder(ctx)
	if err != nil {
		return flat, err
	}
	slots, err := j.rightSlots(ctx, rows)
	if err != nil {
		return flat, err
	}
	defer slots.Free()
	return grouped.FlatOf(ctx, rows, slots.Values, j.slots.Slots())
}

func (e *expansion) count(ctx *exec.Context) (err error) {
	if e.flat, err = e.flatRight(ctx); err != nil {
		return err
	}
	if e.keepLeft {
		e.flat.PadEmpty()
	}
	e.starts = make([]int, (e.rows.Len()+ctx.ChunkRows-1)/ctx.ChunkRows+1)
	err = scan.Parallel(ctx, e.rows, func(s *vec.Scratch, c scan.Chunk) error {
		slots, total := e.leftSlots(s, c.Keys, column.Current), 0
		for _, span := range e.flat.Spans(s, slots) {
			total += span.Len
		}
		copy(e.slots[c.Start:], slots)
		e.starts[c.Start/ctx.ChunkRows+1] = total
		return nil
	})
	for i := 1; i < len(e.starts); i++ {
		e.starts[i] += e.starts[i-1]
	}
	return err
}

// expand splits the work by the result's rows, since a few left rows may have most of them.
func (e *expansion) expand(ctx *exec.Context, lefts, rights []int64) error {
	const chunksPerTask = 16
	return scan.Parallel(ctx.WithChunkRows(chunksPerTask*ctx.ChunkRows), rowset.Run(0, len(lefts)), func(s *vec.Scratch, c scan.Chunk) error {
		for at := c.Start; at < c.End(); s.Reset() {
			chunk := sort.SearchInts(e.starts, at+1) - 1
			lo, end := chunk*ctx.ChunkRows, min(e.starts[chunk+1], c.End())
			hi := min(lo+ctx.ChunkRows, e.rows.Len())
			spread(lefts[at:end], rights[at:end], e.rows.Chunk(s, lo, hi).Values(s), e.flat.Spans(s, e.slots[lo:hi]), at-e.starts[chunk])
			vec.GatherValues(rights[at:end], e.flat.Keys.Values, rights[at:end], 0)
			at = end
		}
		return nil
	})
}

// spread fills lefts with each key once for each position of its span, and positions with those, after skipping some.
func spread(lefts, positions, leftKeys []int64, spans []grouped.Span, skip int) {
	at := 0
	for i, span := range spans {
		n := min(span.Len-skip, len(lefts)-at)
		for position := span.Start + skip; position < span.Start+skip+n; position++ {
			lefts[at], positions[at] = leftKeys[i], int64(position)
			at++
		}
		skip = max(-n, 0)
	}
}

func (j *crossJoin) unmatchedRight(ctx *exec.Context, leftSlots []int32) (unmatched []int64, err error) {
	if !j.keepRight {
		return nil, nil
	}
	matched := make([]bool, j.slots.Slots()+1)
	for _, slot := range leftSlots {
		matched[slot+1] = true
	}
	rows, err := j.right.InOrder(ctx)
	if err != nil {
		return nil, err
	}
	err = scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		for i, slot := range j.slots.Find(s, column.ReadAll(s, j.right.At(j.rightKey), c.Keys, column.Current), c.Keys.Len()) {
			if slot == keys.Absent || !matched[slot+1] {
				unmatched = append(unmatched, c.Keys.At(i))
			}
		}
		return mem.Check(len(unmatched), 8)
	})
	return unmatched, err
}
