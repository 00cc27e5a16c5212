//go:build !linux

package mem

import "math"

func adviseHugePages([]byte) {}

func available() int { return math.MaxInt }

// Resident is 0, for unknown.
func Resident() int64 { return 0 }
