//go:build !linux

package mem

import "math"

func adviseHugePages([]byte) {}

func available() int { return math.MaxInt }
