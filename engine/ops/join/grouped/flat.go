package grouped

import (
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// Flat is a copy of the keys of all buckets, end to end.
type Flat struct {
	// Keys starts with NoKey.
	Keys mem.Array[int64]
	// spans has the positions of each slot's keys, after those of keys.Absent.
	spans mem.Array[Span]
}

// Span is some positions in a row.
type Span struct{ Start, Len int }

// Flatten copies the buckets. Free the result, also after an error.
func (r *Rows) Flatten() (f Flat, err error) {
	if f.Keys, err = mem.Make[int64](r.table.Size() + 1); err == nil {
		err = f.spans.Grow(r.slots.Slots()+1, Span{})
	}
	if err != nil {
		return f, err
	}
	keys := f.Keys.Values[:1]
	keys[0] = rowset.NoKey
	for slot := range r.cells.Values {
		b := r.Bucket(int32(slot))
		f.spans.Values[slot+1] = Span{len(keys), b.Len()}
		keys = b.AppendAll(keys)
	}
	return f, nil
}

// PadEmpty gives each slot without rows the one key NoKey.
func (f *Flat) PadEmpty() {
	for i, span := range f.spans.Values {
		if span.Len == 0 {
			f.spans.Values[i] = Span{0, 1}
		}
	}
}

// Span returns the positions of a slot's keys.
func (f *Flat) Span(slot int32) Span { return f.spans.Values[slot+1] }

// Spans is Span for many slots.
func (f *Flat) Spans(s *vec.Scratch, slots []int32) []Span {
	found, spans := vec.Take[Span](s, len(slots))[:len(slots)], f.spans.Values
	for i, slot := range slots {
		found[i] = spans[slot+1]
	}
	return found
}

// Free returns the memory.
func (f *Flat) Free() {
	f.Keys.Free()
	f.spans.Free()
}
