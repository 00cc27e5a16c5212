package library

import (
	"fmt"
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/vec"
)

// withObj gives a function the second name that Deephaven has for arrays of objects.
func withObj(name string) string { return name + "," + name + "Obj" }

// ofArray defines a function of one array, whose elements may be written one by one.
func ofArray(names, doc string, param, result *dtype.Type, step func(c *cellCall, array *vec.Vector)) signature {
	return overCells(names, doc, types(param), result, func(c *cellCall) { step(c, c.array(0)) }).spreading()
}

// sameCells defines a function that changes only the type.
func sameCells(names, doc string, result *dtype.Type) signature {
	return chunked(names, doc, types(sequence), result, 0, func(c expr.Call) vec.Vector {
		v := c.Args[0]
		v.Type = c.Node.Type
		return v
	}).spreading()
}

func measuring[R any](names, doc string, measure func(length int) R) signature {
	return overCells(names, doc, types(sequence), typeOf[R](), func(c *cellCall) { set(c, measure(arrayIn(scalar[any](c, 0)).Len())) })
}

func reverse(c *cellCall, array *vec.Vector) {
	indices := c.positions(array.Len())
	slices.Reverse(indices)
	c.gather(array, indices)
}

func forwardFill(c *cellCall, array *vec.Vector) {
	if array.NoNulls {
		set(c, scalar[any](c, 0))
		return
	}
	defer c.S.Rewind(c.S.Mark())
	indices, nulls := c.positions(array.Len()), masked.New(c.S, array.Len())
	if len(indices) == 0 {
		c.gather(array, nil)
		return
	}
	masked.Nulls(nulls, *array)
	for i := range masked.Rows(nulls) {
		indices[i] = indices[max(i-1, 0)]
	}
	c.gather(array, indices)
}

// part is the elements from one position up to another, with nulls outside the array.
func part(c *cellCall) {
	array, from, to := arrayIn(scalar[any](c, 0)), scalar[int64](c, 1), scalar[int64](c, 2)
	switch length := int64(array.Len()); {
	case from == dtype.NullLong || to == dtype.NullLong:
	case 0 <= from && from <= to && to <= length:
		c.setPart(array, int(from), int(to))
	case to < from:
		c.err = fmt.Errorf("the positions %d and %d are in the wrong order", from, to)
	case c.generate(int64(min(uint64(to-from), largestChunk+1))) && from < length && to > 0:
		inside := array.Slice(int(max(from, 0)), int(min(to, length)))
		vec.Copy(c.made.Slice(int(max(-from, 0)), c.made.Len()), inside)
	}
}

// padded is Arrays.copyOfRange, which fills an array of numbers with zeros.
func padded(c *cellCall) {
	array, from := c.array(0), scalar[int64](c, 1)
	if c.made = nil; from != dtype.NullLong && (from < 0 || from > int64(array.Len())) {
		c.err = fmt.Errorf("index %d is outside an array of length %d", from, array.Len())
	} else if part(c); c.made != nil && c.made.Len() > 0 && isNumber(array.Type) {
		clear(c.made.Slice(array.Len()-int(from), c.made.Len()).Bytes())
	}
}

func joinArrays(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
	elem := args[0].Type.Elem
	for _, arg := range args {
		if elem = Common(elem, arg.Type.Elem); elem == nil {
			return nil, fmt.Errorf("%s and %s are unrelated types", TypeName(args[0].Type), TypeName(arg.Type))
		}
	}
	for i, arg := range args { // A null array counts as empty.
		arg = convert(b, arg, dtype.ArrayOf(elem))
		args[i] = b.If(testNull(b, arg), b.Literal(arg.Type, vec.Make(elem, 0)), arg)
	}
	return b.Apply(&expr.Func{Name: "concat", Result: dtype.ArrayOf(elem), Cost: cellCost, Kernel: cellKernel(func(c *cellCall) {
		total := 0
		for i := range c.Args {
			total += c.array(i).Len()
		}
		if !c.make(total) {
			return
		}
		for i, done := 0, 0; i < len(c.Args); i++ {
			vec.Copy(c.made.Slice(done, total), *c.array(i))
			done += c.array(i).Len()
		}
	})}, args...), nil
}

