package library

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"deephavengo/engine/decimal"
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// compareBig reads a double as its shortest digits, so that the decimal 0.1 equals the double 0.1.
func compareBig(a, b any) int {
	cells := [2]any{a, b}
	for i, cell := range cells {
		if single, ok := cell.(float32); ok {
			cell = float64(single)
		}
		if x, ok := cell.(float64); ok && math.IsNaN(x) {
			return unordered
		} else if ok && !math.IsInf(x, 0) {
			cells[i], _ = decimal.FromFloat(x)
		}
	}
	return compareObjects(cells[0], cells[1])
}

func asDecimal(b *expr.Builder, x *expr.Node) *expr.Node {
	switch {
	case x.Type == dtype.BigDecimal:
		return x
	case x.Type.IsFloating():
		return call(b, "BigDecimal.valueOf", x)
	}
	return call(b, "new BigDecimal", x)
}

func bigAsPrimitive(b *expr.Builder, x *expr.Node, to *dtype.Type) *expr.Node {
	if to.IsFloating() {
		sig := fn1(to.Name+" of a big number", "", func(d dtype.Decimal) float64 { return decimal.Float(d, 8*to.Kind.Width()) })
		return sig.on(b, asDecimal(b, x))
	}
	if x.Type == dtype.BigDecimal {
		x = call(b, ".toBigInteger", x)
	}
	sig := fn1("low bits", "", (*big.Int).Int64)
	return sig.on(b, x)
}

// quotientScale is the least scale of a quotient that the operator / gives.
const quotientScale = 8

func divideAt(a, b dtype.Decimal, scale int32, mode roundingMode) (dtype.Decimal, error) {
	return decimal.DivScale(a, b, scale, decimal.Rounding(mode))
}

// mixed lets an operator take a big number and any other. Integers give an integer, unless they are divided.
func mixed(names string) []signature {
	expand := func(b *expr.Builder, args []*expr.Node) *expr.Node {
		whole := names[0] != '/' && !slices.ContainsFunc(args, func(x *expr.Node) bool { return x.Type == dtype.BigDecimal || x.Type.IsFloating() })
		for i, x := range args {
			if !whole {
				args[i] = asDecimal(b, x)
			} else if x.Type != dtype.BigInteger {
				args[i] = call(b, "BigInteger.valueOf", x)
			}
		}
		return call(b, names[:1], args...)
	}
	return []signature{
		macro(names, "", types(bigNumber, bigNumber), bigNumber, expand),
		macro(names, "", types(bigNumber, number), bigNumber, expand), macro(names, "", types(number, bigNumber), bigNumber, expand),
	}
}

func rounded(name string, exact func(a, b dtype.Decimal) (dtype.Decimal, error)) signature {
	return try3(name, "", func(a, b dtype.Decimal, c decimal.Context) (dtype.Decimal, error) { return c.Round(exact(a, b)) })
}

