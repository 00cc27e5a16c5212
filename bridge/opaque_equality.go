package main

// #include "bridge.h"
import "C"

import (
	"encoding/binary"
	"runtime"
	"slices"
	"unsafe"
	"weak"

	"deephavengo/engine/exec"
)

// Match implements vec.Matcher: it gives each opaque among the cells the first of those that equal it.
func (*opaque) Match(ctx *exec.Context, cells []any) error {
	unmatched := func(cell any) bool { o, ok := cell.(*opaque); return ok && o.first.Load() == nil }
	if !slices.ContainsFunc(cells, unmatched) {
		return nil
	}
	return withGIL(ctx, func() error {
		for _, cell := range cells {
			if unmatched(cell) {
				if err := cell.(*opaque).findFirst(); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// findFirst needs the GIL. An object without a hash equals only itself.
func (o *opaque) findFirst() error {
	if o.named != nil {
		return o.shareFirst()
	}
	defer runtime.KeepAlive(o)
	hash := int(C.PyObject_Hash(o.object))
	if hash == -1 {
		if C.PyErr_ExceptionMatches(C.PyExc_TypeError) == 0 {
			return takeException()
		}
		C.PyErr_Clear()
		o.first.CompareAndSwap(nil, o)
		return nil
	}
	// Comparing may run Python code, and so let another thread add a candidate. Holding them keeps their places.
	for seen := []*opaque(nil); ; {
		candidates := o.candidates(hash, len(seen))
		for _, candidate := range candidates[len(seen):] {
			equal := C.PyObject_RichCompareBool(candidate.object, o.object, C.Py_EQ)
			if equal < 0 {
				return takeException()
			} else if equal == 1 {
				o.first.CompareAndSwap(nil, candidate)
				break
			}
		}
		runtime.KeepAlive(seen)
		if seen = candidates; o.first.Load() != nil {
			runtime.KeepAlive(candidates)
			return nil
		}
	}
}

// shareFirst gives an object that a formula names the first of its own opaque.
func (o *opaque) shareFirst() error {
	named := o.reference()
	defer decref(named)
	own, err := hold(named)
	if err == nil && own.first.Load() == nil {
		err = own.findFirst()
	}
	if err == nil {
		o.first.Store(own.first.Load())
	}
	return err
}

// candidates returns the firsts that have a hash. If there are only those that o was compared with, it becomes one.
func (o *opaque) candidates(hash, compared int) (firsts []*opaque) {
	held.Lock()
	defer held.Unlock()
	for _, pointer := range held.firsts[hash] {
		if first := pointer.Value(); first != nil {
			firsts = append(firsts, first)
		}
	}
	if len(firsts) == compared && o.first.CompareAndSwap(nil, o) {
		held.firsts[hash] = append(held.firsts[hash], held.objects[o.object].cell)
	}
	return firsts
}

// forgetCollectedFirsts needs held's lock.
func forgetCollectedFirsts() {
	for hash, firsts := range held.firsts {
		if firsts = slices.DeleteFunc(firsts, func(p weak.Pointer[opaque]) bool { return p.Value() == nil }); len(firsts) > 0 {
			held.firsts[hash] = firsts
		} else {
			delete(held.firsts, hash)
		}
	}
}

// AppendKey implements keys.Keyer.
func (o *opaque) AppendKey(bytes []byte) ([]byte, error) {
	if o.first.Load() == nil {
		if err := o.Match(nil, []any{o}); err != nil {
			return bytes, err
		}
	}
	return binary.LittleEndian.AppendUint64(bytes, uint64(uintptr(unsafe.Pointer(o.first.Load())))), nil
}

// CompareTo implements vec.Ordered. Unequal objects have no order.
func (o *opaque) CompareTo(other any) (order int, ok bool) {
	peer, ok := other.(*opaque)
	return 0, ok && (o == peer || o.Match(nil, []any{o, peer}) == nil && o.first.Load() == peer.first.Load())
}
