package main

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

// Large Python objects come from malloc, which keeps freed pages that lie below one in use.
static void trim_malloc(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
*/
import "C"

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
)

func init() {
	register("memory_stats", func(*call) (any, error) {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(heap)
		return tuple{
			mem.InUse(), mem.Idle(), int64(heap[0].Value.Uint64()), held.count.Load(), held.bytes.Load(), mem.Resident(), mem.Limit(),
			len(handles), int64(runtime.NumGoroutine()),
		}, nil
	})
	register("garbage_collect", func(c *call) (any, error) {
		return nil, c.run(func(*exec.Context) error {
			collectObjects()
			debug.FreeOSMemory()
			mem.Trim()
			C.trim_malloc()
			return nil
		})
	})
	register("set_memory_limit", func(c *call) (any, error) {
		if limit := c.integer(0); c.err == nil {
			mem.SetLimit(limit)
		}
		return nil, nil
	})
}
