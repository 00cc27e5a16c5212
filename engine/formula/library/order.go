package library

import (
	"cmp"
	"errors"
	"math"
	"math/bits"
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

var errNoOrder = errors.New("these values have no order")

// floatKey is an integer that orders as x does: null first, -0.0 before 0.0, and NaN last.
func floatKey(x float64) int64 {
	switch {
	case x == dtype.NullDouble:
		return dtype.NullLong
	case math.IsNaN(x):
		return nanKey
	}
	key := int64(math.Float64bits(x))
	return key ^ int64(uint64(key>>63)>>1)
}

const nanKey = 0x7FF8 << 48

func floatOfKey(key int64) float64 {
	if key == dtype.NullLong {
		return dtype.NullDouble
	}
	return math.Float64frombits(uint64(key ^ int64(uint64(key>>63)>>1)))
}

func (loops[T]) key(v *vec.Vector, i int) int64 {
	x := vec.Values[T](*v)[i]
	switch {
	case x == dtype.Null[T]():
		return dtype.NullLong
	case T(1)/2 != 0:
		return floatKey(float64(x))
	}
	return int64(x)
}

// compareAt orders two elements of one type.
func compareAt(a *vec.Vector, i int, b *vec.Vector, j int) (order int, ok bool) {
	switch kind := a.Type.Kind; kind {
	case dtype.Int32:
		return cmp.Compare(vec.Values[int32](*a)[i], vec.Values[int32](*b)[j]), true
	case dtype.Int64:
		return cmp.Compare(vec.Values[int64](*a)[i], vec.Values[int64](*b)[j]), true
	case dtype.Float64:
		return cmp.Compare(floatKey(vec.Values[float64](*a)[i]), floatKey(vec.Values[float64](*b)[j])), true
	case dtype.Text:
		return dtype.CompareStrings(vec.Values[string](*a)[i], vec.Values[string](*b)[j]), true
	case dtype.Any:
		return vec.CompareObjects(vec.Values[any](*a)[i], vec.Values[any](*b)[j])
	default:
		return cmp.Compare(numeric[kind].key(a, i), numeric[kind].key(b, j)), true
	}
}

func (c *cellCall) compare(a *vec.Vector, i int, b *vec.Vector, j int) int {
	order, ok := compareAt(a, i, b, j)
	if !ok {
		c.err = errNoOrder
	}
	return order
}

// comparer orders the positions of an array of strings or objects.
func (c *cellCall) comparer(array *vec.Vector) func(i, j int64) int {
	if array.Type.Kind == dtype.Text {
		texts := vec.Values[string](*array)
		return func(i, j int64) int { return dtype.CompareStrings(texts[i], texts[j]) }
	}
	cells := vec.Values[any](*array)
	return func(i, j int64) int {
		order, ok := vec.CompareObjects(cells[i], cells[j])
		if !ok {
			c.err = errNoOrder
		}
		return order
	}
}

// keys returns, in the first buffer, integers that order as the elements do. A null's is null.
func (c *cellCall) keys(array *vec.Vector) []int64 {
	keys := buffer[int64](c, 0, array.Len())
	switch {
	case len(keys) == 0:
	case array.Type.IsFloating():
		for i, x := range widened[float64](c, 0, array) {
			keys[i] = floatKey(x)
		}
	case array.Kind().Fixed():
		copy(keys, widened[int64](c, 0, array))
	default:
		order, key, compare := c.positions(array.Len()), dtype.NullLong, c.comparer(array)
		slices.SortFunc(order, compare)
		for rank, i := range order {
			if rank > 0 && compare(order[rank-1], i) != 0 || rank == 0 && !isNullAt(*array, int(i)) {
				key = int64(rank)
			}
			keys[i] = key
		}
	}
	return keys
}

// positions counts from 0, in the second buffer.
func (c *cellCall) positions(n int) []int64 {
	positions := buffer[int64](c, 1, n)
	kernel.Iota(positions, 0)
	return positions
}

// ranked returns the positions in the order of their elements. Ties keep their order.
func (c *cellCall) ranked(array *vec.Vector, descending bool) (order, keys []int64) {
	keys = c.keys(array)
	order = c.positions(len(keys))
	if descending {
		for i := range keys {
			keys[i] = ^keys[i]
		}
	}
	if len(order) == 0 {
		return order, keys
	}
	// Keys that are close together leave room for the position, and then sort as plain integers.
	if lowest, shift := slices.Min(keys), bits.Len(uint(len(keys))); bits.Len64(uint64(slices.Max(keys)-lowest))+shift < 64 {
		for i := range order {
			order[i] |= (keys[i] - lowest) << shift
		}
		slices.Sort(order)
		for i := range order {
			order[i] &= 1<<shift - 1
		}
		return order, keys
	}
	slices.SortFunc(order, func(i, j int64) int {
		if keys[i] != keys[j] {
			return cmp.Compare(keys[i], keys[j])
		}
		return int(i - j)
	})
	return order, keys
}

func sortTexts(c *cellCall, array *vec.Vector, descending bool) {
	if !c.make(array.Len()) {
		return
	}
	texts := vec.Values[string](*c.made)
	copy(texts, vec.Values[string](*array))
	if slices.SortFunc(texts, dtype.CompareStrings); descending {
		slices.Reverse(texts)
	}
}

func sorting(names, doc string, descending bool) signature {
	return ofArray(names, doc, sequence, sequence, func(c *cellCall, array *vec.Vector) {
		if array.Type.Kind == dtype.Text {
			sortTexts(c, array, descending)
			return
		} else if !array.Kind().Fixed() {
			order, _ := c.ranked(array, descending)
			c.gather(array, order)
			return
		}
		keys := c.keys(array)
		if slices.Sort(keys); descending {
			slices.Reverse(keys)
		}
		if !array.Type.IsFloating() {
			store(c, keys)
			return
		}
		values := buffer[float64](c, 0, len(keys))
		for i, key := range keys {
			values[i] = floatOfKey(key)
		}
		store(c, values)
	}).with(expr.CanFail)
}

func ranking(names, doc string, descending bool) signature {
	return ofArray(names, doc, sequence, dtype.ArrayOf(dtype.Int), func(c *cellCall, array *vec.Vector) {
		order, _ := c.ranked(array, descending)
		store(c, order)
	}).with(expr.CanFail)
}

func binarySearch(names, doc string, raw bool) signature {
	return overCells(names, doc, types(sequence, element, typeOf[searchChoice]()), dtype.Int, func(c *cellCall) {
		array := arrayIn(scalar[any](c, 0))
		choice, ok := scalar[any](c, 2).(searchChoice)
		if !ok || isNullAt(c.Args[1], c.place(1)) {
			return
		}
		low, high, found := 0, array.Len()-1, -1
		for low <= high && (found < 0 || choice != anyEqual) {
			middle := (low + high) / 2
			order := c.compare(array, middle, &c.Args[1], c.place(1))
			if order == 0 {
				found = middle
			}
			if order < 0 || order == 0 && choice == lastEqual {
				low = middle + 1
			} else {
				high = middle - 1
			}
		}
		if found < 0 && raw {
			found = -low - 1
		} else if found < 0 {
			found = low
		}
		set(c, int32(found))
	}).with(expr.CanFail)
}

func orderFunctions() []signature {
	return slices.Concat([]signature{
		sorting(withObj("sort"), "The elements in order. Null is lowest and NaN is highest.", false),
		sorting(withObj("sortDescending"), "", true),
		ranking(withObj("rank"), "The positions of the elements, in that order.", false), ranking(withObj("rankDescending"), "", true),
		binarySearch("binSearchIndex", "The position of a value in a sorted array, or where it would go. "+
			"Among equals BS_LOWEST takes the first, BS_HIGHEST the last and BS_ANY any.", false),
		binarySearch("rawBinSearchIndex", "The same, but -1 minus that position for a value that is absent.", true),
		alias("Arrays.binarySearch,Collections.binarySearch", "", types(sequence, element), dtype.Int, "rawBinSearchIndex", anyEqual),
	},
		distinctFunctions(),
		searchFunctions(),
	)
}
