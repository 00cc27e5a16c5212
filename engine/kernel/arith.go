package kernel

import (
	"math"

	"deephavengo/engine/dtype"
)

// Op is an arithmetic operator with Java's meaning: integers wrap, and shift counts are taken modulo the width.
type Op uint8

// The operators. Those from And onwards are for integers only.
const (
	Add Op = iota
	Sub
	Mul
	Div // truncates integers
	Mod // takes the sign of the dividend
	Min // NaN wins, and -0.0 is below 0.0
	Max
	abs
	And
	Or
	Xor
	Shl
	Shr
	UShr
	FloorDiv
	FloorMod // takes the sign of the divisor
	LowerBin // a - FloorMod(a, b)
)

// Arith sets dst[i] = a[i] op b[i]. If nullable, a null on either side gives null; if not, the caller vouches that
// there are none. It reports false if an integer that is not null was divided by zero; such rows become null.
func Arith[T dtype.Number](op Op, dst, a, b []T, nullable bool) (ok bool) {
	x, y := operandOf(a, len(dst)), operandOf(b, len(dst))
	if len(dst) == 0 {
		return true
	}
	if !isFloat[T]() && (op == Div || op == Mod || op >= FloorDiv) {
		return divide(op, dst, x, y, nullable)
	}
	if isFloat[T]() && op >= And {
		panic("kernel: integer operator on floats")
	}
	from := 0
	if useAVX2 {
		from = arithAVX2(kindOf[T](), op, address(dst), x, y, len(dst), nullable)
	}
	switch op {
	case Add:
		arithLoop[T, [Add]byte](dst, x, y, from, nullable)
	case Sub:
		arithLoop[T, [Sub]byte](dst, x, y, from, nullable)
	case Mul:
		arithLoop[T, [Mul]byte](dst, x, y, from, nullable)
	case Div:
		arithLoop[T, [Div]byte](dst, x, y, from, nullable)
	case Mod:
		arithLoop[T, [Mod]byte](dst, x, y, from, nullable)
	case Min:
		arithLoop[T, [Min]byte](dst, x, y, from, nullable)
	case Max:
		arithLoop[T, [Max]byte](dst, x, y, from, nullable)
	case abs:
		arithLoop[T, [abs]byte](dst, x, y, from, nullable)
	case And:
		arithLoop[T, [And]byte](dst, x, y, from, nullable)
	case Or:
		arithLoop[T, [Or]byte](dst, x, y, from, nullable)
	case Xor:
		arithLoop[T, [Xor]byte](dst, x, y, from, nullable)
	case Shl:
		arithLoop[T, [Shl]byte](dst, x, y, from, nullable)
	case Shr:
		arithLoop[T, [Shr]byte](dst, x, y, from, nullable)
	case UShr:
		arithLoop[T, [UShr]byte](dst, x, y, from, nullable)
	}
	return true
}

// Neg sets dst[i] = -a[i].
func Neg[T dtype.Number](dst, a []T, nullable bool) {
	if isFloat[T]() {
		Arith(Mul, dst, a, []T{T(0) - 1}, nullable) // 0 - a would lose the sign of zero
		return
	}
	Arith(Sub, dst, []T{0}, a, nullable)
}

// Abs sets dst[i] to the magnitude of a[i].
func Abs[T dtype.Number](dst, a []T, nullable bool) { Arith(abs, dst, a, a, nullable) }

func arithLoop[T dtype.Number, O any](dst []T, a, b operand, from int, nullable bool) {
	null, width := dtype.Null[T](), 8*sizeOf[T]()
	for i := from; i < len(dst); i++ {
		x, y := row[T](a, i), row[T](b, i)
		var r T
		switch Op(sizeOf[O]()) {
		case Add:
			r = x + y
		case Sub:
			r = x - y
		case Mul:
			r = x * y
		case Div:
			r = x / y
		case Mod:
			r = T(remainder(float64(x), float64(y)))
		case Min:
			r = min(x, y)
		case Max:
			r = max(x, y)
		case abs:
			r = x
			if !isChar[T]() {
				r = max(x, -x)
			}
		case And:
			r = T(int64(x) & int64(y))
		case Or:
			r = T(int64(x) | int64(y))
		case Xor:
			r = T(int64(x) ^ int64(y))
		case Shl:
			r = T(int64(x) << (int(y) & (width - 1)))
		case Shr:
			r = T(int64(x) >> (int(y) & (width - 1)))
		default:
			r = T(uint64(x) << (64 - width) >> (64 - width) >> (int(y) & (width - 1)))
		}
		if nullable && (x == null || y == null) {
			r = null
		}
		dst[i] = r
	}
}

// remainder is math.Mod, which takes a step per bit of the quotient, with a short cut for quotients that a
// float64 holds exactly.
func remainder(x, y float64) float64 {
	ax, ay := math.Abs(x), math.Abs(y)
	q := math.Floor(ax / ay)
	if q < 1<<52 && ay <= math.MaxFloat64 {
		r := math.FMA(-q, ay, ax)
		if r < 0 { // the division rounded up to a whole number
			r += ay
		}
		return math.Copysign(r, x)
	}
	return math.Mod(x, y)
}
