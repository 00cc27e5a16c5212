package aggregate

import (
	"math/big"

	"deephavengo/engine/decimal"
	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// fewestDecimals is the scale of a mean, variance or deviation of big numbers, unless they have a greater one.
const fewestDecimals = 10

// bigSums holds the sums of BigInteger or BigDecimal values, and of their squares.
type bigSums struct {
	perSlot[bigSum]
	in                input
	absolute, squared bool
}

type bigSum struct {
	count         int64
	first, second dtype.Decimal
}

// checked returns a function that unwraps a result, and sends its error to the scratch.
func checked(s *vec.Scratch) func(dtype.Decimal, error) dtype.Decimal {
	return func(d dtype.Decimal, err error) dtype.Decimal {
		if s.Fail(err); err != nil {
			return decimal.FromInt(0)
		}
		return d
	}
}

func (b *bigSums) fold(s *vec.Scratch, rows *batch) {
	must, include := checked(s), decimal.Add
	if rows.sign < 0 {
		include = decimal.Sub
	}
	for i, value := range vec.Values[any](rows.read(s, b.in.Column)) {
		if value == nil || s.Err() != nil {
			continue
		}
		x, isDecimal := value.(dtype.Decimal)
		if !isDecimal {
			x.Unscaled = value.(*big.Int)
		}
		if b.absolute && x.Unscaled.Sign() < 0 {
			x = decimal.Neg(x)
		}
		sum := &b.Values[rows.slots[i]]
		sum.count, sum.first = sum.count+rows.sign, must(include(sum.first, x))
		if b.squared {
			sum.second = must(include(sum.second, must(decimal.Mul(x, x))))
		}
	}
}

func (sum bigSum) result(s *vec.Scratch, kind string, t *dtype.Type) any {
	must, count, scale := checked(s), decimal.FromInt(sum.count), max(sum.first.Scale, fewestDecimals)
	switch {
	case sum.count == 0:
		return nil
	case t == dtype.BigInteger:
		return sum.first.Unscaled
	case kind == "sum" || kind == "abs_sum":
		return sum.first
	case kind == "avg":
		return must(decimal.DivScale(sum.first, count, scale, decimal.HalfUp))
	case sum.count == 1:
		return nil
	}
	spread := must(decimal.Sub(must(decimal.Mul(sum.second, count)), must(decimal.Mul(sum.first, sum.first))))
	pairs := must(decimal.Mul(count, decimal.FromInt(sum.count-1)))
	if kind == "var" {
		return must(decimal.DivScale(spread, pairs, max(scale, sum.second.Scale), decimal.HalfUp))
	}
	// The root is cut off one digit late, and then rounded.
	square := must(decimal.DivScale(spread, pairs, 2*(scale+1), decimal.Down))
	return must(decimal.Rescale(dtype.Decimal{Unscaled: new(big.Int).Sqrt(square.Unscaled), Scale: scale + 1}, scale, decimal.HalfUp))
}

// planBig plans sum, abs_sum, avg, var and std.
func planBig(g *groups, a Aggregation, in input) (output, error) {
	t := in.Type()
	if t != dtype.BigDecimal && t != dtype.BigInteger {
		return output{}, unsuitable(a, in)
	}
	sums, p := share(g, stateKey{"big " + a.Kind, in.position, -1}, func() *bigSums {
		zero := bigSum{first: decimal.FromInt(0), second: decimal.FromInt(0)}
		return &bigSums{perSlot[bigSum]{empty: zero}, in, a.Kind == "abs_sum", a.Kind == "var" || a.Kind == "std"}
	})
	if a.Kind == "avg" || sums.squared {
		t = dtype.BigDecimal
	}
	return output{typ: t, from: p, read: func(s *vec.Scratch, slots []int32) vec.Vector {
		results := s.New(t, len(slots))
		for i, slot := range slots {
			results.Set(i, sums.Values[slot].result(s, a.Kind, t))
		}
		return results
	}}, nil
}
