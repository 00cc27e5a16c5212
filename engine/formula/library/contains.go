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
	sig.Kernel = func(c expr.Call) vec.Vector {
		texts, parts := c.Args[0], c.Args[1].Flat(c.S)
		if part := vec.Values[string](parts)[0]; parts.Len() == 1 && part != "" && texts.Dict != nil {
			return containsByCode(c, texts, part)
		}
		return byRow(c)
	}
	return sig
}

func containsByCode(c expr.Call, texts vec.Vector, part string) vec.Vector {
	out := c.Out()
	if out.NoNulls = texts.NoNulls; out.NoNulls {
		markCodes(c.S, vec.Values[int8](out), texts.Dict, vec.Values[int32](texts), part)
		return out
	}
	present := masked.New(c.S, c.N)
	masked.Nulls(present, texts)
	kernel.MaskNot(present, present, c.N)
	if out.FillNull(); kernel.Count(present) > 0 {
		codes := vec.Values[int32](masked.Compress(c.S, present, texts))
		found := c.S.New(dtype.Bool, len(codes))
		markCodes(c.S, vec.Values[int8](found), texts.Dict, codes, part)
		masked.Expand(out, present, found)
	}
	return out
}

// markCodes halves the codes until they count up, or are too few for that to matter.
func markCodes(s *vec.Scratch, found []int8, dict *vec.Dictionary, codes []int32, part string) {
	const fewest = 128
	switch half := len(codes) / 2; {
	case countsUp(s, codes):
		offsets, bytes := dict.Layout()
		markContaining(found, unsafe.String(unsafe.SliceData(bytes), len(bytes)), offsets[codes[0]:][:len(codes)+1], part)
	case half >= fewest:
		markCodes(s, found[:half], dict, codes[:half], part)
		markCodes(s, found[half:], dict, codes[half:], part)
	default:
		for i, code := range codes {
			if found[i] = 0; strings.Contains(dict.At(code), part) {
				found[i] = 1
			}
		}
	}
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
