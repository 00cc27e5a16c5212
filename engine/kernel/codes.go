package kernel

import (
	"math"

	"deephavengo/engine/dtype"
)

// NaNCode is the code of every NaN.
const NaNCode = math.MaxInt64

const infinityBits = 0x7FF << 52

// DoubleCodes gives each double a long that orders as it does, or the other way if descending. Either way null is the
// null long, which is lowest, and NaN is highest. -0.0 is just below 0.0.
func DoubleCodes(codes []int64, values []float64, descending bool) {
	values = prefix(values, len(codes))
	from := 0
	if useAVX2 {
		from = doubleCodesAVX2(address(codes), address(values), len(codes), flipIf(descending))
	}
	for i := from; i < len(codes); i++ {
		switch bits := int64(math.Float64bits(values[i])); {
		case values[i] == dtype.NullDouble:
			codes[i] = dtype.NullLong
		case bits&math.MaxInt64 > infinityBits:
			codes[i] = NaNCode
		default:
			codes[i] = bits ^ bits>>63&math.MaxInt64 ^ flipIf(descending)
		}
	}
}

// DoublesOf undoes DoubleCodes.
func DoublesOf(values []float64, codes []int64, descending bool) {
	for i, code := range prefix(codes, len(values)) {
		switch bits := code ^ flipIf(descending); code {
		case dtype.NullLong:
			values[i] = dtype.NullDouble
		case NaNCode:
			values[i] = math.NaN()
		default:
			values[i] = math.Float64frombits(uint64(bits ^ bits>>63&math.MaxInt64))
		}
	}
}

func flipIf(descending bool) int64 {
	if descending {
		return -1
	}
	return 0
}
