package vec

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/mem"
	"deephavengo/engine/prefetch"
)

// kindLoops are the loops that depend only on the Go type of the values.
type kindLoops interface {
	allocate(t *dtype.Type, n int) Vector
	allocateLarge(t *dtype.Type, n int) (Vector, func(), error)
	take(s *Scratch, t *dtype.Type, n int) Vector
	box(v Vector, i int) any
	unbox(v Vector, i int, value any)
	fillNull(v Vector)
	copyAll(dst, src Vector)
	gather(dst, src Vector, indices []int32) bool
	gatherFrom(dst, src Vector, keys []int64, base int64) bool
	scatter(dst, src Vector, indices []int32)
	repeat(dst, src Vector)
}

var loopsOf = [...]kindLoops{
	dtype.Int8: loops[int8]{}, dtype.Uint16: loops[uint16]{}, dtype.Int16: loops[int16]{},
	dtype.Int32: loops[int32]{}, dtype.Int64: loops[int64]{}, dtype.Float32: loops[float32]{},
	dtype.Float64: loops[float64]{}, dtype.Text: loops[string]{}, dtype.Any: loops[any]{},
}

type loops[T comparable] struct{}

func (loops[T]) allocate(t *dtype.Type, n int) Vector { return Of(t, make([]T, n)) }

func (loops[T]) allocateLarge(t *dtype.Type, n int) (Vector, func(), error) {
	values, err := mem.Make[T](n)
	return Of(t, values.Values), values.Free, err
}

func (loops[T]) take(s *Scratch, t *dtype.Type, n int) Vector { return Of(t, Take[T](s, n)) }

func (loops[T]) box(v Vector, i int) any {
	switch v.Type.Kind {
	case dtype.Text:
		return boxString(Values[string](v)[i])
	case dtype.Any:
		return Values[any](v)[i]
	default:
		if value := Values[T](v)[i]; value != dtype.Null[T]() {
			return value
		}
		return nil
	}
}

func (loops[T]) unbox(v Vector, i int, value any) {
	if value == nil {
		Values[T](v)[i] = dtype.Null[T]()
	} else {
		Values[T](v)[i] = value.(T)
	}
}

func (loops[T]) fillNull(v Vector) { mem.Fill(Values[T](v), dtype.Null[T]()) }

func (loops[T]) copyAll(dst, src Vector) { copy(Values[T](dst)[:src.n], Values[T](src)) }

func (loops[T]) gather(dst, src Vector, indices []int32) bool {
	return GatherValues(Values[T](dst), Values[T](src), indices, 0)
}

func (loops[T]) gatherFrom(dst, src Vector, keys []int64, base int64) bool {
	return GatherValues(Values[T](dst), Values[T](src), keys, base)
}

func (loops[T]) scatter(dst, src Vector, indices []int32) {
	into := Values[T](dst)
	prefetch.Scattered(into, indices, 0)
	for i, value := range Values[T](src)[:len(indices)] {
		into[indices[i]] = value
	}
}

func (loops[T]) repeat(dst, src Vector) { mem.Fill(Values[T](dst), Values[T](src)[0]) }
