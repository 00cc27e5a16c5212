package column

import (
	"encoding/binary"
	"math"
	"sync"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// spill takes the strings of a column that has too many to look for repeats. All workers copy into the same
// buffers, sized from the first strings, so that the bytes usually move only once.
type spill struct {
	// moving is held for reading while strings are copied, and for writing while the buffers grow.
	moving  sync.RWMutex
	claim   sync.Mutex // guards the lengths of the arrays
	offsets mem.Array[int64]
	bytes   mem.Array[byte]
}

// add gives each string an entry. expected is the number of entries that the dictionary may end with.
func (p *spill) add(codes []int32, texts []string, expected int) error {
	size, entries := 0, 0
	for _, text := range texts {
		if size += len(text); !dtype.IsNullString(text) {
			entries++
		}
	}
	code, at, offsets, bytes, err := p.take(entries, size, float64(expected)/float64(max(len(texts), 1)))
	if err != nil {
		return err
	}
	defer p.moving.RUnlock()
	copyTexts(bytes[at:], texts)
	number(codes, offsets, texts, code, at)
	return nil
}

// number gives the strings the codes from next on, and the bytes from at on. Nulls cost it no branch: each writes the
// end of the entry before it again.
func number(codes []int32, offsets []int64, texts []string, next, at int) {
	for len(texts) > 0 && dtype.IsNullString(texts[0]) { // the entry before these is another worker's
		codes[0], codes, texts = dtype.NullInt, codes[1:], texts[1:]
	}
	codes = codes[:len(texts)]
	for i, text := range texts {
		code := int32(next)
		if dtype.IsNullString(text) {
			code = dtype.NullInt
		}
		next, at = next+1+int(code>>31), at+len(text)
		codes[i], offsets[next] = code, int64(at)
	}
}

// copyTexts moves strings that lie side by side, as computed and imported ones do, in one piece.
//
//go:nocheckptr
func copyTexts(to []byte, texts []string) {
	for i := 0; i < len(texts); {
		start, n := unsafe.StringData(texts[i]), len(texts[i])
		for i++; i < len(texts); i++ {
			gap := uintptr(unsafe.Pointer(unsafe.StringData(texts[i]))) - uintptr(unsafe.Pointer(start)) - uintptr(n)
			if gap&uintptr(-len(texts[i])>>63) != 0 {
				break
			}
			n += len(texts[i])
		}
		if from := unsafe.Slice(start, n); n >= 8 && n <= 16 { // two words that may overlap cost less than a call
			*(*[8]byte)(to), *(*[8]byte)(to[n-8:]) = [8]byte(from), [8]byte(from[n-8:])
		} else {
			copy(to, from)
		}
		to = to[n:]
	}
}

// addFramed gives consecutive entries to n strings that each follow their length, in four bytes. One more entry
// takes the room of any padding after them.
func (p *spill) addFramed(framed []byte, n int, chunks float64) (first int32, err error) {
	size := len(framed) - 4*n
	if size < 0 {
		return 0, errFraming
	}
	code, at, offsets, bytes, err := p.take(n+1, size, chunks)
	if err != nil {
		return 0, err
	}
	defer p.moving.RUnlock()
	end := unframe(offsets[code+1:][:n], bytes, at, framed)
	if end < 0 {
		return 0, errFraming
	}
	clear(bytes[end:])
	offsets[code+1+n] = int64(len(bytes))
	return int32(code), nil
}

var errFraming = fault.Input("a string is longer than the data that holds it")

// unframe returns where the last string ends, or -1. framed has four bytes for each string more than bytes has from at on.
func unframe(ends []int64, bytes []byte, at int, framed []byte) int {
	from, to := unsafe.Pointer(unsafe.SliceData(framed)), unsafe.Pointer(unsafe.SliceData(bytes))
	read := 0
	for i := range ends {
		n, room := int(binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(from, read))[:])), len(bytes)-at
		switch read += 4; {
		case n <= 32 && room >= 32: // fixed moves cost less than a call
			*(*[16]byte)(unsafe.Add(to, at)) = *(*[16]byte)(unsafe.Add(from, read))
			*(*[16]byte)(unsafe.Add(to, at+16)) = *(*[16]byte)(unsafe.Add(from, read+16))
		case n <= room:
			copy(bytes[at:], framed[read:read+n])
		default:
			return -1
		}
		at, read = at+n, read+n
		ends[i] = int64(at)
	}
	return at
}

// take claims entries from code on and bytes from at on, which end the slices. Unless it fails, it holds p.moving for reading.
func (p *spill) take(entries, size int, chunks float64) (code, at int, offsets []int64, bytes []byte, err error) {
	p.claim.Lock()
	defer p.claim.Unlock()
	if err := p.reserve(entries, size, chunks); err != nil {
		return 0, 0, nil, nil, err
	}
	code, at = len(p.offsets.Values)-1, len(p.bytes.Values)
	p.offsets.Values, p.bytes.Values = p.offsets.Values[:code+1+entries], p.bytes.Values[:at+size]
	p.moving.RLock()
	return code, at, p.offsets.Values, p.bytes.Values, nil
}

// reserve makes room for a chunk, and the first time for so many chunks like it.
func (p *spill) reserve(entries, size int, chunks float64) error {
	if len(p.offsets.Values)+entries >= math.MaxInt32 {
		return fault.Input("a String column holds at most %d different strings", math.MaxInt32-1)
	}
	if len(p.offsets.Values) == 0 {
		const margin = 1.1
		// A guess that is too large for memory is no error: the buffers then grow as needed.
		_ = p.offsets.Reserve(int(float64(entries) * chunks * margin))
		_ = p.bytes.Reserve(int(min(float64(size)*chunks*margin, float64(mem.Limit()-mem.InUse())/2)))
		if err := p.offsets.Append(0); err != nil {
			return err
		}
	}
	if entries <= cap(p.offsets.Values)-len(p.offsets.Values) && size <= cap(p.bytes.Values)-len(p.bytes.Values) {
		return nil
	}
	p.moving.Lock()
	defer p.moving.Unlock()
	if err := p.offsets.Reserve(entries); err != nil {
		return err
	}
	return p.bytes.Reserve(size)
}

// dictionary hands the entries over. It returns nil if nothing was added.
func (p *spill) dictionary() *vec.Dictionary {
	if len(p.offsets.Values) == 0 {
		return nil
	}
	d := vec.AdoptDictionary(fitted(p.offsets), fitted(p.bytes))
	p.offsets, p.bytes = mem.Array[int64]{}, mem.Array[byte]{}
	return d
}

// fitted gives back the room of a guess that was far too large.
func fitted[T any](a mem.Array[T]) mem.Array[T] {
	var exact mem.Array[T]
	if cap(a.Values) <= worthSharing*len(a.Values) || exact.Append(a.Values...) != nil {
		return a
	}
	a.Free()
	return exact
}

func (p *spill) free() {
	p.offsets.Free()
	p.bytes.Free()
}
