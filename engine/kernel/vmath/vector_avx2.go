//go:build goexperiment.simd && amd64

package vmath

import (
	"math"
	"simd/archsimd"
	"unsafe"
)

// The AVX2 loops repeat the portable functions step for step, under the same names, and return how many rows they
// did. They use no scalar floats, whose SSE encoding stalls amid AVX code.

var useAVX2 = archsimd.X86.AVX2() && archsimd.X86.FMA()

type vec = archsimd.Float64x4

// wide is a constant in every lane. The loops load one where they use it: there are too many for the registers.
type wide [lanes]float64

func (w *wide) vec() vec { return archsimd.LoadFloat64x4((*[lanes]float64)(w)) }

func (w *wide) bits() archsimd.Uint64x4 {
	return archsimd.LoadFloat64x4((*[lanes]float64)(w)).AsUint64x4()
}

func splat(v float64) wide { return wide{v, v, v, v} }

func splatBits(raw uint64) wide { return splat(math.Float64frombits(raw)) }

func splatAll(terms []float64) (w [len(expTerms)]wide) {
	for i, v := range terms {
		w[i] = splat(v)
	}
	return w
}

var (
	wideNull      = splat(null)
	wideSign      = splatBits(1 << 63)
	wideOne       = splat(1)
	wideMinusHalf = splat(-0.5)
	wideLongs     = splat(0x1p63)
)

// load and store take a row that the caller has checked.
func load(values []float64, i int) vec {
	return archsimd.LoadFloat64x4((*[lanes]float64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(values)), 8*i)))
}

func store(values []float64, i int, v vec) {
	v.Store((*[lanes]float64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(values)), 8*i)))
}

func flip(x vec, signs archsimd.Uint64x4) vec { return x.AsUint64x4().Xor(signs).AsFloat64x4() }

func neg(x vec) vec { return flip(x, wideSign.bits()) }

func abs(x vec) vec { return x.AsUint64x4().AndNot(wideSign.bits()).AsFloat64x4() }

// unless zeroes the lanes where m is set.
func unless(x vec, m archsimd.Mask64x4) vec { return x.AsInt64x4().AndNot(m.ToInt64x4()).AsFloat64x4() }

// linear makes the constant the receiver, which MulAdd overwrites; x would have to be copied first.
func linear(x vec, c0, c1 *wide) vec {
	return archsimd.LoadFloat64x4((*[lanes]float64)(c1)).MulAdd(x, archsimd.LoadFloat64x4((*[lanes]float64)(c0)))
}

// sizeOf carries a function into a loop as a type argument, [fn]byte, so that the loop's tests of it fold away.
func sizeOf[F any]() function {
	var f F
	return function(unsafe.Sizeof(f))
}

func applyAVX2(fn function, dst, x []float64) (done int) {
	switch fn {
	case fnSin:
		done = trigVectors[[fnSin]byte](dst, x)
	case fnCos:
		done = trigVectors[[fnCos]byte](dst, x)
	case fnTan:
		done = trigVectors[[fnTan]byte](dst, x)
	case fnExp:
		done = expVectors(dst, x, nil, nil)
	case fnLog:
		done = logVectors[[fnLog]byte](dst, x)
	case fnLog10:
		done = logVectors[[fnLog10]byte](dst, x)
	default:
		done = exactVectors(fn, dst, x)
	}
	archsimd.ClearAVXUpperBits()
	return done
}

func exactVectors(fn function, dst, src []float64) (i int) {
	for ; i+lanes <= len(dst); i += lanes {
		x := load(src, i)
		switch fn { // null is a whole number, so rounding keeps it
		case fnFloor:
			x = x.Floor()
		case fnCeil:
			x = x.Ceil()
		case fnRint:
			x = x.RoundToEven()
		case fnRound:
			floor := x.Floor()
			whole := floor.Add(wideOne.vec().Masked(floor.Sub(x).LessEqual(wideMinusHalf.vec()))).Min(wideLongs.vec())
			x = unless(wideNull.vec().Merge(whole, x.LessEqual(neg(wideLongs.vec()))), x.IsNaN())
		default:
			x = x.Merge(x.Sqrt(), x.Equal(wideNull.vec()))
		}
		store(dst, i, x)
	}
	return i
}
