package mem

import (
	"fmt"
	"math"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"deephavengo/engine/fault"
)

var inUse, chosenLimit atomic.Int64

// defaultLimit leaves a fifth of the machine, or of the cgroup, to Python and to Go's heap.
var defaultLimit = sync.OnceValue(func() int64 {
	limit := uint64(math.MaxInt64)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if size, err := provider(); err == nil {
			limit = min(limit, size)
		}
	}
	return int64(limit / 5 * 4)
})

// InUse is the number of bytes in arrays that are not yet freed. Small arrays count only in an invariants build.
func InUse() int64 { return inUse.Load() }

// Limit is the most that InUse may reach.
func Limit() int64 {
	if limit := chosenLimit.Load(); limit > 0 {
		return limit
	}
	return defaultLimit()
}

// SetLimit sets the limit in bytes; 0 restores the default.
func SetLimit(bytes int64) { chosenLimit.Store(bytes) }

// Check refuses count values of width bytes that would not fit. Call it before a large allocation on Go's heap,
// where running out is fatal.
func Check(count, width int) error {
	switch size := float64(count) * float64(width); {
	case size < offHeapBytes:
		return nil
	case size > float64(Limit()-InUse()):
		return refuse(size)
	default:
		return checkHeap(int64(size))
	}
}

// CheckHeap fails if Go's heap has outgrown the limit. Call it while storing values that live there, such as arrays.
func CheckHeap() error { return checkHeap(0) }

// heapAllowance is the part of Go's heap that does not count, since the engine's own structures need it.
const heapAllowance = 64 << 20

func checkHeap(size int64) error {
	const mostCollections = 2 // a sync.Pool gives up its buffers in the second
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for collections := 0; ; collections++ {
		metrics.Read(sample)
		heap := int64(sample[0].Value.Uint64())
		if heap <= heapAllowance || InUse()+heap-heapAllowance+size <= Limit() {
			return nil
		}
		if collections == mostCollections {
			return fault.Memory("cannot allocate more: tables hold %s, their arrays, objects and work in progress take %s, and the limit is %s",
				describe(float64(InUse())), describe(float64(heap+size)), describe(float64(Limit())))
		}
		runtime.GC()
	}
}

func charge(size int) error {
	if inUse.Add(int64(size)) > Limit() {
		uncharge(size)
		return refuse(float64(size))
	}
	return nil
}

func uncharge(size int) { inUse.Add(-int64(size)) }

// makeRoom runs before a new mapping. The system grants more than it has, and kills the process that uses it.
func makeRoom(size int) error {
	const worthAsking = 64 << 20
	if InUse()+int64(Idle()) > Limit() {
		Trim()
	}
	if size < worthAsking || size <= available() {
		return nil
	}
	Trim()
	if free := available(); size > free {
		return fault.Memory("cannot allocate %s: the machine has %s available", describe(float64(size)), describe(float64(free)))
	}
	return nil
}

func refuse(size float64) error {
	return fault.Memory("cannot allocate %s: tables hold %s, and the limit is %s",
		describe(size), describe(float64(InUse())), describe(float64(Limit())))
}

func describe(bytes float64) string {
	if bytes >= 1<<30 {
		return fmt.Sprintf("%.1f GiB", bytes/(1<<30))
	}
	return fmt.Sprintf("%.1f MiB", bytes/(1<<20))
}
