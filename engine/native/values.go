// Package native joins Go programs to the engine: slices become columns and back, and variables and closures get
// names in formulas. Everything that it hands to the caller is a copy, which may be kept.
package native

import (
	"math"
	"slices"
	"time"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Value is a Go type that a cell can have. An int is a long, a Time is an Instant, and a slice is an array.
type Value interface {
	bool | int8 | int16 | int32 | int64 | int | float32 | float64 | string | time.Time | time.Duration |
		[]int32 | []int64 | []float64 | []string
}

// codec converts between vectors of one type and Go values.
type codec[T any] struct {
	typ *dtype.Type
	// decode may return the vector's own memory, but what the values refer to is copied.
	decode func(s *vec.Scratch, v vec.Vector) []T
	encode func(values []T) (vec.Vector, error)
	// asIs means that the values are the cells.
	asIs bool
}

// read converts v to the codec's type, which fails the scratch if a value would change, and decodes it.
func (c codec[T]) read(s *vec.Scratch, v vec.Vector) []T {
	if v.Type != c.typ && (v.Type.Elem == nil || c.typ.Elem == nil) {
		v = formula.Convert(s, v, c.typ)
	}
	if s.Err() != nil {
		return make([]T, v.Len())
	}
	return c.decode(s, v)
}

// accepts reports whether some values of a type can be read.
func accepts(to, from *dtype.Type) bool {
	if to.Elem != nil && from.Elem != nil {
		return accepts(to.Elem, from.Elem)
	}
	return from == to || from == formula.Null || from == formula.Dynamic || from.IsNumeric() && to.IsNumeric()
}

func plain[T any](t *dtype.Type) codec[T] {
	return codec[T]{t, func(_ *vec.Scratch, v vec.Vector) []T { return vec.Values[T](v) },
		func(values []T) (vec.Vector, error) { return vec.Of(t, values), nil }, true}
}

// mapped is for a type whose cells, of the type S, differ from its Go values.
func mapped[T, S any](t *dtype.Type, decode func(*vec.Scratch, S) T, encode func(T) (S, error)) codec[T] {
	return codec[T]{t, func(s *vec.Scratch, v vec.Vector) []T {
		values := make([]T, v.Len())
		for i, cell := range vec.Values[S](v) {
			values[i] = decode(s, cell)
		}
		return values
	}, func(values []T) (_ vec.Vector, err error) {
		cells := make([]S, len(values))
		for i := 0; i < len(cells) && err == nil; i++ {
			cells[i], err = encode(values[i])
		}
		return vec.Of(t, cells), err
	}, false}
}

func arrayOf[T any](element codec[T]) codec[[]T] {
	return mapped(dtype.ArrayOf(element.typ), func(s *vec.Scratch, cell any) []T {
		if cell == nil {
			return nil
		}
		return slices.Clone(element.read(s, cell.(vec.Vector)))
	}, func(values []T) (any, error) {
		if values == nil {
			return nil, nil
		}
		v, err := element.encode(values)
		return v.Clone(), err
	})
}

func texts() codec[string] {
	c := plain[string](dtype.String)
	c.decode = func(_ *vec.Scratch, v vec.Vector) []string { return vec.Values[string](v.Clone()) }
	return c
}

func booleans() codec[bool] {
	return mapped(dtype.Bool, func(_ *vec.Scratch, cell int8) bool { return cell == 1 }, func(value bool) (int8, error) {
		if value {
			return 1, nil
		}
		return 0, nil
	})
}

func instants() codec[time.Time] {
	first, last := time.Unix(0, math.MinInt64+1), time.Unix(0, math.MaxInt64)
	return mapped(dtype.Instant, func(_ *vec.Scratch, nanos int64) time.Time {
		if nanos == dtype.NullLong {
			return time.Time{}
		}
		return time.Unix(0, nanos).UTC()
	}, func(t time.Time) (int64, error) {
		if t.IsZero() {
			return dtype.NullLong, nil
		} else if t.Before(first) || t.After(last) {
			return 0, fault.Input("%v is outside the range of an Instant", t)
		}
		return t.UnixNano(), nil
	})
}

func codecOf[T Value]() codec[T] {
	var c any
	switch any(*new(T)).(type) {
	case bool:
		c = booleans()
	case int8:
		c = plain[T](dtype.Byte)
	case int16:
		c = plain[T](dtype.Short)
	case int32:
		c = plain[T](dtype.Int)
	case int64, int:
		c = plain[T](dtype.Long)
	case float32:
		c = plain[T](dtype.Float)
	case float64:
		c = plain[T](dtype.Double)
	case time.Duration:
		c = plain[T](dtype.Duration)
	case string:
		c = texts()
	case time.Time:
		c = instants()
	case []int32:
		c = arrayOf(plain[int32](dtype.Int))
	case []int64:
		c = arrayOf(plain[int64](dtype.Long))
	case []float64:
		c = arrayOf(plain[float64](dtype.Double))
	case []string:
		c = arrayOf(texts())
	}
	return c.(codec[T])
}

// Column is a name and values for NewTable.
type Column struct {
	name   string
	values vec.Vector
	err    error
}

// Col returns a column. Nulls are dtype's sentinels, the zero Time and the nil slice.
func Col[T Value](name string, values ...T) Column {
	v, err := codecOf[T]().encode(values)
	return Column{name, v, err}
}

// NewTable returns a static table with a copy of the columns, for the caller to release.
func NewTable(ctx *exec.Context, columns ...Column) (*table.Table, error) {
	names, vectors := make([]string, len(columns)), make([]vec.Vector, len(columns))
	for i, c := range columns {
		if c.err != nil {
			return nil, c.err
		}
		names[i], vectors[i] = c.name, c.values
	}
	return source.New(ctx, names, vectors...)
}

// Read returns a column's values of now, in row order. Nulls are as in Col, and a null boolean is an error.
func Read[T Value](ctx *exec.Context, t *table.Table, name string) (values []T, err error) {
	positions, err := t.Find(name)
	if err != nil {
		return nil, err
	}
	from, c := t.Columns[positions[0]], codecOf[T]()
	if !accepts(c.typ, from.Type()) {
		return nil, fault.Input("the column %s holds %s, not %s", name, from.Type(), c.typ)
	}
	leave, err := t.Observe(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	if err := mem.Check(t.Size(), c.typ.Kind.Width()); err != nil {
		return nil, err
	}
	rows, err := t.InOrder(ctx)
	if err != nil {
		return nil, err
	}
	values = make([]T, 0, rows.Len())
	err = scan.Serial(ctx, rows, func(s *vec.Scratch, chunk scan.Chunk) error {
		v := from.Read(s, chunk.Keys, column.Current)
		if c.typ == dtype.Bool && column.HasNulls(v) {
			return fault.Input("the column %s has a null, which a bool cannot hold", name)
		}
		values = append(values, c.read(s, v)...)
		return s.Err()
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}
