package queue

import (
	"bytes"
	"encoding/binary"
	"reflect"

	"deephavengo/engine/fault"
)

// Codec stores values of one type. Append runs on several goroutines at once. Decode must not keep src.
type Codec[T any] struct {
	Append func(dst []byte, value *T) []byte
	Decode func(src []byte) (T, error)
}

// complete gives the types that need no codec theirs. One without pointers is stored as it lies in memory.
func (c *Codec[T]) complete(role string) error {
	t := reflect.TypeFor[T]()
	switch {
	case c.Append != nil && c.Decode != nil:
	case c.Append != nil || c.Decode != nil:
		return fault.Input("the codec for %s needs both Append and Decode", role)
	case t.Kind() == reflect.String:
		c.Append = func(dst []byte, value *T) []byte { return append(dst, *as[string](value)...) }
		c.Decode = func(src []byte) (value T, _ error) {
			*as[string](&value) = string(src)
			return value, nil
		}
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		c.Append = func(dst []byte, value *T) []byte { return append(dst, *as[[]byte](value)...) }
		c.Decode = func(src []byte) (value T, _ error) {
			*as[[]byte](&value) = bytes.Clone(src)
			return value, nil
		}
	case holdsPointers[T]():
		return fault.Input("a durable queue needs a codec for its %s, since a %v holds pointers", role, t)
	default:
		c.Append = func(dst []byte, value *T) []byte { return append(dst, bytesOf(value)...) }
		c.Decode = func(src []byte) (value T, _ error) {
			if len(src) != int(t.Size()) {
				return value, fault.Input("the stored %s have %d bytes, and a %v has %d", role, len(src), t, t.Size())
			}
			copy(bytesOf(&value), src)
			return value, nil
		}
	}
	return nil
}

// appendField writes a value after its length.
func appendField[T any](dst []byte, codec *Codec[T], value *T) []byte {
	start := len(dst)
	dst = codec.Append(append(dst, 0), value)
	length := len(dst) - start - 1
	if length < 0x80 {
		dst[start] = byte(length)
		return dst
	}
	var buffer [binary.MaxVarintLen64]byte
	prefix := binary.AppendUvarint(buffer[:0], uint64(length))
	dst = append(dst, prefix[1:]...)
	copy(dst[start+len(prefix):], dst[start+1:start+1+length])
	copy(dst[start:], prefix)
	return dst
}

// reader takes a record apart. After an error it returns zero values.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) number() uint64 {
	value, size := binary.Uvarint(r.rest)
	if r.err == nil && size <= 0 {
		r.err = errMalformed
	}
	if r.err != nil {
		return 0
	}
	r.rest = r.rest[size:]
	return value
}

func (r *reader) bytes() (field []byte) {
	if length := r.number(); length <= uint64(len(r.rest)) {
		field, r.rest = r.rest[:length:length], r.rest[length:]
	} else {
		r.err = errMalformed
	}
	return field
}

func readField[T any](r *reader, codec *Codec[T]) (value T) {
	if field := r.bytes(); r.err == nil {
		value, r.err = codec.Decode(field)
	}
	return value
}
