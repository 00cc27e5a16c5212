//go:build !amd64

package snappy

const vectorized = false

func decodeUsual(_, _ []byte, in, out int) (int, int) { return in, out }
