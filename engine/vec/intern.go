package vec

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"deephavengo/engine/dtype"
)

// longestInline is the length up to which a string is its own key, so that finding it reads no entry.
const longestInline = 7

type indexSlot struct {
	key  uint64
	next int32 // the code plus one; 0 marks an empty slot
}

var (
	hashSeed = maphash.MakeSeed()
	keySeed  = rand.Uint64()
)

// keyOf gives a short string's bytes under its length, and for a longer one a hash with the top bit set.
func keyOf(text string) uint64 {
	n, b := uint(len(text)), unsafe.Slice(unsafe.StringData(text), len(text))
	switch {
	case n > 16:
		return maphash.String(hashSeed, text) | 1<<63
	case n > longestInline:
		return fold(binary.LittleEndian.Uint64(b)^keySeed, binary.LittleEndian.Uint64(b[n-8:])^^keySeed) + uint64(n) | 1<<63
	case n >= 4:
		return uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<(8*(n-4)&63) | uint64(n)<<56
	case n > 0:
		return uint64(b[0]) | uint64(b[n/2])<<8 | uint64(b[n-1])<<16 | uint64(n)<<56
	}
	return 0
}

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// home is where the search for a key starts, before masking.
func home(key uint64) uint64 { return fold(key^keySeed, 0x9E3779B97F4A7C15) * 0xD6E8FEB86659FD93 >> 32 }

// Add finds or adds one string.
func (d *Dictionary) Add(text string) (int32, error) {
	var code [1]int32
	err := d.Encode(code[:], []string{text})
	return code[0], err
}

// Encode finds or adds each string.
func (d *Dictionary) Encode(codes []int32, texts []string) error {
	if d.repeats {
		return d.push(codes, texts)
	}
	if d.index == nil {
		d.growIndex()
	}
	var keys [64]uint64
	for lo := 0; lo < len(texts); lo += len(keys) {
		if d.repeats {
			return d.push(codes[lo:], texts[lo:])
		}
		some := texts[lo:min(lo+len(keys), len(texts))]
		for i, text := range some {
			keys[i] = keyOf(text)
		}
		if len(d.index) > cachedSlots && len(some) > 1 {
			d.touch(keys[:len(some)])
		}
		if err := d.intern(codes[lo:], some, keys[:]); err != nil {
			return err
		}
	}
	return nil
}

// touch brings the keys' slots and entries into the cache, all at once rather than one miss after another.
//
//go:noinline
func (d *Dictionary) touch(keys []uint64) (sum byte) {
	var places [64]int64
	for i, key := range keys {
		places[i] = int64(d.index[home(key)&uint64(len(d.index)-1)].next)
	}
	if int64(keys[0]) >= 0 { // short strings are their own keys
		return byte(slices.Max(places[:]))
	}
	offsets, bytes := d.Layout()
	for i, next := range places[:len(keys)] {
		places[i] = offsets[max(next-1, 0)]
	}
	for _, at := range places[:len(keys)] {
		sum += bytes[min(int(at), len(bytes)-1)]
	}
	return sum
}

func (d *Dictionary) intern(codes []int32, texts []string, keys []uint64) error {
	codes, keys = codes[:len(texts)], keys[:len(texts)]
	index := d.index
rows:
	for i, text := range texts {
		if dtype.IsNullString(text) {
			codes[i] = dtype.NullInt
			continue
		}
		key, mask := keys[i], uint64(len(index)-1)
		at := home(key) & mask
		for ; index[at].next != 0; at = (at + 1) & mask {
			if slot := index[at]; slot.key == key && (len(text) <= longestInline || d.At(slot.next-1) == text) {
				codes[i] = slot.next - 1
				continue rows
			}
		}
		if d.Len() == InternLimit {
			d.repeats, d.index = true, nil
			return d.push(codes[i:], texts[i:])
		}
		if err := d.push(codes[i:], texts[i:i+1]); err != nil {
			return err
		}
		index[at] = indexSlot{key, codes[i] + 1}
		if d.crowded() {
			d.growIndex()
			index = d.index
		}
	}
	return nil
}

const cachedSlots = 1 << 14

// crowded keeps an index that fits the cache sparser, since there a mispredicted probe is the main cost.
func (d *Dictionary) crowded() bool {
	if len(d.index) < cachedSlots {
		return 8*d.Len() > len(d.index)
	}
	return 2*d.Len() > len(d.index)
}

func (d *Dictionary) growIndex() {
	old := d.index
	growth := 2
	if len(old) >= cachedSlots { // touching fresh memory costs more than the slots that stay empty
		growth = 4
	}
	d.index = make([]indexSlot, max(8, growth*len(old)))
	mask := uint64(len(d.index) - 1)
	for _, slot := range old {
		if slot.next != 0 {
			at := home(slot.key) & mask
			for d.index[at].next != 0 {
				at = (at + 1) & mask
			}
			d.index[at] = slot
		}
	}
}

// push gives each string a new entry.
func (d *Dictionary) push(codes []int32, texts []string) error {
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	if err := d.reserve(len(texts), size); err != nil {
		return err
	}
	offsets, bytes := d.Layout()
	for i, text := range texts {
		if dtype.IsNullString(text) {
			codes[i] = dtype.NullInt
			continue
		}
		codes[i], bytes = int32(len(offsets)-1), append(bytes, text...)
		offsets = append(offsets, int64(len(bytes)))
	}
	d.offsets.Values, d.bytes.Values = offsets, bytes
	return nil
}
