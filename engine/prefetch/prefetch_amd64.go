package prefetch

import "unsafe"

// Go has no way to say PREFETCH, so these are in assembly.

//go:noescape
func atInts(start unsafe.Pointer, n, width int, indices []int32, base int64)

//go:noescape
func atLongs(start unsafe.Pointer, n, width int, indices []int64, base int64)
