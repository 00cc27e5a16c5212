package queue

import (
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
	incoming    int32 // counted while arrivals are routed
	ring        []E   // its length is a power of two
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

func (g *segment[K, E, S]) grow(least int, from *spares[K, E, S]) {
	larger := from.ring(least)
	if g.ring != nil {
		g.read(larger[:g.count])
		if from.clears {
			clear(g.ring)
		}
		from.keepRing(g.ring)
	}
	g.ring, g.head = larger, 0
}

// discard removes the first n events.
func (g *segment[K, E, S]) discard(n int, from *spares[K, E, S]) {
	if from.clears {
		var none E
		for i := range n {
			*g.at(i) = none
		}
	}
	g.head = (g.head + int32(n)) & int32(len(g.ring)-1)
	if g.count -= int32(n); g.count == 0 && g.ring != nil {
		from.keepRing(g.ring)
		g.ring = nil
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
