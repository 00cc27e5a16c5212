package snappy

import (
	"math"

	"golang.org/x/sys/cpu"
)

var vectorized = cpu.X86.HasAVX

const (
	// window is the bytes of a register. A copy from no further back is a shuffle of the last bytes written.
	window = 16
	// margin is more than an element reads or writes.
	margin = 80
)

type tables struct {
	// By tag: a copy's distance less one is the next two bytes, masked, plus the bias.
	mask, bias, size [256]int64
	// repeat is by that distance; its last row gives zeros.
	repeat [window + 1][window]int8
	// By size: the shuffles that move the window's old bytes down, and the new ones up.
	down, up [window + 1][window]int8
	zeros    [margin]byte
}

var usual = func() (t tables) {
	for tag := range int64(256) {
		switch t.size[tag] = tag>>2 + 1; {
		case tag&3 == literal && t.size[tag] <= 60:
			t.bias[tag] = window
		case tag&3 == copy1:
			t.mask[tag], t.bias[tag], t.size[tag] = 0xFF, tag>>5<<8-1, tag>>2&7+4
		case tag&3 == copy2:
			t.mask[tag], t.bias[tag] = 0xFFFF, -1
		default:
			t.bias[tag] = math.MaxInt64
		}
	}
	for n := range int8(window + 1) {
		for i := range int8(window) { // a negative index gives zero
			t.repeat[n][i], t.down[n][i], t.up[n][i] = window-1-n+i%(n+1), i+n, i+n-window
			if n == window {
				t.repeat[n][i] = -1
			}
			if i+n >= window {
				t.down[n][i] = -1
			}
		}
	}
	return t
}()

// decodeUsual takes elements until one is long, damaged or near an end. It leaves at least one byte of src.
func decodeUsual(dst, src []byte, in, out int) (int, int) {
	if out <= window || out >= len(dst)-margin || in >= len(src)-margin {
		return in, out
	}
	return decodeShort(&usual, &dst[0], &src[0], in, out, len(src)-margin, len(dst)-margin)
}

// decodeShort is assembly because the compiler will not choose the address of a load without a branch.
//
//go:noescape
func decodeShort(t *tables, dst, src *byte, in, out, inLimit, outLimit int) (nextIn, nextOut int)
