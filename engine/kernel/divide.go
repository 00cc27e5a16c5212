package kernel

import "deephavengo/engine/dtype"

// divide serves the integer operators that need a quotient.
func divide[T dtype.Number](op Op, dst []T, a, b operand, nullable bool) (ok bool) {
	null := dtype.Null[T]()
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
