package vec

import (
	"cmp"
	"math"
	"math/big"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
)

// Ordered is a cell that has an order among cells of its own Go type.
type Ordered interface {
	// CompareTo is CompareObjects for a cell that is not null.
	CompareTo(other any) (order int, ok bool)
}

// Matcher is a cell for which finding its equals is much cheaper in bulk.
type Matcher interface {
	// Match prepares all the cells of its own Go type for being compared, or used as keys.
	Match(ctx *exec.Context, cells []any) error
}

// MatchObjects calls the first Matcher among the cells, if there is one.
func MatchObjects(s *Scratch, cells []any) {
	for _, cell := range cells {
		if matcher, ok := cell.(Matcher); ok {
			s.Fail(matcher.Match(s.Ctx, cells))
			return
		}
	}
}

// CompareObjects orders two cells of the kind Any, and returns -1, 0 or 1. Null is lowest. Numbers of any types
// compare exactly, with NaN highest, and arrays by their elements. Unequal cells that have no order give 0 and false.
func CompareObjects(a, b any) (order int, ok bool) {
	if a == nil || b == nil {
		return dtype.CompareNulls(a == nil, b == nil), true
	}
	switch x := a.(type) {
	case string:
		return compareAs(x, b, dtype.CompareStrings)
	case bool:
		return compareAs(x, b, func(x, y bool) int { return dtype.CompareNulls(!x, !y) })
	case uint16:
		return compareAs(x, b, cmp.Compare[uint16])
	case time.Time:
		return compareAs(x, b, time.Time.Compare)
	case *time.Location:
		return compareAs(x, b, func(x, y *time.Location) int { return cmp.Compare(x.String(), y.String()) })
	case Vector:
		return compareArrays(x, b)
	case Ordered:
		return x.CompareTo(b)
	case dtype.Decimal:
		if y, same := b.(dtype.Decimal); same {
			return x.Compare(y), true
		}
	case *big.Int:
		if y, same := b.(*big.Int); same {
			return x.Cmp(y), true
		}
	}
	x, xClass := exactNumber(a)
	y, yClass := exactNumber(b)
	switch {
	case xClass == noNumber || yClass == noNumber:
		return 0, a == b
	case xClass == finite && yClass == finite:
		return x.Compare(y), true
	}
	return cmp.Compare(xClass, yClass), true
}

func compareAs[T any](x T, other any, compare func(x, y T) int) (int, bool) {
	y, ok := other.(T)
	if !ok {
		return 0, false
	}
	return compare(x, y), true
}

func compareArrays(a Vector, other any) (int, bool) {
	b, ok := other.(Vector)
	if !ok {
		return 0, false
	}
	for i := range min(a.Len(), b.Len()) {
		if order, ok := CompareObjects(a.Get(i), b.Get(i)); order != 0 || !ok {
			return order, ok
		}
	}
	return cmp.Compare(a.Len(), b.Len()), true
}

// The classes of number, in order.
const (
	noNumber = iota
	negativeInfinity
	finite
	positiveInfinity
	notANumber
)

func exactNumber(cell any) (value dtype.Decimal, class int) {
	switch x := cell.(type) {
	case int8:
		return exactNumber(int64(x))
	case int16:
		return exactNumber(int64(x))
	case int32:
		return exactNumber(int64(x))
	case int64:
		return dtype.Decimal{Unscaled: big.NewInt(x)}, finite
	case *big.Int:
		return dtype.Decimal{Unscaled: x}, finite
	case dtype.Decimal:
		return x, finite
	case float32:
		return exactNumber(float64(x))
	case float64:
		switch {
		case math.IsNaN(x):
			return value, notANumber
		case math.IsInf(x, 0):
			return value, finite + int(math.Copysign(1, x))
		}
		return dtype.DecimalOf(x), finite
	}
	return value, noNumber
}
