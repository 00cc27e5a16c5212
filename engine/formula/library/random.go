package library

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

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

// drawingWith defines a distribution that has two parameters, and an array of draws from it.
func drawingWith[T dtype.Number](names, doc string, draw func(r *rand.Rand, a, b T) (T, error)) []signature {
	t := typeOf[T]()
	one := perRow(names, doc, types(t, t), func(args []vec.Vector, out []T) (err error) {
		source, a, b := newSource(), read[T](args[0]), read[T](args[1])
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = draw(source, a.at(i), b.at(i))
		}
		return err
	})
	many := chunked(names, "", types(t, t, dtype.Int), dtype.ArrayOf(t), cellCost, strict(func(call expr.Call) vec.Vector {
		source := newSource()
		return cellKernel(func(c *cellCall) {
			c.generate(int64(scalar[int32](c, 2)))
			for i := 0; c.err == nil && i < c.made.Len(); i++ {
				vec.Values[T](*c.made)[i], c.err = draw(source, scalar[T](c, 0), scalar[T](c, 1))
			}
		})(call)
	}))
	return []signature{one.with(expr.Impure | expr.CanFail), many.with(expr.Impure | expr.CanFail)}
}

var errEmptyRange = errors.New("the upper bound must be above the lower")

func uniformInteger[T int32 | int64](r *rand.Rand, low, high T) (T, error) {
	if high <= low {
		return 0, errEmptyRange
	}
	return low + T(r.Uint64N(uint64(high)-uint64(low))), nil
}

func randomBools(c *cellCall) {
	if c.generate(int64(scalar[int32](c, 0))) {
		for i := range c.made.Len() {
			vec.Values[int8](*c.made)[i] = int8(rand.Uint32() & 1)
		}
	}
}

func randomUUIDs(c expr.Call) vec.Vector {
	return texts(c, func(text []byte, _ int) ([]byte, error) {
		var id [16]byte
		binary.BigEndian.PutUint64(id[:], rand.Uint64()&^0xF000|0x4000) // version 4
		binary.BigEndian.PutUint64(id[8:], rand.Uint64()>>2|1<<63)
		text = hex.AppendEncode(text, id[:4])
		for _, part := range [][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
			text = hex.AppendEncode(append(text, '-'), part)
		}
		return text, nil
	})
}

// javaRandom gives the numbers that java.util.Random specifies for a seed.
type javaRandom struct {
	sync.Mutex
	state    uint64
	spare    float64 // the second of a pair of normal numbers
	hasSpare bool
}

const randomMultiplier = 0x5DEECE66D

func (r *javaRandom) String() string { return "java.util.Random" }

func (r *javaRandom) bits(n int) int32 {
	r.state = (r.state*randomMultiplier + 11) & (1<<48 - 1)
	return int32(r.state >> (48 - n))
}

func (r *javaRandom) double() float64 {
	return float64(int64(r.bits(26))<<27+int64(r.bits(27))) * 0x1p-53
}

func (r *javaRandom) below(bound int32) (int32, error) {
	if bound <= 0 {
		return 0, errEmptyRange
	}
	r.Lock()
	defer r.Unlock()
	if bound&(bound-1) == 0 {
		return int32(int64(bound) * int64(r.bits(31)) >> 31), nil
	}
	for {
		if x := r.bits(31); x-x%bound+bound-1 >= 0 {
			return x % bound, nil
		}
	}
}

func (r *javaRandom) gaussian() float64 {
	if r.hasSpare = !r.hasSpare; !r.hasSpare {
		return r.spare
	}
	for {
		x, y := 2*r.double()-1, 2*r.double()-1
		if s := x*x + y*y; 0 < s && s < 1 {
			scale := math.Sqrt(-2 * math.Log(s) / s)
			r.spare = y * scale
			return x * scale
		}
	}
}

func next[R any](name string, draw func(*javaRandom) R) signature {
	return fn1(name, "", func(r *javaRandom) R {
		r.Lock()
		defer r.Unlock()
		return draw(r)
	}).with(expr.Impure | expr.Serial)
}

func randomFunctions() []signature {
	return slices.Concat([]signature{
		drawing(both("random"), "Uniform from 0 up to 1.", (*rand.Rand).Float64),
		drawing("randomBool", "True or false. Here and below, a last argument asks for an array of that many.", func(r *rand.Rand) bool { return r.Uint64()&1 == 1 }),
		chunked("randomBool", "", ints(1), dtype.ArrayOf(dtype.Bool), cellCost, strict(cellKernel(randomBools))).with(expr.Impure | expr.CanFail),
	},
		drawingWith("randomInt", "Uniform from the first bound up to, but without, the second.", uniformInteger[int32]),
		drawingWith("randomLong", "", uniformInteger[int64]),
		drawingWith("randomFloat", "", func(r *rand.Rand, low, high float32) (float32, error) { return low + (high-low)*r.Float32(), nil }),
		drawingWith("randomDouble", "", func(r *rand.Rand, low, high float64) (float64, error) { return low + (high-low)*r.Float64(), nil }),
		drawingWith("randomGaussian", "Normal, with a mean and a standard deviation.", func(r *rand.Rand, mean, deviation float64) (float64, error) {
			return mean + deviation*r.NormFloat64(), nil
		}),
		[]signature{
			chunked("UUID.randomUUID", "The text of a random UUID.", nil, dtype.String, 5*stringCost, randomUUIDs).with(expr.Impure),
			fn1("new Random", "A generator that gives Java's numbers for its seed.", func(seed int64) *javaRandom {
				return &javaRandom{state: uint64(seed) ^ randomMultiplier}
			}).with(expr.Impure),
			drawing("new Random,ThreadLocalRandom.current", "", func(r *rand.Rand) *javaRandom { return &javaRandom{state: r.Uint64()} }),
			next(".nextInt", func(r *javaRandom) int32 { return r.bits(32) }), try2(".nextInt", "", (*javaRandom).below).with(expr.Impure | expr.Serial),
			next(".nextLong", func(r *javaRandom) int64 { return int64(r.bits(32))<<32 + int64(r.bits(32)) }),
			next(".nextBoolean", func(r *javaRandom) bool { return r.bits(1) != 0 }),
			next(".nextFloat", func(r *javaRandom) float32 { return float32(r.bits(24)) * 0x1p-24 }),
			next(".nextDouble", (*javaRandom).double), next(".nextGaussian", (*javaRandom).gaussian),
		},
	)
}
