package mem

import (
	"bytes"
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// adviseHugePages is only a hint: the mapping works where huge pages are off.
func adviseHugePages(mapping []byte) { _ = unix.Madvise(mapping, unix.MADV_HUGEPAGE) }

// available is the kernel's estimate of the bytes that can still be used, swap included.
func available() int {
	info, _ := os.ReadFile("/proc/meminfo")
	total := 0
	for _, field := range []string{"MemAvailable:", "SwapFree:"} {
		_, rest, _ := bytes.Cut(info, []byte(field))
		var kilobytes int
		if _, err := fmt.Sscan(string(rest), &kilobytes); err != nil {
			return math.MaxInt
		}
		total += kilobytes << 10
	}
	return total
}

// Resident is the number of bytes that the process has in physical memory, or 0 if that is unknown.
func Resident() int64 {
	var mapped, resident int64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &mapped, &resident)
	return resident * int64(unix.Getpagesize())
}
