package keys

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"reflect"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// Keyer is an opaque value that is compared by its contents. Others of a pointer type are compared by identity.
type Keyer interface {
	// AppendKey appends bytes that are the same for equal values, and for no others.
	AppendKey(bytes []byte) ([]byte, error)
}

func (t *textKeys) resolveObjects(s *vec.Scratch, x *index, objects []any, slots []int32, insert bool) {
	if vec.MatchObjects(s, objects); s.Err() != nil {
		return
	}
	texts := vec.Take[string](s, len(objects))
	var bytes []byte
	for i, object := range objects {
		bytes = appendObject(s, bytes[:0], object)
		texts[i] = s.Text(bytes)
	}
	if s.Err() != nil {
		return
	}
	b, added := textBatch(s, texts), vec.Take[int32](s, len(slots))[:0]
	b.added = &added
	if x.resolve(s, &b, slots, insert); len(added) == 0 {
		return
	}
	if s.Fail(t.objects.Grow(x.slots, nil)); s.Err() == nil {
		for _, row := range added {
			t.objects.Values[slots[row]] = objects[row]
		}
	}
}

// appendObject spells a value, after a letter for its type.
func appendObject(s *vec.Scratch, bytes []byte, object any) []byte {
	switch value := object.(type) {
	case nil:
		return bytes
	case Keyer:
		bytes, err := value.AppendKey(append(bytes, 'k'))
		s.Fail(err)
		return bytes
	case string:
		return append(append(bytes, 's'), value...)
	case *big.Int:
		return value.Append(append(bytes, 'i'), 16)
	case dtype.Decimal:
		return value.Unscaled.Append(binary.AppendVarint(append(bytes, 'd'), int64(value.Scale)), 16)
	case time.Time:
		bytes = binary.AppendVarint(binary.AppendVarint(append(bytes, 't'), value.Unix()), int64(value.Nanosecond()))
		return append(bytes, value.Location().String()...)
	case *time.Location:
		return append(append(bytes, 'z'), value.String()...)
	case vec.Vector:
		return appendElements(s, append(bytes, 'v'), value)
	}
	if reflect.TypeOf(object).Kind() == reflect.Pointer {
		return fmt.Appendf(bytes, "p%T %p", object, object)
	}
	return fmt.Appendf(bytes, "o%T %#v", object, object)
}

func appendElements(s *vec.Scratch, bytes []byte, v vec.Vector) []byte {
	switch v.Type.Kind {
	case dtype.Float32:
		return append(bytes, vec.Of(v.Type, canonical(s, vec.Values[float32](v))).Bytes()...)
	case dtype.Float64:
		return append(bytes, vec.Of(v.Type, canonical(s, vec.Values[float64](v))).Bytes()...)
	case dtype.Text, dtype.Any:
		for i := range v.Len() {
			start := len(bytes)
			bytes = appendObject(s, bytes, v.Get(i))
			bytes = binary.LittleEndian.AppendUint32(bytes, uint32(len(bytes)-start))
		}
		return bytes
	default:
		return append(bytes, v.Bytes()...)
	}
}
