package kernel

import (
	"slices"

	"deephavengo/engine/dtype"
)

// Cmp is a comparison. Null equals null and is below every other value, -Inf included. NaN is neither equal to,
// below nor above anything, and -0.0 equals 0.0.
type Cmp uint8

// The comparisons.
const (
	Eq Cmp = iota
	Ne
	Lt
	Le
	Gt
	Ge
)

// Compare sets the mask where a[i] cmp b[i]. The number of rows is the length of the operand that is no scalar.
func Compare[T dtype.Number](cmp Cmp, mask []uint64, a, b []T) {
	n := len(a)
	if n == 1 {
		n = len(b)
	}
	mask = mask[:Words(n)]
	x, y := operandOf(a, n), operandOf(b, n)
	base := cmp
	switch cmp {
	case Ne:
		base = Eq
	case Gt:
		base, x, y = Lt, y, x
	case Ge:
		base, x, y = Le, y, x
	}
	from := 0
	if useAVX2 {
		from = compareAVX2(kindOf[T](), base, mask, x, y, n)
	}
	switch base {
	case Eq:
		compareLoop[T, [Eq]byte](mask, x, y, from, n)
	case Lt:
		compareLoop[T, [Lt]byte](mask, x, y, from, n)
	default:
		compareLoop[T, [Le]byte](mask, x, y, from, n)
	}
	if cmp == Ne {
		MaskNot(mask, mask, n)
	}
}

func compareLoop[T dtype.Number, C any](mask []uint64, a, b operand, from, n int) {
	null := dtype.Null[T]()
	for ; from < n; from += 64 {
		var word uint64
		for i := min(from+64, n) - 1; i >= from; i-- {
			x, y := row[T](a, i), row[T](b, i)
			var holds uint64
			switch Cmp(sizeOf[C]()) {
			case Eq:
				holds = bit(x == y)
			case Lt:
				holds = bit(x < y)
			default:
				holds = bit(x <= y)
			}
			// The sentinels of signed integers already sort first.
			if Cmp(sizeOf[C]()) != Eq && (isFloat[T]() || isChar[T]()) && (x == null) != (y == null) {
				holds = bit(x == null && !isNaN(y))
			}
			word = word<<1 | holds
		}
		mask[from/64] = word
	}
}

func isNaN[T dtype.Number](x T) bool { return x != x } //nolint:gocritic // only NaN differs from itself

// IsNull sets the mask where a is null.
func IsNull[T dtype.Number](mask []uint64, a []T) { Compare(Eq, mask, a, []T{dtype.Null[T]()}) }

// AnyNull reports whether a holds a null.
func AnyNull[T dtype.Number](a []T) bool {
	null, from := [1]T{dtype.Null[T]()}, 0
	if useAVX2 {
		var found bool
		if from, found = anyEqualAVX2(sizeOf[T](), operand{address(a), -1}, operand{address(null[:]), 0}, len(a)); found {
			return true
		}
	}
	return slices.Contains(a[from:], null[0])
}

// blockRows bounds the scratch masks that kernels keep on the stack.
const blockRows = 2048

// In sets the mask where a equals a member of set; here NaN matches NaN. It takes one pass per member, so it suits
// a few dozen at most.
func In[T dtype.Number](mask []uint64, a, set []T) {
	clear(mask[:Words(len(a))])
	var equal [blockRows / 64]uint64
	for from := 0; from < len(a); from += blockRows {
		block := a[from:min(from+blockRows, len(a))]
		found := mask[from/64:][:Words(len(block))]
		for i := range set {
			if isNaN(set[i]) {
				Compare(Ne, equal[:], block, block)
			} else {
				Compare(Eq, equal[:], block, set[i:i+1])
			}
			MaskOr(found, found, equal[:])
		}
	}
}
