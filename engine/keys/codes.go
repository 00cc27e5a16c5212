package keys

import (
	"math"
	"sync/atomic"

	"deephavengo/engine/vec"
)

// codeCaches remember the slots of the codes of the last few dictionaries, such as those of a join's two sides.
// Readers fill them too, so all access is atomic.
type codeCaches struct {
	recent [4]atomic.Pointer[codeCache]
	next   atomic.Uint32
	inUse  atomic.Bool
	// epoch counts the inserts that added keys, each of which outdates what is known to be absent.
	epoch int32
	count int
}

type codeCache struct {
	dictionary uint64
	// known is indexed by code plus one, with null first. It holds the slot plus one, 0 for a code not yet met, or
	// the complement of the epoch in which the string was absent.
	known []atomic.Int32
}

// codesPerRow bounds the size of a new cache by the chunk that asks for it.
const codesPerRow = 32

func (c *codeCaches) cacheFor(dict *vec.Dictionary, rows int) []atomic.Int32 {
	var known []atomic.Int32
	way := -1
	for i := range c.recent {
		if cache := c.recent[i].Load(); cache != nil && cache.dictionary == dict.ID() {
			way, known = i, cache.known
		}
	}
	if len(known) > dict.Len() || rows < fewestBatched || dict.Len() > min(codesPerRow*rows, vec.InternLimit) {
		return known
	}
	if way < 0 {
		way = int(c.next.Add(1)) % len(c.recent)
	}
	grown := make([]atomic.Int32, max(dict.Len()+1, 2*len(known)))
	for i := range known {
		grown[i].Store(known[i].Load())
	}
	c.recent[way].Store(&codeCache{dict.ID(), grown})
	c.inUse.Store(true)
	return grown
}

func (c *codeCaches) resolve(s *vec.Scratch, x *index, v vec.Vector, slots []int32, insert bool) {
	codes, known := vec.Values[int32](v), c.cacheFor(v.Dict, len(slots))
	if known == nil {
		b := textBatch(s, v.Strings(s))
		x.resolve(s, &b, slots, insert)
		return
	}
	if recall(known, codes, slots) {
		return
	}
	rows, absent := negatives(s, slots), ^c.epoch
	// In sorted rows a new code comes in a long run, of which only the first row is looked up.
	unknown, repeats := rows[:0], vec.Take[int32](s, len(rows))[:0]
	for _, row := range rows {
		if row > 0 && codes[row] == codes[row-1] {
			repeats = append(repeats, row)
		} else if insert || slots[row]+1 != absent {
			unknown = append(unknown, row)
		}
		slots[row] = Absent
	}
	b, found := textBatch(s, vec.Gather(s, v, unknown).Strings(s)), vec.Take[int32](s, len(unknown))
	if x.resolve(s, &b, found, insert); s.Err() != nil {
		return
	}
	for i, row := range unknown {
		slots[row] = found[i]
		result := found[i] + 1
		if result == 0 {
			result = absent
		}
		if at := max(int(codes[row])+1, 0); at < len(known) && known[at].Load() != result {
			known[at].Store(result)
		}
	}
	for _, row := range repeats {
		slots[row] = slots[row-1]
	}
}

// recall reports whether all codes have slots. The others get a negative one.
func recall(known []atomic.Int32, codes, slots []int32) bool {
	var all int32
	slots = slots[:len(codes)]
	for i, code := range codes {
		slot := Absent
		if at := uint(int(code) | int(code)>>31 + 1); at < uint(len(known)) {
			slot = known[at].Load() - 1
		}
		slots[i] = slot
		all |= slot
	}
	return all >= 0
}

func (c *codeCaches) noteInsert(x *index) {
	if x.hash.count == c.count {
		return
	}
	c.count = x.hash.count
	if c.epoch++; c.epoch == math.MaxInt32-1 {
		c.drop()
	}
}

// drop forgets all, since a removed key's slot will go to another.
func (c *codeCaches) drop() {
	if c.epoch, c.count = 0, -1; c.inUse.Load() {
		for i := range c.recent {
			c.recent[i].Store(nil)
		}
		c.inUse.Store(false)
	}
}
