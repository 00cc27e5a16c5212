package join

import (
	"math"
	"math/bits"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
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
	far := f.near(vec.Take[int32](s, len(slots))[:0])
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
func (f *finder) near(far []int32) []int32 {
	hints, codes, matches := f.hints, f.codes[:len(f.slots)], f.matches[:len(f.slots)]
	for row, slot := range f.slots {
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

// search halves the range of each row in turn, so that their cache misses overlap.
func (f *finder) search(rows []int32) {
	var all [searchedAtOnce]struct {
		entries  []order.Entry
		bound    uint64
		start, n int
	}
	searches, longest := all[:len(rows)], 0
	for i, row := range rows {
		q := &searches[i]
		q.entries = f.rows.Array(f.slots[row])
		q.bound, q.n, longest = f.codes[row]+f.bump, len(q.entries), max(longest, len(q.entries))
	}
	for ; longest > 1; longest -= longest / 2 {
		for i := range searches {
			q := &searches[i]
			half := q.n / 2
			q.start, q.n = q.start+half&-below(q.entries[q.start+half].Code, q.bound), q.n-half
		}
	}
	for i, row := range rows {
		q := &searches[i]
		at := q.start + below(q.entries[q.start].Code, q.bound)
		f.hints[int(f.slots[row])&(len(f.hints)-1)], f.matches[row] = uint32(at), keyAt(q.entries, at-f.back)
	}
}
