package orderbook

import "slices"

// mostRungs bounds what one insertion moves, however deep the book.
const mostRungs = 256

// rung places a level. Its rank is the price for bids and the negated price for asks, so higher is better.
type rung struct {
	rank  int64
	level int32
}

// ladder holds one side's levels by ascending rank, in runs that are never empty. The best is last, where changes
// are most frequent and move least.
type ladder struct {
	runs [][]rung
	// size is the total that rests. Keeping it from overflowing does so for every level.
	size int64
}

func (l *ladder) best() (rung, bool) {
	if len(l.runs) == 0 {
		return rung{}, false
	}
	run := l.runs[len(l.runs)-1]
	return run[len(run)-1], true
}

// find returns where a rank is, or would go.
func (l *ladder) find(rank int64) (run, at int, found bool) {
	if len(l.runs) == 0 {
		return 0, 0, false
	}
	for hi := len(l.runs) - 1; run < hi; {
		if mid := (run + hi + 1) / 2; l.runs[mid][0].rank <= rank {
			run = mid
		} else {
			hi = mid - 1
		}
	}
	rungs := l.runs[run]
	for n := len(rungs); n > 1; n -= n / 2 {
		if mid := at + n/2; rungs[mid].rank <= rank {
			at = mid
		}
	}
	if rungs[at].rank < rank {
		return run, at + 1, false
	}
	return run, at, rungs[at].rank == rank
}

func (l *ladder) insert(run, at int, r rung) {
	if len(l.runs) == 0 {
		l.runs = append(l.runs, nil)
	}
	rungs := slices.Insert(l.runs[run], at, r)
	if l.runs[run] = rungs; len(rungs) == mostRungs {
		l.runs[run] = rungs[:mostRungs/2]
		l.runs = slices.Insert(l.runs, run+1, slices.Clone(rungs[mostRungs/2:]))
	}
}

func (l *ladder) remove(rank int64) {
	run, at, _ := l.find(rank)
	if l.runs[run] = slices.Delete(l.runs[run], at, at+1); len(l.runs[run]) == 0 {
		l.runs = slices.Delete(l.runs, run, run+1)
	}
}

// slab hands out numbered slots, from 1, and reuses the freed ones.
type slab[T any] struct {
	slots []T
	freed []int32
}

func (s *slab[T]) add(value T) int32 {
	if n := len(s.freed) - 1; n >= 0 {
		slot := s.freed[n]
		s.freed, s.slots[slot] = s.freed[:n], value
		return slot
	}
	if len(s.slots) == 0 {
		s.slots = make([]T, 1, 4)
	}
	if len(s.slots) == cap(s.slots) {
		s.slots = slices.Grow(s.slots, len(s.slots)) // append's steps of a quarter would copy each slot four times
	}
	s.slots = append(s.slots, value)
	return int32(len(s.slots) - 1)
}

func (s *slab[T]) free(slot int32) { s.freed = append(s.freed, slot) }
