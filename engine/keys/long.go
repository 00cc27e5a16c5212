package keys

import (
	"math"
	"unsafe"

	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/prefetch"
	"deephavengo/engine/vec"
)

// longTexts holds the bytes of the keys that do not fit in two words.
type longTexts struct {
	starts  mem.Array[int64] // by slot, or notLong
	bytes   mem.Array[byte]
	garbage int
}

const notLong = -1

func longLength(second uint64) int { return int(second & math.MaxInt64) }

func (l *longTexts) at(slot int32, second uint64) string {
	return unsafe.String(&l.bytes.Values[l.starts.Values[slot]], longLength(second))
}

func (l *longTexts) add(x *index, slot int32, text string) error {
	if err := l.starts.Grow(x.slots, notLong); err != nil {
		return err
	}
	if l.garbage > len(l.bytes.Values)/2+x.slots {
		if err := l.compact(x); err != nil {
			return err
		}
	}
	l.starts.Values[slot] = int64(len(l.bytes.Values))
	return l.bytes.Append(unsafe.Slice(unsafe.StringData(text), len(text))...)
}

func (l *longTexts) compact(x *index) error {
	kept, err := mem.Make[byte](len(l.bytes.Values) - l.garbage)
	if err != nil {
		return err
	}
	kept.Values = kept.Values[:0]
	for slot, start := range l.starts.Values {
		if start != notLong {
			text := l.at(int32(slot), x.stored(int32(slot)).second)
			l.starts.Values[slot], kept.Values = int64(len(kept.Values)), append(kept.Values, text...)
		}
	}
	l.bytes.Free()
	l.bytes, l.garbage = kept, 0
	return nil
}

func (l *longTexts) remove(slot int32, k key) {
	if int(slot) >= len(l.starts.Values) || l.starts.Values[slot] == notLong {
		return
	}
	l.starts.Values[slot] = notLong
	if l.garbage += longLength(k.second); l.garbage == len(l.bytes.Values) {
		l.bytes.Free()
		l.garbage = 0
	}
}

// impostors lists the rows that have only the hash and the length of their slots' strings.
func (l *longTexts) impostors(s *vec.Scratch, texts []string, slots []int32) (rows []int32) {
	found := rowsWhere(s, slots, kernel.Ge, 0)
	starts, theirs := vec.Take[int64](s, len(found)), vec.Take[int32](s, len(found))
	vec.GatherValues(theirs, slots, found, 0)
	vec.GatherValues(starts, l.starts.Values, theirs, 0)
	if len(l.bytes.Values) >= cachedBuckets*int(unsafe.Sizeof(bucket{})) {
		lasts := vec.Take[int64](s, len(found))
		for i, row := range found {
			lasts[i] = starts[i] + int64(len(texts[row])) - 1
		}
		prefetch.At(l.bytes.Values, starts, 0)
		prefetch.At(l.bytes.Values, lasts, 0)
	}
	for i, row := range found {
		if text := texts[row]; starts[i] >= 0 && unsafe.String(&l.bytes.Values[starts[i]], len(text)) != text {
			rows = append(rows, row)
		}
	}
	return rows
}
