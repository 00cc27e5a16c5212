package library

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// A column is compared with one string where it lies in its dictionary. A length, or the first bytes as a number, decide
// most rows without a branch.

// headBytes is how many bytes make a head.
const headBytes = 16

// headMasks keeps, by their number, the first bytes of a head.
var headMasks = func() (masks [headBytes + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{^(^uint64(0) >> (8 * n)), ^(^uint64(0) >> (8 * max(n-8, 0)))}
	}
	return masks
}()

// columnAndConstant returns the second argument if it is one string that is not null, and the first has codes.
func columnAndConstant(c expr.Call) (constant string, ok bool) {
	if c.Args[0].Dict == nil || c.Args[0].Dict.Len() == 0 || c.Args[1].Len() != 1 {
		return "", false
	}
	constant = c.Args[1].Strings(c.S)[0]
	return constant, !dtype.IsNullString(constant)
}

// compareHeads returns the rows whose first bytes, at most width and then zeros, are below the constant's and those
// where they are the same. Null is below.
func compareHeads(s *vec.Scratch, v vec.Vector, constant string, width int) (below, same []uint64) {
	var padded [headBytes]byte
	copy(padded[:width], constant)
	h := heads{high: binary.BigEndian.Uint64(padded[:]), low: binary.BigEndian.Uint64(padded[8:]), width: int64(width)}
	h.offsets, h.bytes = v.Dict.Layout()
	h.tailAt = int64(max(len(h.bytes)-headBytes, 0))
	copy(h.tail[:], h.bytes[h.tailAt:])
	codes := vec.Values[int32](v)
	below, same = masked.New(s, len(codes)), masked.New(s, len(codes))
	for word := range below {
		below[word], same[word] = h.compare(codes[64*word : min(64*word+64, len(codes))])
	}
	nulls := masked.New(s, len(codes))
	masked.Nulls(nulls, v)
	kernel.MaskOr(below, below, nulls)
	kernel.MaskAndNot(same, same, nulls)
	return below, same
}

// heads is a dictionary, and the head to compare its entries with.
type heads struct {
	offsets []int64
	bytes   []byte
	// tail is a copy of the bytes from tailAt on, with room to read a head anywhere in them.
	tail      [2 * headBytes]byte
	tailAt    int64
	high, low uint64
	width     int64
}

// compare takes at most 64 codes.
func (h *heads) compare(codes []int32) (below, same uint64) {
	for _, code := range codes {
		at := int(code &^ (code >> 31))
		end, start := h.offsets[at+1], h.offsets[at]
		beyond := end - start - h.width
		keep := &headMasks[h.width+beyond&(beyond>>63)]
		var head *[headBytes]byte
		if start < h.tailAt {
			head = (*[headBytes]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(h.bytes)), start))
		} else {
			head = (*[headBytes]byte)(h.tail[start-h.tailAt:])
		}
		x, borrow := bits.Sub64(binary.BigEndian.Uint64(head[8:])&keep[1], h.low, 0)
		y, borrow := bits.Sub64(binary.BigEndian.Uint64(head[:])&keep[0], h.high, borrow)
		_, equal := bits.Sub64(x|y, 1, 0)
		below, same = 2*below+borrow, 2*same+equal
	}
	return bits.Reverse64(below) >> (64 - len(codes)), bits.Reverse64(same) >> (64 - len(codes))
}

// keepPassing clears the mask's rows, which are not null, whose strings fail a test.
func keepPassing(mask []uint64, v vec.Vector, test func(text string) bool) {
	codes := vec.Values[int32](v)
	for row := range masked.Rows(mask) {
		if !test(v.Dict.At(codes[row])) {
			mask[row>>6] &^= 1 << (row & 63)
		}
	}
}

func startsWith() signature {
	sig := fn2(".startsWith", "", strings.HasPrefix)
	general := sig.Kernel
	sig.Kernel = func(c expr.Call) vec.Vector {
		prefix, ok := columnAndConstant(c)
		if !ok {
			return general(c)
		}
		texts := c.Args[0]
		nulls, same := compareHeads(c.S, texts, prefix, min(len(prefix), headBytes))
		if len(prefix) > headBytes || strings.HasSuffix(prefix, "\x00") {
			keepPassing(same, texts, func(text string) bool { return strings.HasPrefix(text, prefix) })
		}
		out := c.Bools(same)
		if out.NoNulls = texts.NoNulls; !out.NoNulls {
			masked.Nulls(nulls, texts)
			masked.Blend(out, nulls, c.Node.Nothing(c.S), out)
		}
		return out
	}
	return sig
}

// orderStrings is the predicate of <, <=, > or >=.
func orderStrings(op kernel.Cmp) func(expr.Call, []uint64) {
	general := ordering(op, dtype.CompareStrings)
	return func(c expr.Call, mask []uint64) {
		// Bytes order as UTF-16 does, unless both sides have characters from U+E000 on.
		bound, ok := columnAndConstant(c)
		if !ok || strings.ContainsFunc(bound, func(r rune) bool { return r >= 0xE000 }) {
			c.Args[0], c.Args[1] = c.Args[0].Flat(c.S), c.Args[1].Flat(c.S)
			general(c, mask)
			return
		}
		below, same := compareHeads(c.S, c.Args[0], bound, headBytes)
		orEqual := op == kernel.Le || op == kernel.Gt
		keepPassing(same, c.Args[0], func(text string) bool { return text < bound || orEqual && text == bound })
		if kernel.MaskOr(mask, below, same); op == kernel.Gt || op == kernel.Ge {
			kernel.MaskNot(mask, mask, c.N)
		}
	}
}

func equalStrings(c expr.Call, mask []uint64) {
	x := c.Args[0]
	wanted, ok := columnAndConstant(c)
	if !ok {
		left, right := read[string](x.Flat(c.S)), read[string](c.Args[1].Flat(c.S))
		masked.Where(mask, c.N, func(row int) bool {
			a, b := left.at(row), right.at(row)
			return a == b && dtype.IsNullString(a) == dtype.IsNullString(b)
		})
		return
	}
	lengths, nulls := vec.Take[int32](c.S, c.N), masked.New(c.S, c.N)
	offsets, _ := x.Dict.Layout()
	measureEntries(lengths, offsets, vec.Values[int32](x))
	kernel.Compare(kernel.Eq, mask, lengths, []int32{int32(len(wanted))})
	masked.Nulls(nulls, x)
	kernel.MaskAndNot(mask, mask, nulls)
	if manyAlike := kernel.Count(mask) > c.N/4; manyAlike {
		_, same := compareHeads(c.S, x, wanted, headBytes)
		kernel.MaskAnd(mask, mask, same)
	}
	keepPassing(mask, x, func(text string) bool { return text == wanted })
}

// measureEntries gives each code's length in bytes, and for null the first entry's.
//
//go:noinline
func measureEntries(lengths []int32, offsets []int64, codes []int32) {
	starts, ends := offsets[:len(offsets)-1], offsets[1:]
	ends = ends[:len(starts)]
	for row, code := range codes[:len(lengths)] {
		code &^= code >> 31
		lengths[row] = int32(ends[code] - starts[code])
	}
}
