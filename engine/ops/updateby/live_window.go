package updateby

import (
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// windowTracker keeps a windowed output. Appends go to their groups' tails. Any other change drops the tail, and
// slides afresh over the rows within reach.
type windowTracker struct {
	*results
	times input // only by time
	tails []*tail
	// revisedKeys and revised are results that wait to be stored.
	revisedKeys []int64
	revised     buffer
	views       []vec.Vector // reused by slide
}

// revises reports whether an append can change earlier results.
func (w *window) revises() bool { return w.after > 0 || w.after == 0 && w.time != noTime }

// feed appends the rows from lo up to hi to a tail. It queues the earlier results that change, and puts the new ones
// at the same indices of fresh.
func (t *windowTracker) feed(s *vec.Scratch, tl *tail, r rows, lo, hi int, fresh vec.Vector) {
	known := len(tl.keys)
	if first := t.push(s, tl, r, lo, hi); first < known {
		t.queue(s, tl, first, known)
	}
	if last := t.slide(s, tl, known, fresh.Slice(lo, hi)); s.Err() == nil {
		t.trim(tl, last)
	}
}

// queue computes the results of a tail's rows from lo up to hi, for flush to store.
func (t *windowTracker) queue(s *vec.Scratch, tl *tail, lo, hi int) (last span) {
	if !t.revised.reserve(s, t.typ, hi-lo) {
		return last
	}
	t.revised.n, t.revisedKeys = t.revised.n+hi-lo, append(t.revisedKeys, tl.keys[lo:hi]...)
	return t.slide(s, tl, lo, t.revised.room.Slice(t.revised.n-(hi-lo), t.revised.n))
}

func (t *windowTracker) flush(s *vec.Scratch) {
	if t.lastRevised = len(t.revisedKeys); t.lastRevised > 0 && s.Err() == nil {
		t.replace(s, t.revisedKeys, t.revised.values())
	}
	t.revisedKeys, t.revised = nil, buffer{}
}

func (t *windowTracker) extend(s *vec.Scratch, b *batch) {
	b.arrange(s)
	t.tails = append(t.tails, make([]*tail, b.groups-len(t.tails))...)
	r, fresh := t.read(b.grouped, func(in input) vec.Vector { return b.read(s, in) }), s.New(t.typ, len(b.grouped))
	for _, run := range b.runs {
		if s.Err() != nil {
			return
		}
		if t.tails[run.slot] == nil {
			t.tails[run.slot] = t.newTail()
		}
		t.feed(s, t.tails[run.slot], r, int(run.lo), int(run.hi), fresh)
	}
	if t.flush(s); s.Err() == nil {
		t.stores[0].Add(s, b.rows, vec.Gather(s, fresh, b.places))
	}
}

// job is a group's rows to read, with those whose results are wanted.
type job struct {
	slot int32
	// The rows are from lo up to hi among those read, and the wanted ones from first up to end among these.
	lo, hi, first, end int
	// continues is set if the rows follow the group's tail, and starts if they make its new one.
	continues, starts bool
}

func (t *windowTracker) revise(s *vec.Scratch, m *members, edited bool) {
	t.tails = append(t.tails, make([]*tail, len(m.bySlot)-len(t.tails))...)
	var jobs []job
	var keys []int64
	var changes []stretch
	add := func(g *group, j job, lo, hi int) {
		mark := s.Mark()
		j.lo, keys = len(keys), g.Chunk(s, lo, hi).AppendTo(keys)
		j.hi, j.first, j.end = len(keys), j.first-lo, j.end-lo
		s.Rewind(mark)
		if jobs = append(jobs, j); len(keys) >= s.Ctx.ChunkRows {
			t.run(s, jobs, keys)
			jobs, keys = jobs[:0], keys[:0]
		}
	}
	for _, slot := range m.touched {
		g := &m.bySlot[slot]
		onlyGrew := len(g.moves) == 0 && (!edited || len(g.edits) == 0)
		if !onlyGrew {
			t.tails[slot] = nil
		} else if t.tails[slot] != nil && g.appended > 0 {
			add(g, job{slot: slot, continues: true}, g.Len()-g.appended, g.Len())
			continue
		}
		changes = m.changes(g, edited, changes[:0])
		for _, affected := range t.window.affected(changes) {
			if first, end := m.ranks(g, affected); first < end {
				lo, hi := m.ranks(g, t.window.around(stretch{m.position(g, first), m.position(g, end-1)}))
				add(g, job{slot: slot, first: first, end: end, starts: onlyGrew}, lo, hi)
			}
		}
	}
	t.run(s, jobs, keys)
}

func (t *windowTracker) run(s *vec.Scratch, jobs []job, keys []int64) {
	if s.Fail(s.Ctx.Err()); len(jobs) == 0 || s.Err() != nil {
		return
	}
	defer s.Rewind(s.Mark())
	r := t.read(keys, func(in input) vec.Vector { return in.read(s, rowset.List(keys)) })
	for _, j := range jobs {
		tl := t.tails[j.slot]
		if !j.continues {
			tl = t.newTail()
		}
		if s.Err() != nil {
			return
		}
		if first := t.push(s, tl, r, j.lo, j.hi); j.continues {
			j.first, j.end = first, len(tl.keys)
		}
		if last := t.queue(s, tl, j.first, j.end); (j.continues || j.starts) && s.Err() == nil {
			t.trim(tl, last)
			t.tails[j.slot] = tl
		}
	}
	t.flush(s)
}
