package block

import (
	"math/big"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// Storable reports whether blocks, and the Parquet files that they are merged into, give back values of a type.
func Storable(t *dtype.Type) bool {
	if t.IsArray() {
		t = t.Elem
		return t.Kind != dtype.Any && t != dtype.Duration
	}
	return t.Kind != dtype.Any || t == dtype.BigDecimal
}

// appendCells writes 0 for a null, and else 1 and the cell.
func appendCells(s *vec.Scratch, out []byte, v vec.Vector) []byte {
	for _, cell := range vec.Values[any](v) {
		if len(out) > MostBytes {
			break
		}
		switch cell := cell.(type) {
		case dtype.Decimal:
			out = appendInteger(little.AppendUint32(append(out, 1), uint32(cell.Scale)), cell.Unscaled)
		case vec.Vector:
			out = appendSized(little.AppendUint32(append(out, 1), uint32(cell.Len())), func(out []byte) []byte { return appendValues(s, out, cell) })
		default:
			out = append(out, 0)
		}
	}
	return out
}

func appendInteger(out []byte, n *big.Int) []byte {
	return appendText(append(out, byte(n.Sign())), string(n.Bytes()))
}

func readCells(s *vec.Scratch, t *dtype.Type, data []byte, n int) vec.Vector {
	v, in := s.Nulls(t, n), cursor{rest: data}
	for i := 0; i < n && s.Err() == nil; i++ {
		if present := in.take(1); in.failed || present[0] == 0 {
			continue
		}
		if t == dtype.BigDecimal {
			v.Set(i, dtype.Decimal{Scale: int32(in.uint32()), Unscaled: in.integer()})
		} else if length, values := int(in.uint32()), in.sized(); length > len(values) {
			in.failed = true
		} else {
			mark := s.Mark()
			v.Set(i, readValues(s, t.Elem, values, length).Clone())
			s.Rewind(mark)
		}
	}
	if in.failed || len(in.rest) > 0 {
		s.Fail(errMalformed)
	}
	return v
}

func (c *cursor) integer() *big.Int {
	sign, n := c.take(1), new(big.Int).SetBytes(c.sized())
	if !c.failed && int8(sign[0]) < 0 {
		n.Neg(n)
	}
	return n
}
