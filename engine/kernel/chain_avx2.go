//go:build goexperiment.simd && amd64

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

type (
	doubles = archsimd.Float64x4
	strip   [StripRows / 4][4]float64
)

func (s *strip) get(i int) doubles { return archsimd.LoadFloat64x4(&s[i]) }

func (s *strip) put(i int, a, b, c, d doubles) {
	a.Store(&s[i])
	b.Store(&s[i+1])
	c.Store(&s[i+2])
	d.Store(&s[i+3])
}

func nullify(r, x, null doubles) doubles { return null.Merge(r, x.Equal(null)) }

func eitherNull(a, b, null doubles) archsimd.Mask64x4 { return a.Equal(null).Or(b.Equal(null)) }

func chainAVX2(dst unsafe.Pointer, links []Link, n int) (done int, anyNull bool) {
	done = n - n%StripRows
	null := nulls(kindFloat64).AsFloat64x4()
	var found uint8
	for at := 0; at < 8*done; at += 8 * StripRows {
		r0, r1, r2, r3, r4, r5, r6, r7 := null, null, null, null, null, null, null, null
		for i := range links {
			switch x := (*strip)(links[i].at(at)); links[i].action {
			case Take:
				r0, r1, r2, r3 = x.get(0), x.get(1), x.get(2), x.get(3)
				r4, r5, r6, r7 = x.get(4), x.get(5), x.get(6), x.get(7)
			case Plus:
				r0, r1, r2, r3 = r0.Add(x.get(0)), r1.Add(x.get(1)), r2.Add(x.get(2)), r3.Add(x.get(3))
				r4, r5, r6, r7 = r4.Add(x.get(4)), r5.Add(x.get(5)), r6.Add(x.get(6)), r7.Add(x.get(7))
			case Minus:
				r0, r1, r2, r3 = r0.Sub(x.get(0)), r1.Sub(x.get(1)), r2.Sub(x.get(2)), r3.Sub(x.get(3))
				r4, r5, r6, r7 = r4.Sub(x.get(4)), r5.Sub(x.get(5)), r6.Sub(x.get(6)), r7.Sub(x.get(7))
			case Times:
				r0, r1, r2, r3 = r0.Mul(x.get(0)), r1.Mul(x.get(1)), r2.Mul(x.get(2)), r3.Mul(x.get(3))
				r4, r5, r6, r7 = r4.Mul(x.get(4)), r5.Mul(x.get(5)), r6.Mul(x.get(6)), r7.Mul(x.get(7))
			case Over:
				r0, r1, r2, r3 = r0.Div(x.get(0)), r1.Div(x.get(1)), r2.Div(x.get(2)), r3.Div(x.get(3))
				r4, r5, r6, r7 = r4.Div(x.get(4)), r5.Div(x.get(5)), r6.Div(x.get(6)), r7.Div(x.get(7))
			case From:
				r0, r1, r2, r3 = x.get(0).Sub(r0), x.get(1).Sub(r1), x.get(2).Sub(r2), x.get(3).Sub(r3)
				r4, r5, r6, r7 = x.get(4).Sub(r4), x.get(5).Sub(r5), x.get(6).Sub(r6), x.get(7).Sub(r7)
			case Into:
				r0, r1, r2, r3 = x.get(0).Div(r0), x.get(1).Div(r1), x.get(2).Div(r2), x.get(3).Div(r3)
				r4, r5, r6, r7 = x.get(4).Div(r4), x.get(5).Div(r5), x.get(6).Div(r6), x.get(7).Div(r7)
			case Nullify:
				r0, r1, r2, r3 = nullify(r0, x.get(0), null), nullify(r1, x.get(1), null), nullify(r2, x.get(2), null), nullify(r3, x.get(3), null)
				r4, r5, r6, r7 = nullify(r4, x.get(4), null), nullify(r5, x.get(5), null), nullify(r6, x.get(6), null), nullify(r7, x.get(7), null)
			case Save:
				x.put(0, r0, r1, r2, r3)
				x.put(4, r4, r5, r6, r7)
			}
		}
		out := (*strip)(unsafe.Add(dst, at))
		out.put(0, r0, r1, r2, r3)
		out.put(4, r4, r5, r6, r7)
		found |= eitherNull(r0, r1, null).Or(eitherNull(r2, r3, null)).Or(eitherNull(r4, r5, null)).Or(eitherNull(r6, r7, null)).ToBits()
	}
	archsimd.ClearAVXUpperBits()
	return done, found != 0
}
