package udf

import (
	"math"
	"math/bits"

	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
)

// arith has the kernel's meaning, in which integers wrap.
func arith[T int64 | float64](c *compiler, op kernel.Op, x, y operand) operand {
	if _, chained := onRight[op]; chained && kindOf[T]() == floating {
		return c.floatArithmetic(op, x, y)
	}
	return c.compute(kindOf[T](), func(f *frame, out operand) {
		kernel.Arith(op, fresh[T](f, out), read[T](f, x), read[T](f, y), false)
	}, x, y)
}

func add(c *compiler, x []operand) (operand, bool) {
	if texts(x...) {
		return concatenate(c, x[0], x[1]), true
	}
	return arithmetic(kernel.Add)(c, x)
}

func arithmetic(op kernel.Op) compileFunc {
	return func(c *compiler, x []operand) (operand, bool) {
		switch {
		case !numbers(x...):
			return operand{}, false
		case !integers(x...):
			return arith[float64](c, op, c.asFloat(x[0]), c.asFloat(x[1])), true
		case op == kernel.Mul:
			return multiplyIntegers(c, c.asInteger(x[0]), c.asInteger(x[1])), true
		}
		a, b := c.narrow(x[0], allBits-1), c.narrow(x[1], allBits-1)
		return arith[int64](c, op, a, b).within(max(a.bits, b.bits) + 1), true
	}
}

func multiplyIntegers(c *compiler, a, b operand) operand {
	const smallFactor = 16 // bits; allowing for a larger one would leave too many rows over
	if a.bits < b.bits {
		a, b = b, a
	}
	if a.bits+b.bits > allBits && (b.bits > smallFactor || b.constant == nil) {
		return map2(c, a, b, product)
	}
	return arith[int64](c, kernel.Mul, c.narrow(a, allBits-b.bits), b).within(a.bits + b.bits)
}

func product(a, b int64) (int64, bool) {
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	return a * b, high == 0 && low <= math.MaxInt64
}

func divide(c *compiler, x []operand) (operand, bool) {
	if !numbers(x...) {
		return operand{}, false
	}
	a, b := x[0], x[1]
	if integers(x...) { // Python rounds the exact quotient
		a, b = c.narrow(a, exactBits), c.narrow(b, exactBits)
	}
	c.leave(c.not(c.truthOf(b)))
	return arith[float64](c, kernel.Div, c.asFloat(a), c.asFloat(b)), true
}

func floorDivide(op kernel.Op) compileFunc {
	return func(c *compiler, x []operand) (operand, bool) {
		if !numbers(x...) {
			return operand{}, false
		}
		c.leave(c.not(c.truthOf(x[1])))
		if integers(x...) {
			a, b := c.asInteger(x[0]), c.asInteger(x[1])
			if op == kernel.FloorMod {
				return arith[int64](c, op, a, b).within(b.bits), true
			}
			return arith[int64](c, op, a, b).within(a.bits), true
		}
		a, b := c.asFloat(x[0]), c.asFloat(x[1])
		truncated := arith[float64](c, kernel.Mod, a, b)
		return byRow(c, func(f *frame) func(int) (float64, bool) {
			dividends, divisors, rests := columnOf[float64](f, a), columnOf[float64](f, b), read[float64](f, truncated)
			if op == kernel.FloorMod {
				return func(row int) (float64, bool) { return floorRest(rests[row], divisors.at(row)), true }
			}
			return func(row int) (float64, bool) {
				return floorQuotient(dividends.at(row), divisors.at(row), rests[row]), true
			}
		}, a, b, truncated), true
	}
}

// floorRest gives the rest of a truncating division the sign of the divisor.
func floorRest(rest, divisor float64) float64 {
	switch {
	case rest == 0:
		return math.Copysign(0, divisor)
	case rest < 0 != (divisor < 0):
		return rest + divisor
	}
	return rest
}

func floorQuotient(dividend, divisor, rest float64) float64 {
	quotient := (dividend - rest) / divisor
	if rest != 0 && rest < 0 != (divisor < 0) {
		quotient--
	}
	if quotient == 0 {
		return math.Copysign(0, dividend/divisor)
	}
	whole := math.Floor(quotient)
	if quotient-whole > 0.5 {
		whole++
	}
	return whole
}

func power(c *compiler, x []operand) (operand, bool) {
	exponent, known := x[1].constant.(int64)
	switch {
	case !numbers(x...):
		return operand{}, false
	case !integers(x...) || known && exponent < 0:
		pow, ok := c.fromLibrary("pow")
		if !ok {
			return operand{}, false
		}
		return pow.compile(c, x)
	case known && exponent == 2:
		return multiplyIntegers(c, c.asInteger(x[0]), c.asInteger(x[0])), true
	}
	c.surprising = c.surprising || !known
	return map2(c, c.asInteger(x[0]), c.asInteger(x[1]), integerPower), true
}

