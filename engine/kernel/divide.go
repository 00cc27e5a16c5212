package kernel

import (
	"math/bits"

	"deephavengo/engine/dtype"
)

// divide serves the integer operators that need a quotient.
func divide[T dtype.Number](op Op, dst []T, a, b operand, nullable bool) (ok bool) {
	null := dtype.Null[T]()
	if d := row[T](b, 0); b.isScalar() && !a.isScalar() && d > 1 && d != null {
		divideByConstant(op, dst, a, newDivisor(int64(d)), nullable)
		return true
	}
	ok = true
	for i := range dst {
		x, y := row[T](a, i), row[T](b, i)
		if nullable && (x == null || y == null) {
			dst[i] = null
			continue
		}
		if y == 0 {
			dst[i], ok = null, false
			continue
		}
		q, r := int64(x)/int64(y), int64(x)%int64(y)
		if op >= FloorDiv && r != 0 && r^int64(y) < 0 {
			q, r = q-1, r+int64(y)
		}
		switch op {
		case Div, FloorDiv:
			dst[i] = T(q)
		case Mod, FloorMod:
			dst[i] = T(r)
		default:
			dst[i] = x - T(r)
		}
	}
	return ok
}

// divisor divides by multiplying (Granlund and Montgomery, 1994): for n up to 2^63, n/value is the high word of
// n*magic, shifted right.
type divisor struct {
	value int64 // at least 2
	magic uint64
	shift uint64
}

func newDivisor(value int64) divisor {
	shift := uint64(bits.Len64(uint64(value-1)) - 1)
	magic, _ := bits.Div64(1<<shift, 0, uint64(value))
	return divisor{value, magic + 1, shift}
}

// truncates returns all ones if op rounds towards zero, and 0 if it rounds down. A negative dividend is negated
// for the one and complemented for the other, and its quotient likewise.
func (op Op) truncates() int64 { return -int64(bit(op < FloorDiv)) }

func (op Op) isQuotient() bool { return op == Div || op == FloorDiv }

func divideByConstant[T dtype.Number](op Op, dst []T, a operand, d divisor, nullable bool) {
	from := 0
	if useAVX2 {
		from = divideAVX2(kindOf[T](), op, address(dst), a.first, d, len(dst), nullable)
	}
	null, truncates := dtype.Null[T](), op.truncates()
	for i := from; i < len(dst); i++ {
		x := int64(row[T](a, i))
		negative := x >> 63
		high, _ := bits.Mul64(uint64(x^negative-negative&truncates), d.magic)
		r := int64(high>>(d.shift&63)) ^ negative - negative&truncates
		if op == LowerBin {
			r *= d.value
		} else if !op.isQuotient() {
			r = x - r*d.value
		}
		if nullable && T(x) == null {
			r = x
		}
		dst[i] = T(r)
	}
}
