package sorting

import (
	"math"
	"math/bits"
	"unsafe"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// Key is a column to sort by.
type Key struct {
	Column     column.Column
	Descending bool
}

// Flip is what to XOR with the key's codes for them to ascend.
func (k Key) Flip() uint64 {
	if k.Descending {
		return math.MaxUint64
	}
	return 0
}

// Sort returns the rows in the order of the keys. Rows that tie keep their order.
func Sort(ctx *exec.Context, by []Key, rows rowset.Keys) (sorted mem.Array[int64], err error) {
	if rows.Len() > math.MaxUint32 {
		return sorted, fault.Input("cannot sort more than %d rows", uint32(math.MaxUint32))
	}
	if sorted, err = mem.Make[int64](rows.Len()); err != nil {
		return sorted, err
	}
	if err = sortInto(ctx, sorted.Values, by, rows); err != nil {
		sorted.Free()
	}
	return sorted, err
}

// sorter sorts words that hold a row's position in their low bits and as much of its code as fits above. Positions
// make the sort stable, and only rows whose words tie are read again.
type sorter struct {
	rows         rowset.Keys
	coders       []coder
	positionBits int
	positionMask uint64
}

// digit is one 64-bit part of the sort key: a column and, for a string, the bytes that come before.
type digit struct{ key, skip int }

func sortInto(ctx *exec.Context, sorted []int64, by []Key, rows rowset.Keys) error {
	n := rows.Len()
	if n < 2 {
		rows.AppendTo(sorted[:0])
		return nil
	}
	st := &sorter{rows: rows, positionBits: bits.Len(uint(n - 1))}
	st.positionMask = 1<<st.positionBits - 1
	for _, key := range by {
		c, err := newCoder(ctx, key, rows)
		if err != nil {
			return err
		}
		st.coders = append(st.coders, c)
	}
	words := unsafe.Slice((*uint64)(unsafe.Pointer(&sorted[0])), n)
	if n >= largeRows(ctx) {
		if done, err := st.inOrder(ctx); err != nil {
			return err
		} else if done { // no digit is left to sort by
			return st.sortLarge(ctx, words, nil, digit{key: len(st.coders)}, true)
		}
		spare, err := mem.Make[uint64](n)
		if err != nil {
			return err
		}
		defer spare.Free()
		return st.sortLarge(ctx, words, spare.Values, digit{}, true)
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	for i := range words {
		words[i] = uint64(i)
	}
	t := st.noTies(s, words)
	t.push(0, n, digit{})
	t.sort(s)
	st.finish(words)
	return s.Err()
}

// finish replaces sorted words with their rows' keys.
func (st *sorter) finish(words []uint64) {
	for i, word := range words {
		words[i] = uint64(st.rows.At(int(word & st.positionMask)))
	}
}

func (st *sorter) keysOf(s *vec.Scratch, words []uint64) rowset.Keys {
	keys := vec.Take[int64](s, len(words))
	for i, word := range words {
		keys[i] = st.rows.At(int(word & st.positionMask))
	}
	return rowset.List(keys)
}

// after returns the digit that decides between rows whose code at d is this one.
func (st *sorter) after(d digit, code uint64) digit {
	if st.coders[d.key].continues(code) {
		return digit{d.key, d.skip + textBytes}
	}
	return digit{key: d.key + 1}
}

// tied returns the digit that decides between rows whose words, made at d, tie with this one.
func (st *sorter) tied(d digit, w window, word uint64) digit {
	if code, whole := w.unpack(word >> st.positionBits); whole {
		return st.after(d, code)
	}
	return d
}

// span is the range of some codes. The inner range leaves out the two extreme codes, those of null and NaN, which
// would stretch it.
type span struct{ least, most, beforeInner, afterInner uint64 }

var noSpan = span{least: math.MaxUint64, beforeInner: math.MaxUint64}

func (sp *span) add(codes []uint64) {
	least, most, before, after := sp.least, sp.most, sp.beforeInner, sp.afterInner
	for _, code := range codes {
		// Each extreme wraps round, and so loses.
		least, most, before, after = min(least, code), max(most, code), min(before, code-1), max(after, code+1)
	}
	*sp = span{least, most, before, after}
}

func (sp *span) merge(other span) {
	*sp = span{min(sp.least, other.least), max(sp.most, other.most), min(sp.beforeInner, other.beforeInner), max(sp.afterInner, other.afterInner)}
}

// window cuts codes down to fewer bits. Only the extreme codes are as low as low, or as high as high.
type window struct {
	low, high uint64
	shift     int
}

func (sp *span) window(width int) window {
	w := window{low: sp.beforeInner, high: sp.afterInner}
	if w.low > w.high { // there are only the extremes
		w.low, w.high = 0, 1
	}
	w.shift = max(0, bits.Len64(w.high-w.low)-width)
	return w
}

func (w window) pack(code uint64) uint64 {
	return (min(max(code, w.low), w.high) - w.low) >> (w.shift & 63)
}

// unpack returns the code if none of it was cut off. It gives 0 for both extremes.
func (w window) unpack(packed uint64) (code uint64, whole bool) {
	if packed != 0 && packed != w.high-w.low {
		code = packed + w.low
	}
	return code, w.shift == 0
}
