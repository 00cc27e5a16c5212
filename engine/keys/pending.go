package keys

import (
	"errors"
	"math/bits"
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// pending is the keys that a stretch of rows did not find, which all workers then insert at once. Each worker owns a
// range of the buckets, and gives a new key a provisional slot: the first unused one plus the key's index here. Those
// order as the rows do, so closing their gaps numbers the keys by first appearance.
type pending struct {
	*index
	// The keys of chunk i have the indices from i×room on.
	room  int
	sizes []int
	keys  mem.Array[uint64]
	// texts has the strings of each chunk that has long ones.
	texts [][]string
	// rows has each key's position in the stretch.
	rows   mem.Array[int32]
	owners []owner
	// firsts has a bit for each index whose key was placed, and before the number of such bits in the earlier words.
	firsts []uint64
	before []int32
}

// owner inserts the keys whose homes are from lo up to hi.
type owner struct {
	lo, hi   int
	outcomes mem.Array[outcome]
	// placed has a bit for each index. strays has the indices of keys that found the rest of the range full.
	placed []uint64
	strays []int32
	_      [64]byte // keeps owners off each other's cache lines
}

// outcome is the provisional slot of the key at an index. If it was placed, the bucket and lane say where.
type outcome struct{ index, slot, bucket, lane int32 }

func (p *pending) reset(chunks, chunkRows int) error {
	p.room, p.sizes, p.texts = chunkRows, make([]int, chunks), make([][]string, chunks)
	return errors.Join(p.keys.Grow(chunks*p.room*p.hash.width, 0), p.rows.Grow(chunks*p.room, 0))
}

func (p *pending) free() {
	p.keys.Free()
	p.rows.Free()
	for i := range p.owners {
		p.owners[i].outcomes.Free()
	}
}

// set takes the keys of some rows of a chunk. Different chunks may be set at once.
func (p *pending) set(chunk int, rows []int32, b batch) {
	start := chunk * p.room
	kernel.Arith(kernel.Add, p.rows.Values[start:start+len(rows)], rows, []int32{int32(start)}, false)
	copy(p.keys.Values[start*p.hash.width:], b.words)
	if p.sizes[chunk] = len(rows); b.texts != nil {
		p.texts[chunk] = vec.Values[string](vec.Of(dtype.String, b.texts).Clone())
	}
}

// longText returns the string at an index, if its words are not the whole of it.
func (p *pending) longText(index int32, k key) (text string, long bool) {
	if !isLong(k.second) {
		return "", false
	}
	texts := p.texts[int(index)/p.room]
	if texts == nil {
		return "", false
	}
	return texts[int(index)%p.room], true
}

// firstsOf returns the indices of a chunk whose keys were placed. Their slots are consecutive.
func (p *pending) firstsOf(s *vec.Scratch, chunk int) (indices []int32, firstSlot int32) {
	start, n := chunk*p.room, p.sizes[chunk]
	indices = vec.Take[int32](s, n)
	count := 0
	for i := start; i < start+n; i++ {
		indices[count] = int32(i)
		count += int(p.firsts[i>>6] >> (i & 63) & 1)
	}
	return indices[:count], p.finalSlot(int32(start))
}

// finalSlot is the slot of the first key to be placed from an index on.
func (p *pending) finalSlot(index int32) int32 {
	return int32(p.slots) + p.before[index>>6] + int32(bits.OnesCount64(p.firsts[index>>6]&(1<<(index&63)-1)))
}

// insert adds the keys, and writes their slots among those of the stretch.
func (p *pending) insert(ctx *exec.Context, slots []int32) error {
	const mostOwners = 16 // each of them hashes all keys
	total := 0
	for _, size := range p.sizes {
		total += size
	}
	if total == 0 {
		return nil
	}
	if err := errors.Join(p.checkRoom(len(slots)), p.hash.reserve(ctx, p.hash.count+total)); err != nil {
		return err
	}
	if p.owners == nil {
		p.owners = make([]owner, min(ctx.Workers, mostOwners))
	}
	owners := p.owners[:min(len(p.owners), 2*total/ctx.ChunkRows+1)]
	if err := p.placeAll(ctx, owners, len(slots)); err != nil {
		return err
	}
	added, width := 0, p.hash.width
	for i, word := range p.firsts {
		p.before[i], added = int32(added), added+bits.OnesCount64(word)
	}
	if err := p.words.Reserve(added * width); err != nil {
		return err
	}
	p.words.Values = p.words.Values[:(p.slots+added)*width]
	err := exec.For(ctx, len(owners), func(ctx *exec.Context, _, i int) error {
		p.renumber(owners[i].outcomes.Values, slots)
		return p.eachChunk(ctx, len(p.sizes)*i/len(owners), len(p.sizes)*(i+1)/len(owners), func(s *vec.Scratch, chunk int) {
			p.storeFirsts(s, chunk, slots)
		})
	})
	if err == nil {
		err = p.storeTexts(ctx, p.slots+added)
	}
	if p.slots, p.hash.count = p.slots+added, p.hash.count+added; err != nil || width > 1 {
		return err
	}
	for _, word := range p.words.Values[p.slots-added:] {
		p.grid.note(word)
	}
	return p.widenGrid()
}

// eachChunk visits those of the chunks from lo up to hi that have keys.
func (p *pending) eachChunk(ctx *exec.Context, lo, hi int, visit func(s *vec.Scratch, chunk int)) error {
	return scan.Range(ctx.WithChunkRows(1), rowset.Run(0, hi), lo, hi, 0, func(s *vec.Scratch, c scan.Chunk) error {
		if p.sizes[c.Start] > 0 {
			visit(s, c.Start)
		}
		return nil
	})
}

func (p *pending) placeAll(ctx *exec.Context, owners []owner, indices int) error {
	buckets := len(p.hash.buckets.Values)
	p.firsts, p.before = make([]uint64, kernel.Words(indices)), make([]int32, kernel.Words(indices))
	err := exec.For(ctx, len(owners), func(ctx *exec.Context, _, i int) error {
		o := &owners[i]
		o.lo, o.hi, o.placed, o.strays = buckets*i/len(owners), buckets*(i+1)/len(owners), make([]uint64, kernel.Words(indices)), nil
		o.outcomes.Values = o.outcomes.Values[:0]
		return p.eachChunk(ctx, 0, len(p.sizes), func(s *vec.Scratch, chunk int) { p.placeChunk(s, o, chunk) })
	})
	for i := 0; i < len(owners) && err == nil; i++ {
		o := &owners[i]
		o.hi, err = -1, o.outcomes.Reserve(len(o.strays))
		for j := 0; j < len(o.strays) && err == nil; j++ {
			k := p.hash.keyAt(p.keys.Values, int(o.strays[j]))
			p.place(o, o.strays[j], k, p.hash.homeOf(k))
		}
		kernel.MaskOr(p.firsts, p.firsts, o.placed)
	}
	return err
}

func (p *pending) placeChunk(s *vec.Scratch, o *owner, chunk int) {
	h, start, n := &p.hash, chunk*p.room, p.sizes[chunk]
	words := p.keys.Values[start*h.width : (start+n)*h.width]
	all, mask, below := h.homesOf(s, words), vec.Take[uint64](s, kernel.Words(n)), vec.Take[uint64](s, kernel.Words(n))
	kernel.Compare(kernel.Lt, mask, all, []int32{int32(o.hi)})
	kernel.Compare(kernel.Lt, below, all, []int32{int32(o.lo)})
	kernel.MaskAndNot(mask, mask, below)
	own, homes := vec.Take[int32](s, n), vec.Take[int32](s, n)
	own, homes = own[:kernel.Indices(own, mask, 0)], homes[:kernel.Compress(homes, mask, all)]
	if s.Fail(o.outcomes.Reserve(len(own))); s.Err() != nil {
		return
	}
	for j, i := range own {
		if j%prefetchRows == 0 {
			h.prefetchAfter(homes, j)
		}
		p.place(o, int32(start)+i, h.keyAt(words, int(i)), int(homes[j]))
	}
}

// place finds or places a key. No pending key was in the table before, so its search can end at the first free lane.
func (p *pending) place(o *owner, index int32, k key, home int) {
	h, at := &p.hash, home
	b := &h.buckets.Values[at]
	for !b.welcomes(k, h.width) {
		if lane := p.laneOf(b, index, k); lane < b.used() {
			o.outcomes.Values = append(o.outcomes.Values, outcome{index, *b.slotPlusOne(lane, h.width) - 1, -1, 0})
			return
		} else if b.used() < lanesOf(h.width) {
			break
		} else if at+1 == o.hi {
			o.strays = append(o.strays, index)
			return
		}
		at = h.next(at)
		b = &h.buckets.Values[at]
	}
	for ; home != at; home = h.next(home) {
		h.buckets.Values[home].halves()[stateAt] += passedOne
	}
	slot := int32(p.slots) + index
	o.outcomes.Values = append(o.outcomes.Values, outcome{index, slot, int32(at), int32(b.used())})
	o.placed[index>>6] |= 1 << (index & 63)
	b.add(h.width, k, slot)
}

// laneOf is bucket.laneOf that also compares long strings.
func (p *pending) laneOf(b *bucket, index int32, k key) int {
	lane := b.laneOf(k, p.hash.width)
	if text, long := p.longText(index, k); long {
		for ; lane < b.used(); lane++ {
			if other := *b.slotPlusOne(lane, textWords) - 1 - int32(p.slots); other >= 0 && b.key(lane, textWords) == k {
				if theirs, _ := p.longText(other, k); theirs == text {
					break
				}
			}
		}
	}
	return lane
}

// renumber gives final slots to an owner's buckets, and to the rows that repeat a new key.
func (p *pending) renumber(outcomes []outcome, slots []int32) {
	h := &p.hash
	for _, o := range outcomes {
		if slot := p.finalSlot(o.slot - int32(p.slots)); o.bucket >= 0 {
			*h.buckets.Values[o.bucket].slotPlusOne(int(o.lane), h.width) = slot + 1
		} else {
			slots[p.rows.Values[o.index]] = slot
		}
	}
}

func (p *pending) storeFirsts(s *vec.Scratch, chunk int, slots []int32) {
	indices, first := p.firstsOf(s, chunk)
	copy(p.words.Values[int(first)*p.hash.width:], p.hash.wordsAt(s, p.keys.Values, indices))
	for i, index := range indices {
		slots[p.rows.Values[index]] = first + int32(i)
	}
}

func (p *pending) storeTexts(ctx *exec.Context, slots int) error {
	if !slices.ContainsFunc(p.texts, func(texts []string) bool { return texts != nil }) {
		return nil
	}
	if err := p.long.starts.Grow(slots, notLong); err != nil {
		return err
	}
	return p.eachChunk(ctx, 0, len(p.sizes), func(s *vec.Scratch, chunk int) {
		indices, first := p.firstsOf(s, chunk)
		for i, index := range indices {
			if texts := p.texts[chunk]; texts != nil && isLong(p.keys.Values[textWords*index+1]) {
				s.Fail(p.long.add(p.index, first+int32(i), texts[int(index)-chunk*p.room]))
			}
		}
	})
}
