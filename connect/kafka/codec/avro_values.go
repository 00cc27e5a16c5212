package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/twmb/avro"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// mostDecimalBytes bounds a decimal, whose arithmetic takes more than linear time.
const mostDecimalBytes = 1024

// cursor reads Avro's binary encoding. After a failure it has no bytes left, and gives zeros.
type cursor struct {
	rest []byte
	err  error
}

var errCutShort = errors.New("the Avro data is cut short, or does not follow its schema")

func (c *cursor) check(err error) {
	if err != nil && c.err == nil {
		c.rest, c.err = nil, err
	}
}

func (c *cursor) long() int64 {
	n, size := binary.Varint(c.rest)
	if size <= 0 {
		c.check(errCutShort)
		return 0
	}
	c.rest = c.rest[size:]
	return n
}

func (c *cursor) take(n int64) (taken []byte) {
	if uint64(n) > uint64(len(c.rest)) {
		c.check(errCutShort)
		return nil
	}
	taken, c.rest = c.rest[:n], c.rest[n:]
	return taken
}

func (c *cursor) bits(width int64) uint64 {
	var word [8]byte
	copy(word[:], c.take(width))
	return binary.LittleEndian.Uint64(word[:])
}

// bytes reads a string, bytes or a fixed.
func (c *cursor) bytes(n *avro.SchemaNode) []byte {
	if n.Type == "fixed" {
		return c.take(int64(n.Size))
	}
	return c.take(c.long())
}

// isPresent reads the branch of a union that optional described.
func (c *cursor) isPresent(present, absent int) bool {
	branch := c.long()
	if branch < 0 || branch != int64(present) && branch != int64(absent) {
		c.check(errCutShort)
	}
	return branch == int64(present) && c.err == nil
}

// valueReader reads one value into a vector whose row is null.
type valueReader func(c *cursor, v vec.Vector, row int)

// readerFor reads what was written as n into the type t, with Avro's promotions. It is nil if they do not fit.
func readerFor(n *avro.SchemaNode, t *dtype.Type) valueReader {
	if inner, present, absent := optional(n); inner != n {
		read := readerFor(inner, t)
		if read == nil {
			return nil
		}
		return func(c *cursor, v vec.Vector, row int) {
			if c.isPresent(present, absent) {
				read(c, v, row)
			}
		}
	}
	switch written := typeOf(n); {
	case n.Type == "null":
		return func(*cursor, vec.Vector, int) {}
	case written == nil && t == dtype.String:
		return jsonReader(n)
	case n.Type == "array" && t.IsArray():
		return arrayReader(n, t)
	case n.Type == "enum" && t == dtype.String:
		return func(c *cursor, v vec.Vector, row int) {
			if index := c.long(); uint64(index) < uint64(len(n.Symbols)) {
				vec.Values[string](v)[row] = n.Symbols[index]
			} else {
				c.check(errCutShort)
			}
		}
	case written == dtype.BigDecimal && t == written:
		return func(c *cursor, v vec.Vector, row int) { c.check(readDecimal(v, row, c.bytes(n), n.Scale)) }
	case (n.Type == "string" || n.Type == "bytes") && t == dtype.String:
		return func(c *cursor, v vec.Vector, row int) { c.check(readText(v, row, c.bytes(n))) }
	case (n.Type == "string" || n.Type == "bytes" || n.Type == "fixed") && t == dtype.VectorOf(dtype.Byte):
		return func(c *cursor, v vec.Vector, row int) { c.check(readBytes(v, row, c.bytes(n))) }
	case written == dtype.Bool && t == written:
		return func(c *cursor, v vec.Vector, row int) { c.check(readBool(v, row, c.take(1))) }
	}
	return numberReader(n, t)
}

