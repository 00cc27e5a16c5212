package kernel

import (
	"math/rand/v2"
	"testing"
)

func TestUnpack(t *testing.T) {
	random, packed := rand.New(rand.NewPCG(1, 2)), make([]byte, 401)
	for i := range packed {
		packed[i] = byte(random.Uint32())
	}
	for width := 1; width <= 32; width++ {
		for first := range 9 {
			values := make([]int32, (8*len(packed)-first)/width)
			Unpack(values, packed, first, width)
			for i, got := range values {
				want := int32(0)
				for b := range min(width, 31) {
					at := first + i*width + b
					want |= int32(packed[at/8]>>(at%8)&1) << b
				}
				if got != want {
					t.Fatalf("value %d of %d bits from bit %d is %d, want %d", i, width, first, got, want)
				}
			}
		}
	}
}
