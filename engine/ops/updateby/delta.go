package updateby

import (
	"math/big"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

func planDelta(p planner, source input) (*output, error) {
	result := source.typ
	if result == dtype.Instant {
		result = dtype.Long
	}
	var step func(*vec.Scratch, steps)
	switch after := p.AfterNull; result {
	case dtype.BigInteger:
		step = bigDelta(after, new(big.Int))
	case dtype.BigDecimal:
		step = bigDelta(after, dtype.AsDecimal(new(big.Int)))
	default:
		step = byKind{
			delta[int8](after), delta[uint16](after), delta[int16](after), delta[int32](after),
			delta[int64](after), delta[float32](after), delta[float64](after),
		}[result.Kind]
	}
	return runningOutput(step, []input{source}, result, source.typ), nil
}

func afterNull[T any](choice AfterNull, value, zero, null T) T {
	switch choice {
	case GiveValue:
		return value
	case GiveZero:
		return zero
	default:
		return null
	}
}

func delta[T dtype.Number](choice AfterNull) func(*vec.Scratch, steps) {
	return func(_ *vec.Scratch, c steps) {
		_, out := part[T](c, 0)
		last, outLast := part[T](c, 1)
		null := dtype.Null[T]()
		for i, x := range vec.Values[T](c.in[0]) {
			previous := &last[c.slots[i]]
			switch {
			case x == null:
				out[i] = null
			case *previous == null:
				out[i] = afterNull(choice, x, 0, null)
			default:
				out[i] = x - *previous
			}
			*previous, outLast[i] = x, x
		}
	}
}

func bigDelta(choice AfterNull, zero any) func(*vec.Scratch, steps) {
	return func(s *vec.Scratch, c steps) {
		_, out := part[any](c, 0)
		last, outLast := part[any](c, 1)
		for i, x := range vec.Values[any](c.in[0]) {
			previous := &last[c.slots[i]]
			switch {
			case x == nil:
				out[i] = nil
			case *previous == nil:
				out[i] = afterNull(choice, x, zero, nil)
			default:
				out[i] = bigDifference(s, x, *previous)
			}
			*previous, outLast[i] = x, x
		}
	}
}