func numberReader(n *avro.SchemaNode, t *dtype.Type) valueReader {
	whole := n.Type == "int" || n.Type == "long"
	switch {
	case n.Type == "int" && t == dtype.Int:
		return func(c *cursor, v vec.Vector, row int) {
			x := c.long()
			if x != int64(int32(x)) {
				c.check(errCutShort)
			}
			c.check(put(v, row, int32(x), dtype.NullInt))
		}
	case whole && t == dtype.Long:
		return func(c *cursor, v vec.Vector, row int) { c.check(put(v, row, c.long(), dtype.NullLong)) }
	case typeOf(n) == dtype.Instant && t == dtype.Instant:
		tick := nanosPerTick[n.LogicalType]
		limit := math.MaxInt64 / tick
		return func(c *cursor, v vec.Vector, row int) {
			ticks := c.long()
			if vec.Values[int64](v)[row] = ticks * tick; ticks > limit || ticks < -limit {
				c.check(errors.New("the timestamp is outside the years 1677 to 2262"))
			}
		}
	case !t.IsFloating():
		return nil
	}
	var number func(c *cursor) float64
	switch {
	case whole:
		number = func(c *cursor) float64 { return float64(c.long()) }
	case n.Type == "float":
		number = func(c *cursor) float64 { return float64(math.Float32frombits(uint32(c.bits(4)))) }
	case n.Type == "double" && t == dtype.Double:
		number = func(c *cursor) float64 { return math.Float64frombits(c.bits(8)) }
	default:
		return nil
	}
	if t == dtype.Float {
		return func(c *cursor, v vec.Vector, row int) { c.check(put(v, row, float32(number(c)), dtype.NullFloat)) }
	}
	return func(c *cursor, v vec.Vector, row int) { c.check(put(v, row, number(c), dtype.NullDouble)) }
}

func readDecimal(v vec.Vector, row int, twosComplement []byte, scale int) error {
	if len(twosComplement) > mostDecimalBytes {
		return fmt.Errorf("a decimal has more than %d bytes", mostDecimalBytes)
	}
	unscaled := new(big.Int).SetBytes(twosComplement)
	if len(twosComplement) > 0 && twosComplement[0] >= 0x80 {
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(twosComplement))))
	}
	v.Set(row, dtype.Decimal{Unscaled: unscaled, Scale: int32(scale)})
	return nil
}

func arrayReader(n *avro.SchemaNode, t *dtype.Type) valueReader {
	read := readerFor(n.Items, t.Elem)
	if read == nil {
		return nil
	}
	return func(c *cursor, v vec.Vector, row int) {
		elements, size := vec.Make(t.Elem, 0), 0
		// Each element takes a byte or more, so a count cannot ask for much more memory than the record has.
		budget := int64(len(c.rest))
		for count := c.long(); count != 0; count = c.long() {
			if count < 0 {
				count = -count
				c.long() // the block's size
			}
			if budget -= count; count < 0 || budget < 0 {
				c.check(errCutShort)
				return
			}
			if needed := size + int(count); needed > elements.Len() {
				grown := vec.Make(t.Elem, max(needed, 2*size))
				vec.Copy(grown, elements)
				elements = grown
			}
			for end := size + int(count); size < end && c.err == nil; size++ {
				read(c, elements, size)
			}
		}
		v.Set(row, elements.Slice(0, size).Clone())
	}
}

func jsonReader(n *avro.SchemaNode) valueReader {
	schema, err := n.Schema()
	if err != nil {
		return nil
	}
	return func(c *cursor, v vec.Vector, row int) {
		var value any
		rest, err := schema.Decode(c.rest, &value)
		if c.check(err); c.err == nil {
			if c.rest = rest; value != nil {
				text, err := schema.EncodeJSON(value)
				vec.Values[string](v)[row] = string(text)
				c.check(err)
			}
		}
	}
}

// skipperFor passes over a value that no column takes.
func skipperFor(n *avro.SchemaNode) (func(c *cursor), error) {
	if inner, present, absent := optional(n); inner != n {
		skip, err := skipperFor(inner)
		return func(c *cursor) {
			if c.isPresent(present, absent) {
				skip(c)
			}
		}, err
	}
	switch n.Type {
	case "boolean", "int", "long", "enum":
		return func(c *cursor) { c.long() }, nil
	case "float", "double":
		width := int64(avroTypes[n.Type].Kind.Width())
		return func(c *cursor) { c.take(width) }, nil
	case "string", "bytes", "fixed":
		return func(c *cursor) { c.bytes(n) }, nil
	}
	schema, err := n.Schema()
	return func(c *cursor) {
		rest, err := schema.Decode(c.rest, new(any))
		if c.check(err); c.err == nil {
			c.rest = rest
		}
	}, err
}
