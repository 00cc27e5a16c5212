//go:build !amd64

package queue

func prefetchForWrite(_, _ uintptr) {}
