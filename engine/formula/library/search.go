package library

import (
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// withMatches defines a function of the mask of the elements that equal a value.
func withMatches(names, doc string, result *dtype.Type, use func(c *cellCall, matches []uint64)) signature {
	return overCells(names, doc, types(sequence, element), result, func(c *cellCall) {
		defer c.S.Rewind(c.S.Mark())
		array, value := c.array(0), c.Args[1].Slice(c.place(1), c.place(1)+1)
		matches := masked.New(c.S, array.Len())
		if array.Kind().Fixed() && array.Len() > 0 {
			numeric[array.Kind()].compare(kernel.Eq, matches, array, value)
		} else {
			masked.Where(matches, array.Len(), func(i int) bool {
				order, ok := compareAt(array, i, value, 0)
				return ok && order == 0
			})
		}
		use(c, matches)
	})
}

func firstMatch(matches []uint64) int32 {
	for i := range masked.Rows(matches) {
		return int32(i)
	}
	return -1
}

func lastMatch(c *cellCall, matches []uint64) {
	last := -1
	for i := range masked.Rows(matches) {
		last = i
	}
	set(c, int32(last))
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

func (c *cellCall) extreme(array vec.Vector, highest bool) (position int, isNaN bool) {
	if array.Type.IsFloating() {
		return extremeOf(widened[float64](c, 0, array), highest)
	} else if array.Kind().Fixed() {
		return extremeOf(widened[int64](c, 0, array), highest)
	}
	position, compare := -1, c.comparer(array)
	for i := range array.Len() {
		if position < 0 {
			if !isNullAt(array, i) {
				position = i
			}
		} else if order := compare(int64(i), int64(position)); order != 0 && (order > 0) == highest && !isNullAt(array, i) {
			position = i
		}
	}
	return position, false
}

func arrayExtremes(name, title, doc string, highest bool) []signature {
	return []signature{
		ofArray(withObj(name)+",Collections."+name, doc, sequence, element, func(c *cellCall, array vec.Vector) {
			position, _ := c.extreme(array, highest)
			c.setElement(array, int64(position))
		}).with(expr.CanFail),
		ofArray(withObj("indexOf"+title), "", sequence, dtype.Long, func(c *cellCall, array vec.Vector) {
			if position, isNaN := c.extreme(array, highest); position >= 0 && !isNaN {
				set(c, int64(position))
			}
		}).with(expr.CanFail),
	}
}

func searchFunctions() []signature {
	return slices.Concat([]signature{
		withMatches(".indexOf", "The position of a value, or -1.", dtype.Int, func(c *cellCall, matches []uint64) { set(c, firstMatch(matches)) }),
		withMatches(".lastIndexOf", "", dtype.Int, lastMatch),
		macro(withObj("firstIndexOf"), "The position of a value, or null.", types(element, sequence), dtype.Long, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			position := convert(b, call(b, ".indexOf", args[1], args[0]), dtype.Long)
			return b.If(call(b, "<", position, long(b, 0)), b.Literal(dtype.Long, nil), position)
		}).spreading(),
		checkedMacro(".contains", "Whether the value is an element.", types(sequence, element), dtype.Bool, membership),
		checkedMacro(withObj("in"), "", types(element, sequence), dtype.Bool, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
			return membership(b, []*expr.Node{args[1], args[0]})
		}).spreading(),
		withMatches("Collections.frequency", "How many elements equal the value.", dtype.Int, func(c *cellCall, matches []uint64) {
			set(c, int32(kernel.Count(matches)))
		}),
	},
		arrayExtremes("min", "Min", "The lowest or highest element, or its position. Nulls are skipped. NaN gives NaN, at the position null.", false),
		arrayExtremes("max", "Max", "", true),
	)
}
