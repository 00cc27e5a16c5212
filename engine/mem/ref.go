// Package mem keeps large buffers outside Go's heap and counts references, so that memory is freed when its last
// user lets go. Everything counted starts with one reference, which belongs to whoever made it.
package mem

import "sync/atomic"

// Counted is anything that lives until its last Release.
type Counted interface {
	Retain()
	Release()
}

// Holder tells whom it holds, so that a host's collector can find cycles through it. A reference that no Holder
// reports counts as one from outside.
type Holder interface {
	Count() int
	// Holds has an item for each reference. Any goroutine may call it, without a lock.
	Holds() []Counted
}

// Ref is a reference count to embed. Its zero value stands for one reference.
type Ref struct {
	extra atomic.Int64
	free  func()
}

// OnFree sets what the last Release does.
func (r *Ref) OnFree(free func()) { r.free = free }

// Count is the number of references, which other goroutines may be changing.
func (r *Ref) Count() int { return int(r.extra.Load()) + 1 }

// Retain adds a reference. The caller must already hold one, or borrow one.
func (r *Ref) Retain() {
	if r.extra.Add(1) <= 0 {
		panic("mem: retained after the last release")
	}
}

// TryRetain adds a reference unless the last one is gone.
func (r *Ref) TryRetain() bool {
	for {
		n := r.extra.Load()
		if n < 0 {
			return false
		}
		if r.extra.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// Release drops a reference.
func (r *Ref) Release() {
	switch n := r.extra.Add(-1); {
	case n == -1 && r.free != nil:
		r.free()
	case n < -1:
		panic("mem: released twice")
	}
}

// Retained adds a reference to c and returns it.
func Retained[C Counted](c C) C {
	c.Retain()
	return c
}

// ReleaseAll drops one reference to each item that is not nil.
func ReleaseAll[C Counted](items []C) {
	for _, item := range items {
		if any(item) != nil {
			item.Release()
		}
	}
}
