package arrowio

import (
	"runtime"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// loan is the allocator of one exported buffer. It pins the memory, since small columns live on Go's heap.
type loan struct {
	memory.Allocator
	pinner runtime.Pinner
	end    func()
}

// loans keeps each pinner reachable, because the runtime ends the process when it collects one that is in use.
var loans sync.Map

// lend returns a buffer whose last release calls end.
func lend(bytes []byte, end func()) *memory.Buffer {
	l := &loan{end: end}
	if len(bytes) > 0 {
		l.pinner.Pin(&bytes[0])
	}
	loans.Store(l, nil)
	return memory.NewBufferWithAllocator(bytes, l)
}

// Free implements memory.Allocator.
func (l *loan) Free([]byte) {
	l.pinner.Unpin()
	loans.Delete(l)
	l.end()
}
