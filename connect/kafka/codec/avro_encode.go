package codec

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/twmb/avro"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

// AvroFields says where a schema's fields come from.
type AvroFields struct {
	Available Columns
	// Mapping has columns by the path of their field. Other fields take the column of their own name, or else their default.
	Mapping map[string]string
	// Timestamp is the field that gets the time of sending.
	Timestamp string
}

// binder makes the appender of one field or record for a chunk.
type binder func(vectors []vec.Vector) Appender

// AvroEncoder writes records of a schema. A negative id leaves out the header that names it.
func AvroEncoder(schema *avro.Schema, id int, fields AvroFields) (*Encoder, error) {
	root, err := recordOf(schema)
	if err != nil {
		return nil, err
	}
	var header []byte
	if id >= 0 {
		header = binary.BigEndian.AppendUint32([]byte{0}, uint32(id))
	}
	e := new(Encoder)
	bind, err := fields.record(e, root, "", header)
	e.Bind = func(_ *vec.Scratch, vectors []vec.Vector) Appender { return bind(vectors) }
	return e, err
}

func (a AvroFields) record(e *Encoder, record *avro.SchemaNode, prefix string, header []byte) (binder, error) {
	binders := make([]binder, len(record.Fields))
	for i := range binders {
		var err error
		if binders[i], err = a.field(e, &record.Fields[i], prefix+record.Fields[i].Name); err != nil {
			return nil, err
		}
	}
	return func(vectors []vec.Vector) Appender {
		fields := make([]Appender, len(binders))
		for i, bind := range binders {
			fields[i] = bind(vectors)
		}
		return func(payload []byte, row int) (_ []byte, err error) {
			payload = append(payload, header...)
			for i, write := range fields {
				if payload, err = write(payload, row); err != nil {
					// Not wrapped, or a field's ErrNull would stand for the whole payload.
					return nil, fault.Input("Avro field %s: %s", record.Fields[i].Name, err.Error())
				}
			}
			return payload, nil
		}
	}, nil
}

func (a AvroFields) field(e *Encoder, f *avro.SchemaField, path string) (binder, error) {
	if inner, present, _ := optional(&f.Type); inner.Type == "record" {
		var branch []byte
		if present >= 0 {
			branch = binary.AppendVarint(nil, int64(present))
		}
		return a.record(e, inner, path+".", branch)
	}
	name, mapped := a.Mapping[path]
	if !mapped {
		name = strings.ReplaceAll(path, ".", "__")
	}
	t, at, position := dtype.Instant, slices.Index(a.Available.Names, name), len(e.Names)
	pick := func([]vec.Vector) vec.Vector { return vec.Of(dtype.Instant, []int64{time.Now().UnixNano()}) }
	switch {
	case path == a.Timestamp:
	case at >= 0:
		t, e.Names = a.Available.Types[at], append(e.Names, name)
		pick = func(vectors []vec.Vector) vec.Vector { return vectors[position] }
	case f.HasDefault && !mapped:
		return constant(f)
	default:
		return nil, fault.Input("the Avro field %s needs the column %s", path, name)
	}
	bind := writerFor(&f.Type, t)
	if bind == nil {
		inner, _, _ := optional(&f.Type)
		return nil, fault.Input("column %s, of the type %v, cannot be written as the Avro type %s", name, t, inner.Type)
	}
	return func(vectors []vec.Vector) Appender {
		write := bind(pick(vectors))
		if path == a.Timestamp {
			return func(payload []byte, _ int) ([]byte, error) { return write(payload, 0) }
		}
		return write
	}, nil
}

func constant(f *avro.SchemaField) (binder, error) {
	schema, err := f.Type.Schema()
	if err != nil {
		return nil, err
	}
	encoded, err := schema.Encode(f.Default)
	return func([]vec.Vector) Appender {
		return func(payload []byte, _ int) ([]byte, error) { return append(payload, encoded...), nil }
	}, err
}

type valueWriter func(v vec.Vector) Appender

// writerFor is nil if the type cannot be written as n.
func writerFor(n *avro.SchemaNode, t *dtype.Type) valueWriter {
	inner, present, absent := optional(n)
	bind := presentWriter(inner, t)
	if bind == nil {
		return nil
	}
	return func(v vec.Vector) Appender {
		write := bind(v)
		return func(payload []byte, row int) ([]byte, error) {
			switch null := isNull(v, row); {
			case null && absent < 0:
				return nil, ErrNull
			case null:
				return binary.AppendVarint(payload, int64(absent)), nil
			case present >= 0:
				payload = binary.AppendVarint(payload, int64(present))
			}
			return write(payload, row)
		}
	}
}

// each writes the values of a vector that holds T.
func each[T any](write func(payload []byte, value T) ([]byte, error)) valueWriter {
	return func(v vec.Vector) Appender {
		values := vec.Values[T](v)
		return func(payload []byte, row int) ([]byte, error) { return write(payload, values[row]) }
	}
}

