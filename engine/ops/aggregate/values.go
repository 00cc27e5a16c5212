package aggregate

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/kernel"
	"deephavengo/engine/rowset"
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
	library.CastInto(vec.Of(t, wide), promoted(s, v)) // each of the two steps has a vector loop
	return wide
}

// promoted turns integers of fewer than 32 bits into ints.
func promoted(s *vec.Scratch, v vec.Vector) vec.Vector {
	if v.Kind().Width() >= 4 {
		return v
	}
	ints := s.New(dtype.Int, v.Len())
	library.CastInto(ints, v)
	ints.NoNulls = v.NoNulls
	return ints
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

// sorted returns the values of a vector of an ordered type in order, null first.
func sorted(s *vec.Scratch, v vec.Vector) vec.Vector {
	if v.Len() > s.Ctx.ChunkRows {
		return sortedMany(s, v)
	}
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

// sortedMany can be interrupted, and uses the workers that are idle.
func sortedMany(s *vec.Scratch, v vec.Vector) vec.Vector {
	stored, err := column.FromVector(s.Ctx, v)
	if s.Fail(err); err != nil {
		return v
	}
	s.Hold(stored)
	rows, err := sorting.Sort(s.Ctx, []sorting.Key{{Column: stored}}, rowset.Run(0, v.Len()))
	if s.Fail(err); err != nil {
		return v
	}
	defer rows.Free()
	columns, err := column.Pack(s.Ctx, []column.Column{stored}, rowset.List(rows.Values), column.Current)
	if s.Fail(err); err != nil {
		return v
	}
	s.Hold(columns[0])
	return columns[0].(*column.Packed).Vector().Flat(s)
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
