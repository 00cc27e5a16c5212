package records

import (
	"encoding/binary"
	"math/big"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

// standIn returns the type that Arrow export is given in place of t: bytes for big numbers, and text for what Arrow
// has no type for.
func standIn(t *dtype.Type) *dtype.Type {
	switch {
	case arrowType(t) == nil:
		return dtype.String
	case t.IsBig():
		return bytesType
	case t.Elem != nil && standIn(t.Elem) != t.Elem:
		return dtype.ArrayOf(standIn(t.Elem))
	}
	return t
}

// toStandIn returns the values in the type standIn gives, on Go's heap.
func toStandIn(v vec.Vector) vec.Vector {
	result := vec.Make(standIn(v.Type), v.Len())
	for i, cell := range vec.Values[any](v) {
		switch {
		case cell == nil:
		case result.Type == dtype.String:
			result.Set(i, library.Format(v, i))
		case v.Type == dtype.BigInteger:
			result.Set(i, asCell(appendInteger(nil, cell.(*big.Int))))
		case v.Type == dtype.BigDecimal:
			d := cell.(dtype.Decimal)
			result.Set(i, asCell(appendInteger(binary.LittleEndian.AppendUint32(nil, uint32(d.Scale)), d.Unscaled)))
		default:
			result.Set(i, toStandIn(cell.(vec.Vector)))
		}
	}
	return result
}

func asCell(bytes []byte) vec.Vector {
	return vec.At(dtype.Byte, unsafe.Pointer(unsafe.SliceData(bytes)), len(bytes))
}

// appendInteger appends big-endian two's complement.
func appendInteger(bytes []byte, n *big.Int) []byte {
	size := n.BitLen()/8 + 1
	if n.Sign() < 0 {
		n = new(big.Int).Add(n, powerOf256(size))
	}
	return append(bytes, n.FillBytes(make([]byte, size))...)
}

func powerOf256(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(8*n)) }

func integerOf(bytes []byte) *big.Int {
	n := new(big.Int).SetBytes(bytes)
	if len(bytes) > 0 && bytes[0] >= 0x80 {
		n.Sub(n, powerOf256(len(bytes)))
	}
	return n
}

// restore returns values that Arrow import gave in the type that Deephaven's name for their column asks for.
func restore(t *dtype.Type, v vec.Vector) (vec.Vector, error) {
	if v.Type == t {
		return v, nil
	}
	result := vec.Make(t, v.Len())
	for i := range v.Len() {
		switch cell := v.Get(i).(type) {
		case int16: // import widens the bytes in a list
			result.Set(i, int8(cell))
		case vec.Vector:
			restored, err := restoreCell(t, cell)
			if err != nil {
				return result, err
			}
			result.Set(i, restored)
		}
	}
	return result, nil
}

func restoreCell(t *dtype.Type, cell vec.Vector) (any, error) {
	switch {
	case t == dtype.BigInteger:
		return integerOf(cell.Bytes()), nil
	case t != dtype.BigDecimal:
		return restore(t.Elem, cell)
	case cell.Len() < 4:
		return nil, fault.Input("a BigDecimal of %d bytes is too short", cell.Len())
	}
	return dtype.Decimal{Scale: int32(binary.LittleEndian.Uint32(cell.Bytes())), Unscaled: integerOf(cell.Bytes()[4:])}, nil
}
