package updateby

import (
	"deephavengo/engine/column"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// runningTracker keeps a running output. Appends step the states; all else resumes from what the stores hold.
type runningTracker struct {
	last states
	*results
}

func (t *runningTracker) extend(s *vec.Scratch, b *batch) {
	for lo := 0; lo < len(b.slots) && s.Err() == nil; lo += s.Ctx.ChunkRows {
		mark, hi := s.Mark(), min(lo+s.Ctx.ChunkRows, len(b.slots))
		rows := b.rows.Slice(lo, hi)
		parts := t.last.extend(s, rows, b.slots[lo:hi], b.groups, s.New(t.typ, hi-lo))
		for i := 0; i < len(t.stores) && s.Err() == nil; i++ {
			t.stores[i].Add(s, rows, parts[i])
		}
		s.Rewind(mark)
		s.Fail(s.Ctx.Err())
	}
}

// walk goes through a group from its first change on. It skips to the next change as soon as a row turns out to have
// the state that it had before.
type walk struct {
	group *group
	// changes has the ranks of the changes that are not behind rank yet.
	changes []stretch
	rank    int
	// stride is how many rows the next round takes. It doubles, so at most half of the work is in vain.
	stride int
}

const firstStride = 2

// skip moves to the next change, and reports whether there is one.
func (w *walk) skip() bool {
	w.forget()
	if len(w.changes) == 0 {
		return false
	}
	next := w.changes[0]
	if int(next.first) > w.rank {
		w.rank, w.stride = int(next.first), firstStride
	}
	w.stride = max(w.stride, int(next.last)-w.rank+firstStride)
	return true
}

// forget drops the changes that are behind. The row after a change has a new predecessor, so it is one of them.
func (w *walk) forget() {
	for len(w.changes) > 0 && int(w.changes[0].last)+1 < w.rank {
		w.changes = w.changes[1:]
	}
}

func (t *runningTracker) revise(s *vec.Scratch, m *members, edited bool) {
	var walks []walk
	for _, slot := range m.touched {
		g := &m.bySlot[slot]
		if w := (walk{group: g, changes: m.changes(g, edited, nil)}); w.skip() {
			walks = append(walks, w)
		}
	}
	for len(walks) > 0 && s.Err() == nil {
		mark := s.Mark()
		walks = t.round(s, walks)
		s.Rewind(mark)
		s.Fail(s.Ctx.Err())
	}
}

// round advances as many walks, from the last one back, as fill a chunk, and returns those that are not over.
func (t *runningTracker) round(s *vec.Scratch, walks []walk) []walk {
	room := s.Ctx.ChunkRows
	keys, slots, before := vec.Take[int64](s, room)[:0], vec.Take[int32](s, room)[:0], vec.Take[int64](s, room)[:0]
	ends, first := vec.Take[int32](s, room)[:0], len(walks)
	for ; first > 0 && len(keys) < room; first-- {
		w := &walks[first-1]
		end := min(w.rank+min(w.stride, room-len(keys)), w.group.Len())
		rows := w.group.Chunk(s, max(w.rank-1, 0), end).Values(s)
		if before = append(before, rowset.NoKey); w.rank > 0 {
			before[len(ends)], rows = rows[0], rows[1:]
		}
		for _, key := range rows {
			keys, slots = append(keys, key), append(slots, int32(len(ends)))
		}
		w.rank, w.stride, ends = end, min(2*w.stride, room), append(ends, int32(len(keys)))
	}
	differs := t.replace(s, keys, t.advance(s, rowset.List(keys), slots, t.resume(s, before), s.New(t.typ, len(keys)))...)
	going := first
	for i := first; i < len(walks); i++ {
		w := walks[i]
		if w.forget(); w.rank < w.group.Len() && (differs[ends[len(walks)-1-i]-1] || w.skip()) {
			walks[going] = w
			going++
		}
	}
	return walks[:going]
}

// resume returns the states after some rows. NoKey stands for the start of a group.
func (t *runningTracker) resume(s *vec.Scratch, keys []int64) []vec.Vector {
	state := make([]vec.Vector, len(t.stores))
	for i, store := range t.stores {
		state[i] = store.Read(s, rowset.List(keys), column.Current).Clone()
	}
	for i, key := range keys {
		if key == rowset.NoKey {
			state[0].Set(i, t.running.initial)
		}
	}
	return state
}
