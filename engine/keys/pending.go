package keys

import (
	"errors"
	"math/bits"

	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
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
	p.room, p.sizes = chunkRows, make([]int, chunks)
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
func (p *pending) set(chunk int, rows []int32, words []uint64) {
	start := chunk * p.room
	kernel.Arith(kernel.Add, p.rows.Values[start:start+len(rows)], rows, []int32{int32(start)}, false)
	copy(p.keys.Values[start*p.hash.width:], words)
	p.sizes[chunk] = len(rows)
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
	err := exec.For(ctx, len(owners), func(_ *exec.Context, _, i int) error {
		// Owners start at different rows, or they would write to the same cache lines at once.
		outcomes := owners[i].outcomes.Values
		start := len(outcomes) * i / len(owners)
		p.renumber(outcomes[start:], slots)
		p.renumber(outcomes[:start], slots)
		return nil
	})
	if p.slots, p.hash.count = p.slots+added, p.hash.count+added; err != nil || width > 1 {
		return err
	}
	for _, word := range p.words.Values[p.slots-added:] {
		p.grid.note(word)
	}
	return p.widenGrid()
}

func (p *pending) placeAll(ctx *exec.Context, owners []owner, indices int) error {
	buckets := len(p.hash.buckets.Values)
	p.firsts, p.before = make([]uint64, kernel.Words(indices)), make([]int32, kernel.Words(indices))
	err := exec.For(ctx, len(owners), func(ctx *exec.Context, _, i int) error {
		o, s := &owners[i], vec.NewScratch(ctx)
		defer s.Close()
		o.lo, o.hi, o.placed, o.strays = buckets*i/len(owners), buckets*(i+1)/len(owners), make([]uint64, kernel.Words(indices)), nil
		o.outcomes.Values = o.outcomes.Values[:0]
		for chunk := 0; chunk < len(p.sizes) && s.Err() == nil; chunk++ {
			if p.sizes[chunk] > 0 {
				p.placeChunk(s, o, chunk)
			}
			s.Fail(ctx.Err())
			s.Reset()
		}
		return s.Err()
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
		if lane := b.laneOf(k, h.width); lane < b.used() {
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

func (p *pending) renumber(outcomes []outcome, slots []int32) {
	h, first := &p.hash, int32(p.slots)
	for _, o := range outcomes {
		at := o.slot - first
		slot := first + p.before[at>>6] + int32(bits.OnesCount64(p.firsts[at>>6]&(1<<(at&63)-1)))
		if slots[p.rows.Values[o.index]] = slot; o.bucket >= 0 {
			*h.buckets.Values[o.bucket].slotPlusOne(int(o.lane), h.width) = slot + 1
			p.setWords(slot, h.keyAt(p.keys.Values, int(o.index)))
		}
	}
}
