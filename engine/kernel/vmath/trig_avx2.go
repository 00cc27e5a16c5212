//go:build goexperiment.simd && amd64

package vmath

import (
	"math"
	"simd/archsimd"
)

type trigConstants struct {
	huge, twoOverPi, rounder, minusHalfPi1, minusHalfPi2, halfPi2, halfPi3, lowBit wide
	sin, cos                                                                       [len(expTerms)]wide
}

var wideTrig = &trigConstants{
	huge: splat(hugeAngle), twoOverPi: splat(2 / math.Pi), rounder: splat(rounder), lowBit: splatBits(1),
	minusHalfPi1: splat(-halfPi1), minusHalfPi2: splat(-halfPi2), halfPi2: splat(halfPi2), halfPi3: splat(halfPi3),
	sin: splatAll(sinTerms[:]), cos: splatAll(cosTerms[:]),
}

func trigVectors[F any](dst, src []float64) (i int) {
	fn, c := sizeOf[F](), wideTrig
	for ; i+lanes <= len(dst); i += lanes {
		x := load(src, i)
		isNull := x.Equal(wideNull.vec())
		size := unless(abs(x), isNull)
		if size.GreaterEqual(c.huge.vec()).ToBits() != 0 {
			break
		}
		t := c.twoOverPi.vec().MulAdd(size, c.rounder.vec())
		n := t.Sub(c.rounder.vec())
		exact, p := c.minusHalfPi1.vec().MulAdd(n, size), n.Mul(c.minusHalfPi2.vec())
		r := exact.Add(p)
		lo := exact.Sub(r).Add(p).Sub(c.halfPi3.vec().MulAdd(n, c.halfPi2.vec().MulAdd(n, p)))

		z, half := r.Mul(r), r.Mul(wideMinusHalf.vec())
		zz := z.Mul(z)
		cosHead := half.MulAdd(r, wideOne.vec())
		terms := linear(z, &c.sin[5], &c.sin[6]).MulAdd(zz, linear(z, &c.sin[3], &c.sin[4])).MulAdd(zz, linear(z, &c.sin[1], &c.sin[2]))
		sinTail := r.Mul(z).MulAdd(terms.MulAdd(z, c.sin[0].vec()), lo.Mul(cosHead))
		terms = linear(z, &c.cos[4], &c.cos[5]).MulAdd(zz, linear(z, &c.cos[2], &c.cos[3])).MulAdd(zz, linear(z, &c.cos[0], &c.cos[1]))
		cosTail := terms.MulAdd(zz, half.MulAdd(r, wideOne.vec().Sub(cosHead)).Sub(r.Mul(lo)))
		sine, cosine := r.Add(sinTail), cosHead.Add(cosTail)

		quadrant := t.AsUint64x4()
		if fn == fnCos {
			quadrant = quadrant.Add(c.lowBit.bits())
		}
		odd := quadrant.And(c.lowBit.bits()).Equal(c.lowBit.bits())
		y := cosine.Merge(sine, odd)
		var signs archsimd.Uint64x4
		switch fn {
		case fnSin:
			signs = quadrant.ShiftAllLeft(62).Xor(x.AsUint64x4())
		case fnCos:
			signs = quadrant.ShiftAllLeft(62)
		default:
			signs = quadrant.ShiftAllLeft(63).Xor(x.AsUint64x4())
			sinLo, cosLo := r.Sub(sine).Add(sinTail), cosHead.Sub(cosine).Add(cosTail)
			den, numLo, denLo := sine.Merge(cosine, odd), cosLo.Merge(sinLo, odd), sinLo.Merge(cosLo, odd)
			inverse := wideOne.vec().Div(den)
			q := y.Mul(inverse)
			y = neg(q).MulAdd(denLo, neg(q).MulAdd(den, y).Add(numLo)).MulAdd(inverse, q)
		}
		store(dst, i, x.Merge(flip(y, signs.And(wideSign.bits())), isNull))
	}
	return i
}