func decimalFunctions() []signature {
	type d = dtype.Decimal
	unit := big.NewInt(1)
	rescale := func(x d, scale int32, mode roundingMode) (d, error) {
		return decimal.Rescale(x, scale, decimal.Rounding(mode))
	}
	choosing := func(name string, sign int) signature {
		return fn2(name, "", func(a, b d) d {
			if a.Compare(b)*sign >= 0 {
				return a
			}
			return b
		})
	}
	return []signature{
		try1("new BigDecimal", "Makes a BigDecimal. valueOf takes the shortest digits of a double, and new its exact value.", decimal.Parse),
		fn1("new BigDecimal,BigDecimal.valueOf", "", decimal.FromInt), fn1("new BigDecimal", "", func(x *big.Int) d { return d{Unscaled: x} }),
		try1("BigDecimal.valueOf", "", decimal.FromFloat),
		try1("new BigDecimal", "", func(x float64) (d, error) {
			if x-x != 0 {
				return decimal.FromFloat(x)
			}
			return dtype.DecimalOf(x), nil
		}),
		try2("BigDecimal.valueOf", "", func(x int64, scale int32) (d, error) {
			return decimal.Mul(decimal.FromInt(x), d{Unscaled: unit, Scale: scale})
		}),
		try2("+,.add", "Exact arithmetic. The operator / rounds half up, to the larger scale and at least 8 places.", decimal.Add),
		try2("-,.subtract", "", decimal.Sub), try2("*,.multiply", "", decimal.Mul), try2("%,.remainder", "", decimal.Rem),
		try2("/", "", func(a, b d) (d, error) {
			return decimal.DivScale(a, b, max(a.Scale, b.Scale, quotientScale), decimal.HalfUp)
		}),
		try2(".divide", "", decimal.Context{}.Div), try2(".pow", "", decimal.Pow), fn1("-,.negate", "", decimal.Neg),
		fn1(".abs", "", func(x d) d { return d{Unscaled: decimal.NewInt().Abs(x.Unscaled), Scale: x.Scale} }), choosing(".min", -1), choosing(".max", 1),
		try2(".movePointRight", "", func(x d, n int32) (d, error) { return decimal.MovePoint(x, int64(n)) }),
		try2(".movePointLeft", "", func(x d, n int32) (d, error) { return decimal.MovePoint(x, -int64(n)) }),
		try3(".setScale", "Arithmetic that rounds, to a scale or to the precision of a MathContext.", rescale),
		alias(".setScale", "", types(dtype.BigDecimal, dtype.Int), dtype.BigDecimal, ".setScale", roundingMode(decimal.Unnecessary)),
		try3(".divide", "", func(a, b d, mode roundingMode) (d, error) { return divideAt(a, b, a.Scale, mode) }),
		perRow(".divide", "", types(dtype.BigDecimal, dtype.BigDecimal, dtype.Int, typeOf[roundingMode]()), func(args []vec.Vector, out []d) (err error) {
			a, b, scales, modes := read[d](args[0]), read[d](args[1]), read[int32](args[2]), read[roundingMode](args[3])
			for i := 0; i < len(out) && err == nil; i++ {
				out[i], err = divideAt(a.at(i), b.at(i), scales.at(i), modes.at(i))
			}
			return err
		}).with(expr.CanFail),
		rounded(".add", decimal.Add), rounded(".subtract", decimal.Sub), rounded(".multiply", decimal.Mul),
		try3(".divide", "", func(a, b d, c decimal.Context) (d, error) { return c.Div(a, b) }),
		try2(".sqrt", "", func(x d, c decimal.Context) (d, error) { return c.Sqrt(x) }),
		try2(".round", "", func(x d, c decimal.Context) (d, error) { return c.Round(x, nil) }),
		try2("new MathContext", "", func(precision int32, mode roundingMode) (decimal.Context, error) {
			if precision < 0 || precision > decimal.MaxDigits {
				return decimal.Context{}, fmt.Errorf("a precision is from 0 to %d, not %d", decimal.MaxDigits, precision)
			}
			return decimal.Context{Precision: precision, Rounding: decimal.Rounding(mode)}, nil
		}),
		alias("new MathContext", "", ints(1), typeOf[decimal.Context](), "new MathContext", roundingMode(decimal.HalfUp)),
		fn1(".scale", "The parts and the forms of a BigDecimal.", func(x d) int32 { return x.Scale }),
		fn1(".precision", "", func(x d) int32 { return int32(decimal.Precision(x)) }), fn1(".signum", "", func(x d) int32 { return int32(x.Unscaled.Sign()) }),
		fn1(".unscaledValue", "", func(x d) *big.Int { return x.Unscaled }), try1(".toPlainString", "", decimal.Plain),
		fn1(".stripTrailingZeros", "", func(x d) d { return decimal.Strip(x, math.MinInt32) }),
		try1(".toBigInteger", "", func(x d) (*big.Int, error) {
			whole, err := decimal.Rescale(x, 0, decimal.Down)
			return whole.Unscaled, err
		}),
	}
}

func bounded(x *big.Int) (*big.Int, error) {
	if !decimal.Fits(int64(x.BitLen())) {
		return nil, decimal.ErrTooLarge
	}
	return x, nil
}

