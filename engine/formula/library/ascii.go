package library

import (
	"encoding/binary"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// asciiRun is a chunk's strings when they lie close together in their dictionary, as mostly distinct ones do, and one
// pass over that stretch has found only ASCII.
type asciiRun struct {
	codes   []int32
	offsets []int64 // the dictionary's
	text    string  // the stretch
	start   int64   // the stretch's offset
}

func asciiRunOf(v vec.Vector) (run asciiRun, ok bool) {
	const fewest, entriesPerRow, bytesPerRow = 16, 4, 256
	if v.Dict == nil || v.Len() < fewest {
		return run, false
	}
	codes := vec.Values[int32](v)
	first, last := codes[0], codes[len(codes)-1]
	if last <= first || int(last-first) > entriesPerRow*len(codes) {
		return run, false
	}
	var outside int32
	for _, code := range codes {
		outside |= (code - first) | (last - code)
	}
	offsets, bytes := v.Dict.Layout()
	stretch := bytes[offsets[first]:offsets[last+1]]
	run = asciiRun{codes, offsets, unsafe.String(unsafe.SliceData(stretch), len(stretch)), offsets[first]}
	return run, outside >= 0 && len(stretch) <= bytesPerRow*len(codes) && dtype.IsASCII(run.text)
}

// onASCII gives a strict function a kernel for when its first argument is a run. That one fills out and reports
// whether it could; its results are never null.
func (sig signature) onASCII(fill func(c expr.Call, out vec.Vector, run asciiRun) bool) signature {
	general := sig.Kernel
	sig.Kernel = strictOnCodes(func(c expr.Call) vec.Vector {
		if run, ok := asciiRunOf(c.Args[0]); ok {
			if c.Dst = c.Out(); fill(c, c.Dst, run) {
				c.Dst.NoNulls = true
				return c.Dst
			}
		}
		return general(c)
	})
	return sig
}

func asciiLengths(_ expr.Call, out vec.Vector, run asciiRun) bool {
	measureEntries(vec.Values[int32](out), run.offsets, run.codes)
	return true
}

// asciiSubstrings leaves it to the general kernel to word an error.
func asciiSubstrings(c expr.Call, out vec.Vector, run asciiRun) bool {
	parts, toEnd := vec.Values[string](out), len(c.Args) == 2
	froms, tos := read[int32](c.Args[1]), read[int32](c.Args[len(c.Args)-1])
	for row, code := range run.codes[:len(parts)] {
		start, end := run.offsets[code]-run.start, run.offsets[code+1]-run.start
		from, to := start+int64(froms.at(row)), start+int64(tos.at(row))
		if toEnd {
			to = end
		}
		if from < start || to < from || to > end {
			return false
		}
		parts[row] = run.text[from:to]
	}
	return true
}

// recasing flips the 26 letters from first, and leaves text beyond ASCII to general.
//
//go:noinline
func recasing(names, doc string, first uint64, general func(string) string) signature {
	return text1(names, doc, func(text []byte, s string) []byte {
		if !dtype.IsASCII(s) {
			return append(text, general(s)...)
		}
		return appendRecased(text, s, first)
	}).onASCII(func(c expr.Call, out vec.Vector, run asciiRun) bool {
		recased := appendRecased(vec.Take[byte](c.S, len(run.text)+8)[:0], run.text, first)
		text, results := unsafe.String(unsafe.SliceData(recased), len(recased)), vec.Values[string](out)
		for row, code := range run.codes[:len(results)] {
			results[row] = text[run.offsets[code]-run.start : run.offsets[code+1]-run.start]
		}
		return true
	})
}

func appendRecased(text []byte, ascii string, first uint64) []byte {
	const eachByte = 0x0101010101010101
	start := len(text)
	text = append(append(text, ascii...), 0, 0, 0, 0, 0, 0, 0)
	// Added to a byte, these set its top bit if it has reached first, and if it has passed the letters.
	reached, passed := (0x80-first)*eachByte, (0x80-first-26)*eachByte
	for at := start; at+8 <= len(text); at += 8 {
		place := text[at : at+8]
		word := binary.LittleEndian.Uint64(place)
		binary.LittleEndian.PutUint64(place, word^(word+reached)&^(word+passed)&(0x80*eachByte)>>2)
	}
	return text[:start+len(ascii)]
}
