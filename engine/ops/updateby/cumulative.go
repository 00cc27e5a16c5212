package updateby

import (
	"strings"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// byWidth picks the kernel for the widest type of a fixed kind.
func byWidth[K any](t *dtype.Type, forLongs, forDoubles K) K {
	if t.IsFloating() {
		return forDoubles
	}
	return forLongs
}

// byKind has a kernel for each fixed kind.
type byKind [dtype.Text]func(*vec.Scratch, steps)

func planCumSum(_ planner, source input) (*output, error) {
	if source.typ.IsBig() {
		return runningOutput(accumulate(bigSum), []input{source}, source.typ), nil
	}
	t := widest(source.typ)
	return runningOutput(byWidth(t, cumSum[int64], cumSum[float64]), []input{source.as(t)}, t), nil
}

func cumSum[T int64 | float64](_ *vec.Scratch, c steps) {
	state, out := part[T](c, 0)
	in, null := vec.Values[T](c.in[0])[:len(out)], dtype.Null[T]()
	if c.soleSlot() {
		sum := state[c.slots[0]]
		for i, x := range in {
			sum = plus(sum, x, null)
			out[i] = sum
		}
		state[c.slots[0]] = sum
		return
	}
	for i, slot := range c.slots {
		sum := plus(state[slot], in[i], null)
		state[slot], out[i] = sum, sum
	}
}

func plus[T int64 | float64](sum, x, null T) T {
	switch null {
	case sum:
		return x
	case x:
		return sum
	default:
		return sum + x
	}
}

func planCumProd(_ planner, source input) (*output, error) {
	if source.typ.IsBig() {
		return runningOutput(accumulate(bigProduct), []input{source}, source.typ), nil
	}
	t := widest(source.typ)
	return runningOutput(byWidth(t, cumProd[int64], cumProd[float64]), []input{source.as(t)}, t), nil
}

func cumProd[T int64 | float64](_ *vec.Scratch, c steps) {
	state, out := part[T](c, 0)
	in, null := vec.Values[T](c.in[0])[:len(out)], dtype.Null[T]()
	for i, slot := range c.slots {
		product, x := state[slot], in[i]
		if product == null {
			product = x
		} else if x != null {
			product *= x
		}
		state[slot], out[i] = product, product
	}
}

func planCumExtreme(p planner, source input) (*output, error) {
	var step func(*vec.Scratch, steps)
	switch wantsMax := p.wantsMax(); source.typ.Kind {
	case dtype.Text:
		step = accumulateStrings(extremeBy(dtype.CompareStrings, wantsMax))
	case dtype.Any:
		step = accumulate(extremeBy(compareObjects, wantsMax))
	default:
		step = byKind{
			cumExtreme[int8](wantsMax), cumExtreme[uint16](wantsMax), cumExtreme[int16](wantsMax), cumExtreme[int32](wantsMax),
			cumExtreme[int64](wantsMax), cumExtreme[float32](wantsMax), cumExtreme[float64](wantsMax),
		}[source.typ.Kind]
	}
	return runningOutput(step, []input{source}, source.typ), nil
}

func cumExtreme[T dtype.Number](wantsMax bool) func(*vec.Scratch, steps) {
	return func(_ *vec.Scratch, c steps) {
		state, out := part[T](c, 0)
		in, null := vec.Values[T](c.in[0])[:len(out)], dtype.Null[T]()
		for i, slot := range c.slots {
			best, x := state[slot], in[i]
			if best == null || x != null && (wantsMax && x > best || !wantsMax && x < best) {
				best, state[slot] = x, x
			}
			out[i] = best
		}
	}
}

// extremeBy returns the function that picks the greater or the lesser of two values, and the first of equal ones.
func extremeBy[T any](compare func(a, b T) int, wantsMax bool) combiner[T] {
	return func(_ *vec.Scratch, a, b T) T {
		if order := compare(b, a); order != 0 && order > 0 == wantsMax {
			return b
		}
		return a
	}
}

func compareObjects(a, b any) int {
	order, _ := vec.CompareObjects(a, b)
	return order
}

func planForwardFill(_ planner, source input) (*output, error) {
	var step func(*vec.Scratch, steps)
	switch source.typ.Kind {
	case dtype.Text:
		step = accumulateStrings(func(_ *vec.Scratch, _, next string) string { return next })
	case dtype.Any:
		step = accumulate(func(_ *vec.Scratch, _, next any) any { return next })
	default:
		step = byKind{fill[int8], fill[uint16], fill[int16], fill[int32], fill[int64], fill[float32], fill[float64]}[source.typ.Kind]
	}
	return runningOutput(step, []input{source}, source.typ), nil
}

func fill[T dtype.Number](_ *vec.Scratch, c steps) {
	state, out := part[T](c, 0)
	in, null := vec.Values[T](c.in[0])[:len(out)], dtype.Null[T]()
	for i, slot := range c.slots {
		if x := in[i]; x != null {
			state[slot] = x
		}
		out[i] = state[slot]
	}
}

// accumulate folds the objects that are not null.
func accumulate(combine combiner[any]) func(*vec.Scratch, steps) {
	return func(s *vec.Scratch, c steps) {
		state, out := part[any](c, 0)
		for i, x := range vec.Values[any](c.in[0]) {
			sofar := &state[c.slots[i]]
			if *sofar == nil {
				*sofar = x
			} else if x != nil {
				*sofar = combine(s, *sofar, x)
			}
			if out[i] = *sofar; interrupted(s, i) {
				return
			}
		}
	}
}

// interrupted is for loops in which one chunk can take long.
func interrupted(s *vec.Scratch, row int) bool {
	if row%256 == 255 {
		s.Fail(s.Ctx.Err())
	}
	return s.Err() != nil
}

// accumulateStrings is accumulate for a function that returns one of its arguments.
func accumulateStrings(pick combiner[string]) func(*vec.Scratch, steps) {
	return func(s *vec.Scratch, c steps) {
		state, out := part[string](c, 0)
		in := vec.Values[string](c.in[0])
		for i, x := range in {
			sofar := &state[c.slots[i]]
			if dtype.IsNullString(*sofar) {
				*sofar = x
			} else if !dtype.IsNullString(x) {
				*sofar = pick(s, *sofar, x)
			}
			out[i] = *sofar
		}
		for i, x := range in { // the state outlives the chunk's memory
			if kept := &state[c.slots[i]]; unsafe.StringData(*kept) == unsafe.StringData(x) && !dtype.IsNullString(x) {
				*kept = strings.Clone(*kept)
			}
		}
	}
}
