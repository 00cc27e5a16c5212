package queue

import (
	"math/bits"
	"time"
)

// Priority orders the keys that are ready.
type Priority int8

// The priorities.
const (
	Low Priority = iota - 1
	Normal
	High
)

type phase uint8

const (
	resting phase = iota // it has no events, or is paused or parked
	listed
	running
	backingOff
)

// segment is one key's events and state in one stage. Its shard's lock guards it.
type segment[K comparable, E, S any] struct {
	key         K
	head, count int32
	ring        []E // its length is a power of two
	phase       phase
	priority    Priority
	paused      bool
	parked      bool
	hash        uint64
	next, prev  *segment[K, E, S]
	trouble     *trouble
	state       S
}

// trouble is what a segment remembers of its failures.
type trouble struct {
	err      error
	attempts int
	limit    int // the size of the next turn, while a failing event is being singled out of a batch
	timer    *time.Timer
}

func (g *segment[K, E, S]) at(i int) *E { return &g.ring[(int(g.head)+i)&(len(g.ring)-1)] }

// read copies the first len(into) events.
func (g *segment[K, E, S]) read(into []E) {
	if len(into) == 1 {
		into[0] = g.ring[g.head]
	} else if n := copy(into, g.ring[g.head:]); n < len(into) {
		copy(into[n:], g.ring)
	}
}

func (g *segment[K, E, S]) grow(least int, rings *rings[E]) {
	size := smallestRing
	for size < least {
		size *= 4
	}
	larger := rings.get(size)
	if g.ring != nil {
		g.read(larger[:g.count])
		if rings.clears {
			clear(g.ring)
		}
		rings.put(g.ring)
	}
	g.ring, g.head = larger, 0
}

// discard removes the first n events.
func (g *segment[K, E, S]) discard(n int, rings *rings[E]) {
	if rings.clears {
		var none E
		for i := range n {
			*g.at(i) = none
		}
	}
	g.head = (g.head + int32(n)) & int32(len(g.ring)-1)
	if g.count -= int32(n); g.count == 0 && g.ring != nil {
		rings.put(g.ring)
		g.ring = nil
	}
}

const (
	smallestRing = 2
	spareEvents  = 1 << 13 // a shard keeps spare rings of each size for this many events
)

// rings keeps empty rings by size, since most segments live for one turn.
type rings[E any] struct {
	spare  [16][][]E
	clears bool // events hold pointers, which must not outlive them
}

func sizeClass(size int) int { return bits.TrailingZeros(uint(size)) >> 1 & 15 }

func (r *rings[E]) get(size int) []E {
	spare := &r.spare[sizeClass(size)]
	last := len(*spare) - 1
	if last < 0 {
		return make([]E, size)
	}
	ring := (*spare)[last]
	(*spare)[last] = nil
	*spare = (*spare)[:last]
	return ring
}

func (r *rings[E]) put(ring []E) {
	if spare := &r.spare[sizeClass(len(ring))]; len(*spare)*len(ring) < spareEvents {
		*spare = append(*spare, ring)
	}
}

// line is the segments that wait for a turn, first come first served.
type line[K comparable, E, S any] struct {
	first, last *segment[K, E, S]
	length      int
}

func (l *line[K, E, S]) push(g *segment[K, E, S]) {
	if g.prev = l.last; l.last == nil {
		l.first = g
	} else {
		l.last.next = g
	}
	l.last = g
	l.length++
}

func (l *line[K, E, S]) remove(g *segment[K, E, S]) {
	if g.prev == nil {
		l.first = g.next
	} else {
		g.prev.next = g.next
	}
	if g.next == nil {
		l.last = g.prev
	} else {
		g.next.prev = g.prev
	}
	g.next, g.prev = nil, nil
	l.length--
}
