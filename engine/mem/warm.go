package mem

import (
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// streak is how many fresh huge pages, each soon after the last, show that tables are growing steadily.
	streak = 4
	// warmPages is how many are then kept ready. Clearing one costs the system more than a tick that fills it.
	warmPages = 8
)

var warmer struct {
	sync.Mutex
	last    time.Time
	taken   int
	running bool
}

// takeHugePage returns a page to cut small blocks from. While many are taken, another thread has the system clear
// the next ones. Those that go unused expire like any idle block.
func takeHugePage() (unsafe.Pointer, error) {
	warmer.Lock()
	if time.Since(warmer.last) > keepFor {
		warmer.taken = 0
	}
	warmer.last = time.Now()
	if warmer.taken++; warmer.taken >= streak && !warmer.running {
		warmer.running = true
		go warm()
	}
	warmer.Unlock()
	if b, ok := reuse(hugePage); ok {
		return b.start, nil
	}
	return mapHugePages(hugePage)
}

func warm() {
	for made := 0; made < 8*warmPages && idleHugePages() < warmPages && InUse()+int64(Idle())+hugePage < Limit(); made++ {
		start, err := mapHugePages(hugePage)
		if err != nil {
			break
		}
		for offset := 0; offset < hugePage; offset += unix.Getpagesize() {
			*(*byte)(unsafe.Add(start, offset)) = 0
		}
		keep(block{start, hugePage})
	}
	warmer.Lock()
	defer warmer.Unlock()
	warmer.running = false
}

func idleHugePages() int {
	pool.Lock()
	defer pool.Unlock()
	return len(pool.bySize[hugePage])
}
