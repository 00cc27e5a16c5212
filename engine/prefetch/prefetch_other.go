//go:build !amd64

package prefetch

import (
	"runtime"
	"unsafe"
)

func atInts(start unsafe.Pointer, n, width int, indices []int32, base int64) {
	load(start, n, width, indices, base)
}

func atLongs(start unsafe.Pointer, n, width int, indices []int64, base int64) {
	load(start, n, width, indices, base)
}

// load reads a byte of each value, in a loop short enough for many misses to overlap.
func load[I int32 | int64](start unsafe.Pointer, n, width int, indices []I, base int64) {
	var sum byte
	for _, index := range indices {
		if at := uint(int64(index) - base); at < uint(n) {
			sum += *(*byte)(unsafe.Add(start, int(at)*width))
		}
	}
	runtime.KeepAlive(sum)
}
