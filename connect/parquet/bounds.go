package parquet

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
)

// longestBound keeps long strings out of the footer.
const longestBound = 256

// widen extends a lowest and a highest value, or nil, to all values but NaN.
func widen[T cmp.Ordered](bounds, values []T) []T {
	if bounds == nil {
		first := slices.IndexFunc(values, func(value T) bool { return value <= value }) //nolint:gocritic // not NaN
		if first < 0 {
			return nil
		}
		bounds = []T{values[first], values[first]}
	}
	lowest, highest := bounds[0], bounds[1]
	for _, value := range values {
		if value < lowest {
			lowest = value
		}
		if value > highest {
			highest = value
		}
	}
	return append(bounds[:0], lowest, highest)
}

// widenStrings compares in full only those whose first bytes do not lie between the bounds'.
func widenStrings(bounds, texts []string) []string {
	bounds = widen(bounds, texts[:min(1, len(texts))])
	lowest, highest := uint64(math.MaxUint64), uint64(0)
	for i, text := range texts {
		if head := headOf(text); head <= lowest || head >= highest {
			bounds = widen(bounds, texts[i:i+1])
			lowest, highest = headOf(bounds[0]), headOf(bounds[1])
		}
	}
	return bounds
}

// headOf gives the first eight bytes, padded with zeros, as a number.
func headOf(text string) (head uint64) {
	if len(text) >= 8 {
		return bits.ReverseBytes64(binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(text), 8)))
	}
	for i := range len(text) {
		head |= uint64(text[i]) << (56 - 8*i)
	}
	return head
}

func boundNumbers[T int32 | int64 | float32 | float64](p *pageEncoder, bounds []T) {
	if bounds == nil {
		return
	}
	if bounds[0] == 0 { // the format asks that bounds of zero take in both of its signs
		bounds[0] = T(math.Copysign(0, -1))
	}
	if bounds[1] == 0 {
		bounds[1] = 0
	}
	p.statistics.SetMin(arrow.GetBytes(bounds[:1])).SetMax(arrow.GetBytes(bounds[1:]))
}

func (p *pageEncoder) boundStrings(bounds []string) {
	if bounds != nil {
		p.statistics.SetMin([]byte(bounds[0])).SetMax([]byte(bounds[1]))
	}
}
