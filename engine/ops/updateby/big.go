package updateby

import (
	"cmp"
	"math/big"

	"deephavengo/engine/decimal"
	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

// The digits that results keep where they cannot be exact.
const (
	usualDigits       = 16
	exponentialDigits = 34
)

// arithmetic rounds to some digits, or with 0 not at all. A failure goes to the scratch, and gives 0.
type arithmetic struct {
	s      *vec.Scratch
	digits int
}

func (a arithmetic) context() decimal.Context {
	return decimal.Context{Precision: int32(a.digits), Rounding: decimal.HalfEven}
}

func (a arithmetic) rounded(d dtype.Decimal, err error) dtype.Decimal {
	if d, err = a.context().Round(d, err); err != nil {
		a.s.Fail(fault.Input("update_by cannot compute a big number: %w", err))
		return decimal.FromInt(0)
	}
	return d
}

func (a arithmetic) add(x, y dtype.Decimal) dtype.Decimal { return a.rounded(decimal.Add(x, y)) }
func (a arithmetic) sub(x, y dtype.Decimal) dtype.Decimal { return a.rounded(decimal.Sub(x, y)) }
func (a arithmetic) mul(x, y dtype.Decimal) dtype.Decimal { return a.rounded(decimal.Mul(x, y)) }
func (a arithmetic) div(x, y dtype.Decimal) dtype.Decimal { return a.rounded(a.context().Div(x, y)) }
func (a arithmetic) sqrt(x dtype.Decimal) dtype.Decimal   { return a.rounded(a.context().Sqrt(x)) }

// combining applies an operation to two big numbers of one type. Integers are never rounded.
func combining(operation func(a arithmetic, x, y dtype.Decimal) dtype.Decimal, digits int) combiner[any] {
	return func(s *vec.Scratch, x, y any) any {
		if _, integers := x.(*big.Int); integers {
			return operation(arithmetic{s, 0}, dtype.AsDecimal(x), dtype.AsDecimal(y)).Unscaled
		}
		return operation(arithmetic{s, digits}, dtype.AsDecimal(x), dtype.AsDecimal(y))
	}
}

var (
	bigSum        = combining(arithmetic.add, 0)
	bigDifference = combining(arithmetic.sub, 0)
	bigProduct    = combining(arithmetic.mul, usualDigits)
)

// decimals returns any numbers as big ones.
func (in input) decimals() input {
	if in.typ.IsBig() {
		return in
	}
	return in.as(widest(in.typ)).mapped(dtype.BigDecimal, func(s *vec.Scratch, out, v vec.Vector) {
		for i := range v.Len() {
			switch x := v.Get(i).(type) {
			case int64:
				out.Set(i, decimal.FromInt(x))
			case float64:
				out.Set(i, arithmetic{s, 0}.rounded(decimal.FromFloat(x)))
			default:
				out.Set(i, nil)
			}
		}
	})
}

// bigSums are two exact sums over n rows. They mean nothing if n is 0.
type bigSums struct {
	n             int64
	first, second dtype.Decimal
}

func joinSums(s *vec.Scratch, a, b bigSums) bigSums {
	switch exact := (arithmetic{s, 0}); {
	case a.n == 0:
		return b
	case b.n == 0:
		return a
	default:
		return bigSums{a.n + b.n, exact.add(a.first, b.first), exact.add(a.second, b.second)}
	}
}

// bigMoments returns a row's value and its square.
func bigMoments(s *vec.Scratch, inputs []vec.Vector, row int) bigSums {
	x := vec.Values[any](inputs[0])[row]
	if x == nil {
		return bigSums{}
	}
	return bigSums{1, dtype.AsDecimal(x), arithmetic{s, 0}.mul(dtype.AsDecimal(x), dtype.AsDecimal(x))}
}

func bigAverage(s *vec.Scratch, m bigSums) any {
	if m.n == 0 {
		return nil
	}
	return arithmetic{s, usualDigits}.div(m.first, decimal.FromInt(m.n))
}

func bigDeviation(s *vec.Scratch, m bigSums) any {
	if m.n < 2 {
		return nil
	}
	exact, n := arithmetic{s, 0}, decimal.FromInt(m.n)
	spread := exact.sub(exact.mul(n, m.second), exact.mul(m.first, m.first))
	return arithmetic{s, usualDigits}.sqrt(arithmetic{s, 2 * usualDigits}.div(spread, exact.mul(n, decimal.FromInt(m.n-1))))
}

// bigWeighted returns a row's weighted value and its weight.
func bigWeighted(s *vec.Scratch, inputs []vec.Vector, row int) bigSums {
	x, weight := vec.Values[any](inputs[0])[row], vec.Values[any](inputs[1])[row]
	if x == nil || weight == nil {
		return bigSums{}
	}
	return bigSums{1, arithmetic{s, 0}.mul(dtype.AsDecimal(x), dtype.AsDecimal(weight)), dtype.AsDecimal(weight)}
}

func bigWeightedMean(s *vec.Scratch, m bigSums) any {
	if m.n == 0 || m.second.Unscaled.Sign() == 0 {
		return nil
	}
	return arithmetic{s, usualDigits}.div(m.first, m.second)
}

func cumBigMoments(source input, result func(*vec.Scratch, bigSums) any) *output {
	return runningOutput(func(s *vec.Scratch, c steps) {
		_, out := part[any](c, 0)
		state, outState := part[any](c, 1)
		for i, slot := range c.slots {
			sums, _ := state[slot].(bigSums)
			sums = joinSums(s, sums, bigMoments(s, c.in, i))
			state[slot] = sums
			if outState[i], out[i] = state[slot], result(s, sums); interrupted(s, i) {
				return
			}
		}
	}, []input{source}, dtype.BigDecimal, dtype.Object)
}

// smoothBig is the exponential kinds on big numbers. It has the same parts as they have on doubles.
func (d decay) smoothBig(s *vec.Scratch, c steps, alphas []float64) {
	a := arithmetic{s, max(cmp.Or(d.Precision, exponentialDigits), 0)}
	levelPart := count(d.Kind == "emstd")
	levels, outLevels := part[any](c, levelPart)
	for i, value := range vec.Values[any](c.in[0]) {
		slot := c.slots[i]
		past := levels[slot]
		var alpha dtype.Decimal
		switch {
		case alphas[i] == restart:
			levels[slot], past = nil, nil
		case alphas[i] < 0:
		case past == nil:
			levels[slot] = dtype.AsDecimal(value)
		default:
			alpha = arithmetic{s, 0}.rounded(decimal.FromFloat(alphas[i]))
			levels[slot] = d.nextLevel(a, alpha, dtype.AsDecimal(past), dtype.AsDecimal(value))
		}
		if outLevels[i] = levels[slot]; levelPart > 0 {
			variances, outVariances := part[any](c, 2)
			if past == nil {
				variances[slot] = nil
			} else if alphas[i] >= 0 {
				gap, variance := a.sub(dtype.AsDecimal(value), dtype.AsDecimal(past)), dtype.AsDecimal(cmp.Or(variances[slot], any(decimal.FromInt(0))))
				variances[slot] = a.mul(alpha, a.add(variance, a.mul(a.sub(decimal.FromInt(1), alpha), a.mul(gap, gap))))
			}
			outVariances[i] = variances[slot]
			c.out[0].Set(i, bigRoot(a, variances[slot]))
		}
		if interrupted(s, i) {
			return
		}
	}
}

func (d decay) nextLevel(a arithmetic, alpha, past, x dtype.Decimal) dtype.Decimal {
	switch decayed := a.mul(past, alpha); d.Kind {
	case "ems":
		return a.add(decayed, x)
	case "emmin", "emmax":
		return extremeBy(dtype.Decimal.Compare, d.Kind == "emmax")(a.s, decayed, x)
	default:
		return a.add(decayed, a.mul(x, a.sub(decimal.FromInt(1), alpha)))
	}
}

func bigRoot(a arithmetic, x any) any {
	if x == nil {
		return nil
	}
	return arithmetic{a.s, cmp.Or(a.digits, exponentialDigits)}.sqrt(dtype.AsDecimal(x))
}
