//go:build goexperiment.simd && amd64

package vmath

import (
	"math"
	"simd/archsimd"
)

type expConstants struct {
	limit, log2e, rounder, minusLn2Hi, minusLn2Lo wide
	terms                                         [len(expTerms)]wide
}

var wideExp = &expConstants{
	limit: splat(708), // up to here the result is a normal number
	log2e: splat(math.Log2E), rounder: splat(rounder + 1023), minusLn2Hi: splat(-ln2Hi), minusLn2Lo: splat(-ln2Lo),
	terms: splatAll(expTerms[:]),
}

// expVectors also finishes pow, which gives it the low part of each argument and bits to OR into each result.
func expVectors(dst, src, lows, marks []float64) (i int) {
	c := wideExp
	for ; i+lanes <= len(dst); i += lanes {
		given := load(src, i)
		isNull := given.Equal(wideNull.vec())
		x := unless(given, isNull)
		if abs(x).Greater(c.limit.vec()).ToBits() != 0 {
			break
		}
		var lo vec
		if lows != nil {
			lo = load(lows, i)
		}
		t := c.log2e.vec().MulAdd(x, c.rounder.vec())
		n := t.Sub(c.rounder.vec())
		exact := c.minusLn2Hi.vec().MulAdd(n, x)
		lo = c.minusLn2Lo.vec().MulAdd(n, lo)
		r, head := exact.Add(lo), wideOne.vec().Add(exact)
		z := r.Mul(r)
		terms := linear(r, &c.terms[9], &c.terms[10]).MulAdd(z, linear(r, &c.terms[7], &c.terms[8])).MulAdd(z, linear(r, &c.terms[5], &c.terms[6]))
		terms = z.Mul(z).MulAdd(terms, linear(r, &c.terms[3], &c.terms[4]).MulAdd(z, linear(r, &c.terms[1], &c.terms[2])))
		y := head.Add(z.MulAdd(terms.MulAdd(r, c.terms[0].vec()), wideOne.vec().Sub(head).Add(exact).Add(lo)))
		y = y.Mul(t.AsUint64x4().ShiftAllLeft(52).AsFloat64x4())
		if lows != nil {
			y = y.AsUint64x4().Or(load(marks, i).AsUint64x4()).AsFloat64x4()
		}
		store(dst, i, given.Merge(y, isNull))
	}
	return i
}

type logConstants struct {
	minNormal, largest, infinity, shift, sqrtHalf, fraction, twoTo52, biased, ln2Hi, ln2Lo wide
	log10eHi, log10eLo, two, twoFifths, twoThirds, twoThirdsLo                             wide
	log, pow                                                                               [len(expTerms)]wide
}

var wideLog = &logConstants{
	minNormal: splat(minNormal), largest: splat(math.MaxFloat64), infinity: splat(math.Inf(1)),
	shift: splatBits(oneBits - sqrtHalfBits), sqrtHalf: splatBits(sqrtHalfBits), fraction: splatBits(fractionBits),
	twoTo52: splat(0x1p52), biased: splat(0x1p52 + 1023), ln2Hi: splat(ln2Hi), ln2Lo: splat(ln2Lo),
	log10eHi: splat(log10eHi), log10eLo: splat(log10eLo),
	two: splat(2), twoFifths: splat(2.0 / 5), twoThirds: splat(2.0 / 3), twoThirdsLo: splat(twoThirdsLo),
	log: splatAll(logTerms[:]), pow: splatAll(powTerms[:]),
}

// wideFractionWidth is a count per lane: Go 1.26 loads the count of ShiftAllRight with an SSE instruction.
var wideFractionWidth = splatBits(52)

func (c *logConstants) exponent(raw archsimd.Uint64x4) vec {
	return raw.ShiftRight(wideFractionWidth.bits()).Or(c.twoTo52.bits()).AsFloat64x4().Sub(c.biased.vec())
}

func (c *logConstants) significand(raw archsimd.Uint64x4) vec {
	return raw.And(c.fraction.bits()).Add(c.sqrtHalf.bits()).AsFloat64x4()
}

func (*logConstants) ratio(m vec) vec { return m.Sub(wideOne.vec()).Div(m.Add(wideOne.vec())) }

