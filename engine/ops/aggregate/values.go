package aggregate

import (
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/kernel"
	"deephavengo/engine/sorting"
	"deephavengo/engine/vec"
)

// A code is a long that orders as its value does. It stands for a value of a fixed kind exactly, and for a string or
// an object only roughly: equal codes then leave the order open.
const (
	nullCode = dtype.NullLong
	nanCode  = kernel.NaNCode
)

func isOrdered(t *dtype.Type) bool {
	return t.Kind != dtype.Any || t == dtype.BigDecimal || t == dtype.BigInteger || t == dtype.ZonedDateTime
}

// widen returns the values of a vector of a fixed kind as longs or doubles, with nulls kept.
func widen[T int64 | float64](s *vec.Scratch, v vec.Vector) []T {
	t := dtype.Double
	if _, isLong := any(T(0)).(int64); isLong {
		t = dtype.Long
	}
	if v.Kind() == t.Kind {
		return vec.Values[T](v)
	}
	wide := vec.Take[T](s, v.Len())
	library.CastInto(vec.Of(t, wide), v)
	return wide
}

// narrow undoes widen.
func narrow[T int64 | float64](s *vec.Scratch, t *dtype.Type, wide []T) vec.Vector {
	if t.Kind.Width() == 8 {
		return vec.Of(t, wide)
	}
	v := s.New(t, len(wide))
	library.NarrowInto(v, wide)
	return v
}

// encode returns the codes of v, which must not be written to. If descending they order the other way, except that
// null is still lowest and NaN highest.
func encode(s *vec.Scratch, v vec.Vector, descending bool) []int64 {
	var codes []int64
	switch {
	case v.Type.IsFloating():
		codes = vec.Take[int64](s, v.Len())
		kernel.DoubleCodes(codes, widen[float64](s, v), descending)
		return codes
	case v.Type.Kind.Fixed():
		codes = widen[int64](s, v)
	default:
		codes = encodeObjects(s, v)
	}
	if descending {
		codes = negated(s, codes)
	}
	return codes
}

func negated(s *vec.Scratch, codes []int64) []int64 {
	opposite := vec.Take[int64](s, len(codes))
	kernel.Neg(opposite, codes, false) // null is its own opposite
	return opposite
}

func encodeObjects(s *vec.Scratch, v vec.Vector) []int64 {
	codes := vec.Take[int64](s, v.Len())
	if v.Type.Kind == dtype.Any {
		for i, value := range vec.Values[any](v) {
			if codes[i] = 0; value == nil {
				codes[i] = nullCode
			}
		}
		return codes
	}
	sorting.Codes(s, vec.Values[uint64](vec.Of(dtype.Long, codes)), v)
	kernel.Arith(kernel.Xor, codes, codes, []int64{nullCode}, false)
	return codes
}

// decode undoes encode for a fixed kind.
func decode(s *vec.Scratch, t *dtype.Type, codes []int64, descending bool) vec.Vector {
	if !t.IsFloating() {
		if descending {
			codes = negated(s, codes)
		}
		return narrow(s, t, codes)
	}
	values := vec.Take[float64](s, len(codes))
	kernel.DoublesOf(values, codes, descending)
	return narrow(s, t, values)
}

// compareBoxed orders two strings or objects of an ordered type, in the form of Vector.Get.
func compareBoxed(a, b any) int {
	order, _ := vec.CompareObjects(a, b)
	return order
}

// compareAt is compareBoxed for a value of a vector without codes, which it does not box.
func compareAt(v vec.Vector, i int, held any) int {
	if v.Type.Kind == dtype.Text {
		return dtype.CompareStrings(vec.Values[string](v)[i], held.(string))
	}
	return compareBoxed(vec.Values[any](v)[i], held)
}

// sorted returns the values of a vector of an ordered type in order, null first.
func sorted(s *vec.Scratch, v vec.Vector) vec.Vector {
	values := s.New(v.Type, v.Len())
	switch vec.Copy(values, v); v.Type.Kind {
	case dtype.Text:
		slices.SortFunc(vec.Values[string](values), dtype.CompareStrings)
	case dtype.Any:
		slices.SortStableFunc(vec.Values[any](values), compareBoxed)
	default:
		codes := encode(s, values, false)
		slices.Sort(codes)
		return decode(s, v.Type, codes, false)
	}
	return values
}

// sortCodes is encode for putting rows in order, where the two zeros tie.
func sortCodes(s *vec.Scratch, v vec.Vector) []int64 {
	codes := encode(s, v, false)
	if v.Type.IsFloating() {
		const negativeZero = -1
		for i, code := range codes {
			if code == negativeZero {
				codes[i] = 0
			}
		}
	}
	return codes
}
