package library

import (
	"slices"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/printf"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

var concatenation = expr.Func{Name: "concatenate", Result: dtype.String, Cost: 2 * stringCost, Kernel: joinArguments}

func joinArguments(c expr.Call) vec.Vector {
	parts, size := make([]operand[string], 0, len(c.Args)), 0
	var last vec.Vector
	for _, arg := range c.Args {
		part := spelled(c, arg)
		if c.S.Err() != nil {
			return c.Node.Nothing(c.S)
		} else if part.Len() == 1 && part.NoNulls && vec.Values[string](part)[0] == "" {
			continue
		}
		if size += spelledSize(vec.Values[string](part)) * (c.N / part.Len()); size > roomOf(c) {
			return c.Fail(tooLarge())
		}
		parts, last = append(parts, read[string](part)), part
	}
	if len(parts) == 1 && last.NoNulls {
		return last
	}
	var buffer []byte
	if size <= roomPerText*c.N {
		buffer = vec.Take[byte](c.S, size)
	} else if err := mem.Check(size, 1); err != nil {
		return c.Fail(err)
	} else {
		buffer = make([]byte, size)
	}
	out := c.Out()
	joinParts(vec.Values[string](out), buffer, parts)
	out.NoNulls = true
	return out
}

func spelledSize(texts []string) (size int) {
	for _, text := range texts {
		if size += len(text); dtype.IsNullString(text) {
			size += len("null")
		}
	}
	return size
}

// joinParts fills a buffer that has just the room.
func joinParts(results []string, buffer []byte, parts []operand[string]) {
	joined, at := unsafe.String(unsafe.SliceData(buffer), len(buffer)), 0
	for row := range results {
		start := at
		for i := range parts {
			switch piece := parts[i].at(row); {
			case len(piece) == 1: // spares a separator the call that copies
				buffer[at] = piece[0]
				at++
			case dtype.IsNullString(piece):
				at += copy(buffer[at:at+4], "null")
			default:
				at += copy(buffer[at:], piece)
			}
		}
		results[row] = joined[start:at]
	}
}

// spelled returns the texts of an argument. Only a string stays null.
func spelled(c expr.Call, v vec.Vector) vec.Vector {
	switch {
	case v.Type == dtype.String:
		return v
	case v.Type == dtype.Double:
		return inBulk(c.S, vec.Values[float64](v), printf.Doubles)
	case v.Type == dtype.Long:
		return inBulk(c.S, vec.Values[int64](v), printf.Longs)
	case v.Type.IsIntegral():
		longs, _ := castInto(c.S.New(dtype.Long, v.Len()), v)
		return spelled(c, longs)
	}
	write := formatter(v)
	c.N, c.Dst = v.Len(), vec.Vector{}
	return texts(c, func(text []byte, row int) ([]byte, error) { return write(text, row), nil })
}

func inBulk[T any](s *vec.Scratch, numbers []T, spell func(texts []string, buffer []byte, numbers []T)) vec.Vector {
	out := s.New(dtype.String, len(numbers))
	spell(vec.Values[string](out), vec.Take[byte](s, printf.RoomFor(len(numbers)))[:0], numbers)
	out.NoNulls = true
	return out
}

// concatenate joins the texts of its arguments. A chain of + becomes one call, with no strings in between.
func concatenate(b *expr.Builder, args []*expr.Node) *expr.Node {
	if args[0].Func == &concatenation {
		args = slices.Concat(args[0].Args, args[1:])
	}
	return b.Apply(&concatenation, args...)
}
