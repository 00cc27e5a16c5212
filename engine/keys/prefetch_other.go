//go:build !amd64

package keys

import "runtime"

// prefetch loads the home bucket of each tag, all at once.
func prefetch(buckets []bucket, tags []uint32) {
	var sum uint64
	for _, tag := range tags {
		sum += buckets[home(tag, len(buckets))][0]
	}
	runtime.KeepAlive(sum)
}
