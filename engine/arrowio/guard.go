package arrowio

import (
	"errors"
	"fmt"
	"math/bits"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
)

// Guarded makes a call into the Arrow library, and blames the input for its error or panic.
func Guarded(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the data is damaged or of an unsupported kind (%v)", cause)
			if failure, isError := cause.(error); isError && errors.Is(failure, fault.ErrMemory) {
				err = failure
			}
		}
		if err != nil && !errors.Is(err, fault.ErrMemory) && !errors.Is(err, fault.ErrCancelled) && !errors.Is(err, fault.ErrInput) {
			err = fault.Input("%w", err)
		}
	}()
	return call()
}

// Allocator refuses sizes past the memory limit, such as a damaged file asks for. The library's interface leaves it
// only a panic to say so, which Guarded receives.
type Allocator struct{}

// spare has freed buffers by the logarithm of their size. Go's heap is small here, so without them a collection
// would start for every few pages of a file.
var spare [25]sync.Pool

const fewestSpareBytes = 32 << 10

// Allocate implements memory.Allocator.
func (Allocator) Allocate(size int) []byte {
	if err := mem.Check(size, 1); err != nil {
		panic(err)
	}
	class := bits.Len(uint(size - 1))
	if size < fewestSpareBytes || class >= len(spare) {
		return memory.DefaultAllocator.Allocate(size)
	}
	if start, found := spare[class].Get().(*byte); found {
		buffer := unsafe.Slice(start, 1<<class)[:size]
		clear(buffer)
		return buffer
	}
	return make([]byte, size, 1<<class)
}

// Reallocate implements memory.Allocator. Others may still read the old buffer, so it is left to the collector.
func (a Allocator) Reallocate(size int, old []byte) []byte {
	if size <= len(old) {
		return old[:size]
	}
	if size <= cap(old) {
		clear(old[len(old):size])
		return old[:size]
	}
	grown := a.Allocate(size)
	copy(grown, old)
	return grown
}

// Free implements memory.Allocator.
func (Allocator) Free(buffer []byte) {
	if class := bits.Len(uint(cap(buffer) - 1)); cap(buffer) >= fewestSpareBytes && class < len(spare) && cap(buffer) == 1<<class {
		spare[class].Put(unsafe.SliceData(buffer))
	}
}
