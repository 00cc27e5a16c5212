package updateby

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// input is a value per row, in the form that a kernel takes. It gives no dictionary codes.
type input struct {
	name    string
	typ     *dtype.Type
	columns table.ColumnSet
	read    func(s *vec.Scratch, keys rowset.Keys) vec.Vector
	// packed is set if the input is just that column.
	packed *column.Packed
}

func columnInput(t *table.Table, at int) input {
	c := t.Columns[at]
	packed, _ := c.(*column.Packed)
	return input{t.Names[at], c.Type(), table.ColumnsAt(at), func(s *vec.Scratch, keys rowset.Keys) vec.Vector {
		return c.Read(s, keys, column.Current).Flat(s)
	}, packed}
}

// mapped returns the input after convert, which fills a vector of the new type.
func (in input) mapped(t *dtype.Type, convert func(s *vec.Scratch, out, v vec.Vector)) input {
	return input{in.name, t, in.columns, func(s *vec.Scratch, keys rowset.Keys) vec.Vector {
		out := s.New(t, keys.Len())
		convert(s, out, in.read(s, keys))
		return out
	}, nil}
}

// as returns an input of a fixed kind as longs or doubles.
func (in input) as(t *dtype.Type) input {
	if in.typ.Kind == t.Kind {
		return in
	}
	return in.mapped(t, func(_ *vec.Scratch, out, v vec.Vector) { library.CastInto(out, v) })
}

// narrow undoes as.
func narrow[S int64 | float64](out vec.Vector, src []S) {
	if out.Kind().Width() == 8 {
		copy(vec.Values[S](out), src)
		return
	}
	library.NarrowInto(out, src)
}

// widest returns the type in which values of a fixed kind are summed.
func widest(t *dtype.Type) *dtype.Type {
	if t.IsFloating() {
		return dtype.Double
	}
	return dtype.Long
}

// presence returns longs that are null where the input is, and otherwise mean nothing.
func (in input) presence() input {
	if in.typ.Kind.Fixed() && !in.typ.IsFloating() {
		return in.as(dtype.Long)
	}
	switch in.typ.Kind {
	case dtype.Text:
		return in.mapped(dtype.Long, markNulls(dtype.IsNullString))
	case dtype.Any:
		return in.mapped(dtype.Long, markNulls(func(x any) bool { return x == nil }))
	default:
		return in.as(dtype.Double).mapped(dtype.Long, markNulls(func(x float64) bool { return x == dtype.NullDouble }))
	}
}

func markNulls[T any](isNull func(T) bool) func(s *vec.Scratch, out, v vec.Vector) {
	return func(_ *vec.Scratch, out, v vec.Vector) {
		marks := vec.Values[int64](out)
		clear(marks)
		if v.NoNulls {
			return
		}
		for i, x := range vec.Values[T](v) {
			if isNull(x) {
				marks[i] = dtype.NullLong
			}
		}
	}
}

// lasting returns an input whose strings stay valid after the chunk.
func (in input) lasting() input {
	if read := in.read; in.typ.Kind == dtype.Text {
		in.read = func(s *vec.Scratch, keys rowset.Keys) vec.Vector { return read(s, keys).Clone() }
	}
	return in
}

func readAll(s *vec.Scratch, inputs []input, keys rowset.Keys) []vec.Vector {
	vectors := make([]vec.Vector, len(inputs))
	for i, in := range inputs {
		vectors[i] = in.read(s, keys)
	}
	return vectors
}

// buffer is a vector on Go's heap that grows at its end and shrinks at its start. It never overwrites a value, so
// slices of it may be kept.
type buffer struct {
	room vec.Vector
	n    int
}

func (b *buffer) values() vec.Vector { return b.room.Slice(0, b.n) }

// reserve makes room for n more values of a type, and reports whether it could.
func (b *buffer) reserve(s *vec.Scratch, t *dtype.Type, n int) bool {
	const least = 8
	if b.room.Type != nil && b.n+n <= b.room.Len() {
		return true
	}
	size := max(2*b.n+n, least)
	if s.Fail(mem.Check(size, t.Kind.Width())); s.Err() != nil {
		return false
	}
	room := vec.Make(t, size)
	if b.n > 0 {
		vec.Copy(room, b.values())
	}
	b.room = room
	return true
}

func (b *buffer) append(s *vec.Scratch, v vec.Vector) {
	if b.reserve(s, v.Type, v.Len()) {
		vec.Copy(b.room.Slice(b.n, b.n+v.Len()), v)
		b.n += v.Len()
	}
}

func (b *buffer) drop(n int) { b.room, b.n = b.room.Slice(n, b.room.Len()), b.n-n }
