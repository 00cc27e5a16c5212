package arrowio

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
)

// Guarded makes a call into the Arrow library, and blames the input for its error or panic.
func Guarded(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
			if failure, isError := cause.(error); isError {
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

// Allocate implements memory.Allocator.
func (a Allocator) Allocate(size int) []byte { return a.Reallocate(size, nil) }

// Reallocate implements memory.Allocator.
func (Allocator) Reallocate(size int, old []byte) []byte {
	if err := mem.Check(size, 1); err != nil {
		panic(err)
	}
	return memory.DefaultAllocator.Reallocate(size, old)
}

// Free implements memory.Allocator.
func (Allocator) Free([]byte) {}
