package kernel

import (
	"math"

	"deephavengo/engine/dtype"
)

// Cast converts len(dst) values as Java does: integers wrap, and floats saturate at the range of a long, or of an
// int for the narrower types, with NaN giving 0. If nullable, null gives null.
func Cast[D, S dtype.Number](dst []D, src []S, nullable bool) {
	src = prefix(src, len(dst))
	srcNull, dstNull := dtype.Null[S](), dtype.Null[D]()
	from := 0
	if useAVX2 {
		from = castAVX2(kindOf[D](), kindOf[S](), address(dst), address(src), len(dst), nullable)
	}
	for i := from; i < len(dst); i++ {
		x := src[i]
		var r D
		switch {
		case !isFloat[S]() || isFloat[D]():
			r = D(x)
		case sizeOf[D]() == 8:
			r = D(saturate(float64(x), math.MaxInt64))
		default:
			r = D(saturate(float64(x), math.MaxInt32))
		}
		if nullable && x == srcNull {
			r = dstNull
		}
		dst[i] = r
	}
}

func saturate(x float64, top int64) int64 {
	switch {
	case math.Abs(x) < float64(top):
		return int64(x)
	case x > 0:
		return top
	case x < 0:
		return int64(max(x, float64(-top-1)))
	}
	return 0
}

// Iota sets dst[i] = first + i.
func Iota[T int32 | int64](dst []T, first T) {
	from := 0
	if useAVX2 {
		from = iotaAVX2(sizeOf[T](), address(dst), int64(first), len(dst))
	}
	for i := from; i < len(dst); i++ {
		dst[i] = first + T(i)
	}
}
