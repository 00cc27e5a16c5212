package main

// #include "values.h"
import "C"

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"deephavengo/engine/mem"
)

// The collector rests this long after a pass, and restPerWork times as long as the pass took.
const (
	shortestRest = 50 * time.Millisecond
	restPerWork  = 20
)

// opaque is a Python object that the engine holds, in a cell or in a formula. There is one per object, and one
// more for each time that a formula names it.
type opaque struct {
	object object // nil if named is set
	// named is the object's own opaque, until it turns out that the formula only calls it or passes it to a call. The GIL
	// guards it.
	named interface{ reference() object }
	// first is the same for all equal objects, and one of them. It is nil until the object is compared or is a key.
	first atomic.Pointer[opaque]
	// Making a weak pointer walks those of the same span, so larger objects, with fewer in a span, are faster.
	_ [32]byte
}

type holding struct {
	cell  weak.Pointer[opaque]
	bytes int64
}

// held owns a reference to each object that has or had an opaque. Go does not see Python's memory, so it would
// collect too late by itself: a collector runs Go's whenever objects come or may have gone.
var held struct {
	sync.Mutex
	objects map[object]holding
	firsts  map[int][]weak.Pointer[opaque] // by hash, one of each set of equal objects
	count   atomic.Int64
	bytes   atomic.Int64 // as dh_owned_size has them
}

var startCollector = sync.OnceFunc(func() {
	held.objects, held.firsts = map[object]holding{}, map[int][]weak.Pointer[opaque]{}
	go func() {
		for range mem.Orphaned() {
			if held.count.Load() == 0 {
				continue
			}
			time.Sleep(shortestRest)
			start := time.Now()
			collectObjects()
			rest(restPerWork*time.Since(start) - shortestRest)
		}
	}()
})

// rest ends early if the process grows by an eighth.
func rest(duration time.Duration) {
	end, resident := time.Now().Add(duration), mem.Resident()
	for time.Now().Before(end) && mem.Resident() <= resident+resident/8 {
		time.Sleep(min(shortestRest, time.Until(end)))
	}
}

// hold returns the opaque of an object. It needs the GIL.
func hold(o object) (*opaque, error) {
	startCollector()
	size := int64(C.dh_owned_size(o))
	if err := makeRoomForObjects(size); err != nil {
		return nil, err
	}
	held.Lock()
	defer held.Unlock()
	entry, known := held.objects[o]
	if cell := entry.cell.Value(); cell != nil {
		return cell, nil
	}
	if !known {
		incref(o)
		held.count.Add(1)
	}
	cell := &opaque{object: o}
	held.objects[o] = holding{weak.Make(cell), size}
	held.bytes.Add(size - entry.bytes)
	mem.Orphan()
	return cell, nil
}

// makeRoomForObjects refuses further bytes of Python objects that would pass the memory limit. It needs the GIL.
func makeRoomForObjects(bytes int64) error {
	if mem.Check(int(held.bytes.Load()+bytes), 1) == nil {
		return nil
	}
	_ = withoutGIL(func() error { collectObjects(); return nil })
	dropPending()
	return mem.Check(int(held.bytes.Load()+bytes), 1)
}

// collectObjects gives up the objects that nothing in Go refers to.
func collectObjects() {
	runtime.GC()
	held.Lock()
	defer held.Unlock()
	for o, entry := range held.objects {
		if entry.cell.Value() == nil {
			delete(held.objects, o)
			held.count.Add(-1)
			held.bytes.Add(-entry.bytes)
			decrefLater(o)
		}
	}
	forgetCollectedFirsts()
}

// reference returns a new reference to the object. It needs the GIL.
func (o *opaque) reference() object {
	if o.named != nil {
		return o.named.reference()
	}
	defer runtime.KeepAlive(o)
	return incref(o.object)
}

// moveTo makes an object that a formula names one of its callbacks. It needs the GIL.
func (o *opaque) moveTo(all *callbacks) error {
	own, unmoved := o.named.(*opaque)
	if !unmoved {
		return nil
	}
	defer runtime.KeepAlive(own)
	moved, err := all.add(own.object)
	if err == nil {
		o.named = moved
	}
	return err
}

// String is Python's str.
func (o *opaque) String() (text string) {
	_ = withGIL(nil, func() error { // fails only at exit
		shown := o.reference()
		text = display(shown)
		return discard(shown, nil)
	})
	return text
}
