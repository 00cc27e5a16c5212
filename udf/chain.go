package udf

import (
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// chain is a step of float arithmetic. One whose result only the next needs becomes part of that.
type chain struct {
	step  int
	links []term
}

type term struct {
	action kernel.Action
	operand
	strip *[kernel.StripRows]float64 // of a constant
}

// The actions that put an operand to the right of the running value, and to its left.
var (
	onRight = map[kernel.Op]kernel.Action{kernel.Add: kernel.Plus, kernel.Sub: kernel.Minus, kernel.Mul: kernel.Times, kernel.Div: kernel.Over}
	onLeft  = map[kernel.Action]kernel.Action{kernel.Plus: kernel.Plus, kernel.Minus: kernel.From, kernel.Times: kernel.Times, kernel.Over: kernel.Into}
)

func linkTo(action kernel.Action, x operand) term {
	l := term{action: action, operand: x}
	if constant, ok := x.constant.(float64); ok {
		l.strip = new([kernel.StripRows]float64)
		mem.Fill(l.strip[:], constant)
	}
	return l
}

// floatArithmetic is for Add, Sub, Mul and Div.
func (c *compiler) floatArithmetic(op kernel.Op, x, y operand) operand {
	made := &chain{step: len(c.steps), links: []term{linkTo(kernel.Take, x), linkTo(onRight[op], y)}}
	out := c.compute(floating, made.run, x, y)
	c.lives[out.register].chain = made
	return out
}

func (ch *chain) run(f *frame, out operand) {
	links := f.links[:0]
	for _, l := range ch.links {
		if values := read[float64](f, l.operand); l.strip != nil {
			links = append(links, kernel.Strip(l.action, l.strip))
		} else if len(values) == f.n {
			links = append(links, kernel.Column(l.action, values, f.n))
		} else {
			strip := vec.Repeat(f.s, vec.Of(dtype.Double, values), kernel.StripRows)
			links = append(links, kernel.Strip(l.action, (*[kernel.StripRows]float64)(vec.Values[float64](strip))))
		}
	}
	anyNull := kernel.Chain(fresh[float64](f, out), links)
	f.values[out.register].NoNulls = !anyNull
	clear(links)
	f.links = links
}

// joinChains runs after all steps are emitted.
func (c *compiler) joinChains(result operand) {
	joinable := func(l term) bool {
		return c.lives[l.register].chain != nil && c.lives[l.register].uses == 1 && (result.kind != floating || l.register != result.register)
	}
	for _, outer := range c.lives {
		ch := outer.chain
		if ch == nil || !slices.ContainsFunc(ch.links, joinable) {
			continue
		}
		inner, last := ch.links[0], ch.links[1]
		if !joinable(inner) {
			inner, last = last, inner
			last.action = onLeft[inner.action]
		}
		joined := &c.lives[inner.register]
		ch.links = slices.Concat(joined.chain.links, []term{last})
		joined.computed, c.steps[joined.chain.step] = false, nil
		for _, l := range ch.links {
			c.lives[l.register].last = max(c.lives[l.register].last, ch.step)
		}
	}
	c.steps = slices.DeleteFunc(c.steps, func(step func(*frame)) bool { return step == nil })
}
