package udf

import "slices"

// life is the span of steps that use a register.
type life struct {
	kind        kind
	first, last int
	uses        int
	chain       *chain // that computes it, or nil
	computed    bool   // else it is an argument or a constant, and needs no buffer
}

// house gives each register a buffer, and returns their number. Registers share a buffer when one is last read by the
// time the next is written, which keeps a long program in the cache.
func (c *compiler) house(result operand) (homes []int, count int) {
	type buffer struct {
		kind      kind
		busyUntil int
	}
	// Buffer 0 is the result's, which can serve others until then.
	buffers, resultFrom := []buffer{{}}, 0
	if result.kind != boolean && c.lives[result.register].computed {
		buffers[0].kind, resultFrom = result.kind, c.lives[result.register].first
	}
	homes = make([]int, len(c.lives))
	for register, l := range c.lives {
		if !l.computed || result.kind != boolean && register == result.register {
			continue
		}
		first := 1
		if l.last <= resultFrom {
			first = 0
		}
		home := first + slices.IndexFunc(buffers[first:], func(b buffer) bool { return b.kind == l.kind && b.busyUntil <= l.first })
		if home < first {
			home, buffers = len(buffers), append(buffers, buffer{kind: l.kind})
		}
		homes[register], buffers[home].busyUntil = home, l.last
	}
	return homes, len(buffers)
}
