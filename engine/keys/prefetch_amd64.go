package keys

// prefetch starts to load the home bucket of each tag. Go has no way to say so, and a plain load would stall the work
// that should overlap with it.
//
//go:noescape
func prefetch(buckets []bucket, tags []uint32)
