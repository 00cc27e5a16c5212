//go:build goexperiment.simd && amd64

package kernel

import (
	"math"
	"simd/archsimd"
	"unsafe"
)

// arithAVX2 leaves out the types narrower than an int, since formulas promote them before any arithmetic.
func arithAVX2(k kind, op Op, dst unsafe.Pointer, a, b operand, n int, nullable bool) (done int) {
	var roomA, roomB vecPair
	a, b = a.widened(k.size(), &roomA), b.widened(k.size(), &roomB)
	bytes := n * k.size() &^ (vecBytes - 1)
	switch k {
	case kindInt32:
		done = arithOfKind[[kindInt32]byte](op, dst, a, b, bytes, nullable) / 4
	case kindInt64:
		done = arithOfKind[[kindInt64]byte](op, dst, a, b, bytes, nullable) / 8
	case kindFloat32:
		done = arithOfKind[[kindFloat32]byte](op, dst, a, b, bytes, nullable) / 4
	case kindFloat64:
		done = arithOfKind[[kindFloat64]byte](op, dst, a, b, bytes, nullable) / 8
	}
	archsimd.ClearAVXUpperBits()
	return done
}

func arithOfKind[K any](op Op, dst unsafe.Pointer, a, b operand, bytes int, nullable bool) int {
	switch op {
	case Add:
		arithVectors[K, [Add]byte](dst, a, b, bytes, nullable)
	case Sub:
		arithVectors[K, [Sub]byte](dst, a, b, bytes, nullable)
	case Mul:
		arithVectors[K, [Mul]byte](dst, a, b, bytes, nullable)
	case Div:
		arithVectors[K, [Div]byte](dst, a, b, bytes, nullable)
	case Mod:
		if kind(sizeOf[K]()) != kindFloat64 {
			return 0
		}
		return remainderVectors(dst, a, b, bytes, nullable)
	case Min:
		arithVectors[K, [Min]byte](dst, a, b, bytes, nullable)
	case Max:
		arithVectors[K, [Max]byte](dst, a, b, bytes, nullable)
	case abs:
		arithVectors[K, [abs]byte](dst, a, b, bytes, nullable)
	case And:
		arithVectors[K, [And]byte](dst, a, b, bytes, nullable)
	case Or:
		arithVectors[K, [Or]byte](dst, a, b, bytes, nullable)
	case Xor:
		arithVectors[K, [Xor]byte](dst, a, b, bytes, nullable)
	case Shl:
		arithVectors[K, [Shl]byte](dst, a, b, bytes, nullable)
	case Shr:
		arithVectors[K, [Shr]byte](dst, a, b, bytes, nullable)
	case UShr:
		arithVectors[K, [UShr]byte](dst, a, b, bytes, nullable)
	default:
		return 0
	}
	return bytes
}

