package udf

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// thread is a step of plain arithmetic in which the state passes through one operation after another, as in most
// filters and averages. All that does not depend on the state is done by vectors, and the rest in a register.
type thread struct {
	ahead    []instruction
	stitches []stitch
}

// stitch combines the value so far with a register, which is the state itself or was computed ahead.
type stitch struct {
	op       opcode
	reversed bool
	other    int32
}

var vectorOps = map[opcode]kernel.Op{opAdd: kernel.Add, opSub: kernel.Sub, opMul: kernel.Mul, opDiv: kernel.Div}

// threadOf returns nil for a step of any other shape.
func threadOf(step *Step) *thread {
	t, stateful, last := new(thread), map[int32]bool{0: true}, int32(0)
	for _, in := range step.code {
		_, plain := vectorOps[in.op]
		switch {
		case !plain:
			return nil
		case !stateful[in.a] && !stateful[in.b]:
			t.ahead = append(t.ahead, in)
			continue
		case in.a == last && (in.b == 0 || !stateful[in.b]):
			t.stitches = append(t.stitches, stitch{in.op, false, in.b})
		case in.b == last && (in.a == 0 || !stateful[in.a]):
			t.stitches = append(t.stitches, stitch{in.op, in.op == opSub || in.op == opDiv, in.a})
		default:
			return nil
		}
		stateful[in.out], last = true, in.out
	}
	if int(last) != step.result {
		return nil
	}
	return t
}

// Tight reports whether Fold is faster than calls on vectors would be. The step may be nil.
func (step *Step) Tight() bool { return step != nil && step.thread != nil }

type boundStitch struct {
	stitch
	values []float64 // nil for the state
}

// bind computes the operands for n rows. It returns nil if an input has a null.
func (t *thread) bind(s *vec.Scratch, constants []float64, inputs []column[float64], n int) []boundStitch {
	registers := make([][]float64, len(constants))
	for i := range registers[1:] {
		if registers[1+i] = constants[1+i:][:1]; i < len(inputs) {
			if registers[1+i] = inputs[i].values; kernel.AnyNull(inputs[i].values) {
				return nil
			}
		}
	}
	for _, in := range t.ahead {
		registers[in.out] = vec.Take[float64](s, max(len(registers[in.a]), len(registers[in.b])))
		kernel.Arith(vectorOps[in.op], registers[in.out], registers[in.a], registers[in.b], false)
	}
	stitches := make([]boundStitch, len(t.stitches))
	for i, l := range t.stitches {
		if stitches[i] = (boundStitch{l, registers[l.other]}); len(stitches[i].values) == 1 {
			stitches[i].values = vec.Take[float64](s, n)
			mem.Fill(stitches[i].values, registers[l.other][0])
		}
	}
	return stitches
}

// follow steps through the rows from row on, and returns the first whose state is null, or the end.
func follow(stitches []boundStitch, slots []int32, state, out []float64, row int) int {
	for ; row < len(slots); row++ {
		before := state[slots[row]]
		if before == dtype.NullDouble {
			break
		}
		x := before
		for i := range stitches {
			l, y := &stitches[i], before
			if row < len(l.values) {
				y = l.values[row]
			}
			switch {
			case l.op == opMul:
				x *= y
			case l.op == opAdd:
				x += y
			case l.op == opSub && l.reversed:
				x = y - x
			case l.op == opSub:
				x -= y
			case l.reversed:
				x = y / x
			default:
				x /= y
			}
		}
		state[slots[row]], out[row] = x, x
	}
	return row
}
