package keys

import (
	"math"
	"sync/atomic"

	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// codeCaches remember the slots of the codes of the last few dictionaries, such as those of a join's two sides.
// Readers fill them too, so all access is atomic.
type codeCaches struct {
	recent [4]atomic.Pointer[codeCache]
	next   atomic.Uint32
	inUse  atomic.Bool
	// epoch counts the inserts that added keys, each of which outdates what is known to be absent.
	epoch               int32
	count, expectedRows int
}

type codeCache struct {
	dictionary uint64
	// known is indexed by code plus one, with null first. It holds the slot plus one, 0 for a code not yet met, or
	// the complement of the epoch in which the string was absent.
	known []atomic.Int32
}

// A new cache has at most codesPerRow codes for each row of the chunk that asks for it, or else one for rowsPerCode of
// the rows that are expected.
const codesPerRow, rowsPerCode = 32, 3

func (c *codeCaches) cacheFor(dict *vec.Dictionary, rows int) []atomic.Int32 {
	var known []atomic.Int32
	way := -1
	for i := range c.recent {
		if cache := c.recent[i].Load(); cache != nil && cache.dictionary == dict.ID() {
			way, known = i, cache.known
		}
	}
	if len(known) > dict.Len() || rows < fewestBatched || dict.Len() > max(min(codesPerRow*rows, vec.InternLimit), c.expectedRows/rowsPerCode) {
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
		b := codeBatch(s, v.Dict, codes)
		x.resolve(s, &b, slots, insert)
		return
	}
	absent := ^c.epoch
	if insert {
		absent = math.MinInt32 // which no entry is
	}
	if !recall(known, codes, slots, absent) {
		learn(s, x, v, known, slots, insert, absent)
	}
}

func placeOf(code int32) uint { return uint(int(code) | int(code)>>31 + 1) }

// recall gives each code its slot, Absent if it is known to have none, or else unsure. It reports whether all have slots.
func recall(known []atomic.Int32, codes, slots []int32, absent int32) bool {
	var all int32
	slots = slots[:len(codes)]
	for i, code := range codes {
		slot := Absent
		if at := placeOf(code); at < uint(len(known)) {
			slot = known[at].Load() - 1
		}
		slots[i], all = slot, all|slot
	}
	if all >= 0 {
		return true
	}
	for i, entry := range slots {
		slot := max(entry, Absent)
		slot += slot >> 31
		if entry+1 == absent {
			slot = Absent
		}
		slots[i] = slot
	}
	return false
}

// learn resolves the unsure rows by their strings. A run of one code, as in sorted input, is resolved once.
func learn(s *vec.Scratch, x *index, v vec.Vector, known []atomic.Int32, slots []int32, insert bool, absent int32) {
	rows, codes := rowsWhere(s, slots, kernel.Eq, unsure), vec.Values[int32](v)
	if len(rows) == 0 {
		return
	}
	runs := vec.Take[int32](s, len(rows))[:0]
	for i, row := range rows {
		if i == 0 || codes[row] != codes[rows[i-1]] {
			runs = append(runs, codes[row])
		}
	}
	b, found := codeBatch(s, v.Dict, runs), vec.Take[int32](s, len(runs))
	if x.resolve(s, &b, found, insert); s.Err() != nil {
		return
	}
	for i, code := range runs {
		for ; len(rows) > 0 && codes[rows[0]] == code; rows = rows[1:] {
			slots[rows[0]] = found[i]
		}
		entry := found[i] + 1
		if entry == 0 {
			entry = absent
		}
		if at := placeOf(code); at < uint(len(known)) && known[at].Load() != entry {
			known[at].Store(entry)
		}
	}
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

// drop forgets all, since a removed key's slot will go to another. The rows that were expected do not pay for a new
// cache, or each later cycle with a removal would make one.
func (c *codeCaches) drop() {
	if c.epoch, c.count, c.expectedRows = 0, -1, 0; c.inUse.Load() {
		for i := range c.recent {
			c.recent[i].Store(nil)
		}
		c.inUse.Store(false)
	}
}
