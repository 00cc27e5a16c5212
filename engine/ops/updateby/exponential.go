package updateby

import (
	"math"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/kernel/vmath"
	"deephavengo/engine/vec"
)

// An exponential output first decides, for each row, the weight alpha that its group's past keeps. That needs only
// the times and where the bad values are, so all kinds share it, and the exponentials are computed a chunk at a time.
// These alphas are not weights but orders.
const (
	hold    = -1.0 // keep the state
	restart = -2.0 // forget the state
	spoil   = -3.0 // make the state NaN
)

var nan = math.NaN()

type decay struct {
	Operation
	column string
}

func planExponential(p planner, source input) (*output, error) {
	if !(p.Decay >= 0) {
		return nil, fault.Input("the decay of %s must not be negative, but is %v", p.Kind, p.Decay)
	}
	time, err := p.timeColumn()
	if err != nil {
		return nil, err
	}
	d := decay{p.Operation, source.name}
	inputs, parts := []input{source}, []*dtype.Type{dtype.BigDecimal}
	var smooth func(s *vec.Scratch, c steps, alphas []float64)
	if source.typ.IsBig() {
		smooth = d.smoothBig
	} else {
		inputs[0], parts[0], smooth = source.as(dtype.Double), dtype.Double, smoothers[p.Kind]
	}
	if p.Kind == "emstd" {
		parts = append(parts, parts[0], parts[0])
	}
	if time != noTime {
		inputs, parts = append(inputs, columnInput(p.parent, time)), append(parts, dtype.Long)
	}
	step := func(s *vec.Scratch, c steps) {
		if alphas := d.alphas(s, c); s.Err() == nil {
			smooth(s, c, alphas)
		}
	}
	return runningOutput(step, inputs, parts[0], parts[1:]...), nil
}

func (d decay) alphas(s *vec.Scratch, c steps) []float64 {
	orders := vec.Take[float64](s, len(c.slots))
	alpha, onNull, onNaN := math.Exp(-1/d.Decay), orderFor(d.OnNull, hold), orderFor(d.OnNaN, spoil)
	var sawNull, sawNaN bool
	if c.in[0].Kind() == dtype.Any {
		for i, x := range vec.Values[any](c.in[0]) {
			if orders[i] = alpha; x == nil {
				orders[i], sawNull = onNull, true
			}
		}
	} else {
		for i, x := range vec.Values[float64](c.in[0])[:len(orders)] {
			switch orders[i] = alpha; {
			case x > dtype.NullDouble:
			case x == dtype.NullDouble:
				orders[i], sawNull = onNull, true
			case math.IsNaN(x):
				orders[i], sawNaN = onNaN, true
			}
		}
	}
	if sawNull && d.OnNull == Throw {
		s.Fail(fault.Input("%s met a null in %s, and on_null is THROW", d.Kind, d.column))
	}
	if sawNaN && d.OnNaN == Throw {
		s.Fail(fault.Input("%s met a NaN in %s, and on_nan is THROW", d.Kind, d.column))
	}
	if d.Time != "" {
		d.weighByTime(s, c, orders)
	}
	return orders
}

func orderFor(behaviour BadData, onPoison float64) float64 {
	switch behaviour {
	case Reset:
		return restart
	case Poison:
		return onPoison
	default:
		return hold
	}
}

