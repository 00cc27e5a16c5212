package queue

import (
	"math/bits"
	"time"
)

const (
	spareSegments = 1 << 13
	spareEvents   = 1 << 14 // for each size of ring
	trimDelay     = 500 * time.Millisecond
)

// spares keeps empty segments and rings, since most live for one turn. Each worker has its own, which so stay in its
// cache from one shard to the next, and each shard has some for other callers.
type spares[K comparable, E, S any] struct {
	segments []*segment[K, E, S]
	rings    [32][][]E // by the log2 of their size
	clears   bool      // events hold pointers, which must not outlive them

	// Buffers for route.
	targets, touched []*segment[K, E, S]
}

func (p *spares[K, E, S]) segment() *segment[K, E, S] {
	last := len(p.segments) - 1
	if last < 0 {
		return new(segment[K, E, S])
	}
	g := p.segments[last]
	p.segments = p.segments[:last]
	return g
}

func (p *spares[K, E, S]) keepSegment(g *segment[K, E, S]) {
	if len(p.segments) < spareSegments {
		p.segments = append(p.segments, g)
	}
}

// ring returns the smallest ring that holds n events.
func (p *spares[K, E, S]) ring(n int) []E {
	class := bits.Len32(uint32(n-1)) & 31
	spare := &p.rings[class]
	last := len(*spare) - 1
	if last < 0 {
		return make([]E, 1<<class)
	}
	ring := (*spare)[last]
	*spare = (*spare)[:last]
	return ring
}

func (p *spares[K, E, S]) keepRing(ring []E) {
	spare := &p.rings[bits.TrailingZeros32(uint32(len(ring)))&31]
	if len(*spare)*len(ring) < spareEvents && len(ring) <= 16*spareEvents {
		*spare = append(*spare, ring)
	}
}

func (p *spares[K, E, S]) drop() { *p = spares[K, E, S]{clears: p.clears} }

// trim gives back the memory of the shards that are idle.
func (q *Queue[K, E, S]) trim() {
	for i := range q.shards {
		s := &q.shards[i]
		s.mu.Lock()
		s.inbox.mu.Lock()
		if s.active == 0 && len(s.inbox.arrivals) == 0 {
			s.inbox.arrivals, s.emptied = nil, nil
			s.own.drop()
			s.index.shrink(16)
		}
		s.inbox.mu.Unlock()
		s.mu.Unlock()
	}
}
