package keys

import (
	"math"
	"slices"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// packedKeys lays the columns of a key side by side in words. A string or an object takes part as its slot in a
// table of its own.
type packedKeys struct {
	fields []field
	width  int
	nested bool
}

type field struct {
	typ        *dtype.Type
	word       int
	shift      uint8
	inner      *Table
	innerUsers mem.Array[int32] // by inner slot, the number of keys that hold it
}

func (f *field) bits() int {
	if f.inner != nil {
		return 32
	}
	return 8 * f.typ.Kind.Width()
}

// bias makes the values of a narrow field contiguous around zero, and the null of a signed one 0.
func (f *field) bias() uint64 {
	if f.bits() == 64 {
		return 0
	}
	return 1 << (f.bits() - 1)
}

func (f *field) get(key []uint64) uint64 {
	return key[f.word]>>f.shift&(1<<f.bits()-1) ^ f.bias()
}

func newPackedKeys(types []*dtype.Type) (*packedKeys, error) {
	p := &packedKeys{fields: make([]field, len(types))}
	used := []int{0}
	for i, t := range types {
		f := &p.fields[i]
		if f.typ = t; !t.Kind.Fixed() {
			var err error
			if f.inner, err = New(types[i : i+1]); err != nil {
				return nil, err
			}
			p.nested = true
		}
		if f.word = slices.IndexFunc(used, func(bits int) bool { return bits+f.bits() <= 64 }); f.word < 0 {
			f.word, used = len(used), append(used, 0)
		}
		f.shift = uint8(used[f.word])
		if used[f.word] += f.bits(); len(types) == 2 {
			used[f.word] = max(used[f.word], 32) // one column for each of the grid's axes
		}
	}
	p.width = len(used)
	return p, nil
}

func (p *packedKeys) resolve(s *vec.Scratch, x *index, key []vec.Vector, slots []int32, insert bool) {
	if len(key) == 0 { // all rows have the one key, whose slot is 0
		if x.hash.count == 0 {
			x.resolve(s, &batch{words: make([]uint64, 1)}, slots[:1], insert)
		}
		if clear(slots); x.hash.count == 0 {
			mem.Fill(slots, Absent)
		}
		return
	}
	words := p.pack(s, key, len(slots), insert)
	if s.Err() != nil {
		return
	}
	b := p.batch(s, words, len(slots))
	if !insert || !p.nested {
		x.resolve(s, &b, slots, insert)
		return
	}
	added := vec.Take[int32](s, len(slots))[:0]
	b.added = &added
	x.resolve(s, &b, slots, true)
	fresh := vec.Take[uint64](s, len(added)*p.width)[:0]
	for _, row := range added {
		fresh = append(fresh, words[int(row)*p.width:][:p.width]...)
	}
	if s.Err() == nil {
		s.Fail(p.adopt(fresh))
	}
}

// adopt counts new keys as users of their inner slots.
func (p *packedKeys) adopt(words []uint64) error {
	for i := range p.fields {
		if f := &p.fields[i]; f.inner != nil {
			if err := f.innerUsers.Grow(f.inner.Slots(), 0); err != nil {
				return err
			}
			for at := 0; at < len(words); at += p.width {
				f.innerUsers.Values[f.get(words[at:])]++
			}
		}
	}
	return nil
}

// plainWords returns nil unless the words are the whole keys, and their inner tables have all parts already.
func (p *packedKeys) plainWords(s *vec.Scratch, key []vec.Vector, n int) []uint64 {
	if p.width > textWords {
		return nil
	}
	words := p.pack(s, key, n, false)
	for i := range p.fields {
		for f, at := &p.fields[i], 0; f.inner != nil && at < len(words); at += p.width {
			if int32(f.get(words[at:])) == Absent {
				return nil
			}
		}
	}
	return words
}

// batch treats a key of more than two words as the string of its bytes.
func (p *packedKeys) batch(s *vec.Scratch, words []uint64, n int) batch {
	if p.width <= textWords {
		return batch{words: words}
	}
	texts := vec.Take[string](s, n)
	for i := range texts {
		texts[i] = unsafe.String((*byte)(unsafe.Pointer(&words[i*p.width])), 8*p.width)
	}
	return textBatch(s, texts)
}

func (p *packedKeys) stored(x *index, slot int32) []uint64 {
	if p.width <= textWords {
		return x.words.Values[int(slot)*p.width:][:p.width]
	}
	return unsafe.Slice((*uint64)(unsafe.Pointer(&x.long.bytes.Values[x.long.starts.Values[slot]])), p.width)
}

func (p *packedKeys) pack(s *vec.Scratch, key []vec.Vector, n int, insert bool) []uint64 {
	if len(key) == 1 && key[0].Kind() == dtype.Int64 {
		return vec.Values[uint64](key[0])[:n]
	}
	words := vec.Take[uint64](s, n*p.width)
	clear(words)
	for i := range p.fields {
		f, v := &p.fields[i], key[i].Slice(0, n)
		if f.inner != nil {
			slots := vec.Take[int32](s, n)
			f.inner.resolve(s, key[i:i+1], slots, insert)
			v = vec.Of(dtype.Int, slots)
		}
		switch v.Kind() {
		case dtype.Float32:
			v = vec.Of(dtype.Int, canonical(s, vec.Values[float32](v)))
		case dtype.Float64:
			v = vec.Of(dtype.Long, canonical(s, vec.Values[float64](v)))
		default:
		}
		switch into := words[f.word:]; f.bits() {
		case 8:
			packField(into, vec.Values[uint8](v), p.width, f)
		case 16:
			packField(into, vec.Values[uint16](v), p.width, f)
		case 32:
			packField(into, vec.Values[uint32](v), p.width, f)
		default:
			packField(into, vec.Values[uint64](v), p.width, f)
		}
	}
	return words
}

// canonical gives equal keys equal bits.
func canonical[T float32 | float64](s *vec.Scratch, values []T) []T {
	out := vec.Take[T](s, len(values))
	for i, value := range values {
		if out[i] = value + 0; math.IsNaN(float64(value)) { // -0.0 + 0 is 0.0
			out[i] = T(math.NaN())
		}
	}
	return out
}

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

func packField[T unsigned](words []uint64, values []T, width int, f *field) {
	bias, scale := f.bias(), uint64(1)<<f.shift
	if width == 1 {
		words = words[:len(values)]
		for i, value := range values {
			words[i] |= (uint64(value) ^ bias) * scale
		}
		return
	}
	for i, value := range values {
		words[i*width] |= (uint64(value) ^ bias) * scale
	}
}

func unpackField[T unsigned](values []T, p *packedKeys, x *index, slots []int32, f *field) {
	shift, bias := f.shift&63, f.bias()
	for i, slot := range slots {
		values[i] = T(p.stored(x, slot)[f.word]>>shift ^ bias)
	}
}

func (p *packedKeys) keys(s *vec.Scratch, x *index, slots []int32) []vec.Vector {
	key := make([]vec.Vector, len(p.fields))
	for i := range p.fields {
		f := &p.fields[i]
		if f.inner != nil {
			inner := vec.Of(dtype.Int, vec.Take[int32](s, len(slots)))
			unpackField(vec.Values[uint32](inner), p, x, slots, f)
			key[i] = f.inner.Keys(s, vec.Values[int32](inner))[0]
			continue
		}
		switch key[i] = s.New(f.typ, len(slots)); f.bits() {
		case 8:
			unpackField(vec.Values[uint8](key[i]), p, x, slots, f)
		case 16:
			unpackField(vec.Values[uint16](key[i]), p, x, slots, f)
		case 32:
			unpackField(vec.Values[uint32](key[i]), p, x, slots, f)
		default:
			unpackField(vec.Values[uint64](key[i]), p, x, slots, f)
		}
	}
	return key
}

func (p *packedKeys) forget(key []uint64) {
	for i := range p.fields {
		if f := &p.fields[i]; f.inner != nil {
			slot := f.get(key)
			if f.innerUsers.Values[slot]--; f.innerUsers.Values[slot] == 0 {
				f.inner.Remove(int32(slot))
			}
		}
	}
}

func (p *packedKeys) free() {
	for i := range p.fields {
		if f := &p.fields[i]; f.inner != nil {
			f.inner.Free()
			f.innerUsers.Free()
		}
	}
}
