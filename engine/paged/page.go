package paged

import (
	"slices"

	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
)

// A packed page becomes a window at one key in denseRatio slots, and goes back at one in sparseRatio. The gap keeps a
// page from flipping on every tick.
const (
	denseRatio  = 8
	sparseRatio = 32
	freeSlots   = 32
)

type page[T comparable] struct {
	// window is values.Values when the page has a slot for each offset from low on, else nil.
	window []T
	low    int
	// offsets has, in a packed page, the ascending offset of each value. Keys with the absent value may be left out.
	offsets []uint16
	values  mem.Array[T]
	count   int
}

func offsetOf(key int64) int { return int(key & (pageKeys - 1)) }

func (p *page[T]) put(keys rowset.Keys, values []T, absent T) error {
	if err := p.cover(offsetOf(keys.At(0)), offsetOf(keys.At(keys.Len()-1))+1, absent); err != nil {
		return err
	}
	if p.window == nil {
		return p.putPacked(keys, values)
	}
	if first, isRun := keys.AsRun(); isRun {
		copy(p.window[offsetOf(first)-p.low:], values)
		return nil
	}
	for i, value := range values {
		p.window[offsetOf(keys.At(i))-p.low] = value
	}
	return nil
}

// cover gives the page the form that suits it once it has the offsets from lo up to hi.
func (p *page[T]) cover(lo, hi int, absent T) error {
	if p.window == nil {
		if n := len(p.offsets); n > 0 {
			lo, hi = min(lo, int(p.offsets[0])), max(hi, int(p.offsets[n-1])+1)
		}
		if hi-lo > denseRatio*p.count+freeSlots {
			return nil
		}
		return p.moveToWindow(lo, hi, absent)
	}
	end := p.low + len(p.window)
	switch {
	case lo >= p.low && hi <= end:
		return nil
	case max(hi, end)-min(lo, p.low) > sparseRatio*p.count+freeSlots:
		return p.pack(absent)
	}
	low, high := p.low, end
	if lo < low {
		low = max(0, min(lo, low-len(p.window)))
	}
	if hi > high {
		high = min(pageKeys, max(hi, high+len(p.window)))
	}
	return p.moveToWindow(low, high, absent)
}

func (p *page[T]) moveToWindow(low, high int, absent T) error {
	values, err := mem.Make[T](high - low)
	if err != nil {
		return err
	}
	mem.Fill(values.Values, absent)
	if p.window != nil {
		copy(values.Values[p.low-low:], p.window)
	}
	for i, offset := range p.offsets {
		values.Values[int(offset)-low] = p.values.Values[i]
	}
	p.values.Free()
	*p = page[T]{window: values.Values, low: low, values: values, count: p.count}
	return nil
}

func (p *page[T]) pack(absent T) error {
	values, err := mem.Make[T](p.count)
	if err != nil {
		return err
	}
	values.Values = values.Values[:0]
	offsets := make([]uint16, 0, p.count)
	for i, value := range p.window {
		if value != absent {
			values.Values, offsets = append(values.Values, value), append(offsets, uint16(p.low+i))
		}
	}
	p.values.Free()
	*p = page[T]{offsets: offsets, values: values, count: p.count}
	return nil
}

func (p *page[T]) putPacked(keys rowset.Keys, values []T) error {
	if err := p.values.Reserve(len(values)); err != nil {
		return err
	}
	for i, value := range values {
		offset, at, found := uint16(keys.At(i)), len(p.offsets), false
		if at > 0 && offset <= p.offsets[at-1] {
			at, found = slices.BinarySearch(p.offsets, offset)
		}
		if found {
			p.values.Values[at] = value
		} else {
			p.offsets, p.values.Values = slices.Insert(p.offsets, at, offset), slices.Insert(p.values.Values, at, value)
		}
	}
	return nil
}

func (p *page[T]) delete(keys rowset.Keys, absent T) {
	if p.count -= keys.Len(); p.count == 0 {
		p.values.Free()
		*p = page[T]{}
		return
	}
	if p.window == nil {
		p.deletePacked(keys)
		return
	}
	for i := range keys.Len() {
		if at := uint(offsetOf(keys.At(i)) - p.low); at < uint(len(p.window)) {
			p.window[at] = absent
		}
	}
	if len(p.window) > 2*(sparseRatio*p.count+freeSlots) {
		_ = p.pack(absent) // without memory for it, the window stays
	}
}

func (p *page[T]) deletePacked(keys rowset.Keys) {
	values, kept, read := p.values.Values, 0, 0
	keep := func(end int) {
		if kept != read {
			copy(p.offsets[kept:], p.offsets[read:end])
			copy(values[kept:], values[read:end])
		}
		kept += end - read
	}
	for i := range keys.Len() {
		if skip, found := slices.BinarySearch(p.offsets[read:], uint16(keys.At(i))); found {
			keep(read + skip)
			read += skip + 1
		}
	}
	keep(len(values))
	clear(values[kept:])
	p.offsets, p.values.Values = p.offsets[:kept], values[:kept]
}
