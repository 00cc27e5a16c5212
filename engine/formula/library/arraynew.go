package library

import (
	"fmt"
	"slices"
	"strings"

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
			vec.Scatter(c.S, cells, expanded(c.S, arg, c.N), places)
		}
		cells = cells.Clone()
		return produce(c, func(arrays []vec.Vector) error {
			for row := range arrays {
				arrays[row] = cells.Slice(row*width, (row+1)*width)
			}
			return nil
		})
	}}, elements...)
}

// SizedArray builds new T[length]..., whose lengths are longs.
func SizedArray(b *expr.Builder, class *dtype.Type, lengths []*expr.Node) *expr.Node {
	return b.Apply(&expr.Func{Result: class, Traits: expr.CanFail, Cost: 5 * stringCost, Kernel: strict(func(c expr.Call) vec.Vector {
		out, room := c.Out(), int64(roomOf(c))
		for row := range c.N {
			var array any
			for level := len(c.Args) - 1; level >= 0; level-- { // Arrays never change, so the inner ones are shared.
				elem, length := class, read[int64](c.Args[level]).at(row)
				for range level + 1 {
					elem = elem.Elem
				}
				if length < 0 {
					return c.Fail(fmt.Errorf("an array cannot have the length %d", length))
				}
				if room -= min(length, largestChunk+1) * int64(elem.Kind.Width()); room < 0 {
					return c.Fail(tooLarge())
				}
				values := vec.Make(elem, int(length))
				if rank(elem) > 0 || elem == dtype.Bool {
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

// indexing builds array[index]. Outside its bounds a vector gives null, and an array is an error.
func indexing(b *expr.Builder, args []*expr.Node) *expr.Node {
	if array := args[0]; array.Op == expr.Apply && array.Func.Name == ".split" {
		if part, err := onePart().build(b, append(slices.Clone(array.Args), args[1])); err == nil {
			return part
		}
	}
	f := &expr.Func{Name: "[]", Result: args[0].Type.Elem, Cost: scalarCost}
	checked := args[0].Type.IsArray()
	if checked {
		f.Traits = expr.CanFail
	}
	f.Kernel = strict(func(c expr.Call) vec.Vector {
		cells, indices := read[any](c.Args[0]), read[int64](c.Args[1])
		places := vec.Take[int32](c.S, c.N)
		for row := range places {
			index, length := indices.at(row), arrayIn(cells.at(row)).Len()
			if places[row] = int32(index); index < 0 || index >= int64(length) {
				if places[row] = -1; checked {
					return c.Fail(outsideArray(index, length))
				}
			}
		}
		if c.Args[0].Len() == 1 {
			return vec.Gather(c.S, cells.at(0).(vec.Vector), places)
		}
		out := c.S.Nulls(f.Result, c.N)
		for row, place := range places {
			if place >= 0 {
				copyElement(&out, row, arrayIn(cells.at(row)), int(place))
			}
		}
		return out
	})
	return b.Apply(f, args...)
}

func outsideArray(index int64, length int) error {
	return fmt.Errorf("index %d is outside an array of length %d", index, length)
}

// generators make arrays from plain values.
func generators() []signature {
	return []signature{
		macro("repeat", "An array of that many copies.", types(anything, dtype.Int), sequence, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			elem := commonType(args[:1])
			f := &expr.Func{Result: dtype.ArrayOf(elem), Traits: expr.CanFail, Cost: cellCost, Kernel: cellKernel(repeatElement)}
			return b.Apply(f, convert(b, args[0], elem), args[1])
		}),
		macro("Collections.nCopies", "", types(dtype.Int, anything), sequence, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "repeat", args[1], args[0])
		}),
		steps[int64]("The numbers from the first up to and including the second, in steps of the third.", dtype.Int),
		steps[int64]("", dtype.Byte), steps[int64]("", dtype.Short), steps[int64]("", dtype.Long),
		steps[float64]("", dtype.Float), steps[float64]("", dtype.Double),
	}
}

func repeatElement(c *cellCall) {
	if !c.generate(int64(max(0, scalar[int32](c, 1)))) {
		return
	}
	switch c.made.Type.Kind {
	case dtype.Int64, dtype.Float64:
		fill(c.made, scalar[int64](c, 0))
	case dtype.Int32, dtype.Float32:
		fill(c.made, scalar[int32](c, 0))
	case dtype.Int16, dtype.Uint16:
		fill(c.made, scalar[int16](c, 0))
	case dtype.Int8:
		fill(c.made, scalar[int8](c, 0))
	case dtype.Text:
		if text := scalar[string](c, 0); !dtype.IsNullString(text) {
			fill(c.made, strings.Clone(text))
		}
	default:
		fill(c.made, scalar[any](c, 0))
	}
}

func fill[T any](array *vec.Vector, value T) {
	elements := vec.Values[T](*array)
	for i := range elements {
		elements[i] = value
	}
}

func steps[T wide](doc string, t *dtype.Type) signature {
	f := &expr.Func{Name: "sequence", Result: dtype.ArrayOf(t), Traits: expr.CanFail, Cost: cellCost}
	f.Kernel = strict(cellKernel(func(c *cellCall) {
		start, end, step, count := scalar[T](c, 0), scalar[T](c, 1), scalar[T](c, 2), int64(0)
		if rough := (float64(end) - float64(start)) / float64(step); step != 0 && rough > largestChunk {
			count = largestChunk + 1
		} else if step != 0 && rough > -1 && (end-start)/step > -1 {
			count = int64((end-start)/step) + 1
		}
		if !c.generate(count) || count == 0 {
			return
		}
		values := buffer[T](c, 0, int(count))
		for i := range values {
			values[i] = start + T(i)*step
		}
		storeIn(c.made, values)
	}))
	return macro("sequence", doc, types(t, t, t), f.Result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
		return b.Apply(f, convert(b, args[0], wideType[T]()), convert(b, args[1], wideType[T]()), convert(b, args[2], wideType[T]()))
	})
}
