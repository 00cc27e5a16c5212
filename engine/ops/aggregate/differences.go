package aggregate

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// differences returns the positions at which two vectors may differ.
func differences(s *vec.Scratch, before, after vec.Vector) []int32 {
	positions := vec.Take[int32](s, after.Len())
	switch kind := after.Type.Kind; {
	case kind == dtype.Text:
		return differing(positions, before.Strings(s), after.Strings(s), func(a, b string) bool {
			return a == b && dtype.IsNullString(a) == dtype.IsNullString(b)
		})
	case kind == dtype.Any:
		return differing(positions, vec.Values[any](before), vec.Values[any](after), identical)
	case kind.Width() == 8:
		return differingBits[int64](positions, before, after)
	case kind.Width() == 4:
		return differingBits[int32](positions, before, after)
	case kind.Width() == 2:
		return differingBits[int16](positions, before, after)
	default:
		return differingBits[int8](positions, before, after)
	}
}

// identical is true of two nulls, and of two views of the same cells.
func identical(a, b any) bool {
	x, isVector := a.(vec.Vector)
	if isVector {
		return b == any(x)
	}
	return a == nil && b == nil
}

func differing[T any](positions []int32, before, after []T, same func(a, b T) bool) []int32 {
	positions = positions[:0]
	for i, value := range after {
		if !same(before[i], value) {
			positions = append(positions, int32(i))
		}
	}
	return positions
}

func differingBits[T int8 | int16 | int32 | int64](positions []int32, before, after vec.Vector) []int32 {
	n, old := 0, vec.Values[T](before)
	for i, value := range vec.Values[T](after) {
		positions[n] = int32(i)
		if value != old[i] {
			n++
		}
	}
	return positions[:n]
}
