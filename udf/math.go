package udf

import (
	"math"
	"strconv"
	"strings"

	"deephavengo/engine/kernel"
	"deephavengo/engine/kernel/vmath"
	"deephavengo/engine/mem"
)

// onFloats converts the operands, as the functions of the module math do.
func onFloats(compile compileFunc) compileFunc {
	return func(c *compiler, x []operand) (operand, bool) {
		if !numbers(x...) {
			return operand{}, false
		}
		floats := make([]operand, len(x))
		for i := range x {
			floats[i] = c.asFloat(x[i])
		}
		return compile(c, floats)
	}
}

// fromLibrary returns a function of the C library. Python raises only where that gives NaN or an infinity.
func (c *compiler) fromLibrary(name string) (operator, bool) {
	loop := c.Math(name)
	return operator{refusesNone: 2, compile: onFloats(func(c *compiler, x []operand) (operand, bool) {
		active, first, last := c.active, x[0], x[len(x)-1]
		out := c.compute(floating, func(f *frame, out operand) {
			loop(fresh[float64](f, out), read[float64](f, first), read[float64](f, last), f.mask(active))
		}, first, last)
		finite, _ := sizeTest(kernel.Le)(c, []operand{out})
		givenNaN := c.or(compareNumbers[float64](c, kernel.Ne, first, first), compareNumbers[float64](c, kernel.Ne, last, last))
		if name == "copysign" { // the sign of a NaN depends on how it was computed
			c.leave(givenNaN)
		}
		c.leave(c.not(c.or(mask(finite.register), givenNaN)))
		return out, true
	})}, loop != nil
}

func (c *compiler) elementwise(x operand, loop func(dst, x []float64)) operand {
	return c.compute(floating, func(f *frame, out operand) {
		dst, values := fresh[float64](f, out), read[float64](f, x)
		if loop(dst[:len(values)], values); len(values) < len(dst) {
			mem.Fill(dst, dst[0])
		}
	}, x)
}

func squareRoot(c *compiler, x []operand) (operand, bool) {
	c.leave(compareNumbers[float64](c, kernel.Lt, x[0], literal(c, 0.0)))
	return c.elementwise(x[0], vmath.Sqrt), true
}

func scaling(factor float64) compileFunc {
	return onFloats(func(c *compiler, x []operand) (operand, bool) {
		return arith[float64](c, kernel.Mul, x[0], literal(c, factor)), true
	})
}

func isNaN(c *compiler, x []operand) (operand, bool) {
	return truthValue(compareNumbers[float64](c, kernel.Ne, x[0], x[0])), true
}

// sizeTest compares a number's magnitude with the largest finite one.
func sizeTest(op kernel.Cmp) compileFunc {
	return onFloats(func(c *compiler, x []operand) (operand, bool) {
		size, _ := magnitude(c, x)
		return truthValue(compareNumbers[float64](c, op, size, literal(c, math.MaxFloat64))), true
	})
}

// rounding gives an int. Without a loop it rounds towards zero.
func rounding(loop func(dst, x []float64)) compileFunc {
	return func(c *compiler, x []operand) (operand, bool) {
		whole := x[0]
		if whole.kind != floating {
			return c.asInteger(whole), numbers(whole)
		}
		const limit = float64(1 << allBits)
		c.leave(c.not(c.and(compareNumbers[float64](c, kernel.Gt, whole, literal(c, -limit)), compareNumbers[float64](c, kernel.Lt, whole, literal(c, limit)))))
		if loop != nil {
			whole = c.elementwise(whole, loop)
		}
		return c.compute(integer, func(f *frame, out operand) { cast(fresh[int64](f, out), read[float64](f, whole)) }, whole), true
	}
}

func roundToDigits(c *compiler, x []operand) (operand, bool) {
	switch {
	case !numbers(x[0]) || !integers(x[1]):
		return operand{}, false
	case x[0].kind == floating:
		return map2(c, x[0], c.asInteger(x[1]), roundFloat), true
	}
	return map2(c, c.asInteger(x[0]), c.asInteger(x[1]), func(a, digits int64) (int64, bool) { return a, digits >= 0 }), true
}

// roundFloat rounds the exact value of x, not its product with a power of ten, which is itself rounded.
func roundFloat(x float64, digits int64) (float64, bool) {
	const lastExactPower = 22
	if digits < 0 || digits > lastExactPower {
		return 0, false
	}
	scale := math.Pow10(int(digits))
	scaled := float64(x * scale)
	whole := math.RoundToEven(scaled)
	if math.Abs(scaled-whole) == 0.5 {
		if lost := math.FMA(x, scale, -scaled); lost != 0 {
			whole = math.Copysign(scaled+math.Copysign(0.5, lost), x)
		}
	}
	return whole / scale, !(math.Abs(scaled) >= 1<<(exactBits-1))
}

// isPlainNumeral excludes all that Go and Python would read differently.
func isPlainNumeral(s string) bool { return strings.Trim(s, "0123456789+-.eE") == "" }

func toInteger(c *compiler, x []operand) (operand, bool) {
	if x[0].kind != text {
		return rounding(nil)(c, x)
	}
	return map1(c, x[0], func(s string) (int64, bool) {
		const longest = 20 // Python limits the digits, leading zeros included
		number, err := strconv.ParseInt(s, 10, 64)
		return number, err == nil && number != math.MinInt64 && len(s) <= longest
	}), true
}

func toFloat(c *compiler, x []operand) (operand, bool) {
	if x[0].kind != text {
		return c.asFloat(x[0]), true
	}
	return map1(c, x[0], func(s string) (float64, bool) {
		number, err := strconv.ParseFloat(s, 64)
		return number, err == nil && isPlainNumeral(s)
	}), true
}