func logVectors[F any](dst, src []float64) (i int) {
	c, last := wideLog, len(dst)-lanes
	if last < 0 {
		return 0
	}
	ahead := c.ratio(c.significand(load(src, 0).AsUint64x4().Add(c.shift.bits())))
	for ; i <= last; i += lanes {
		x := load(src, i)
		if abs(x).Less(c.minNormal.vec()).ToBits() != 0 {
			break
		}
		raw := x.AsUint64x4().Add(c.shift.bits())
		k, f, s := c.exponent(raw), c.significand(raw).Sub(wideOne.vec()), ahead
		// Dividing one step early takes the slowest instruction off the chain that the rest waits on.
		ahead = c.ratio(c.significand(load(src, min(i+lanes, last)).AsUint64x4().Add(c.shift.bits())))
		z, half := s.Mul(s), f.Mul(wideMinusHalf.vec())
		zz, head := z.Mul(z), half.MulAdd(f, f)
		terms := linear(z, &c.log[5], &c.log[6]).MulAdd(zz, linear(z, &c.log[3], &c.log[4])).MulAdd(zz, linear(z, &c.log[1], &c.log[2]))
		terms = terms.MulAdd(z, c.log[0].vec())
		tail := s.MulAdd(terms.MulAdd(z, neg(half.Mul(f))), half.MulAdd(f, f.Sub(head)))
		whole := k.Mul(c.ln2Hi.vec())
		hi := whole.Add(head)
		lo := c.ln2Lo.vec().MulAdd(k, whole.Sub(hi).Add(head)).Add(tail)
		y := hi.Add(lo)
		if sizeOf[F]() == fnLog10 {
			y = c.log10eHi.vec().MulAdd(hi, c.log10eHi.vec().MulAdd(lo, hi.Mul(c.log10eLo.vec())))
		}
		// Null, NaN and +Inf are their own logarithms. A negative number gets all ones, which is a NaN.
		y = y.AsInt64x4().Or(x.Less(vec{}).ToInt64x4()).AsFloat64x4()
		store(dst, i, y.Merge(x, x.NotEqual(wideNull.vec()).And(x.LessEqual(c.largest.vec()))))
	}
	return i
}

// powAVX2 takes at most powRows rows.
func powAVX2(dst, x, y []float64) {
	var products, lows, marks [powRows]float64
	powLogVectors(products[:len(dst)], lows[:], marks[:], x, y)
	for i := 0; i < len(dst); i += lanes {
		i += expVectors(dst[i:], products[i:], lows[i:], marks[i:])
		archsimd.ClearAVXUpperBits()
		end := min(i+lanes, len(dst))
		powPortable(dst[i:end], x[i:end], y[i:end])
	}
}

// powLogVectors computes y*log|x| in two parts, and marks the sign or NaN that a negative x brings. For a rare
// pair of arguments it gives infinity, at which expVectors stops.
func powLogVectors(products, lows, marks, xs, ys []float64) {
	c := wideLog
	for i := 0; i+lanes <= len(products); i += lanes {
		size := abs(load(xs, i))
		raw := size.AsUint64x4().Add(c.shift.bits())
		k, m := c.exponent(raw), c.significand(raw)
		f := m.Sub(wideOne.vec())
		s := f.Div(m.Add(wideOne.vec()))
		twice, z := s.Add(s), s.Mul(s)
		zz, zLo, cube := z.Mul(z), s.MulAdd(s, neg(z)), s.Mul(z)
		lost := s.MulAdd(f, twice.Sub(f)).Mul(s.Sub(wideOne.vec()))
		t := linear(z, &c.pow[5], &c.pow[6]).MulAdd(zz, linear(z, &c.pow[3], &c.pow[4])).MulAdd(zz, linear(z, &c.pow[1], &c.pow[2]))
		t = z.MulAdd(z.MulAdd(t, c.pow[0].vec()), c.twoFifths.vec())
		q := z.MulAdd(t, c.twoThirds.vec())
		qLo := z.MulAdd(t, c.twoThirds.vec().Sub(q)).Add(zLo.MulAdd(t, c.twoThirdsLo.vec()))
		cubeLo := s.MulAdd(zLo, s.MulAdd(z, neg(cube)))
		head := cube.MulAdd(q, twice)
		tail := cube.MulAdd(qLo, cubeLo.MulAdd(q, lost.MulAdd(z.Add(zz), lost))).Add(cube.MulAdd(q, twice.Sub(head)))
		whole := k.Mul(c.ln2Hi.vec())
		hi := whole.Add(head)
		lo := c.ln2Lo.vec().MulAdd(k, whole.Sub(hi).Add(head)).Add(tail)

		y := load(ys, i)
		product := y.Mul(hi)
		store(products, i, product)
		store(lows, i, y.MulAdd(lo, y.MulAdd(hi, neg(product))))
	}
	for i := 0; i+lanes <= len(products); i += lanes {
		x, y := load(xs, i), load(ys, i)
		half := y.Mul(wideMinusHalf.vec())
		odd := half.NotEqual(half.Floor()).ToInt64x4().AsUint64x4().And(wideSign.bits()).AsInt64x4()
		store(marks, i, odd.Or(y.NotEqual(y.Floor()).ToInt64x4()).And(x.Less(vec{}).ToInt64x4()).AsFloat64x4())

		finite := abs(x).LessEqual(c.largest.vec()).And(abs(y).LessEqual(c.largest.vec()))
		usual := finite.And(abs(x).GreaterEqual(c.minNormal.vec())).And(y.NotEqual(c.two.vec()))
		isNull := x.Equal(wideNull.vec()).Or(y.Equal(wideNull.vec()))
		// A product that happens to equal null must not be taken for one.
		product := load(products, i).Max(neg(c.twoTo52.vec())).Merge(c.infinity.vec(), usual)
		store(products, i, wideNull.vec().Merge(product, isNull))
	}
}
