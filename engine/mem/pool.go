package mem

import (
	"math/bits"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"deephavengo/engine/fault"
	"deephavengo/engine/invariants"
)

const (
	hugePage = 2 << 20
	// keepFor is how long a freed mapping waits for reuse. Faulting in a fresh one costs several times more than
	// filling it.
	keepFor = time.Second
	poison  = 0xDB
)

type block struct {
	start unsafe.Pointer
	size  int
}

type idleBlock struct {
	block
	since time.Time
}

var pool struct {
	sync.Mutex
	bySize   map[int][]idleBlock // oldest first
	bytes    int
	sweeping bool
}

// sizeClass rounds up to a power of two below a huge page, and above it to within an eighth.
func sizeClass(size int) int {
	if size <= hugePage {
		return 1 << bits.Len(uint(size-1))
	}
	step := max(hugePage, 1<<(bits.Len(uint(size))-4))
	return (size + step - 1) &^ (step - 1)
}

func allocate(size int) (block, error) {
	size = sizeClass(max(size, unix.Getpagesize()))
	if err := charge(size); err != nil {
		return block{}, err
	}
	if b, ok := reuse(size); ok {
		return b, nil
	}
	fresh := takeHugePage
	if size >= hugePage {
		fresh = func() (unsafe.Pointer, error) { return mapHugePages(size) }
	}
	start, err := fresh()
	if err != nil {
		uncharge(size)
		return block{}, err
	}
	for offset := hugePage - size; offset > 0; offset -= size {
		keep(block{unsafe.Add(start, offset), size})
	}
	return block{start, size}, nil
}

func mapHugePages(size int) (unsafe.Pointer, error) {
	if err := makeRoom(size); err != nil {
		return nil, err
	}
	raw, err := unix.MmapPtr(-1, 0, nil, uintptr(size+hugePage), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, fault.Memory("the system refused %s of memory: %w", describe(float64(size)), err)
	}
	lead := int(-uintptr(raw) & (hugePage - 1))
	start := unsafe.Add(raw, lead)
	unmap(block{raw, lead})
	unmap(block{unsafe.Add(start, size), hugePage - lead})
	adviseHugePages(unsafe.Slice((*byte)(start), size))
	return start, nil
}

func unmap(b block) {
	if b.size > 0 && unix.MunmapPtr(b.start, uintptr(b.size)) != nil {
		// At the system's limit of mappings a hole cannot be cut, but its pages can still go.
		_ = unix.Madvise(unsafe.Slice((*byte)(b.start), b.size), unix.MADV_DONTNEED)
	}
}

func reuse(size int) (block, bool) {
	pool.Lock()
	defer pool.Unlock()
	idle := pool.bySize[size]
	if len(idle) == 0 {
		return block{}, false
	}
	pool.bySize[size] = idle[:len(idle)-1]
	pool.bytes -= size
	return idle[len(idle)-1].block, true
}

func recycle(b block) {
	if invariants.Enabled {
		Fill(unsafe.Slice((*byte)(b.start), b.size), poison)
	}
	uncharge(b.size)
	keep(b)
}

func keep(b block) {
	pool.Lock()
	defer pool.Unlock()
	if pool.bySize == nil {
		pool.bySize = map[int][]idleBlock{}
	}
	pool.bySize[b.size] = append(pool.bySize[b.size], idleBlock{b, time.Now()})
	pool.bytes += b.size
	if !pool.sweeping {
		pool.sweeping = true
		time.AfterFunc(keepFor, sweep)
	}
}

func sweep() {
	unmapIdle(keepFor)
	pool.Lock()
	defer pool.Unlock()
	if pool.sweeping = pool.bytes > 0; pool.sweeping {
		time.AfterFunc(keepFor/4, sweep)
	}
}

// Trim returns all idle mappings to the system now.
func Trim() { unmapIdle(0) }

func unmapIdle(age time.Duration) {
	var expired []idleBlock
	pool.Lock()
	for size, idle := range pool.bySize {
		n := 0
		for n < len(idle) && time.Since(idle[n].since) >= age {
			n++
		}
		expired = append(expired, idle[:n]...)
		pool.bySize[size] = idle[n:]
		pool.bytes -= n * size
	}
	pool.Unlock()
	for _, b := range expired {
		unmap(b.block)
	}
}

// Idle is the number of freed bytes that wait for reuse.
func Idle() int {
	pool.Lock()
	defer pool.Unlock()
	return pool.bytes
}
