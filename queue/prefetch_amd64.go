package queue

// prefetchForWrite asks for cache lines that another core may hold. Any address will do.
func prefetchForWrite(address, size uintptr)
