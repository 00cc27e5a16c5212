package library

import (
	"fmt"
	"slices"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// MatchValue converts one value of a match filter to its column's type, if it can mean a value of that type.
func MatchValue(v vec.Vector, to *dtype.Type) (converted vec.Vector, ok bool) {
	if holdsAnything(v.Type) && !holdsAnything(to) {
		v = unboxOpaque(v.Get(0))
	}
	switch from := v.Type; {
	case v.Get(0) == nil:
		return expr.Scalar(to, nil), true
	case from == dtype.Char && to == dtype.String:
		return expr.Scalar(to, Format(v, 0)), true
	case from == dtype.String && to == dtype.Char:
		if units := utf16Of(vec.Values[string](v)[0]); len(units) == 1 {
			return expr.Scalar(to, units[0]), true
		}
	case from == dtype.String && to != dtype.String && !holdsAnything(to):
		parsed, err := ParseTimeLiteral(vec.Values[string](v)[0])
		return parsed, err == nil && parsed.Type == to
	}
	converted, err := castInto(vec.Make(to, 1), v)
	if err != nil {
		return converted, false
	}
	if rank(v.Type) > 0 && rank(to) > 0 && (!v.Type.IsFloating() || !to.IsFloating()) {
		back, _ := castInto(vec.Make(v.Type, 1), converted)
		if back.Get(0) != v.Get(0) && !isSentinel(v, to) {
			return converted, false
		}
	}
	return expr.Scalar(to, converted.Get(0)), true
}

// isSentinel reports whether a wider number is the null of a signed integer type, as Python's constants are.
func isSentinel(v vec.Vector, of *dtype.Type) bool {
	wide, err := castInto(vec.Make(dtype.Double, 1), v)
	signed := of == dtype.Byte || of == dtype.Short || of == dtype.Int
	return signed && err == nil && wide.Get(0) == any(float64(int64(-1)<<(8*of.Kind.Width()-1)))
}

// In builds the test of whether x is in a set of its own type. Unlike ==, it finds NaN.
func In(b *expr.Builder, x *expr.Node, set vec.Vector, ignoreCase bool) (*expr.Node, error) {
	f := &expr.Func{Result: dtype.Bool, Cost: stringCost}
	if !ignoreCase {
		f.Members = set
	}
	switch {
	case x.Type == dtype.String:
		f.Predicate = inStrings(vec.Values[string](set), ignoreCase)
	case ignoreCase:
		return nil, fmt.Errorf("icase needs a String column, and this has the type %s", TypeName(x.Type))
	case x.Type.Kind.Fixed():
		f.Predicate, f.Cost = numeric[x.Type.Kind].in(set), simdCost*float64(min(set.Len(), 2*scannedMembers))
	default:
		f.Predicate = func(c expr.Call, mask []uint64) {
			cells := vec.Values[any](c.Args[0])
			masked.Where(mask, c.N, func(row int) bool {
				return slices.ContainsFunc(vec.Values[any](set), func(member any) bool { return compareObjects(cells[row], member) == 0 })
			})
		}
	}
	return b.Apply(f, x), nil
}

func foldCase(text string) string { return strings.ToLower(strings.ToUpper(text)) }

func inStrings(members []string, ignoreCase bool) func(expr.Call, []uint64) {
	set, hasNull := make(map[string]bool, len(members)), false
	key := func(text string) string {
		if ignoreCase {
			return foldCase(text)
		}
		return text
	}
	for _, member := range members {
		if dtype.IsNullString(member) {
			hasNull = true
		} else {
			set[key(member)] = true
		}
	}
	return func(c expr.Call, mask []uint64) {
		texts := vec.Values[string](c.Args[0])
		masked.Where(mask, c.N, func(row int) bool {
			if dtype.IsNullString(texts[row]) {
				return hasNull
			}
			return set[key(texts[row])]
		})
	}
}

// scannedMembers is the largest set for which a pass per member beats hashing.
const scannedMembers = 24

func (loops[T]) in(members vec.Vector) func(expr.Call, []uint64) {
	values := vec.Values[T](members)
	isNaN := func(x T) bool { return x != x } //nolint:gocritic // the test for NaN that suits every T
	hasNaN := slices.ContainsFunc(values, isNaN)
	if len(values) <= scannedMembers && !hasNaN {
		return func(c expr.Call, mask []uint64) { kernel.In(mask, vec.Values[T](c.Args[0]), values) }
	}
	set := make(map[T]bool, len(values))
	for _, value := range values {
		set[value] = true
	}
	return func(c expr.Call, mask []uint64) {
		rows := vec.Values[T](c.Args[0])
		masked.Where(mask, c.N, func(row int) bool { return set[rows[row]] || hasNaN && isNaN(rows[row]) })
	}
}
