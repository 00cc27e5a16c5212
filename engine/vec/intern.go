package vec

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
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

// keysOf gives a short string its bytes under its length, and a longer one a hash with the top bit set. It reports
// whether there is such a one.
func keysOf(keys []uint64, texts []string) (hashed bool) {
	var union uint64
	for i, text := range texts {
		var key uint64
		switch n, b := uint(len(text)), unsafe.Slice(unsafe.StringData(text), len(text)); {
		case n > 16:
			key = maphash.String(hashSeed, text) | 1<<63
		case n > longestInline:
			key = fold(binary.LittleEndian.Uint64(b)^keySeed, binary.LittleEndian.Uint64(b[n-8:])^^keySeed) + uint64(n) | 1<<63
		case n >= 4:
			key = uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<(8*(n-4)&63) | uint64(n)<<56
		case n > 0:
			key = uint64(b[0]) | uint64(b[n/2])<<8 | uint64(b[n-1])<<16 | uint64(n)<<56
		case dtype.IsNullString(text):
			key = nullKey
		}
		keys[i], union = key, union|key
	}
	return union>>63 != 0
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

// batchRows is how many strings are looked up together, so that their cache misses overlap.
const batchRows = 64

// The key of null, which no string has, and the code of a string that is yet to be found.
const (
	nullKey = 1 << 62
	unsure  = -1
)

// Encode finds or adds each string.
func (d *Dictionary) Encode(codes []int32, texts []string) error {
	if !d.repeats && d.index.Values == nil {
		if err := d.growIndex(); err != nil {
			return err
		}
	}
	var room [batchRows]uint64
	for lo := 0; lo < len(texts); lo += batchRows {
		if d.repeats {
			return d.push(codes[lo:], texts[lo:])
		}
		some := texts[lo:min(lo+batchRows, len(texts))]
		keys, found := room[:len(some)], codes[lo:][:len(some)]
		hashed := keysOf(keys, some)
		if guess(found, keys, d.index.Values); hashed {
			d.confirm(found, some)
		}
		if err := d.intern(found, some, keys); err != nil {
			return err
		}
	}
	return nil
}

// guess gives each key the code in its home slot or the next, if one has that key. It has no branch to mispredict.
func guess(codes []int32, keys []uint64, index []indexSlot) {
	mask := uint64(len(index) - 1)
	for i, key := range keys {
		at := home(key)
		first, second, code := index[at&mask], index[(at+1)&mask], int32(0)
		if second.key == key {
			code = second.next
		}
		if first.key == key {
			code = first.next
		}
		if code--; key == nullKey {
			code = dtype.NullInt
		}
		codes[i] = code
	}
}

// confirm takes back the guesses for which only the hash was equal.
func (d *Dictionary) confirm(codes []int32, texts []string) {
	if len(d.index.Values) > cachedSlots {
		d.touch(codes)
	}
	for i, code := range codes {
		if code >= 0 && len(texts[i]) > longestInline && d.At(code) != texts[i] {
			codes[i] = unsure
		}
	}
}

// touch brings the entries into the cache, all at once rather than one miss after another.
//
//go:noinline
func (d *Dictionary) touch(codes []int32) (sum byte) {
	offsets, bytes := d.Layout()
	for _, code := range codes {
		if at := offsets[code&^(code>>31)]; at < int64(len(bytes)) {
			sum += bytes[at]
		}
	}
	return sum
}

// intern finds or adds the strings whose codes are unsure.
func (d *Dictionary) intern(codes []int32, texts []string, keys []uint64) error {
rows:
	for i, code := range codes {
		if code != unsure {
			continue
		}
		index, text, key := d.index.Values, texts[i], keys[i]
		mask := uint64(len(index) - 1)
		at := home(key) & mask
		for ; index[at].next != 0; at = (at + 1) & mask {
			if slot := index[at]; slot.key == key && (len(text) <= longestInline || d.At(slot.next-1) == text) {
				codes[i] = slot.next - 1
				continue rows
			}
		}
		if d.Len() == InternLimit {
			d.allowRepeats()
			return d.push(codes[i:], texts[i:])
		}
		if err := d.makeRoom(text); err != nil {
			return err
		}
		d.bytes.Values = append(d.bytes.Values, text...)
		d.offsets.Values = append(d.offsets.Values, int64(len(d.bytes.Values)))
		codes[i], index[at] = int32(d.Len()-1), indexSlot{key, int32(d.Len())}
		if d.crowded() {
			if err := d.growIndex(); err != nil {
				d.allowRepeats() // or else the index would fill up
				return err
			}
		}
	}
	return nil
}

func (d *Dictionary) makeRoom(text string) error {
	if len(d.offsets.Values) < cap(d.offsets.Values) && len(text) <= cap(d.bytes.Values)-len(d.bytes.Values) {
		return nil
	}
	return d.reserve(1, len(text))
}

func (d *Dictionary) allowRepeats() {
	d.repeats = true
	d.index.Free()
}

const cachedSlots = 1 << 14

// crowded keeps an index that fits the cache sparser, since there a mispredicted probe is the main cost.
func (d *Dictionary) crowded() bool {
	if len(d.index.Values) < cachedSlots {
		return 8*d.Len() > len(d.index.Values)
	}
	return 2*d.Len() > len(d.index.Values)
}

func (d *Dictionary) growIndex() (err error) {
	size := max(8, 2*len(d.index.Values))
	if size > cachedSlots { // moving the entries costs more than the slots that stay empty
		size *= 2
	}
	var grown mem.Array[indexSlot]
	if d.onHeap {
		grown.Values = make([]indexSlot, size)
	} else if grown, err = mem.Make[indexSlot](size); err != nil {
		return err
	}
	index, mask := grown.Values, uint64(size-1)
	clear(index)
	for _, slot := range occupied(d.index.Values) {
		at := home(slot.key) & mask
		for index[at].next != 0 {
			at = (at + 1) & mask
		}
		index[at] = slot
	}
	d.index.Free()
	d.index = grown
	return nil
}

// occupied moves the slots in use to the front, without a branch.
func occupied(slots []indexSlot) []indexSlot {
	n := 0
	for _, slot := range slots {
		slots[n] = slot
		n += int(uint32(-slot.next) >> 31)
	}
	return slots[:n]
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
