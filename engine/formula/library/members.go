package library

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"deephavengo/engine/decimal"
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/printf"
)

// hashOf is Java's hash of a plain value, and 0 for null.
func hashOf(b *expr.Builder, x *expr.Node) (*expr.Node, error) {
	switch x.Type {
	case dtype.String:
		x = call(b, ".hashCode", x)
	case dtype.Long:
		x = call(b, "Long.hashCode", x)
	case dtype.Double:
		x = call(b, "Double.hashCode", x)
	case dtype.Byte, dtype.Short, dtype.Char, dtype.Int:
		x = convert(b, x, dtype.Int)
	default:
		return nil, fmt.Errorf("there is no hash of a %s", TypeName(x.Type))
	}
	return call(b, "replaceIfNull", x, integer(b, 0)), nil
}

func hashes() []signature {
	return []signature{
		macro("Integer.hashCode", "Java's hash of strings, integers and doubles.", ints(1), dtype.Int, firstArgument),
		fn1("Long.hashCode", "", func(x int64) int32 { return int32(x ^ x>>32) }),
		fn1("Double.hashCode", "", func(x float64) int32 {
			if math.IsNaN(x) {
				return nanKey >> 32
			}
			return int32(math.Float64bits(x) ^ math.Float64bits(x)>>32)
		}),
		checkedMacro("Objects.hashCode", "", types(anything), dtype.Int, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
			return hashOf(b, args[0])
		}),
		checkedMacro("Objects.hash", "", types(anything), dtype.Int, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
			total := integer(b, 1)
			for _, arg := range args {
				hash, err := hashOf(b, arg)
				if err != nil {
					return nil, err
				}
				total = call(b, "+", call(b, "*", total, integer(b, 31)), hash)
			}
			return total, nil
		}).repeating(),
	}
}

func singleBits[T int32 | int64](class, doc string, width int) []signature {
	return []signature{
		fn1(class+".highestOneBit", doc, func(x T) T { return x & T(uint64(1)<<min(bits.Len64(uint64(x)|1)-1, width-1)) }),
		fn1(class+".lowestOneBit", "", func(x T) T { return x & -x }),
	}
}

func (r *javaRandom) intBetween(low, high int32) (int32, error) {
	if low >= high {
		return 0, errEmptyRange
	}
	r.Lock()
	defer r.Unlock()
	for size := high - low; ; {
		x := r.bits(32)
		half := int32(uint32(x) >> 1)
		switch {
		case size&(size-1) == 0:
			return x&(size-1) + low, nil
		case size > 0 && half-half%size+size-1 >= 0:
			return half%size + low, nil
		case size < 0 && low <= x && x < high:
			return x, nil
		}
	}
}

func (r *javaRandom) doubleBetween(low, high float64) (float64, error) {
	if !(low < high) || math.IsInf(high-low, 0) {
		return 0, errEmptyRange
	}
	r.Lock()
	defer r.Unlock()
	return min(float64(r.double()*(high-low))+low, math.Nextafter(high, low)), nil
}