// arithVectors spells each case out in its loop: a function that held them would be too large to inline.
func arithVectors[K, O any](dst unsafe.Pointer, a, b operand, bytes int, nullable bool) {
	k, op := kind(sizeOf[K]()), Op(sizeOf[O]())
	null, zero := nulls(k), splat64(0)
	sign, shiftBits := splat64(math.MinInt64), splat64(63)
	if k.size() == 4 {
		sign, shiftBits = splat32(math.MinInt32), splat32(31)
	}
	for at := 0; at < bytes; at += vecBytes {
		x, y := load(a.at(at)), load(b.at(at))
		r := x
		switch {
		case op == And:
			r = x.And(y)
		case op == Or:
			r = x.Or(y)
		case op == Xor:
			r = x.Xor(y)
		case op == abs && k&floatFlag != 0:
			r = x.AndNot(sign)
		case k == kindInt32:
			p, q, by := x.AsInt32x8(), y.AsInt32x8(), y.And(shiftBits).AsInt32x8()
			switch op {
			case Add:
				p = p.Add(q)
			case Sub:
				p = p.Sub(q)
			case Mul:
				p = p.Mul(q)
			case Min:
				p = p.Min(q)
			case Max:
				p = p.Max(q)
			case abs:
				p = p.Abs()
			case Shl:
				p = p.ShiftLeft(by)
			case Shr:
				p = p.ShiftRight(by)
			case UShr:
				p = p.AsUint32x8().ShiftRight(by.AsUint32x8()).AsInt32x8()
			}
			r = p.AsInt64x4()
		case k == kindInt64:
			negative, by := zero.Greater(x).ToInt64x4(), y.And(shiftBits)
			switch op {
			case Add:
				r = x.Add(y)
			case Sub:
				r = x.Sub(y)
			case Mul:
				r = mul64(x, y)
			case Min:
				r = y.Merge(x, x.Greater(y))
			case Max:
				r = x.Merge(y, x.Greater(y))
			case abs:
				r = x.Xor(negative).Sub(negative)
			case Shl:
				r = x.ShiftLeft(by)
			case Shr:
				r = shiftRight(x.Xor(negative), by).Xor(negative)
			case UShr:
				r = shiftRight(x, by)
			}
		case k == kindFloat32:
			p, q := x.AsFloat32x8(), y.AsFloat32x8()
			switch op {
			case Add:
				r = p.Add(q).AsInt64x4()
			case Sub:
				r = p.Sub(q).AsInt64x4()
			case Mul:
				r = p.Mul(q).AsInt64x4()
			case Div:
				r = p.Div(q).AsInt64x4()
			case Min, Max:
				r = extreme(op, x, y, p.Less(q).ToInt32x8().AsInt64x4(), q.Less(p).ToInt32x8().AsInt64x4(), sign)
			}
		default:
			p, q := x.AsFloat64x4(), y.AsFloat64x4()
			switch op {
			case Add:
				r = p.Add(q).AsInt64x4()
			case Sub:
				r = p.Sub(q).AsInt64x4()
			case Mul:
				r = p.Mul(q).AsInt64x4()
			case Div:
				r = p.Div(q).AsInt64x4()
			case Min, Max:
				r = extreme(op, x, y, p.Less(q).ToInt64x4(), q.Less(p).ToInt64x4(), sign)
			}
		}
		if nullable {
			if k.size() == 4 {
				r = pick32(equal32(x, null).Or(equal32(y, null)), null, r)
			} else {
				r = null.Merge(r, x.Equal(null).Or(y.Equal(null)))
			}
		}
		store(unsafe.Add(dst, at), r)
	}
}

// remainderVectors is remainder's short cut, and stops at the first vector that is not fit for it.
func remainderVectors(dst unsafe.Pointer, a, b operand, bytes int, nullable bool) (at int) {
	null, sign, limit := nulls(kindFloat64), splat64(math.MinInt64), splat64(twoTo52Bits).AsFloat64x4()
	largest, mayBeNull := null.AndNot(sign).AsFloat64x4(), splat64(int64(bit(nullable))).Equal(splat64(1))
	for ; at < bytes; at += vecBytes {
		x, y := load(a.at(at)), load(b.at(at))
		isNull := x.Equal(null).Or(y.Equal(null)).And(mayBeNull)
		ax, ay, minusAy := x.AndNot(sign).AsFloat64x4(), y.AndNot(sign).AsFloat64x4(), y.Or(sign).AsFloat64x4()
		q := ax.Div(ay).Floor()
		if q.Less(limit).And(ay.LessEqual(largest)).Or(isNull).ToBits() != 0b1111 {
			break
		}
		r := q.MulAdd(minusAy, ax)
		r = r.Add(ay.Masked(r.Less(archsimd.Float64x4{})))
		store(unsafe.Add(dst, at), null.Merge(r.AsInt64x4().Or(x.And(sign)), isNull))
	}
	return at
}

// extreme is Java's min or max of floats, which VMINPD is not. Where neither side is below the other it ORs
// their bits, which keeps a NaN and prefers -0.0; for max it does so with the signs flipped.
func extreme(op Op, x, y, xBelow, yBelow, sign vec) vec {
	if op == Min {
		return x.AndNot(yBelow).Or(y.AndNot(xBelow))
	}
	return x.Xor(sign).AndNot(xBelow).Or(y.Xor(sign).AndNot(yBelow)).Xor(sign)
}