// logic is and or or, which the decisive value ends. Nulls count as the second argument, or else give null.
func logic(name, doc string, decisive int8) []signature {
	step := func(c *cellCall) {
		values, ofNull := vec.Values[int8](*c.array(0)), dtype.NullByte
		if len(c.Args) > 1 {
			ofNull = scalar[int8](c, 1)
		}
		switch hasNull := slices.Contains(values, dtype.NullByte); {
		case slices.Contains(values, decisive) || hasNull && ofNull == decisive:
			set(c, decisive)
		case !hasNull || ofNull != dtype.NullByte:
			set(c, 1-decisive)
		}
	}
	return []signature{
		overCells(name, doc, types(booleans), dtype.Bool, step).spreading(), overCells(name, "", types(booleans, dtype.Bool), dtype.Bool, step),
	}
}

func negateAll(c *cellCall, array *vec.Vector) {
	if c.make(array.Len()) {
		for i, x := range vec.Values[int8](*array) {
			vec.Values[int8](*c.made)[i] = x ^ (x>>7 + 1) // flips the low bit unless the sign bit says null
		}
	}
}

func arrayFunctions() []signature {
	longSize, intSize := measuring("len", "The number of elements.", func(n int) int64 { return int64(n) }),
		measuring(".length,.intSize", "", func(n int) int32 { return int32(n) })
	return slices.Concat([]signature{
		macro("[],.get", "An element. Outside its bounds a vector gives null, and an array is an error.", types(sequence, dtype.Long), element, indexing),
		ofArray(withObj("first"), "An element, or null if there is none.", sequence, element, func(c *cellCall, array *vec.Vector) { c.setElement(array, 0) }),
		ofArray(withObj("last"), "", sequence, element, func(c *cellCall, array *vec.Vector) { c.setElement(array, int64(array.Len()-1)) }),
		overCells(withObj("nth"), "", types(dtype.Long, sequence), element, func(c *cellCall) { c.setElement(c.array(1), scalar[int64](c, 0)) }).spreading(),
		longSize, intSize,
		macro(".size", "", types(sequence), dtype.Long, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			if args[0].Type.IsArray() { // which stands for a List here
				return intSize.on(b, args...)
			}
			return longSize.on(b, args...)
		}),
		measuring(".isEmpty", "Whether there are no elements.", func(n int) bool { return n == 0 }),
		sameCells(withObj("array")+",enlist,unbox,.toArray,.copyToArray,.clone,Arrays.asList,List.of,List.copyOf,Collections.singletonList",
			"The elements as an array, which also serves as a List, or as a vector.", sequence),
		sameCells(withObj("vec")+",.getDirect", "", vector),
		overCells(".subVector", "The elements from one position up to another, or at the given ones. Those outside are null.",
			types(sequence, dtype.Long, dtype.Long), vector, part).with(expr.CanFail),
		overCells(".subVectorByPositions", "", types(sequence, integers), vector, func(c *cellCall) { c.gather(c.array(0), widened[int64](c, 0, c.array(1))) }),
		overCells("Arrays.copyOfRange,.subList", "The same as an array, with zeros past the end of an array of numbers.",
			types(sequence, dtype.Long, dtype.Long), sequence, padded).with(expr.CanFail),
		macro("Arrays.copyOf", "", types(sequence, dtype.Long), sequence, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "Arrays.copyOfRange", args[0], long(b, 0), args[1])
		}),
		checkedMacro("concat", "The elements of all the arrays.", types(sequence), sequence, joinArrays).repeating(),
		ofArray(withObj("reverse"), "The elements from last to first.", sequence, sequence, reverse),
		ofArray(withObj("forwardFill"), "The elements, with the latest value in place of each null.", sequence, sequence, forwardFill),
	},
		generators(),
		logic("and", "Whether all, or any, are true. A second argument stands for the nulls.", 0), logic("or", "", 1),
		[]signature{
			ofArray("not", "Negates each element, or one value.", booleans, dtype.ArrayOf(dtype.Bool), negateAll),
			fn1("not", "", func(x bool) bool { return !x }),
		},
	)
}
