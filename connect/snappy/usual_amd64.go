package snappy

import (
	"math"

	"golang.org/x/sys/cpu"
)

var vectorized = cpu.X86.HasAVX && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

const (
	// window is the bytes of a register. A copy from no further back is a shuffle of the last bytes written.
	window = 16
	// longestShort is the size of the longest literal that its tag alone describes.
	longestShort = 60 //nolint:unused // the assembly uses it
	// margin is more than a literal and a copy read or write.
	margin = 128
)

type tables struct {
	// By tag: a copy's distance less one is the next two bytes, masked, plus the bias.
	mask, bias, copySize, literalSize [256]int64
	// shift is by that distance and by size. It moves the window past a copy, and is negative for bytes that come from
	// memory, as they do in its last row.
	shift [window + 1][2 * window][window]int8
}

var usual = func() (t tables) {
	for tag := range int64(256) {
		switch t.copySize[tag], t.bias[tag] = tag>>2+1, math.MaxInt64; tag & 3 {
		case literal:
			t.literalSize[tag] = tag>>2 + 1
		case copy1:
			t.mask[tag], t.bias[tag], t.copySize[tag] = 0xFF, tag>>5<<8-1, tag>>2&7+4
		case copy2:
			t.mask[tag], t.bias[tag] = 0xFFFF, -1
		}
	}
	for row := range int8(window + 1) {
		for size := range int8(window + 1) {
			for i := range int8(window) {
				from := i + size
				if from >= window && row == window {
					from = -1
				} else if from >= window {
					from = window - 1 - row + (from-window)%(row+1)
				}
				t.shift[row][size][i] = from
			}
		}
	}
	return t
}()

// decodeUsual takes elements until one is long, damaged or near an end. It leaves at least one byte of src.
func decodeUsual(dst, src []byte, in, out int) (int, int) {
	if min(in, out) < window || out >= len(dst)-margin || in >= len(src)-margin {
		return in, out
	}
	in, start := decodePairs(&usual, &dst[0], &src[0], in, out-window, len(src)-margin, len(dst)-margin-window)
	return in, start + window
}

// decodePairs takes a literal, if one is next, and then a copy, over and over. start is the position of the window in dst.
// It is assembly because the compiler will not choose the address of a load without a branch.
//
//go:noescape
func decodePairs(t *tables, dst, src *byte, in, start, inLimit, startLimit int) (nextIn, nextStart int)