func integerPower(base, exponent int64) (result int64, ok bool) {
	result, ok = 1, exponent >= 0
	for ok && exponent > 0 {
		if exponent&1 == 1 {
			result, ok = product(result, base)
		}
		if exponent >>= 1; ok && exponent > 0 {
			base, ok = product(base, base)
		}
	}
	return result, ok
}

func bitwise(op kernel.Op) compileFunc {
	return func(c *compiler, x []operand) (operand, bool) {
		if a, b := mask(x[0].register), mask(x[1].register); x[0].kind == boolean && x[1].kind == boolean {
			switch op {
			case kernel.And:
				return truthValue(c.and(a, b)), true
			case kernel.Or:
				return truthValue(c.or(a, b)), true
			}
			return truthValue(c.blendMasks(a, c.not(b), b)), true
		}
		if !integers(x...) {
			return operand{}, false
		}
		a, b := c.asInteger(x[0]), c.asInteger(x[1])
		out := arith[int64](c, op, a, b).within(max(a.bits, b.bits) + 1)
		if out.bits == allBits {
			c.leave(compareNumbers[int64](c, kernel.Eq, out, literal(c, dtype.NullLong)))
		}
		return out, true
	}
}

func shiftLeft(c *compiler, x []operand) (operand, bool) {
	if !integers(x...) {
		return operand{}, false
	}
	return map2(c, c.asInteger(x[0]), c.asInteger(x[1]), func(a, by int64) (int64, bool) {
		return a << uint64(by), uint64(by) <= uint64(allBits-bits.Len64(uint64(max(a, -a))))
	}), true
}

func shiftRight(c *compiler, x []operand) (operand, bool) {
	if !integers(x...) {
		return operand{}, false
	}
	a := c.asInteger(x[0])
	return map2(c, a, c.asInteger(x[1]), func(a, by int64) (int64, bool) { return a >> uint64(by), by >= 0 }).within(a.bits), true
}

func positive(c *compiler, x []operand) (operand, bool) { return c.asInteger(x[0]), numbers(x...) }

func negate(c *compiler, x []operand) (operand, bool) {
	a := c.asInteger(x[0])
	if a.kind == floating {
		return arith[float64](c, kernel.Mul, a, literal(c, -1.0)), true
	}
	return arith[int64](c, kernel.Sub, literal(c, int64(0)), a).within(a.bits), numbers(a)
}

func invert(c *compiler, x []operand) (operand, bool) {
	if x[0].kind != integer { // of a bool it warns
		return operand{}, false
	}
	return bitwise(kernel.Xor)(c, []operand{x[0], literal(c, int64(-1))})
}

func magnitude(c *compiler, x []operand) (operand, bool) {
	a := c.asInteger(x[0])
	negated, ok := negate(c, []operand{a})
	if a.kind == floating {
		return arith[float64](c, kernel.Max, a, negated), true
	}
	return arith[int64](c, kernel.Max, a, negated).within(a.bits), ok
}

func compare(op kernel.Cmp) compileFunc {
	return func(c *compiler, x []operand) (operand, bool) {
		switch {
		case integers(x...):
			return truthValue(compareNumbers[int64](c, op, c.asInteger(x[0]), c.asInteger(x[1]))), true
		case numbers(x...): // Python compares an int with a float exactly
			return truthValue(compareFloats(c, op, c.asFloat(c.narrow(x[0], exactBits)), c.asFloat(c.narrow(x[1], exactBits)))), true
		case texts(x...):
			return truthValue(c.testStrings(x[0], x[1], stringOrders[op])), true
		case x[0].kind == x[1].kind == (op == kernel.Eq):
			return truthValue(allRows), op <= kernel.Ne
		}
		return truthValue(noRows), op <= kernel.Ne
	}
}

// compareFloats leaves the rows where the kernel could misplace the lowest finite number, which is its null.
func compareFloats(c *compiler, op kernel.Cmp, a, b operand) mask {
	ordinary := func(x operand) bool {
		constant, known := x.constant.(float64)
		return known && constant > dtype.NullDouble
	}
	if op > kernel.Ne && !ordinary(a) && !ordinary(b) {
		lowest := literal(c, dtype.NullDouble)
		c.leave(c.or(compareNumbers[float64](c, kernel.Eq, a, lowest), compareNumbers[float64](c, kernel.Eq, b, lowest)))
	}
	return compareNumbers[float64](c, op, a, b)
}