func bigOperation(names, doc string, divides bool, operation func(z, x, y *big.Int) *big.Int) signature {
	return try2(names, doc, func(x, y *big.Int) (*big.Int, error) {
		if divides && y.Sign() == 0 {
			return nil, decimal.ErrDivisionByZero
		}
		return bounded(operation(decimal.NewInt(), x, y))
	})
}

func shiftLeft(x *big.Int, n int32) (*big.Int, error) {
	if n < 0 {
		return decimal.NewInt().Rsh(x, uint(-int64(n))), nil
	} else if !decimal.Fits(int64(n)) {
		return nil, decimal.ErrTooLarge
	}
	return bounded(decimal.NewInt().Lsh(x, uint(n)))
}

func bigIntegerFunctions() []signature {
	choosing := func(name string, sign int) signature {
		return fn2(name, "", func(a, b *big.Int) *big.Int {
			if a.Cmp(b)*sign >= 0 {
				return a
			}
			return b
		})
	}
	return []signature{
		fn1("BigInteger.valueOf", "Makes a BigInteger, or spells it in a base.", decimal.IntOf),
		try2("new BigInteger", "", func(text string, base int32) (*big.Int, error) {
			if len(text) <= decimal.MaxDigits && validBase(base) == int(base) {
				if x, ok := decimal.NewInt().SetString(text, int(base)); ok {
					return bounded(x)
				}
			}
			return nil, notA(text, dtype.BigInteger)
		}),
		alias("new BigInteger", "", types(dtype.String), dtype.BigInteger, "new BigInteger", int32(10)),
		fn2(".toString", "", func(x *big.Int, base int32) string { return x.Text(validBase(base)) }),
		bigOperation("+,.add", "The arithmetic and the bits of a BigInteger.", false, (*big.Int).Add),
		bigOperation("-,.subtract", "", false, (*big.Int).Sub), bigOperation("*,.multiply", "", false, (*big.Int).Mul),
		bigOperation(".divide", "", true, (*big.Int).Quo), bigOperation("%,.remainder", "", true, (*big.Int).Rem), bigOperation(".mod", "", true, (*big.Int).Mod),
		bigOperation(".gcd", "", false, func(z, x, y *big.Int) *big.Int { return z.GCD(nil, nil, x, y) }),
		bigOperation(".and", "", false, (*big.Int).And), bigOperation(".or", "", false, (*big.Int).Or), bigOperation(".xor", "", false, (*big.Int).Xor),
		fn1("-,.negate", "", func(x *big.Int) *big.Int { return decimal.NewInt().Neg(x) }),
		fn1(".abs", "", func(x *big.Int) *big.Int { return decimal.NewInt().Abs(x) }),
		try2(".pow", "", func(x *big.Int, n int32) (*big.Int, error) {
			power, err := decimal.Pow(dtype.Decimal{Unscaled: x}, n)
			return power.Unscaled, err
		}),
		choosing(".min", -1), choosing(".max", 1),
		try1(".sqrt", "", func(x *big.Int) (*big.Int, error) {
			if x.Sign() < 0 {
				return nil, decimal.ErrNegativeRoot
			}
			return decimal.NewInt().Sqrt(x), nil
		}),
		try2(".shiftLeft", "", shiftLeft), try2(".shiftRight", "", func(x *big.Int, n int32) (*big.Int, error) { return shiftLeft(x, -n) }),
		fn1(".signum", "", func(x *big.Int) int32 { return int32(x.Sign()) }),
		fn1(".bitLength", "", func(x *big.Int) int32 {
			if x.Sign() < 0 {
				x = decimal.NewInt().Not(x)
			}
			return int32(x.BitLen())
		}),
	}
}

func bigFunctions() []signature {
	all := append(decimalFunctions(), bigIntegerFunctions()...)
	for i := range all {
		if all[i].Kernel != nil {
			all[i].Kernel, all[i].Cost = slow(all[i].Kernel), 10*stringCost
		}
	}
	operators := slices.Concat(mixed("+"), mixed("-"), mixed("*"), mixed("/"), mixed("%"))
	operators[0].doc = "With any other number. Integers give a BigInteger, except under /."
	return append(all, operators...)
}
