package library

import (
	"fmt"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// ArrayOf builds new T[]{elements}. The elements have the type T.
func ArrayOf(b *expr.Builder, class *dtype.Type, elements []*expr.Node) *expr.Node {
	return b.Apply(&expr.Func{Result: class, Cost: 5 * stringCost, Kernel: func(c expr.Call) vec.Vector {
		width := len(c.Args)
		cells := c.S.New(class.Elem, c.N*width)
		places := vec.Take[int32](c.S, c.N)
		for i, arg := range c.Args {
			for row := range places {
				places[row] = int32(row*width + i)
			}
			if arg.Len() < c.N {
				arg = vec.Repeat(c.S, arg, c.N)
			}
			vec.Scatter(c.S, cells, arg, places)
		}
		cells = cells.Clone()
		out := c.Out()
		for row := range c.N {
			out.Set(row, cells.Slice(row*width, (row+1)*width))
		}
		return out
	}}, elements...)
}

// SizedArray builds new T[length]..., whose lengths are longs.
func SizedArray(b *expr.Builder, class *dtype.Type, lengths []*expr.Node) *expr.Node {
	return b.Apply(&expr.Func{Result: class, Traits: expr.CanFail, Cost: 5 * stringCost, Kernel: strict(func(c expr.Call) vec.Vector {
		out, room := c.Out(), int64(largestChunk)
		for row := range c.N {
			var array any
			for level := len(c.Args) - 1; level >= 0; level-- { // Arrays never change, so the inner ones are shared.
				element, length := class, read[int64](c.Args[level]).at(row)
				for range level + 1 {
					element = element.Elem
				}
				if length < 0 {
					return c.Fail(fmt.Errorf("an array cannot have the length %d", length))
				}
				if room -= min(length, largestChunk+1) * int64(element.Kind.Width()); room < 0 {
					return c.Fail(errTooLarge)
				}
				values := vec.Make(element, int(length))
				if rank(element) > 0 || element == dtype.Bool {
					clear(values.Bytes())
				}
				for i := 0; array != nil && i < values.Len(); i++ {
					values.Set(i, array)
				}
				array = values
			}
			out.Set(row, array)
		}
		return out
	})}, lengths...)
}

// element builds array[index]. Outside its bounds a vector gives null, and an array is an error.
func element(b *expr.Builder, args []*expr.Node) *expr.Node {
	f := &expr.Func{Name: "[]", Result: args[0].Type.Elem, Cost: scalarCost}
	checked := args[0].Type.IsArray()
	if checked {
		f.Traits = expr.CanFail
	}
	f.Kernel = strict(func(c expr.Call) vec.Vector {
		cells, indices := read[any](c.Args[0]), read[int64](c.Args[1])
		places := vec.Take[int32](c.S, c.N)
		for row := range places {
			index, length := indices.at(row), cells.at(row).(vec.Vector).Len()
			if places[row] = int32(index); index < 0 || index >= int64(length) {
				if places[row] = -1; checked {
					return c.Fail(fmt.Errorf("index %d is outside an array of length %d", index, length))
				}
			}
		}
		if c.Args[0].Len() == 1 {
			return vec.Gather(c.S, cells.at(0).(vec.Vector), places)
		}
		out := c.S.Nulls(f.Result, c.N)
		for row, place := range places {
			if place >= 0 {
				vec.Copy(out.Slice(row, row+1), cells.at(row).(vec.Vector).Slice(int(place), int(place)+1))
			}
		}
		return out
	})
	return b.Apply(f, args...)
}

func arrayFunctions() []signature {
	return []signature{
		macro("[],.get", "An element. Outside its bounds a vector gives null, and an array is an error.",
			types(sequence, dtype.Long), anything, element),
		fn1("len,.size", "The number of elements.", func(v vec.Vector) int64 { return int64(v.Len()) }),
		fn1(".length,.intSize", "", func(v vec.Vector) int32 { return int32(v.Len()) }),
		fn1(".isEmpty", "Whether there are no elements.", func(v vec.Vector) bool { return v.Len() == 0 }),
	}
}