// weighByTime replaces the weights. The last part of the state is the time of the last value taken.
func (d decay) weighByTime(s *vec.Scratch, c steps, orders []float64) {
	last, outLast := part[int64](c, len(c.state)-1)
	exponents, weights := vec.Take[float64](s, len(orders)), vec.Take[float64](s, len(orders))
	for i, time := range vec.Values[int64](c.in[1])[:len(orders)] {
		previous := &last[c.slots[i]]
		switch exponents[i] = 0; {
		case orders[i] >= 0 && time > *previous && *previous != dtype.NullLong:
			exponents[i], *previous = -float64(uint64(time-*previous))/d.Decay, time
		case orders[i] == restart:
			*previous = dtype.NullLong
		case orders[i] < 0:
		case time < *previous && time != dtype.NullLong:
			s.Fail(timeDecreases(d.Time))
		case time == dtype.NullLong, time == *previous && d.Kind == "ema": // the value has no weight, even if infinite
			orders[i] = hold
		default:
			*previous = time
		}
		outLast[i] = *previous
	}
	if c.in[0].Kind() == dtype.Any { // every digit of a weight shows in a big result
		for i, exponent := range exponents {
			weights[i] = math.Exp(exponent)
		}
	} else {
		vmath.Exp(weights, exponents)
	}
	for i, order := range orders {
		if order >= 0 {
			orders[i] = weights[i]
		}
	}
}

// obey returns the state after an order, or after the first value.
func obey(order, state, x float64) float64 {
	switch order {
	case hold:
		return state
	case restart:
		return dtype.NullDouble
	case spoil:
		return nan
	default:
		return x
	}
}

var smoothers = map[string]func(*vec.Scratch, steps, []float64){
	"ema": ema, "emstd": emstd, "ems": decaying(false, false), "emmin": decaying(true, false), "emmax": decaying(false, true),
}

func ema(_ *vec.Scratch, c steps, alphas []float64) {
	state, out := part[float64](c, 0)
	in, alphas := vec.Values[float64](c.in[0])[:len(out)], alphas[:len(out)]
	if c.soleSlot() {
		mean := state[c.slots[0]]
		for i, x := range in {
			mean = nextMean(mean, x, alphas[i])
			out[i] = mean
		}
		state[c.slots[0]] = mean
		return
	}
	for i, slot := range c.slots {
		mean := nextMean(state[slot], in[i], alphas[i])
		state[slot], out[i] = mean, mean
	}
}

func nextMean(mean, x, alpha float64) float64 {
	if alpha >= 0 && mean != dtype.NullDouble {
		return float64(alpha*mean) + float64((1-alpha)*x) // the conversions forbid fusing, which rounds differently
	}
	return obey(alpha, mean, x)
}

// decaying is emmin or emmax if so asked, else ems.
func decaying(wantsMin, wantsMax bool) func(*vec.Scratch, steps, []float64) {
	return func(_ *vec.Scratch, c steps, alphas []float64) {
		state, out := part[float64](c, 0)
		in, alphas := vec.Values[float64](c.in[0])[:len(out)], alphas[:len(out)]
		for i, slot := range c.slots {
			value, x, alpha := state[slot], in[i], alphas[i]
			switch {
			case alpha < 0 || value == dtype.NullDouble:
				value = obey(alpha, value, x)
			case wantsMin:
				value = min(alpha*value, x)
			case wantsMax:
				value = max(alpha*value, x)
			default:
				value = float64(alpha*value) + x
			}
			state[slot], out[i] = value, value
		}
	}
}

// emstd keeps the mean and the variance. The result is NaN until there are two values.
func emstd(_ *vec.Scratch, c steps, alphas []float64) {
	_, out := part[float64](c, 0)
	means, outMeans := part[float64](c, 1)
	variances, outVariances := part[float64](c, 2)
	for i, x := range vec.Values[float64](c.in[0]) {
		slot, alpha := c.slots[i], alphas[i]
		mean, variance := means[slot], variances[slot]
		if alpha >= 0 && mean != dtype.NullDouble {
			gap := x - mean
			variance = alpha * (max(variance, 0) + (1-alpha)*(gap*gap))
			mean = alpha*mean + (1-alpha)*x
		} else if alpha != hold {
			mean, variance = obey(alpha, mean, x), dtype.NullDouble
		}
		means[slot], variances[slot], outMeans[i], outVariances[i], out[i] = mean, variance, mean, variance, math.Sqrt(variance)
	}
}