func numberMembers() []signature {
	exactLong := try1(".longValueExact", "The value as an integer, or an error if that would change it.", func(x dtype.Decimal) (int64, error) {
		whole, err := decimal.Rescale(x, 0, decimal.Unnecessary)
		if err != nil || !whole.Unscaled.IsInt64() {
			return 0, fmt.Errorf("%.100s is not a long", x)
		}
		return whole.Unscaled.Int64(), nil
	})
	return slices.Concat(singleBits[int32]("Integer", "One bit of a number.", 32), singleBits[int64]("Long", "", 64), []signature{
		fn2(".testBit", "", func(x *big.Int, n int32) bool { return n >= 0 && x.Bit(int(n)) == 1 }),
		macro(exactLong.names, exactLong.doc, types(bigNumber), dtype.Long, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return exactLong.on(b, asDecimal(b, args[0]))
		}),
		macro(".intValueExact", "", types(bigNumber), dtype.Int, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return exactly(b, call(b, ".longValueExact", args[0]), dtype.Int)
		}),
		macro("new BigDecimal", "A BigDecimal that is rounded at once.", types(dtype.Double, typeOf[decimal.Context]()), dtype.BigDecimal,
			func(b *expr.Builder, args []*expr.Node) *expr.Node {
				return call(b, ".round", call(b, "new BigDecimal", args[0]), args[1])
			}),
		try3(".nextInt", "Uniform from the first bound up to, but without, the second.", (*javaRandom).intBetween).with(expr.Impure | expr.Serial),
		try3(".nextDouble", "", (*javaRandom).doubleBetween).with(expr.Impure | expr.Serial),
		macro("IntStream.rangeClosed", "The ints from the first up to the second, with or without it.", ints(2), dtype.ArrayOf(dtype.Int),
			func(b *expr.Builder, args []*expr.Node) *expr.Node {
				return call(b, "sequence", args[0], args[1], integer(b, 1))
			}),
		macro("IntStream.range", "", ints(2), dtype.ArrayOf(dtype.Int), func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "IntStream.rangeClosed", args[0], call(b, "-", args[1], integer(b, 1)))
		}),
	})
}

func numberFormats() (all []signature) {
	doc := "The usual formats of numbers in the United States."
	for _, format := range [][2]string{{"", "#,##0.###"}, {"Number", "#,##0.###"}, {"Integer", "#,##0"}, {"Percent", "#,##0%"}, {"Currency", "$#,##0.00"}} {
		for _, params := range [][]*dtype.Type{nil, types(typeOf[locale]())} {
			all = append(all, macro("NumberFormat.get"+format[0]+"Instance", doc, params, typeOf[*printf.DecimalPattern](), func(b *expr.Builder, _ []*expr.Node) *expr.Node {
				return call(b, "new DecimalFormat", b.Literal(dtype.String, format[1]))
			}))
			doc = ""
		}
	}
	return all
}

func timeMembers() []signature {
	zoned, months, pattern := dtype.ZonedDateTime, typeOf[yearMonth](), typeOf[*chrono.Pattern]()
	ofFirstDay := func(name string, result *dtype.Type, more ...*dtype.Type) signature {
		return macro(name, "", append(types(months), more...), result, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			args[0] = call(b, ".atDay", args[0], integer(b, 1))
			return call(b, name, args...)
		})
	}
	all := []signature{
		alias("LocalDate.from", "A part of a time.", types(zoned), dtype.LocalDate, "toLocalDate"),
		alias("LocalDate.from", "", types(localDateTime), dtype.LocalDate, "toLocalDate"),
		alias("LocalTime.from", "", types(zoned), dtype.LocalTime, "toLocalTime"),
		alias("LocalTime.from", "", types(localDateTime), dtype.LocalTime, "toLocalTime"),
		alias("LocalDateTime.from", "", types(zoned), localDateTime, "toLocalDateTime"),
		macro(".toEpochSecond", "", types(localDateTime, dtype.ZoneID), dtype.Long, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "epochSeconds", call(b, "toInstant", args...))
		}),
		fn1("Year.isLeap", "More of years and months.", func(year int64) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }),
		macro("YearMonth.parse", "", types(dtype.String), months, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, "YearMonth.from", call(b, "parseLocalDate", call(b, ".concat", args[0], b.Literal(dtype.String, "-01"))))
		}),
		ofFirstDay(".format", dtype.String, pattern), ofFirstDay(".getMonth", typeOf[month]()),
	}
	for _, verb := range []string{".plus", ".minus"} {
		all = append(all, macro(verb+"Years", "", types(months, dtype.Long), months, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, verb+"Months", args[0], call(b, "multiplyExact", args[1], long(b, 12)))
		}))
	}
	return all
}

func rarerMembers() []signature {
	return slices.Concat(hashes(), numberMembers(), numberFormats(), timeMembers())
}
