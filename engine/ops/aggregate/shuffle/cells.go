package shuffle

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"unsafe"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// cell is a short string's bytes, padded with zeros, with their number in the last byte. A null or a longer string
// is its code in the first word, and byCode in the second. The byte order is that of the machines we run on.
type cell struct{ first, second uint64 }

const (
	longestInline = 15
	byCode        = math.MaxUint64
)

// masks has, for each length, the bits of a cell that hold the string.
var masks = func() (masks [longestInline + 1]cell) {
	for n := range masks {
		masks[n] = cell{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

func cellsOf(s *vec.Scratch, v vec.Vector) []cell {
	codes := vec.Values[int32](v)
	cells := vec.Take[cell](s, len(codes))[:len(codes)]
	offsets, bytes := v.Dict.Layout()
	for i, code := range codes {
		if code < 0 || offsets[code+1]-offsets[code] > longestInline {
			cells[i] = cell{uint64(code), byCode}
			continue
		}
		start, n := offsets[code], uint64(offsets[code+1]-offsets[code])&longestInline
		var padded *[16]byte
		if start+16 <= int64(len(bytes)) {
			padded = (*[16]byte)(bytes[start : start+16])
		} else {
			padded = new([16]byte)
			copy(padded[:], bytes[start:])
		}
		first, second := binary.LittleEndian.Uint64(padded[:8]), binary.LittleEndian.Uint64(padded[8:])
		cells[i] = cell{first & masks[n].first, second&masks[n].second | n<<56}
	}
	return cells
}

var seed = maphash.MakeSeed()

func mixCells(hashes []uint64, cells []cell, dict *vec.Dictionary) {
	for i, c := range cells[:len(hashes)] {
		if c.second == byCode {
			c.first = maphash.String(seed, dict.At(int32(c.first)))
		}
		hashes[i] = mixed(mixed(hashes[i], c.second), c.first)
	}
}

// viewCells sets texts to strings that point into the cells.
func viewCells(texts []string, cells []cell, dict *vec.Dictionary) {
	texts = texts[:len(cells)]
	for i := range cells {
		if c := &cells[i]; c.second == byCode {
			texts[i] = dict.At(int32(c.first))
		} else {
			texts[i] = unsafe.String((*byte)(unsafe.Pointer(c)), c.second>>56)
		}
	}
}

// StaysBehind reports whether a key's values cannot move with its rows: objects, and mostly distinct strings that are
// too long for a cell. Reading those in the order of a partition would miss the cache for every row.
func StaysBehind(key column.Column) bool {
	if packed, isPacked := key.(*column.Packed); isPacked && packed.Vector().Dict != nil {
		dict := packed.Vector().Dict
		_, bytes := dict.Layout()
		return !dict.Distinct() && len(bytes) > longestInline*dict.Len()
	}
	return key.Type().Kind == dtype.Any
}
