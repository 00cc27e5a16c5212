package library

import (
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// matches are where an array holds a value.
type matches struct{ first, last, count int32 }

func matchesIn[T comparable](elements []T, value T) matches {
	found := matches{first: -1, last: -1}
	for i, element := range elements {
		if element == value {
			found = found.with(i)
		}
	}
	return found
}

func (m matches) with(position int) matches {
	if m.count == 0 {
		m.first = int32(position)
	}
	return matches{m.first, int32(position), m.count + 1}
}

// matchesOf finds the second argument in the first.
func matchesOf(c *cellCall) matches {
	array, found := c.array(0), matches{first: -1, last: -1}
	switch kind := array.Type.Kind; {
	case array.Len() <= few && kind == dtype.Int32:
		return matchesIn(vec.Values[int32](*array), scalar[int32](c, 1))
	case array.Len() <= few && kind == dtype.Int64:
		return matchesIn(vec.Values[int64](*array), scalar[int64](c, 1))
	case array.Len() <= few && kind == dtype.Float64:
		return matchesIn(vec.Values[float64](*array), scalar[float64](c, 1))
	case kind == dtype.Text && scalar[string](c, 1) != "": // To Go, null equals the empty string.
		return matchesIn(vec.Values[string](*array), scalar[string](c, 1))
	}
	defer c.S.Rewind(c.S.Mark())
	mask, value := masked.New(c.S, array.Len()), c.Args[1].Slice(c.place(1), c.place(1)+1)
	if array.Kind().Fixed() && array.Len() > 0 {
		numeric[array.Kind()].compare(kernel.Eq, mask, *array, value)
	} else {
		masked.Where(mask, array.Len(), func(i int) bool {
			order, ok := compareAt(array, i, &value, 0)
			return ok && order == 0
		})
	}
	for i := range masked.Rows(mask) {
		found = found.with(i)
	}
	return found
}

func withMatches(names, doc string, pick func(matches) int32) signature {
	return overCells(names, doc, types(sequence, element), dtype.Int, func(c *cellCall) { set(c, pick(matchesOf(c))) })
}

// membership hashes a constant array once.
func membership(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
	if members, ok := constantOf[vec.Vector](args[0]); ok {
		return In(b, args[1], members, false)
	}
	return call(b, ">=", call(b, ".indexOf", args...), integer(b, 0)), nil
}

// extremeOf returns the position of the first lowest or highest value, or of the first NaN. All nulls give -1.
func extremeOf[T wide](values []T, highest bool) (position int, isNaN bool) {
	null := nullOf[T]()
	position = slices.IndexFunc(values, func(x T) bool { return x != null })
	if position < 0 {
		return -1, false
	}
	best := values[position]
	for i, x := range values {
		if highest && x <= best || !highest && x >= best || x == null {
			continue
		}
		if x != x { //nolint:gocritic // the test for NaN that suits every T
			return i, true
		}
		position, best = i, x
	}
	return position, false
}

func (c *cellCall) extreme(array *vec.Vector, highest bool) (position int, isNaN bool) {
	if array.Type.IsFloating() {
		return extremeOf(widened[float64](c, 0, array), highest)
	} else if array.Kind().Fixed() {
		return extremeOf(widened[int64](c, 0, array), highest)
	}
	position, compare := -1, c.comparer(array)
	for i := range array.Len() {
		if position < 0 {
			if !isNullAt(*array, i) {
				position = i
			}
		} else if order := compare(int64(i), int64(position)); order != 0 && (order > 0) == highest && !isNullAt(*array, i) {
			position = i
		}
	}
	return position, false
}

func arrayExtremes(name, title, doc string, highest bool) []signature {
	return []signature{
		ofArray(withObj(name)+",Collections."+name, doc, sequence, element, func(c *cellCall, array *vec.Vector) {
			position, _ := c.extreme(array, highest)
			c.setElement(array, int64(position))
		}).with(expr.CanFail),
		ofArray(withObj("indexOf"+title), "", sequence, dtype.Long, func(c *cellCall, array *vec.Vector) {
			if position, isNaN := c.extreme(array, highest); position >= 0 && !isNaN {
				set(c, int64(position))
			}
		}).with(expr.CanFail),
	}
}

func searchFunctions() []signature {
	return slices.Concat([]signature{
		withMatches(".indexOf", "The position of a value, or -1.", func(m matches) int32 { return m.first }),
		withMatches(".lastIndexOf", "", func(m matches) int32 { return m.last }),
		macro(withObj("firstIndexOf"), "The position of a value, or null.", types(element, sequence), dtype.Long, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			position := convert(b, call(b, ".indexOf", args[1], args[0]), dtype.Long)
			return b.If(call(b, "<", position, long(b, 0)), b.Literal(dtype.Long, nil), position)
		}).spreading(),
		checkedMacro(".contains", "Whether the value is an element.", types(sequence, element), dtype.Bool, membership),
		checkedMacro(withObj("in"), "", types(element, sequence), dtype.Bool, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
			return membership(b, []*expr.Node{args[1], args[0]})
		}).spreading(),
		withMatches("Collections.frequency", "How many elements equal the value.", func(m matches) int32 { return m.count }),
	},
		arrayExtremes("min", "Min", "The lowest or highest element, or its position. Nulls are skipped. NaN gives NaN, at the position null.", false),
		arrayExtremes("max", "Max", "", true),
	)
}
