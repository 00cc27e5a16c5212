package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

// simpleForm is a type as Kafka's own serializers write it.
type simpleForm struct {
	read  func(v vec.Vector, row int, payload []byte) error
	write func(payload []byte, v vec.Vector, row int) []byte
}

func simpleFormOf(name string, t *dtype.Type) (simpleForm, error) {
	be := binary.BigEndian
	switch t {
	case dtype.String:
		return simpleForm{readText, func(p []byte, v vec.Vector, row int) []byte { return append(p, vec.Values[string](v)[row]...) }}, nil
	case dtype.ArrayOf(dtype.Byte), dtype.VectorOf(dtype.Byte):
		return simpleForm{readBytes, func(p []byte, v vec.Vector, row int) []byte { return append(p, v.Get(row).(vec.Vector).Bytes()...) }}, nil
	case dtype.Bool:
		return simpleForm{readBool, func(p []byte, v vec.Vector, row int) []byte { return append(p, v.Bytes()[row]) }}, nil
	case dtype.Short:
		return bigEndian(t, be.Uint16, be.AppendUint16, 1<<15), nil
	case dtype.Int:
		return bigEndian(t, be.Uint32, be.AppendUint32, 1<<31), nil
	case dtype.Long:
		return bigEndian(t, be.Uint64, be.AppendUint64, 1<<63), nil
	case dtype.Float:
		return bigEndian(t, be.Uint32, be.AppendUint32, math.Float32bits(dtype.NullFloat)), nil
	case dtype.Double:
		return bigEndian(t, be.Uint64, be.AppendUint64, math.Float64bits(dtype.NullDouble)), nil
	}
	return simpleForm{}, fault.Input("column %s: simple_spec takes a string, byte array, boolean, short, int, long, float or double, not %v", name, t)
}

func bigEndian[Bits uint16 | uint32 | uint64](t *dtype.Type, load func([]byte) Bits, store func([]byte, Bits) []byte, null Bits) simpleForm {
	width := t.Kind.Width()
	read := func(v vec.Vector, row int, payload []byte) error {
		if len(payload) != width {
			return fmt.Errorf("a %v takes %d bytes, not %d", t, width, len(payload))
		}
		bits := load(payload)
		if vec.Values[Bits](v)[row] = bits; bits == null {
			return errReserved
		}
		return nil
	}
	return simpleForm{read, func(p []byte, v vec.Vector, row int) []byte { return store(p, vec.Values[Bits](v)[row]) }}
}

func readText(v vec.Vector, row int, payload []byte) error {
	if !utf8.Valid(payload) {
		return errNotUTF8
	}
	vec.Values[string](v)[row] = textOf(payload)
	return nil
}

func readBytes(v vec.Vector, row int, payload []byte) error {
	v.Set(row, byteCell(payload))
	return nil
}

func readBool(v vec.Vector, row int, payload []byte) error {
	if len(payload) != 1 || payload[0] > 1 {
		return errors.New("a boolean is one byte, 0 or 1")
	}
	v.Bytes()[row] = payload[0]
	return nil
}

// SimpleDecoder reads a whole payload as one value.
func SimpleDecoder(name string, t *dtype.Type) (*Decoder, error) {
	form, err := simpleFormOf(name, t)
	decode := func(s *vec.Scratch, payloads [][]byte, reject Reject) []vec.Vector {
		v := s.Nulls(t, len(payloads))
		for row, payload := range payloads {
			if payload != nil {
				if err := form.read(v, row, payload); err != nil {
					reject(row, err)
				}
			}
		}
		return []vec.Vector{v}
	}
	return &Decoder{Columns{[]string{name}, []*dtype.Type{t}}, decode}, err
}

// SimpleEncoder writes one value as the whole payload.
func SimpleEncoder(name string, t *dtype.Type) (*Encoder, error) {
	form, err := simpleFormOf(name, t)
	return &Encoder{[]string{name}, func(_ *vec.Scratch, vectors []vec.Vector) Appender {
		return func(payload []byte, row int) ([]byte, error) {
			if isNull(vectors[0], row) {
				return payload, ErrNull
			}
			return form.write(payload, vectors[0], row), nil
		}
	}}, err
}

func isNull(v vec.Vector, row int) bool { return !v.NoNulls && column.HasNulls(v.Slice(row, row+1)) }
