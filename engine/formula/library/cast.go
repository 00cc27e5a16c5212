package library

import (
	"fmt"
	"reflect"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// rank orders the types that widen into each other, and is 0 for the rest.
func rank(t *dtype.Type) int {
	switch t {
	case dtype.Byte:
		return 1
	case dtype.Short, dtype.Char:
		return 2
	case dtype.Int:
		return 3
	case dtype.Long:
		return 4
	case dtype.Float:
		return 5
	case dtype.Double:
		return 6
	}
	return 0
}

// conversionDistance measures an implicit conversion, or is negative if there is none.
func conversionDistance(from, to *dtype.Type) int {
	const toFamily, toAnything = 8, 32
	switch {
	case from == to:
		return 0
	case to == anything || to == dtype.Object:
		return toAnything
	case from == expr.Null || from == expr.Dynamic:
		return 1
	case isFamily(to):
		if families[to].accepts(from) {
			return toFamily
		}
	case rank(from) > 0 && rank(to) > rank(from) && to != dtype.Char:
		return rank(to) - rank(from)
	}
	return -1
}

// Common returns the type of a conditional whose branches have these types, or nil.
func Common(a, b *dtype.Type) *dtype.Type {
	switch {
	case conversionDistance(a, b) >= 0:
		return b
	case conversionDistance(b, a) >= 0:
		return a
	case rank(a) > 0 && rank(b) > 0:
		return dtype.Int
	}
	return nil
}

// promoted returns the type in which Java computes with these numbers.
func promoted(args []*expr.Node) *dtype.Type {
	t := dtype.Int
	for _, arg := range args {
		t = Common(t, arg.Type)
	}
	return t
}

// Cast builds (to) x.
func Cast(b *expr.Builder, x *expr.Node, to *dtype.Type) (*expr.Node, error) {
	from := x.Type
	switch {
	case to == numberClass && families[anyNumber].accepts(from):
		return x, nil
	case to == numberClass:
		return Cast(b, x, dtype.Object)
	case from.IsBig() && to.IsNumeric():
		return Apply(b, "."+to.Name+"Value", x)
	}
	if conversionDistance(from, to) >= 0 || rank(from) > 0 && rank(to) > 0 || holdsAnything(from) || to == dtype.PyObject ||
		from.Elem != nil && to.Elem != nil && (from.Elem == to.Elem || holdsAnything(from.Elem) || holdsAnything(to.Elem)) {
		return convert(b, x, to), nil
	}
	return nil, cannotCast(from, to)
}

func cannotCast(from, to *dtype.Type) error {
	return fmt.Errorf("%s cannot be cast to %s", TypeName(from), TypeName(to))
}

func holdsAnything(t *dtype.Type) bool { return t == dtype.Object || t == dtype.PyObject }

// convert builds a cast that is known to be legal.
func convert(b *expr.Builder, x *expr.Node, to *dtype.Type) *expr.Node {
	switch {
	case x.Type == to:
		return x
	case x.Type == expr.Null && x.Op == expr.Constant:
		return b.Literal(to, nil)
	case to == dtype.Double && x.Type == dtype.Long && x.Op == expr.Apply && x.Func.Name == "cast" && x.Args[0].Func == &nearestLong:
		return x.Args[0] // as in round(X * 100) / 100
	case x.Type.Elem != nil && to.Elem != nil && x.Type.Elem != to.Elem:
		return b.Apply(&expr.Func{Name: "cast", Result: to, Cost: cellCost, Kernel: cellKernel(castElements)}, x)
	}
	f := &expr.Func{Name: "cast", Result: to, Cost: simdCost, Kernel: castKernel}
	if x.Type == expr.Dynamic || holdsAnything(x.Type) {
		f.Traits, f.Cost = expr.CanFail, stringCost
	}
	return b.Apply(f, x)
}

func castKernel(c expr.Call) vec.Vector {
	v := c.Args[0]
	if v.Type == c.Node.Type {
		return v
	}
	c.N = v.Len()
	out, err := castInto(c.Out(), v)
	if err != nil {
		return c.Fail(err)
	}
	return out
}

func castElements(c *cellCall) {
	if cell := c.array(0); c.make(cell.Len()) {
		_, c.err = castInto(*c.made, *cell)
	}
}

// castInto fills out from v, which has no dictionary codes.
func castInto(out, v vec.Vector) (vec.Vector, error) {
	switch from, to := v.Type, out.Type; {
	case from == expr.Null:
		out.FillNull()
	case rank(from) > 0 && rank(to) > 0:
		numeric[to.Kind].cast(out, v)
		// A narrower type may have its null among the results.
		out.NoNulls = v.NoNulls && conversionDistance(from, to) >= 0
	case from == to || from.Elem != nil && from.Elem == to.Elem:
		vec.Copy(out, v)
	case holdsAnything(to):
		for i := range v.Len() {
			out.Set(i, Box(v, i))
		}
	case holdsAnything(from):
		for i, cell := range vec.Values[any](v) {
			if storeDirectly(out, i, cell) {
				continue
			}
			if _, err := castInto(out.Slice(i, i+1), unboxOpaque(cell)); err != nil {
				return out, err
			}
		}
	default:
		return out, cannotCast(from, to)
	}
	return out, nil
}

// storeDirectly unboxes the commonest cells without allocating.
func storeDirectly(out vec.Vector, i int, cell any) bool {
	same := cell == nil || goTypes[reflect.TypeOf(cell)] == out.Type && out.Type != dtype.Bool
	if same {
		out.Set(i, cell)
	}
	return same
}

// numeric holds the loops over each kind of number.
var numeric = [...]interface {
	cast(dst, src vec.Vector)
	compare(cmp kernel.Cmp, mask []uint64, a, b vec.Vector)
	isNull(v vec.Vector, i int) bool
	key(v *vec.Vector, i int) int64
	in(set vec.Vector) func(c expr.Call, mask []uint64)
}{
	dtype.Int8: loops[int8]{}, dtype.Uint16: loops[uint16]{}, dtype.Int16: loops[int16]{}, dtype.Int32: loops[int32]{},
	dtype.Int64: loops[int64]{}, dtype.Float32: loops[float32]{}, dtype.Float64: loops[float64]{},
}

// CastInto converts between vectors of fixed kinds as a cast does, and keeps nulls.
func CastInto(dst, src vec.Vector) { numeric[dst.Kind()].cast(dst, src) }

// NarrowInto is CastInto for longs or doubles, any of which may be null.
func NarrowInto[T int64 | float64](dst vec.Vector, wide []T) {
	CastInto(dst, vec.Of(wideType[T](), wide))
}

type loops[T dtype.Number] struct{}

func (loops[T]) cast(dst, src vec.Vector) {
	switch into, nulls := vec.Values[T](dst), !src.NoNulls; src.Kind() {
	case dtype.Int8:
		kernel.Cast(into, vec.Values[int8](src), nulls)
	case dtype.Uint16:
		kernel.Cast(into, vec.Values[uint16](src), nulls)
	case dtype.Int16:
		kernel.Cast(into, vec.Values[int16](src), nulls)
	case dtype.Int32:
		kernel.Cast(into, vec.Values[int32](src), nulls)
	case dtype.Int64:
		kernel.Cast(into, vec.Values[int64](src), nulls)
	case dtype.Float32:
		kernel.Cast(into, vec.Values[float32](src), nulls)
	default:
		kernel.Cast(into, vec.Values[float64](src), nulls)
	}
}
