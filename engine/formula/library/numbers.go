package library

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
)

// toward is the next number in a direction. It steps over null.
func toward[T float32 | float64](next func(x, y T) T) func(x, y T) T {
	null := dtype.Null[T]()
	return func(x, y T) T {
		if x == y {
			return y
		}
		if x = next(x, y); x == null {
			return next(x, y)
		}
		return x
	}
}

func floatFunctions() []signature {
	up, down := math.Inf(1), math.Inf(-1)
	double, single := types(dtype.Double), types(dtype.Float)
	return []signature{
		alias(both("nextUp"), "The neighbours of a number, and the distance to the next larger one.", double, dtype.Double, "nextAfter", up),
		alias(both("nextUp"), "", single, dtype.Float, "nextAfter", float32(up)),
		alias(both("nextDown"), "", double, dtype.Double, "nextAfter", down), alias(both("nextDown"), "", single, dtype.Float, "nextAfter", float32(down)),
		fn2(both("nextAfter"), "", toward(math.Nextafter)), fn2(both("nextAfter"), "", toward(math.Nextafter32)),
		fn1(both("ulp"), "", func(x float64) float64 { return ulp(x, exponent64(x)-52, -1074) }),
		fn1(both("ulp"), "", func(x float32) float32 { return float32(ulp(float64(x), exponent32(x)-23, -149)) }),
		fn1(both("getExponent"), "The power of two of a number, and scaling by one.", exponent64), fn1(both("getExponent"), "", exponent32),
		fn2(both("scalb"), "", func(x float64, n int32) float64 { return math.Ldexp(x, int(n)) }),
		fn2(both("scalb"), "", func(x float32, n int32) float32 { return float32(math.Ldexp(float64(x), int(n))) }),
		fn2(both("IEEEremainder"), "The remainder after the nearest multiple.", math.Remainder),
		fn2("IEEEremainder", "", func(x, y float32) float32 { return float32(math.Remainder(float64(x), float64(y))) }),
		fn3("Math.fma", "The product of two numbers plus a third, rounded once.", math.FMA),
	}
}

func exponent64(x float64) int32 { return int32(math.Float64bits(x)>>52&0x7FF) - 1023 }
func exponent32(x float32) int32 { return int32(math.Float32bits(x)>>23&0xFF) - 127 }

func ulp(x float64, exponent, lowest int32) float64 {
	if x-x != 0 {
		return math.Abs(x)
	}
	return math.Ldexp(1, int(max(exponent, lowest)))
}

func notA(text string, t *dtype.Type) error {
	return fmt.Errorf("%.100q cannot be read as %s", text, TypeName(t))
}

func integerParsers[T int8 | int16 | int32 | int64](names, doc string, unsigned bool) []signature {
	t := typeOf[T]()
	inBase := func(text string, base int32) (T, error) {
		x, err := strconv.ParseInt(text, max(int(base), 1), 8*t.Kind.Width())
		if unsigned {
			var bits uint64
			bits, err = strconv.ParseUint(strings.TrimPrefix(text, "+"), max(int(base), 1), 8*t.Kind.Width())
			x = int64(bits)
		}
		if err != nil {
			return 0, notA(text, t)
		}
		return T(x), nil
	}
	return []signature{try2(names, doc, inBase), alias(names, "", types(dtype.String), t, names[:strings.IndexByte(names, ',')], int32(10))}
}

// parseFloat refuses the spellings that Go knows and Java does not.
func parseFloat[T float32 | float64](bits int) func(string) (T, error) {
	return func(text string) (T, error) {
		digits := trim(text)
		if last := len(digits) - 1; last > 0 && (digits[last]|0x20 == 'd' || digits[last]|0x20 == 'f') {
			digits = digits[:last]
		}
		x, err := strconv.ParseFloat(digits, bits)
		if word := strings.TrimLeft(digits, "+-"); word == "NaN" {
			return T(math.NaN()), nil
		} else if err != nil && x == 0 || word[0] > '9' && word != "Infinity" || strings.IndexByte(word, '_') >= 0 { // Too large a number is infinite.
			return 0, notA(text, typeOf[T]())
		}
		return T(x), nil
	}
}

