package library

import (
	"slices"
	"strings"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// contains searches all of a chunk's strings at once when they lie side by side, as mostly distinct ones do.
func contains() signature {
	sig := fn2(".contains", "Whether the string has that part.", strings.Contains)
	byRow := sig.Kernel
	sig.TakesCodes = true
	sig.Kernel = func(c expr.Call) vec.Vector {
		texts, parts := c.Args[0], c.Args[1].Flat(c.S)
		if part := vec.Values[string](parts)[0]; parts.Len() == 1 && part != "" && texts.Dict != nil {
			if out, ok := containsSideBySide(c, texts, part); ok {
				return out
			}
		}
		c.Args = []vec.Vector{texts.Flat(c.S), parts}
		return byRow(c)
	}
	return sig
}

func containsSideBySide(c expr.Call, texts vec.Vector, part string) (out vec.Vector, ok bool) {
	var present []uint64
	if !texts.NoNulls {
		present = masked.New(c.S, c.N)
		masked.Nulls(present, texts)
		kernel.MaskNot(present, present, c.N)
		texts = masked.Compress(c.S, present, texts)
	}
	codes := vec.Values[int32](texts)
	if len(codes) < 2 || !countsUp(c.S, codes) {
		return out, false
	}
	offsets, bytes := texts.Dict.Layout()
	out = c.Out()
	found := out
	if present != nil {
		found = c.S.New(dtype.Bool, len(codes))
	}
	markContaining(vec.Values[int8](found), unsafe.String(unsafe.SliceData(bytes), len(bytes)), offsets[codes[0]:][:len(codes)+1], part)
	if out.NoNulls = present == nil; !out.NoNulls {
		out.FillNull()
		masked.Expand(out, present, found)
	}
	return out, true
}

func countsUp(s *vec.Scratch, codes []int32) bool {
	if int(codes[len(codes)-1])-int(codes[0]) != len(codes)-1 {
		return false
	}
	wanted := vec.Take[int32](s, len(codes))
	kernel.Iota(wanted, codes[0])
	return string(vec.Of(dtype.Int, wanted).Bytes()) == string(vec.Of(dtype.Int, codes).Bytes())
}

// markContaining sets found[i] to whether text[offsets[i]:offsets[i+1]] has the part.
func markContaining(found []int8, text string, offsets []int64, part string) {
	clear(found)
	end := offsets[len(found)]
	for row := 0; row < len(found); row++ {
		at := int64(kernel.Find(text[offsets[row]:end], part))
		if at < 0 {
			return
		}
		row = rowAt(offsets, row, offsets[row]+at)
		if strings.Contains(text[offsets[row]:offsets[row+1]], part) { // the match may straddle two rows
			found[row] = 1
		}
	}
}

// rowAt returns the row, from first on, that holds a byte. It starts where rows of equal length would put it, since
// the offsets are not in the cache.
func rowAt(offsets []int64, first int, at int64) int {
	const nearby = 4
	last := len(offsets) - 1
	row := first + int(float64(at-offsets[first])/float64(offsets[last]-offsets[first])*float64(last-first))
	if lo, hi := max(row-nearby, first), min(row+nearby, last); offsets[lo] <= at && at < offsets[hi] {
		first, last = lo, hi
	}
	after, _ := slices.BinarySearch(offsets[first:last], at+1)
	return first + after - 1
}
