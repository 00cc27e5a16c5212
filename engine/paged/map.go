// Package paged maps row keys to values in pages of 65,536 keys. Memory follows the number of keys, not their range:
// a page holds a window of slots or, when mostly empty, packed values, and it is freed when its last key leaves.
package paged

import (
	"slices"
	"unsafe"

	"deephavengo/engine/rowset"
)

const (
	pageBits = 16
	pageKeys = 1 << pageBits
)

// Map has one writer, and no reader while that writes. A key that it lacks reads as its absent value.
type Map[T comparable] struct {
	pages     []page[T]
	firstPage int64
	absent    T
	count     int
}

// New returns an empty map. Free it when done.
func New[T comparable](absent T) *Map[T] { return &Map[T]{absent: absent} }

// Len is the number of keys.
func (m *Map[T]) Len() int { return m.count }

// Bytes is the memory of the pages.
func (m *Map[T]) Bytes() (bytes int64) {
	for i := range m.pages {
		bytes += int64(cap(m.pages[i].values.Values))*int64(unsafe.Sizeof(m.absent)) + 2*int64(cap(m.pages[i].offsets))
	}
	return bytes
}

// Free drops all keys.
func (m *Map[T]) Free() {
	for i := range m.pages {
		m.pages[i].values.Free()
	}
	m.pages, m.count = nil, 0
}

// Get reads one key.
func (m *Map[T]) Get(key int64) T {
	if slot := m.slot(key); slot != nil {
		return *slot
	}
	return m.getPacked(key)
}

// slot is the fast path: the key's place in a window, if it has one.
func (m *Map[T]) slot(key int64) *T {
	if i := uint64(key>>pageBits - m.firstPage); i < uint64(len(m.pages)) {
		p := &m.pages[i]
		if at := uint(int(key&(pageKeys-1)) - p.low); at < uint(len(p.window)) {
			return &p.window[at]
		}
	}
	return nil
}

func (m *Map[T]) getPacked(key int64) T {
	if i := uint64(key>>pageBits - m.firstPage); i < uint64(len(m.pages)) {
		if at, found := slices.BinarySearch(m.pages[i].offsets, uint16(key)); found {
			return m.pages[i].values.Values[at]
		}
	}
	return m.absent
}

// View returns the values of the keys without a copy, if they lie side by side. Any write invalidates it.
func (m *Map[T]) View(keys rowset.Keys) ([]T, bool) {
	first, isRun := keys.AsRun()
	if !isRun || m.slot(first) == nil {
		return nil, false
	}
	p := &m.pages[first>>pageBits-m.firstPage]
	rest := p.window[int(first&(pageKeys-1))-p.low:]
	return rest[:min(keys.Len(), len(rest))], keys.Len() <= len(rest)
}

// Gather reads the keys into values.
func (m *Map[T]) Gather(keys rowset.Keys, values []T) {
	for values = values[:keys.Len()]; len(values) > 0; keys = keys.Slice(keys.Len()-len(values), keys.Len()) {
		view, _ := m.View(keys)
		if len(view) == 0 {
			break
		}
		values = values[copy(values, view):]
	}
	for i := range values {
		if slot := m.slot(keys.At(i)); slot != nil {
			values[i] = *slot
		} else {
			values[i] = m.getPacked(keys.At(i))
		}
	}
}

// Add stores values for keys that the map lacks.
func (m *Map[T]) Add(keys rowset.Keys, values []T) error { return m.put(keys, values, 1) }

// Set replaces the values of keys that the map has.
func (m *Map[T]) Set(keys rowset.Keys, values []T) error {
	if _, isRun := keys.AsRun(); isRun {
		return m.put(keys, values, 0)
	}
	for i, value := range values[:keys.Len()] {
		if slot := m.slot(keys.At(i)); slot != nil {
			*slot = value
		} else if err := m.SetOne(keys.At(i), value); err != nil {
			return err
		}
	}
	return nil
}

// AddOne is Add for one key.
func (m *Map[T]) AddOne(key int64, value T) error {
	if slot := m.slot(key); slot != nil {
		*slot = value
		m.pages[key>>pageBits-m.firstPage].count++
		m.count++
		return nil
	}
	return m.put(rowset.Run(key, 1), []T{value}, 1)
}

// SetOne is Set for one key.
func (m *Map[T]) SetOne(key int64, value T) error {
	if slot := m.slot(key); slot != nil {
		*slot = value
		return nil
	}
	return m.put(rowset.Run(key, 1), []T{value}, 0)
}

// put writes page by page. Each key counts as added times, which is 1 or 0.
func (m *Map[T]) put(keys rowset.Keys, values []T, added int) error {
	for keys.Len() > 0 {
		number, n := keys.At(0)>>pageBits, 1
		inPage := rowset.Run(keys.At(0), 1)
		if keys.Ascending() {
			n = keys.Rank((number + 1) << pageBits)
			inPage = keys.Slice(0, n)
		}
		p := m.reach(number)
		p.count += n * added
		m.count += n * added
		if err := p.put(inPage, values[:n], m.absent); err != nil {
			return err
		}
		keys, values = keys.Slice(n, keys.Len()), values[n:]
	}
	return nil
}

func (m *Map[T]) reach(number int64) *page[T] {
	if len(m.pages) == 0 {
		m.firstPage = number
	}
	if missing := m.firstPage - number; missing > 0 {
		m.pages, m.firstPage = append(make([]page[T], missing), m.pages...), number
	}
	if missing := int(number-m.firstPage) + 1 - len(m.pages); missing > 0 {
		m.pages = append(m.pages, make([]page[T], missing)...)
	}
	return &m.pages[number-m.firstPage]
}

// Delete drops ascending keys that the map has.
func (m *Map[T]) Delete(keys rowset.Keys) {
	m.count -= keys.Len()
	for keys.Len() > 0 {
		number := keys.At(0) >> pageBits
		n := keys.Rank((number + 1) << pageBits)
		m.pages[number-m.firstPage].delete(keys.Slice(0, n), m.absent)
		keys = keys.Slice(n, keys.Len())
	}
	for len(m.pages) > 0 && m.pages[0].count == 0 {
		m.pages, m.firstPage = m.pages[1:], m.firstPage+1
	}
}

// DeleteOne is Delete for one key.
func (m *Map[T]) DeleteOne(key int64) { m.Delete(rowset.Run(key, 1)) }

// EachPage shows the stored values, absent ones among them, for changing in place.
func (m *Map[T]) EachPage(visit func(values []T)) {
	for i := range m.pages {
		visit(m.pages[i].values.Values)
	}
}
