package library

import (
	"errors"
	"math/rand/v2"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// newSource seeds a generator for one chunk, so that workers share no state.
func newSource() *rand.Rand { return rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())) }

func drawing[R any](names, doc string, draw func(*rand.Rand) R) signature {
	return chunked(names, doc, nil, typeOf[R](), scalarCost, func(c expr.Call) vec.Vector {
		return produce(c, func(out []R) error {
			source := newSource()
			for i := range out {
				out[i] = draw(source)
			}
			return nil
		})
	}).with(expr.Impure)
}

// drawingWith defines a distribution that has two parameters.
func drawingWith[T dtype.Number](names, doc string, draw func(r *rand.Rand, a, b T) (T, error)) signature {
	return perRow(names, doc, types(typeOf[T](), typeOf[T]()), func(args []vec.Vector, out []T) (err error) {
		source, a, b := newSource(), read[T](args[0]), read[T](args[1])
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = draw(source, a.at(i), b.at(i))
		}
		return err
	}).with(expr.Impure | expr.CanFail)
}

var errEmptyRange = errors.New("the upper bound must be above the lower")

func uniformInteger[T int32 | int64](r *rand.Rand, low, high T) (T, error) {
	if high <= low {
		return 0, errEmptyRange
	}
	return low + T(r.Uint64N(uint64(high)-uint64(low))), nil
}

func randomFunctions() []signature {
	return []signature{
		drawing(both("random"), "Uniform from 0 up to 1.", (*rand.Rand).Float64),
		drawing("randomBool", "True or false.", func(r *rand.Rand) bool { return r.Uint64()&1 == 1 }),
		drawingWith("randomInt", "Uniform from the first bound up to, but without, the second.", uniformInteger[int32]),
		drawingWith("randomLong", "", uniformInteger[int64]),
		drawingWith("randomFloat", "", func(r *rand.Rand, low, high float32) (float32, error) { return low + (high-low)*r.Float32(), nil }),
		drawingWith("randomDouble", "", func(r *rand.Rand, low, high float64) (float64, error) { return low + (high-low)*r.Float64(), nil }),
		drawingWith("randomGaussian", "Normal, with a mean and a standard deviation.", func(r *rand.Rand, mean, deviation float64) (float64, error) {
			return mean + deviation*r.NormFloat64(), nil
		}),
	}
}
