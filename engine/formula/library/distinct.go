package library

import (
	"slices"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// firstsAmongFew compares each element with the different ones before it.
func firstsAmongFew[T comparable](firsts []int64, elements []T, skips func(i int) bool) []int64 {
	var seen [few]T
	for i, element := range elements {
		if !slices.Contains(seen[:len(firsts)], element) && !skips(i) {
			seen[len(firsts)], firsts = element, append(firsts, int64(i))
		}
	}
	return firsts
}

// firsts returns the first position of each value, in any order. Null counts if a second argument is true.
func (c *cellCall) firsts(array *vec.Vector) []int64 {
	skipsNull := len(c.Args) == 1 || scalar[int8](c, 1) != 1
	if n := array.Len(); n <= few && array.Type.Kind.Fixed() {
		keys := c.keys(array)
		return firstsAmongFew(buffer[int64](c, 1, n)[:0], keys, func(i int) bool { return skipsNull && keys[i] == dtype.NullLong })
	} else if n <= few && array.Type.Kind == dtype.Text && skipsNull {
		texts := vec.Values[string](*array)
		return firstsAmongFew(buffer[int64](c, 1, n)[:0], texts, func(i int) bool { return dtype.IsNullString(texts[i]) })
	}
	order, keys := c.ranked(array, false)
	firsts := slices.CompactFunc(order, func(i, j int64) bool { return keys[i] == keys[j] })
	if len(firsts) > 0 && keys[firsts[0]] == dtype.NullLong && skipsNull {
		return firsts[1:]
	}
	return firsts
}

func distinctFunctions() []signature {
	both := func(names, doc string, result *dtype.Type, step func(c *cellCall)) []signature {
		return []signature{
			overCells(names, doc, types(sequence), result, step).spreading().with(expr.CanFail),
			overCells(strings.TrimSuffix(names, ",Set.of"), "", types(sequence, dtype.Bool), result, step).with(expr.CanFail),
		}
	}
	return slices.Concat(
		both(withObj("distinct")+",Set.of", "The different values in the order of first appearance, or their number. "+
			"Null counts only if a second argument is true.", sequence, func(c *cellCall) {
			array := c.array(0)
			firsts := c.firsts(array)
			slices.Sort(firsts)
			c.gather(array, firsts)
		}),
		both(withObj("countDistinct"), "", dtype.Long, func(c *cellCall) { set(c, int64(len(c.firsts(c.array(0))))) }),
	)
}
