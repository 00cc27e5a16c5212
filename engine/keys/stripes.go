package keys

import (
	"math"
	"sync/atomic"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/prefetch"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// Stripes is a stable counting sort of rows by their slots, in which each worker has a stretch of the rows.
type Stripes struct {
	// Starts has the first place of each slot, and then the number of rows. Those that are Absent come before all.
	Starts mem.Array[int32]
	// InOrder is set if each row's place is its position.
	InOrder bool

	slots []int32
	// cursors has, for each stripe, the next place of each slot plus one.
	cursors []mem.Array[int32]
}

// Count begins the sort of slots that are below size, and borrows them. Free the result, also after an error.
func Count(ctx *exec.Context, slots []int32, size int) (st *Stripes, err error) {
	const fewestChunks = 8
	n := max(min(ctx.Workers, len(slots)/max(fewestChunks*ctx.ChunkRows, 2*size)), 1)
	st = &Stripes{slots: slots, cursors: make([]mem.Array[int32], n)}
	if len(slots) > math.MaxInt32 {
		return st, fault.Input("at most %d rows can be put in order of their keys", math.MaxInt32)
	}
	if st.Starts, err = mem.Make[int32](size + 1); err == nil {
		err = exec.For(ctx, n, func(_ *exec.Context, _, i int) error { return st.cursors[i].Grow(size+1, 0) })
	}
	if err != nil {
		return st, err
	}
	var descends atomic.Bool
	err = st.each(ctx, rowset.Run(0, len(slots)), func(_ *vec.Scratch, c scan.Chunk, counts []int32) {
		if !tally(counts, slots[c.Start:c.End()], slots[max(c.Start-1, 0)]) && !descends.Load() {
			descends.Store(true)
		}
	})
	if st.InOrder = !descends.Load(); err != nil {
		return st, err
	}
	var total int32
	return st, scan.Serial(ctx, rowset.Run(0, size+1), func(_ *vec.Scratch, c scan.Chunk) error {
		total = st.accumulate(c.Start, c.End(), total)
		return nil
	})
}

// tally counts each slot at counts[slot+1], and reports whether they ascend from previous.
func tally(counts, slots []int32, previous int32) (ascending bool) {
	at := 0
	for at < len(slots) && slots[at] >= previous {
		start := at
		for previous = slots[at]; at < len(slots) && slots[at] == previous; {
			at++
		}
		counts[previous+1] += int32(at - start)
	}
	prefetch.Scattered(counts, slots[at:], Absent)
	for _, slot := range slots[at:] {
		counts[slot+1]++
	}
	return at == len(slots)
}

// accumulate turns some counts into cursors.
func (st *Stripes) accumulate(lo, hi int, total int32) int32 {
	for i := lo; i < hi; i++ {
		for stripe := range st.cursors {
			cursor := &st.cursors[stripe].Values[i]
			*cursor, total = total, total+*cursor
		}
		st.Starts.Values[i] = total
	}
	return total
}

// Place replaces each slot with its row's place. It then shows each chunk of the rows to visit, unless that is nil.
func (st *Stripes) Place(ctx *exec.Context, rows rowset.Sequence, visit func(s *vec.Scratch, c scan.Chunk, places []int32)) error {
	return st.each(ctx, rows, func(s *vec.Scratch, c scan.Chunk, cursors []int32) {
		places := st.slots[c.Start:c.End()]
		prefetch.Scattered(cursors, places, Absent)
		for i, slot := range places {
			cursor := &cursors[slot+1]
			places[i], *cursor = *cursor, *cursor+1
		}
		if visit != nil {
			visit(s, c, places)
		}
	})
}

func (st *Stripes) each(ctx *exec.Context, rows rowset.Sequence, visit func(s *vec.Scratch, c scan.Chunk, cursors []int32)) error {
	n, stripes := rows.Len(), len(st.cursors)
	return exec.For(ctx, stripes, func(ctx *exec.Context, worker, i int) error {
		return scan.Range(ctx, rows, n*i/stripes, n*(i+1)/stripes, worker, func(s *vec.Scratch, c scan.Chunk) error {
			visit(s, c, st.cursors[i].Values)
			return nil
		})
	})
}

// Free returns the memory.
func (st *Stripes) Free() {
	st.Starts.Free()
	for i := range st.cursors {
		st.cursors[i].Free()
	}
}
