package library

import (
	"cmp"
	"reflect"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// Boxed is an Object's cell for a type that shares its Go type with a number, such as Instant.
type Boxed struct {
	Type  *dtype.Type
	Value any // as Vector.Get returns it
}

func (b Boxed) String() string { return Format(expr.Scalar(b.Type, b.Value), 0) }

// Box returns a value as a cell of an Object: a bool, a Boxed, or what Vector.Get returns.
func Box(v vec.Vector, i int) any {
	switch value := v.Get(i); {
	case value == nil || !v.Type.Kind.Fixed() || rank(v.Type) > 0:
		return value
	case v.Type == dtype.Bool:
		return value == int8(1)
	default:
		return Boxed{v.Type, value}
	}
}

// Unbox undoes Box. A cell of no known type stays an Object.
func Unbox(cell any) vec.Vector {
	t := dtype.Object
	switch value := cell.(type) {
	case nil:
		t = expr.Null
	case bool:
		if t, cell = dtype.Bool, int8(0); value {
			cell = int8(1)
		}
	case Boxed:
		t, cell = value.Type, value.Value
	case vec.Vector:
		t = dtype.ArrayOf(value.Type)
	default:
		t = cmp.Or(goTypes[reflect.TypeOf(cell)], t)
	}
	return expr.Scalar(t, cell)
}

// unknownObject is the type of a cell that no cast can look into.
var unknownObject = dtype.Opaque("an opaque object")

func unboxOpaque(cell any) vec.Vector {
	v := Unbox(cell)
	if v.Type == dtype.Object {
		v.Type = unknownObject
	}
	return v
}

// Widen returns the type that holds the values of two chunks of a Dynamic expression.
func Widen(a, b *dtype.Type) *dtype.Type {
	switch common := Common(a, b); {
	case a == dtype.PyObject || b == dtype.PyObject:
		return dtype.PyObject
	case common == nil:
		return dtype.Object
	case common == dtype.Float && (a.IsIntegral() || b.IsIntegral()):
		return dtype.Double
	default:
		return common
	}
}

// Convert returns v as another type, or fails the scratch if that would change a value.
func Convert(s *vec.Scratch, v vec.Vector, to *dtype.Type) vec.Vector {
	if v.Type == to {
		return v
	}
	v = v.Flat(s)
	out, err := castInto(s.New(to, v.Len()), v)
	if err != nil {
		s.Fail(fault.Input("%w; give the function a type hint, or cast its result", err))
		return s.Nulls(to, v.Len())
	}
	if rank(v.Type) == 0 || rank(to) == 0 {
		return out
	}
	back, _ := castInto(s.New(v.Type, v.Len()), out)
	changed := masked.New(s, v.Len())
	numeric[v.Kind()].compare(kernel.Ne, changed, v, back)
	for row := range masked.Rows(changed) {
		if before := Format(v, row); before != Format(back, row) { // NaN differs from itself
			s.Fail(fault.Input("the value %s does not fit the type %s that earlier values gave the column; "+
				"give the function a type hint, or cast its result", before, TypeName(to)))
			break
		}
	}
	return out
}

// ForgetTypeOfNulls makes x Dynamic, with the type Null for a chunk of nulls. Such a chunk then has no say in the
// type of its column.
func ForgetTypeOfNulls(b *expr.Builder, x *expr.Node) *expr.Node {
	return b.Apply(&expr.Func{Result: expr.Dynamic, Kernel: func(c expr.Call) vec.Vector {
		nulls := masked.New(c.S, c.N)
		if masked.Nulls(nulls, c.Args[0]); kernel.Count(nulls) == c.N {
			return c.Node.Nothing(c.S)
		}
		return c.Args[0]
	}}, x)
}

// InstanceOf builds x instanceof class.
func InstanceOf(b *expr.Builder, x *expr.Node, class *dtype.Type) *expr.Node {
	belongs := func(t *dtype.Type) bool { return t == class || class == numberClass && (t.IsNumeric() || t.IsBig()) }
	if belongs(x.Type) || class == dtype.Object {
		return b.Not(call(b, "isNull", x))
	}
	return b.Apply(&expr.Func{Result: dtype.Bool, Cost: stringCost, Predicate: func(c expr.Call, mask []uint64) {
		v := c.Args[0]
		masked.Where(mask, c.N, func(row int) bool { return holdsAnything(v.Type) && belongs(Unbox(v.Get(row)).Type) })
	}}, x)
}

// CompareTo implements vec.Ordered.
func (b Boxed) CompareTo(other any) (int, bool) {
	if o, ok := other.(Boxed); ok && o.Type == b.Type {
		return vec.CompareObjects(b.Value, o.Value)
	}
	return 0, false
}
