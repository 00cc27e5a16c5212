package main

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// dropWithin is how long a dropped reference waits for a call from Python before a Go thread takes the GIL for it.
const dropWithin = 20 * time.Millisecond

// kept is a reference to a Python object that Go may hold anywhere. It ends with release, or else when Go collects it.
type kept struct {
	object   object
	cleanup  runtime.Cleanup
	released atomic.Bool
}

// keep adds a reference to o. It needs the GIL.
func keep(o object) *kept {
	k := &kept{object: incref(o)}
	k.cleanup = runtime.AddCleanup(k, decrefLater, o)
	return k
}

// reference returns a new reference to the object. It needs the GIL.
func (k *kept) reference() object {
	defer runtime.KeepAlive(k)
	return incref(k.object)
}

// release needs no GIL, and never blocks.
func (k *kept) release() {
	if !k.released.Swap(true) {
		k.cleanup.Stop()
		decrefLater(k.object)
	}
}

var pending struct {
	sync.Mutex
	objects []object
}

// decrefLater drops a reference from any goroutine, under any lock.
func decrefLater(o object) {
	pending.Lock()
	defer pending.Unlock()
	if pending.objects = append(pending.objects, o); len(pending.objects) == 1 {
		time.AfterFunc(dropWithin, func() {
			pending.Lock()
			waiting := len(pending.objects) > 0
			pending.Unlock()
			if waiting {
				_ = withGIL(nil, func() error { dropPending(); return nil }) // fails only at exit
			}
		})
	}
}

// dropPending needs the GIL, and may run any Python code.
func dropPending() {
	pending.Lock()
	objects := pending.objects
	pending.objects = nil
	pending.Unlock()
	for _, o := range objects {
		decref(o)
	}
}
