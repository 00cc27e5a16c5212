package arrowio

import (
	"math/big"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// slab is one allocation for many cells, which the collector does not look into. So what is put there may point only
// into the same slab, or at what lives for ever, as types do. Any cell keeps all of it alive.
type slab []uint64

// newSlab has a spare word, so that no pointer to an empty end belongs to the next allocation.
func newSlab(bytes int) slab { return make(slab, wordsFor(bytes)+1) }

func wordsFor(bytes int) int { return (bytes + 7) / 8 }

// carve takes n zero values from the slab.
func carve[T any](s *slab, n int) []T {
	words := wordsFor(n * int(unsafe.Sizeof(*new(T))))
	taken := (*s)[:words+1]
	*s = taken[words:cap(taken)]
	return unsafe.Slice((*T)(unsafe.Pointer(&taken[0])), n)
}

// These have the layouts of a string, a vec.Vector, and a dtype.Decimal with its big.Int, but integers for pointers.
// To fill them needs no write barrier and no copy from the stack, which took a quarter of the time of a read.
type (
	rawString struct {
		data uintptr
		n    int
	}
	rawVector struct {
		t, dict uintptr
		noNulls bool
		data    uintptr
		n       int
	}
	rawDecimal struct {
		unscaled uintptr
		scale    int32
		number   rawInt
		word     uint64
	}
	rawInt struct {
		negative bool
		words    uintptr
		n, room  int
	}
)

// A change of those layouts stops the build.
var (
	_ [unsafe.Sizeof(rawVector{})]byte           = [unsafe.Sizeof(vec.Vector{})]byte{}
	_ [unsafe.Sizeof(rawInt{})]byte              = [unsafe.Sizeof(big.Int{})]byte{}
	_ [unsafe.Offsetof(rawDecimal{}.number)]byte = [unsafe.Sizeof(dtype.Decimal{})]byte{}
)

func address[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// boxed returns a cell of like's type, a struct, whose value lies at an address and is not copied.
func boxed(like any, value unsafe.Pointer) any {
	type cell struct{ kind, value unsafe.Pointer }
	return *(*any)(unsafe.Pointer(&cell{(*cell)(unsafe.Pointer(&like)).kind, value}))
}

var someDecimal, someVector any = dtype.Decimal{}, vec.Vector{}

// decimals makes the cells of decimals whose digits fit in a long. big.Int.SetBits would take half as long again.
// Nobody may change such a number in place: the collector would not see the words that it grew into.
type decimals struct {
	room       []rawDecimal
	used, made int
}

func (d *decimals) of(unscaled int64, scale int32) any {
	const mostAtOnce = 512 // bounds what one surviving cell keeps alive
	if d.used == len(d.room) {
		d.room, d.used = make([]rawDecimal, min(d.made+1, mostAtOnce)), 0
		d.made += len(d.room)
	}
	cell := &d.room[d.used]
	d.used++
	cell.unscaled, cell.scale, cell.word = address(&cell.number), scale, uint64(max(unscaled, -unscaled)) // the least long is its own magnitude
	cell.number = rawInt{unscaled < 0, address(&cell.word), int(min(cell.word, 1)), 1}
	return boxed(someDecimal, unsafe.Pointer(cell))
}

// Lists makes array cells that share one copy of their elements.
type Lists struct {
	elements vec.Vector
	// room is nil if the elements have pointers of their own.
	room        []rawVector
	used, width int
}

// NewLists copies the elements, and has room for so many cells. It fails through the scratch.
func NewLists(s *vec.Scratch, elements vec.Vector, cells int) *Lists {
	t, size := elements.Type, cells*int(unsafe.Sizeof(rawVector{}))
	l := &Lists{width: t.Kind.Width()}
	var room slab
	switch {
	case t.Kind.Fixed():
		room = newSlab(size + len(elements.Bytes()))
		l.elements = vec.At(t, unsafe.Pointer(unsafe.SliceData(carve[byte](&room, len(elements.Bytes())))), elements.Len())
		vec.Copy(l.elements, elements)
	case t.Kind == dtype.Text:
		l.elements, room = copyStrings(s, elements, size)
	default:
		return &Lists{elements: elements.Clone()}
	}
	l.elements.NoNulls, l.room = elements.NoNulls, carve[rawVector](&room, cells)
	return l
}

// Cell returns the elements from lo up to hi.
func (l *Lists) Cell(lo, hi int) any {
	all := (*rawVector)(unsafe.Pointer(&l.elements))
	if l.room == nil || lo < 0 || lo > hi || hi > all.n {
		return l.elements.Slice(lo, hi)
	}
	cell := &l.room[l.used]
	l.used++
	cell.t, cell.noNulls, cell.data, cell.n = all.t, all.noNulls, all.data+uintptr(lo*l.width), hi-lo
	return boxed(someVector, unsafe.Pointer(cell))
}

// copyStrings returns the strings in a new slab, and its spare bytes. Those of a short dictionary are copied once each.
func copyStrings(s *vec.Scratch, v vec.Vector, spare int) (vec.Vector, slab) {
	distinct, coded := v, v.Dict != nil && v.Dict.Len() < v.Len()
	if coded {
		distinct = vec.OfCodes(v.Dict, vec.Take[int32](s, v.Dict.Len()))
		kernel.Iota(vec.Values[int32](distinct), 0)
	}
	texts, size := distinct.Strings(s), 0
	for _, text := range texts {
		size += len(text)
	}
	if s.Fail(mem.Check(size, 1)); s.Err() != nil {
		return vec.Make(v.Type, v.Len()), newSlab(spare)
	}
	room := newSlab(spare + 8*wordsFor(size) + v.Len()*int(unsafe.Sizeof(rawString{})))
	bytes, all := carve[byte](&room, size), carve[rawString](&room, v.Len())
	copies, null, at := all, rawString{data: address(unsafe.StringData(dtype.NullString))}, 0
	if coded {
		copies = make([]rawString, len(texts))
	}
	for i, text := range texts {
		if copies[i] = null; !dtype.IsNullString(text) {
			copies[i] = rawString{address(unsafe.SliceData(bytes)) + uintptr(at), len(text)}
			at += copy(bytes[at:], text)
		}
	}
	if coded {
		for i, code := range vec.Values[int32](v) {
			if all[i] = null; code >= 0 {
				all[i] = copies[code]
			}
		}
	}
	return vec.Of(v.Type, unsafe.Slice((*string)(unsafe.Pointer(unsafe.SliceData(all))), len(all))), room
}