func bitFunctions[T int32 | int64](class, doc string, width int) []signature {
	unsigned := func(x T) uint64 { return uint64(x) << (64 - width) >> (64 - width) }
	inBase := func(name string, base int) signature {
		return text1(class+name, "", func(text []byte, x T) []byte { return strconv.AppendUint(text, unsigned(x), base) })
	}
	return []signature{
		fn1(class+".bitCount", doc, func(x T) int32 { return int32(bits.OnesCount64(unsigned(x))) }),
		fn1(class+".numberOfLeadingZeros", "", func(x T) int32 { return int32(width - bits.Len64(unsigned(x))) }),
		fn1(class+".numberOfTrailingZeros", "", func(x T) int32 { return int32(min(width, bits.TrailingZeros64(unsigned(x)))) }),
		inBase(".toBinaryString", 2), inBase(".toOctalString", 8), inBase(".toHexString", 16), inBase(".toUnsignedString", 10),
		fn2(class+".toString", "", func(x T, base int32) string { return strconv.FormatInt(int64(x), validBase(base)) }),
	}
}

func validBase(base int32) int {
	if base < 2 || base > 36 {
		return 10
	}
	return int(base)
}

func numberFunctions() []signature {
	var casts []signature
	doc := "The same as a cast."
	for _, to := range types(dtype.Byte, dtype.Short, dtype.Int, dtype.Long, dtype.Float, dtype.Double, dtype.Char) {
		casts = append(casts, macro(to.Name+"Cast,."+to.Name+"Value", doc, types(anyNumber), to, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			if args[0].Type.IsBig() {
				return convert(b, bigAsPrimitive(b, args[0], to), to)
			}
			return convert(b, args[0], to)
		}))
		doc = ""
	}
	same := func(names string, t *dtype.Type) signature { return retyping(names, "", t, t) }
	return slices.Concat(
		integerParsers[int32]("parseInt,Integer.parseInt,Integer.valueOf", "Reads a number, perhaps in a base, or a boolean.", false),
		integerParsers[int64]("parseLong,Long.parseLong,Long.valueOf", "", false),
		integerParsers[int8]("parseByte,Byte.parseByte,Byte.valueOf", "", false), integerParsers[int16]("parseShort,Short.parseShort,Short.valueOf", "", false),
		integerParsers[int32]("parseUnsignedInt,Integer.parseUnsignedInt", "", true), integerParsers[int64]("parseUnsignedLong,Long.parseUnsignedLong", "", true),
		[]signature{
			try1("parseFloat,Float.parseFloat,Float.valueOf", "", parseFloat[float32](32)),
			try1("parseDouble,Double.parseDouble,Double.valueOf", "", parseFloat[float64](64)),
			fn1("parseBoolean", "", func(s string) bool { return strings.EqualFold(s, "true") }),
			macro("Boolean.parseBoolean,Boolean.valueOf", "The same, but false for null.", types(dtype.String), dtype.Bool,
				func(b *expr.Builder, args []*expr.Node) *expr.Node {
					return orFalse(b, call(b, "parseBoolean", args[0]))
				}),
		},
		casts,
		[]signature{
			same("Byte.valueOf", dtype.Byte), same("Short.valueOf", dtype.Short), same("Integer.valueOf,new Integer", dtype.Int),
			same("Long.valueOf,new Long", dtype.Long), same("Float.valueOf,new Float", dtype.Float), same("Double.valueOf,new Double", dtype.Double),
			same("Character.valueOf", dtype.Char), same("Boolean.valueOf,.booleanValue", dtype.Bool),
			alias("Integer.sum", "The same as +.", ints(2), dtype.Int, "+"), alias("Long.sum", "", types(dtype.Long, dtype.Long), dtype.Long, "+"),
			alias("Double.sum", "", types(dtype.Double, dtype.Double), dtype.Double, "+"),
		},
		bitFunctions[int32]("Integer", "The bits of a number, and its digits in another base.", 32), bitFunctions[int64]("Long", "", 64),
		[]signature{
			fn1("Double.doubleToLongBits,Double.doubleToRawLongBits", "", func(x float64) int64 {
				if math.IsNaN(x) {
					return nanKey
				}
				return int64(math.Float64bits(x))
			}),
			fn1("Double.longBitsToDouble", "", func(x int64) float64 { return math.Float64frombits(uint64(x)) }),
			fn1("Float.floatToIntBits", "", func(x float32) int32 {
				if math.IsNaN(float64(x)) {
					return 0x7FC00000
				}
				return int32(math.Float32bits(x))
			}),
			fn1("Float.intBitsToFloat", "", func(x int32) float32 { return math.Float32frombits(uint32(x)) }),
		},
	)
}
