package udf

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

func (c *compiler) argument(i int) (v value) {
	parameter := c.Parameters[i]
	x, nulls := operand{}, allRows
	if parameter.Type != expr.Null {
		x, nulls = c.load(i, parameter)
		c.include(&v, x, allRows)
	}
	switch parameter.Nulls {
	case Skip:
		c.skipped = c.or(c.skipped, nulls)
		return v
	case Try:
		c.tried = c.or(c.tried, nulls)
	}
	v[x.kind].when = c.not(nulls)
	v[none].when = nulls
	return v
}

func (c *compiler) load(i int, parameter Parameter) (x operand, nulls mask) {
	switch t := parameter.Type; {
	case t == dtype.Bool:
		x = truthValue(c.newMask(func(f *frame, rows []uint64) { spread(f, rows, f.args[i], fromBools) }))
	case t.IsIntegral() || t == dtype.Char:
		x = c.newOperand(integer).within(8 * t.Kind.Width())
	case t.IsFloating():
		x = c.newOperand(floating)
	case t == dtype.String:
		x = c.newOperand(text)
	default:
		c.refuse("it gets %s", library.TypeName(t))
		return x, noRows
	}
	if x.kind != boolean {
		load := func(s *vec.Scratch, v vec.Vector) vec.Vector { return widen(s, v.Flat(s), x.kind.dtype()) }
		if parameter.Constant.Len() == 1 && parameter.Constant.Get(0) != nil {
			return c.constantArgument(x.kind, parameter.Constant, load), noRows
		}
		c.emit(func(f *frame) { f.values[x.register] = load(f.s, f.args[i]) })
	}
	if c.general != nil {
		return x, noRows
	}
	return x, c.newMask(func(f *frame, rows []uint64) { spread(f, rows, f.args[i], masked.Nulls) })
}

func (c *compiler) constantArgument(k kind, constant vec.Vector, load func(*vec.Scratch, vec.Vector) vec.Vector) operand {
	s := vec.NewScratch(nil)
	defer s.Close()
	switch cell := load(s, constant).Get(0); k {
	case integer:
		return literal(c, cell.(int64))
	case floating:
		return literal(c, cell.(float64))
	default:
		return literal(c, cell.(string))
	}
}

func fromBools(rows []uint64, v vec.Vector) { kernel.FromBools(rows, vec.Values[int8](v)) }

// spread applies a test to a vector that may be a scalar.
func spread(f *frame, rows []uint64, v vec.Vector, test func([]uint64, vec.Vector)) {
	if test(rows[:kernel.Words(v.Len())], v); v.Len() < f.n {
		masked.Fill(rows, f.n, rows[0] != 0)
	}
}

func widen(s *vec.Scratch, v vec.Vector, to *dtype.Type) vec.Vector {
	if v.Type == to {
		return v
	}
	out := s.New(to, v.Len())
	switch v.Kind() {
	case dtype.Int8:
		cast(vec.Values[int64](out), vec.Values[int8](v))
	case dtype.Uint16:
		cast(vec.Values[int64](out), vec.Values[uint16](v))
	case dtype.Int16:
		cast(vec.Values[int64](out), vec.Values[int16](v))
	case dtype.Int32:
		cast(vec.Values[int64](out), vec.Values[int32](v))
	default:
		cast(vec.Values[float64](out), vec.Values[float32](v))
	}
	return out
}
