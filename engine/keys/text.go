package keys

import (
	"encoding/binary"
	"hash/maphash"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// A string is two words. One of up to longestInline bytes is those bytes, with its length in the last. A longer one
// is its hash, then its length under longMark, and its bytes are kept apart.
const (
	textWords     = 2
	longestInline = 15
	longMark      = 1 << 63
	nullMark      = 1 << 62
)

var textSeed = maphash.MakeSeed()

func isLong(second uint64) bool { return second >= longMark }

// textKeys turns one column of strings or objects into words.
type textKeys struct {
	typ     *dtype.Type
	codes   codeCaches
	objects mem.Array[any] // by slot
}

func (t *textKeys) resolve(s *vec.Scratch, x *index, v vec.Vector, slots []int32, insert bool) {
	switch v = v.Slice(0, len(slots)); {
	case v.Dict != nil:
		t.codes.resolve(s, x, v, slots, insert)
	case t.typ.Kind == dtype.Any:
		t.resolveObjects(s, x, vec.Values[any](v), slots, insert)
	default:
		b := textBatch(s, vec.Values[string](v))
		x.resolve(s, &b, slots, insert)
	}
	if insert {
		t.codes.noteInsert(x)
	}
}

func textBatch(s *vec.Scratch, texts []string) batch {
	b := batch{words: vec.Take[uint64](s, textWords*len(texts))}
	keys, marks := pairs(b.words)[:len(texts)], uint64(0)
	for i, text := range texts {
		var first, second uint64
		n, bytes := uint(len(text)), unsafe.Slice(unsafe.StringData(text), len(text))
		switch {
		case n > 32:
			first, second = maphash.String(textSeed, text), longMark|uint64(n)
		case n > longestInline:
			first = mix(mix(seed, binary.LittleEndian.Uint64(bytes)), binary.LittleEndian.Uint64(bytes[8:]))
			first = mix(mix(first, binary.LittleEndian.Uint64(bytes[n-16:])), binary.LittleEndian.Uint64(bytes[n-8:]))
			second = longMark | uint64(n)
		case n >= 8:
			first = binary.LittleEndian.Uint64(bytes)
			second = binary.LittleEndian.Uint64(bytes[n-8:])>>8>>(8*(longestInline-n)&63) | uint64(n)<<56
		case n >= 4:
			first = uint64(binary.LittleEndian.Uint32(bytes)) | uint64(binary.LittleEndian.Uint32(bytes[n-4:]))<<(8*(n-4)&63)
			second = uint64(n) << 56
		case n > 0:
			first = uint64(bytes[0]) | uint64(bytes[n/2])<<(8*(n/2)) | uint64(bytes[n-1])<<(8*(n-1))
			second = uint64(n) << 56
		case dtype.IsNullString(text):
			second = nullMark
		}
		keys[i], marks = key{first, second}, marks|second
	}
	if isLong(marks) {
		b.texts = texts
	}
	return b
}

// inlineMasks has, for each length, the bits of two words that hold the string.
var inlineMasks = func() (masks [longestInline + 1]key) {
	for n := range masks {
		masks[n] = key{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// codeBatch is textBatch for dictionary codes. It reads short strings where they lie, with no branch on their lengths.
func codeBatch(s *vec.Scratch, dict *vec.Dictionary, codes []int32) batch {
	words := vec.Take[uint64](s, textWords*len(codes))
	keys := pairs(words)[:len(codes)]
	offsets, bytes := dict.Layout()
	for i, code := range codes {
		if code < 0 {
			keys[i] = key{0, nullMark}
			continue
		}
		start, n := offsets[code], uint64(offsets[code+1]-offsets[code])
		if n > longestInline || start+16 > int64(len(bytes)) {
			return textBatch(s, vec.OfCodes(dict, codes).Strings(s))
		}
		padded, mask := (*[16]byte)(bytes[start:start+16]), &inlineMasks[n]
		keys[i] = key{binary.LittleEndian.Uint64(padded[:8]) & mask.first, binary.LittleEndian.Uint64(padded[8:])&mask.second | n<<56}
	}
	return batch{words: words}
}

func (t *textKeys) keys(s *vec.Scratch, x *index, slots []int32) vec.Vector {
	if t.typ.Kind == dtype.Any {
		return vec.Gather(s, vec.Of(t.typ, t.objects.Values), slots)
	}
	texts, inline := vec.Take[string](s, len(slots)), vec.Take[[16]byte](s, len(slots))
	for i, slot := range slots {
		switch k := x.stored(slot); {
		case isLong(k.second):
			text := x.long.at(slot, k.second)
			texts[i] = s.Text(unsafe.Slice(unsafe.StringData(text), len(text)))
		case k.second == nullMark:
			texts[i] = dtype.NullString
		default:
			binary.LittleEndian.PutUint64(inline[i][:], k.first)
			binary.LittleEndian.PutUint64(inline[i][8:], k.second)
			texts[i] = unsafe.String(&inline[i][0], k.second>>56)
		}
	}
	return vec.Of(dtype.String, texts)
}

func (t *textKeys) forget(slot int32) {
	t.codes.drop()
	if t.typ.Kind == dtype.Any {
		t.objects.Values[slot] = nil
	}
}
