package vec

import (
	"math"
	"slices"
	"sync/atomic"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
)

// InternLimit is the number of distinct strings past which a dictionary stops looking for repeats. Beyond it the
// index leaves the cache, and few rows share an entry.
const InternLimit = 1 << 17

var lastDictionaryID atomic.Uint64

// Dictionary is an append-only list of strings, so a code never changes its meaning. It has one writer, and no
// reader while that writes. A vector borrows its dictionary.
type Dictionary struct {
	mem.Ref
	id      uint64
	offsets mem.Array[int64] // entry i is bytes[offsets[i]:offsets[i+1]]
	bytes   mem.Array[byte]
	// outgrown holds earlier copies of bytes, which the current chunk's strings may point into.
	outgrown []mem.Array[byte]
	index    mem.Array[indexSlot]
	repeats  bool
	frozen   bool
	onHeap   bool
}

// NewDictionary returns an empty dictionary.
func NewDictionary() *Dictionary {
	d := &Dictionary{id: lastDictionaryID.Add(1)}
	d.offsets.Values = []int64{0}
	d.OnFree(func() {
		d.Trim()
		d.index.Free()
		d.offsets.Free()
		d.bytes.Free()
	})
	return d
}

// NewHeapDictionary returns an empty dictionary on Go's heap, which nobody need release.
func NewHeapDictionary() *Dictionary {
	d := NewDictionary()
	d.onHeap = true
	return d
}

// Prefix returns the entries that a heap dictionary has now. They can be read while it grows.
func (d *Dictionary) Prefix() *Dictionary {
	return &Dictionary{id: d.id, offsets: d.offsets, bytes: d.bytes, repeats: d.repeats, onHeap: true}
}

// OnHeap reports whether the dictionary is on Go's heap, where the memory limit does not count it.
func (d *Dictionary) OnHeap() bool { return d.onHeap }

// CopyTo gives an empty dictionary d's entries, under the same codes, and freezes it.
func (d *Dictionary) CopyTo(empty *Dictionary) error {
	offsets, bytes := d.Layout()
	if err := empty.reserve(d.Len(), len(bytes)); err != nil {
		return err
	}
	empty.offsets.Values, empty.bytes.Values = append(empty.offsets.Values, offsets[1:]...), append(empty.bytes.Values, bytes...)
	empty.repeats = d.repeats
	empty.Freeze()
	return nil
}

// NewList returns an empty dictionary that gives each string it is handed a new entry.
func NewList() *Dictionary {
	d := NewDictionary()
	d.repeats = true
	return d
}

// AdoptDictionary makes a frozen dictionary of the arrays, and owns them. offsets has one more value than there
// are entries, and starts with 0.
func AdoptDictionary(offsets mem.Array[int64], bytes mem.Array[byte]) *Dictionary {
	d := NewDictionary()
	d.offsets, d.bytes, d.repeats, d.frozen = offsets, bytes, true, true
	return d
}

// ID is never reused, so it can key a cache of results by code without keeping the dictionary alive.
func (d *Dictionary) ID() uint64 { return d.id }

// Len is the number of entries. Not all of them need occur in any table's rows.
func (d *Dictionary) Len() int { return len(d.offsets.Values) - 1 }

// Distinct reports whether equal strings have equal codes. It also means that Len is at most InternLimit.
func (d *Dictionary) Distinct() bool { return !d.repeats }

// Frozen reports whether the dictionary is complete, so that static columns can share it.
func (d *Dictionary) Frozen() bool { return d.frozen }

// Freeze marks the dictionary complete.
func (d *Dictionary) Freeze() {
	d.frozen = true
	d.index.Free()
	d.Trim()
}

// Layout exposes the entries: entry i is bytes[offsets[i]:offsets[i+1]].
func (d *Dictionary) Layout() (offsets []int64, bytes []byte) {
	return d.offsets.Values, d.bytes.Values
}

// At returns an entry, or the null string for a negative code. It points into the dictionary's memory.
func (d *Dictionary) At(code int32) string {
	if code < 0 {
		return dtype.NullString
	}
	start, end := d.offsets.Values[code], d.offsets.Values[code+1]
	if start == end {
		return ""
	}
	return unsafe.String(&d.bytes.Values[start], end-start)
}

// Decode looks up each code, without a branch that nulls would mispredict. It reports whether none was null.
func (d *Dictionary) Decode(texts []string, codes []int32) (noNulls bool) {
	offsets, bytes := d.Layout()
	first, null := unsafe.Pointer(unsafe.SliceData(bytes)), unsafe.StringData(dtype.NullString)
	texts = texts[:len(codes)]
	var signs int32
	for i, code := range codes {
		start := offsets[code&^(code>>31)]
		size := offsets[(code+1)&^(code>>31)] - start
		text := (*byte)(unsafe.Add(first, start&(-size>>63))) // an empty entry must not point past the end
		if code < 0 {
			text = null
		}
		texts[i], signs = unsafe.String(text, size), signs|code
	}
	return signs >= 0
}

func (d *Dictionary) reserve(entries, bytes int) error {
	if d.Len()+entries >= math.MaxInt32 {
		return fault.Input("a String column holds at most %d different strings", math.MaxInt32-1)
	}
	if d.onHeap {
		d.offsets.Values, d.bytes.Values = slices.Grow(d.offsets.Values, entries), slices.Grow(d.bytes.Values, bytes)
		return nil
	}
	if size := len(d.bytes.Values); bytes > cap(d.bytes.Values)-size {
		grown, err := mem.Make[byte](size + max(size, bytes))
		if err != nil {
			return err
		}
		grown.Values = append(grown.Values[:0], d.bytes.Values...)
		d.outgrown, d.bytes = append(d.outgrown, d.bytes), grown
	}
	return d.offsets.Reserve(entries)
}

// Absorb adds the entries of other, and returns the function that changes other's codes into d's.
func (d *Dictionary) Absorb(other *Dictionary) (recode func(codes []int32), err error) {
	if d.Distinct() && other.Distinct() {
		moved := make([]int32, other.Len())
		texts := make([]string, len(moved))
		for code := range texts {
			texts[code] = other.At(int32(code))
		}
		if err := d.Encode(moved, texts); err != nil {
			return nil, err
		}
		return func(codes []int32) { GatherValues(codes, moved, codes, 0) }, nil
	}
	offsets, bytes := other.Layout()
	if err := d.reserve(other.Len(), len(bytes)); err != nil {
		return nil, err
	}
	shift, start := int32(d.Len()), int64(len(d.bytes.Values))
	d.allowRepeats()
	d.bytes.Values = append(d.bytes.Values, bytes...)
	for _, offset := range offsets[1:] {
		d.offsets.Values = append(d.offsets.Values, start+offset)
	}
	return func(codes []int32) {
		for i, code := range codes {
			codes[i] = code + shift&^(code>>31)
		}
	}, nil
}

// Size is the number of bytes that the entries take.
func (d *Dictionary) Size() int { return len(d.bytes.Values) + 8*d.Len() }

// Trim frees what growth left behind. Strings read before the last Add must not be used afterwards.
func (d *Dictionary) Trim() {
	for i := range d.outgrown {
		d.outgrown[i].Free()
	}
	d.outgrown = nil
}
