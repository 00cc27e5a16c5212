package dtype

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// OrderByte maps a byte of UTF-8 so that strings compare bytewise in Java's order, that of UTF-16. There the
// characters beyond U+FFFF come before those from U+E000, whose first bytes are 0xEE and 0xEF.
func OrderByte(b byte) byte {
	switch {
	case b < 0xEE:
		return b
	case b < 0xF0:
		return b + 16
	}
	return b - 2
}

// CompareStrings returns -1, 0 or 1. It orders by UTF-16 units, with null below the empty string.
func CompareStrings(a, b string) int {
	n, at := min(len(a), len(b)), 0
	x, y := unsafe.Slice(unsafe.StringData(a), n), unsafe.Slice(unsafe.StringData(b), n)
	for ; at+8 <= n; at += 8 {
		if differing := binary.LittleEndian.Uint64(x[at:]) ^ binary.LittleEndian.Uint64(y[at:]); differing != 0 {
			at += bits.TrailingZeros64(differing) / 8
			break
		}
	}
	for ; at < n; at++ {
		if x[at] != y[at] {
			return cmp.Compare(OrderByte(x[at]), OrderByte(y[at]))
		}
	}
	if len(a)|len(b) == 0 {
		return CompareNulls(IsNullString(a), IsNullString(b))
	}
	return cmp.Compare(len(a), len(b))
}

// CompareNulls orders two values by whether each is null.
func CompareNulls(first, second bool) int {
	switch {
	case first == second:
		return 0
	case first:
		return -1
	}
	return 1
}

// Compare orders by value, so that 1.0 equals 1.00. Its work does not grow with the exponents.
func (d Decimal) Compare(other Decimal) int {
	sign := d.Unscaled.Sign()
	if order := cmp.Compare(sign, other.Unscaled.Sign()); order != 0 || sign == 0 {
		return order
	}
	if d.Scale > other.Scale {
		return -other.Compare(d)
	}
	shift := int64(other.Scale) - int64(d.Scale)
	if shift > int64(other.Unscaled.BitLen()) {
		return sign
	}
	if shift == 0 {
		return d.Unscaled.Cmp(other.Unscaled)
	}
	scaled := PowerOfTen(shift)
	return scaled.Mul(scaled, d.Unscaled).Cmp(other.Unscaled)
}
