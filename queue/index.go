package queue

import "iter"

// index finds a shard's segments by linear probing. Unlike a Go map, it takes a hash that is known already, and shrinks.
type index[K comparable, E, S any] struct {
	slots []slot[K, E, S]
	count int
}

type slot[K comparable, E, S any] struct {
	hash    uint64
	segment *segment[K, E, S]
}

// A busy shard's keys come and go by the thousand, so up to this size only trim shrinks its index.
const steadySlots = 1 << 14

func (x *index[K, E, S]) find(hash uint64, key K) *segment[K, E, S] {
	if x.count == 0 {
		return nil
	}
	mask := uint64(len(x.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		if at := &x.slots[i]; at.segment == nil || at.hash == hash && at.segment.key == key {
			return at.segment
		}
	}
}

func (x *index[K, E, S]) add(g *segment[K, E, S]) {
	if x.count++; 3*x.count > len(x.slots) {
		x.resize(max(16, 2*len(x.slots)))
	}
	x.place(slot[K, E, S]{g.hash, g})
}

func (x *index[K, E, S]) place(s slot[K, E, S]) {
	mask := uint64(len(x.slots) - 1)
	i := s.hash & mask
	for x.slots[i].segment != nil {
		i = (i + 1) & mask
	}
	x.slots[i] = s
}

// remove closes the gap by moving later slots back, so there are no tombstones.
func (x *index[K, E, S]) remove(g *segment[K, E, S]) {
	mask := uint64(len(x.slots) - 1)
	gap := g.hash & mask
	for x.slots[gap].segment != g {
		gap = (gap + 1) & mask
	}
	for i := (gap + 1) & mask; x.slots[i].segment != nil; i = (i + 1) & mask {
		if (i-x.slots[i].hash)&mask >= (i-gap)&mask {
			x.slots[gap], gap = x.slots[i], i
		}
	}
	x.slots[gap] = slot[K, E, S]{}
	if x.count--; len(x.slots) > steadySlots {
		x.shrink(steadySlots)
	}
}

func (x *index[K, E, S]) shrink(floor int) {
	size := len(x.slots)
	for size > floor && 16*x.count < size {
		size /= 2
	}
	if size < len(x.slots) {
		x.resize(size)
	}
}

func (x *index[K, E, S]) resize(size int) {
	old := x.slots
	x.slots = make([]slot[K, E, S], size)
	for _, s := range old {
		if s.segment != nil {
			x.place(s)
		}
	}
}

// all must not be used while segments are added or removed.
func (x *index[K, E, S]) all() iter.Seq[*segment[K, E, S]] {
	return func(yield func(*segment[K, E, S]) bool) {
		for _, s := range x.slots {
			if s.segment != nil && !yield(s.segment) {
				return
			}
		}
	}
}
