package udf

import (
	"math"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

// Step is a function of a float state and further numbers, compiled for one row at a time. It serves where each row
// needs the result of the one before, which leaves nothing to do by vectors. It handles no None.
type Step struct {
	code      []instruction
	registers []float64 // the parameters come first
	result    int
	thread    *thread // nil unless the step has that shape
}

type opcode uint8

const (
	opAdd opcode = iota
	opSub
	opMul
	opDiv
	opNegate
	opAbs
	opSqrt
	opEq
	opNe
	opLt
	opLe
	opAnd
	opOr
	opChoose
	opMath
	opLeave // gives the row up if a is true
)

// instruction sets the register out. A truth value is 0 or 1.
type instruction struct {
	op           opcode
	out, a, b, c int32
	math         MathLoop
}

func number(truth bool) float64 {
	if truth {
		return 1
	}
	return 0
}

var firstRow = []uint64{1}

// execute reports false if it gives the row up.
func execute(code []instruction, r []float64) bool {
	for i := range code {
		in := &code[i]
		a, b := r[in.a], r[in.b]
		switch in.op {
		case opAdd:
			a += b
		case opSub:
			a -= b
		case opMul:
			a *= b
		case opDiv:
			a /= b
		case opNegate:
			a = -a
		case opAbs:
			a = math.Abs(a)
		case opSqrt:
			a = math.Sqrt(a)
		case opEq:
			a = number(a == b)
		case opNe:
			a = number(a != b)
		case opLt:
			a = number(a < b)
		case opLe:
			a = number(a <= b)
		case opAnd:
			a *= b
		case opOr:
			a = number(a+b != 0)
		case opChoose:
			if r[in.c] == 0 {
				a = b
			}
		case opMath:
			in.math(r[in.out:][:1], r[in.a:][:1], r[in.b:][:1], firstRow)
			continue
		case opLeave:
			if a != 0 {
				return false
			}
		}
		r[in.out] = a
	}
	return true
}

// Fold is formula.Bound's. The rows that the step cannot do, or all if it is nil, go to call one by one.
func (step *Step) Fold(s *vec.Scratch, slots []int32, state []float64, args []vec.Vector, out []float64, call Call) error {
	var registers []float64
	inputs := make([]column[float64], 0, len(args))
	if step != nil {
		registers = vec.Take[float64](s, len(step.registers))
		copy(registers, step.registers)
		for _, arg := range args {
			values := exactFloats(s, arg)
			inputs = append(inputs, column[float64]{values, -min(len(values)-1, 1)})
		}
	}
	var stitches []boundStitch
	if step.Tight() {
		stitches = step.thread.bind(s, step.registers, inputs, len(slots))
	}
	single := make([]vec.Vector, 1+len(args))
	for row := 0; row < len(slots); row++ {
		if stitches != nil {
			if row = follow(stitches, slots, state, out, row); row == len(slots) {
				break
			}
		}
		slot := slots[row]
		done := step != nil && state[slot] != dtype.NullDouble
		if done {
			registers[0] = state[slot]
			for i := range inputs {
				registers[1+i] = inputs[i].at(row)
				done = done && registers[1+i] != dtype.NullDouble
			}
		}
		if done && execute(step.code, registers) {
			state[slot], out[row] = registers[step.result], registers[step.result]
			continue
		}
		single[0] = vec.Of(dtype.Double, state[slot:][:1])
		for i, arg := range args {
			at := min(row, arg.Len()-1)
			single[1+i] = arg.Slice(at, at+1)
		}
		mark := s.Mark()
		result, err := call(s, 1, single, vec.Vector{})
		if err != nil {
			return err
		}
		out[row] = vec.Values[float64](library.Convert(s, result, dtype.Double))[0]
		state[slot] = out[row]
		s.Rewind(mark)
	}
	return s.Err()
}

// exactFloats converts numbers, and gives null for those that no float holds.
func exactFloats(s *vec.Scratch, v vec.Vector) []float64 {
	if v.Type != dtype.Long {
		return vec.Values[float64](library.Convert(s, v, dtype.Double))
	}
	floats := vec.Take[float64](s, v.Len())
	for i, n := range vec.Values[int64](v) {
		if floats[i] = float64(n); math.Abs(floats[i]) >= 1<<exactBits {
			floats[i] = dtype.NullDouble
		}
	}
	return floats
}
