package join

import (
	"math"
	"math/bits"
	"unsafe"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/ops/join/grouped"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// byStamp is the matcher of as-of joins. A left row's place is the number of right rows in its bucket that come before
// it. Its match is the row just before that place or, reversed, the row at it.
type byStamp struct {
	state
	stamps asOfStamps
	// hints has, for each worker, the last place found in each slot. Slots may share one.
	hints [][]uint32
}

const (
	mostHints = 1 << 18
	// mostSteps is how far ahead of its hint a place is looked for, one row at a time.
	mostSteps = 32
	triedNear = 256
)

func (b *byStamp) fitHints(ctx *exec.Context) {
	size := min(1<<bits.Len(uint(b.slots.Slots())), mostHints)
	if len(b.hints) < ctx.Workers || len(b.hints[0]) < size {
		const lineHints = 16 // keeps workers off each other's cache lines
		b.hints = make([][]uint32, ctx.Workers)
		for i := range b.hints {
			b.hints[i] = make([]uint32, max(size, 2*lineHints))
		}
	}
}

func (b *byStamp) find(s *vec.Scratch, worker int, rows rowset.Keys, matches []int64) {
	slots := b.leftSlots(s, rows, column.Current)
	stamps := grouped.StampsOf(s, b.stamps.left.Read(s, rows, column.Current))
	one := func(row int) {
		bucket := b.rightRows.Bucket(slots[row])
		matches[row] = rowset.NoKey
		if at := b.rightRows.Count(s, bucket, stamps.At(row), b.stamps.orEqual) - b.back(); at >= 0 && at < bucket.Len() {
			matches[row] = bucket.At(at).Key
		}
	}
	if !b.rightRows.Exact() {
		for row := range slots {
			one(row)
		}
		return
	}
	f := finder{rows: b.rightRows, hints: b.hints[worker], bump: b.stamps.bump(), back: b.back(), slots: slots, codes: stamps.Codes, matches: matches}
	// Shuffled stamps are seldom near their hints, which a few rows show.
	far, tried := vec.Take[int32](s, len(slots)), min(len(slots), triedNear)
	if far = f.near(far[:0], 0, tried); 8*len(far) <= 7*tried {
		far = f.near(far, tried, len(slots))
	} else {
		far = far[:len(far)+len(slots)-tried]
		kernel.Iota(far[len(far)-len(slots)+tried:], int32(tried))
	}
	searched := far[:0]
	for _, row := range far {
		if len(b.rightRows.Array(slots[row])) > 0 && stamps.Codes[row] != math.MaxUint64 {
			searched = append(searched, row)
		} else {
			one(int(row))
		}
	}
	for ; len(searched) > 0; searched = searched[min(len(searched), searchedAtOnce):] {
		f.search(searched[:min(len(searched), searchedAtOnce)])
	}
}

// back is the distance from a left row's place to its match.
func (b *byStamp) back() int {
	if b.stamps.reverse {
		return 0
	}
	return 1
}

// finder matches a chunk of exact stamps in buckets that are arrays. Rows with codes below code+bump come before.
type finder struct {
	rows    *grouped.Rows
	hints   []uint32
	bump    uint64
	back    int
	slots   []int32
	codes   []uint64
	matches []int64
}

func below(code, bound uint64) int {
	_, borrow := bits.Sub64(code, bound, 0)
	return int(borrow)
}

// near matches the rows whose places are at or shortly after their hints, which is nearly all when the left stamps
// ascend. It appends the others to far.
func (f *finder) near(far []int32, lo, hi int) []int32 {
	hints, slots, codes, matches := f.hints, f.slots[:hi], f.codes[:hi], f.matches[:hi]
	for row := lo; row < hi; row++ {
		slot := slots[row]
		entries := f.rows.Array(slot)
		hint, bound := &hints[int(slot)&(len(hints)-1)], codes[row]+f.bump
		at := int(*hint)
		if at > len(entries) || len(entries) == 0 || bound == 0 || at > 0 && entries[at-1].Code >= bound {
			far = append(far, int32(row))
			continue
		}
		if at < len(entries) {
			at += below(entries[at].Code, bound) // without a branch, since one step is common
		}
		if at < len(entries) && entries[at].Code < bound {
			if at+mostSteps < len(entries) && entries[at+mostSteps].Code < bound {
				far = append(far, int32(row))
				continue
			}
			for at++; at < len(entries) && entries[at].Code < bound; {
				at++
			}
		}
		*hint, matches[row] = uint32(at), keyAt(entries, at-f.back)
	}
	return far
}

func keyAt(entries []order.Entry, at int) int64 {
	if uint(at) < uint(len(entries)) {
		return entries[at].Key
	}
	return rowset.NoKey
}

const searchedAtOnce = 32

// probe is a binary search among the n entries from start on.
type probe struct {
	entries  *order.Entry
	bound    uint64
	start, n int
}

func (p *probe) isBelow(at int) int {
	return below((*order.Entry)(unsafe.Add(unsafe.Pointer(p.entries), at*int(unsafe.Sizeof(*p.entries)))).Code, p.bound)
}

// search halves the range of each row in turn, so that their cache misses overlap.
func (f *finder) search(rows []int32) {
	var all [searchedAtOnce]probe
	probes, longest := all[:len(rows)], 0
	for i, row := range rows {
		entries := f.rows.Array(f.slots[row])
		probes[i], longest = probe{&entries[0], f.codes[row] + f.bump, 0, len(entries)}, max(longest, len(entries))
	}
	for ; longest > 1; longest -= longest / 2 {
		halve(probes)
	}
	for i, row := range rows {
		p, slot := &probes[i], f.slots[row]
		at := p.start + p.isBelow(p.start)
		f.hints[int(slot)&(len(f.hints)-1)], f.matches[row] = uint32(at), keyAt(f.rows.Array(slot), at-f.back)
	}
}

//go:noinline
func halve(probes []probe) {
	for i := range probes {
		p := &probes[i]
		half := p.n >> 1
		p.start, p.n = p.start+half&-p.isBelow(p.start+half), p.n-half
	}
}