func presentWriter(n *avro.SchemaNode, t *dtype.Type) valueWriter {
	switch wanted := typeOf(n); {
	case wanted == dtype.BigDecimal && t == wanted:
		return each(func(p []byte, d any) ([]byte, error) { return appendDecimal(p, d.(dtype.Decimal), n) })
	case wanted == dtype.Bool && t == wanted:
		return each(func(p []byte, b byte) ([]byte, error) { return append(p, b), nil })
	case n.Type == "enum" && t == dtype.String:
		return each(func(p []byte, symbol string) ([]byte, error) {
			if index := slices.Index(n.Symbols, symbol); index >= 0 {
				return binary.AppendVarint(p, int64(index)), nil
			}
			return nil, fmt.Errorf("%.40q is not one of its symbols", symbol)
		})
	case n.Type == "string":
		return func(v vec.Vector) Appender {
			format, text := library.Formatter(v), []byte(nil)
			return func(p []byte, row int) ([]byte, error) {
				text = format(text[:0], row)
				return appendBytes(p, text, n)
			}
		}
	case wanted == dtype.VectorOf(dtype.Byte) && t.Elem == dtype.Byte:
		return each(func(p []byte, cell any) ([]byte, error) { return appendBytes(p, cell.(vec.Vector).Bytes(), n) })
	case n.Type == "array" && t.Elem != nil:
		return arrayWriter(writerFor(n.Items, t.Elem))
	case wanted == dtype.Instant && t == wanted:
		tick := nanosPerTick[n.LogicalType]
		return each(func(p []byte, nanos int64) ([]byte, error) {
			return binary.AppendVarint(p, nanos/tick+nanos%tick>>63), nil // rounds down
		})
	case t == dtype.LocalDate && n.LogicalType == "date" || t == dtype.Int:
		return numberWriter[int32](n, t)
	}
	if write, found := numberWriters[t]; found {
		return write(n, t)
	}
	return nil
}

var numberWriters = map[*dtype.Type]func(*avro.SchemaNode, *dtype.Type) valueWriter{
	dtype.Byte: numberWriter[int8], dtype.Char: numberWriter[uint16], dtype.Short: numberWriter[int16],
	dtype.Long: numberWriter[int64], dtype.Float: numberWriter[float32], dtype.Double: numberWriter[float64],
}

func numberWriter[T dtype.Number](n *avro.SchemaNode, t *dtype.Type) valueWriter {
	le := binary.LittleEndian
	switch {
	case n.Type == "double":
		return each(func(p []byte, x T) ([]byte, error) { return le.AppendUint64(p, math.Float64bits(float64(x))), nil })
	case n.Type == "float" && t != dtype.Double:
		return each(func(p []byte, x T) ([]byte, error) { return le.AppendUint32(p, math.Float32bits(float32(x))), nil })
	case !t.IsFloating() && (n.Type == "long" || n.Type == "int" && t != dtype.Long):
		return each(func(p []byte, x T) ([]byte, error) { return binary.AppendVarint(p, int64(x)), nil })
	}
	return nil
}

func arrayWriter(bind valueWriter) valueWriter {
	if bind == nil {
		return nil
	}
	return each(func(payload []byte, cell any) (_ []byte, err error) {
		elements := cell.(vec.Vector)
		if write := bind(elements); elements.Len() > 0 {
			payload = binary.AppendVarint(payload, int64(elements.Len()))
			for i := 0; i < elements.Len() && err == nil; i++ {
				payload, err = write(payload, i)
			}
		}
		return append(payload, 0), err
	})
}

func appendBytes(payload, bytes []byte, n *avro.SchemaNode) ([]byte, error) {
	if n.Type != "fixed" {
		payload = binary.AppendVarint(payload, int64(len(bytes)))
	} else if len(bytes) != n.Size {
		return nil, fmt.Errorf("it takes %d bytes, not %d", n.Size, len(bytes))
	}
	return append(payload, bytes...), nil
}

func appendDecimal(payload []byte, d dtype.Decimal, n *avro.SchemaNode) ([]byte, error) {
	d.Scale -= int32(n.Scale)
	scaled := d.Rat()
	unscaled := scaled.Num()
	if d.Scale += int32(n.Scale); !scaled.IsInt() || unscaled.CmpAbs(dtype.PowerOfTen(int64(n.Precision))) >= 0 {
		return nil, fmt.Errorf("%.40s does not fit the precision %d and the scale %d", d, n.Precision, n.Scale)
	}
	size := max(n.Size, unscaled.BitLen()/8+1)
	if unscaled.Sign() < 0 {
		unscaled.Add(unscaled, new(big.Int).Lsh(big.NewInt(1), 8*uint(size)))
	}
	return appendBytes(payload, unscaled.FillBytes(make([]byte, size)), n)
}
