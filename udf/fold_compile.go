package udf

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"deephavengo/engine/dtype"
)

// scalar is a register of a Step.
type scalar struct {
	register int32
	constant bool
	// mayBeInt marks an int or a bool. As a float it is exact, but arithmetic on two of them would not be.
	mayBeInt bool
	isNone   bool
}

type stepCompiler struct {
	Step
	library func(name string) MathLoop
	refused bool
}

// CompileStep returns nil unless the function takes a float and other numbers, and only computes with floats.
func CompileStep(source Source, signature Signature) *Step {
	c := &stepCompiler{library: signature.Math}
	parameters := make([]scalar, len(signature.Parameters))
	for i, parameter := range signature.Parameters {
		c.refused = c.refused || !parameter.Type.IsNumeric() || i == 0 && parameter.Type != dtype.Double
		parameters[i] = c.newRegister(0)
		parameters[i].mayBeInt = parameter.Type.IsIntegral()
	}
	values := make([]scalar, len(source))
	for i, node := range source {
		args := make([]scalar, len(node.Args))
		for j, arg := range node.Args {
			args[j] = values[arg]
		}
		if node.Op != "argument" {
			values[i] = c.node(node, values[node.Path], args)
		} else if position, err := strconv.Atoi(node.Text); err == nil {
			values[i] = parameters[position]
		}
	}
	result := values[len(values)-1]
	if c.refused || result.isNone || len(parameters) == 0 {
		return nil
	}
	c.result = int(result.register)
	c.dropUnused()
	c.thread = threadOf(&c.Step)
	return &c.Step
}

func (c *stepCompiler) newRegister(value float64) scalar {
	c.registers = append(c.registers, value)
	return scalar{register: int32(len(c.registers) - 1)}
}

func (c *stepCompiler) literal(value float64, mayBeInt bool) scalar {
	x := c.newRegister(value)
	x.constant, x.mayBeInt = true, mayBeInt
	return x
}

func (c *stepCompiler) is(x scalar, value float64) bool {
	return x.constant && c.registers[x.register] == value
}

// emit runs the instruction at once if its operands are constants.
func (c *stepCompiler) emit(op opcode, a, b scalar) scalar {
	switch {
	case op == opAnd && (c.is(a, 0) || c.is(b, 1)), op == opOr && (c.is(a, 1) || c.is(b, 0)), op == opLeave && c.is(a, 0):
		return a
	case op == opAnd && (c.is(b, 0) || c.is(a, 1)), op == opOr && (c.is(b, 1) || c.is(a, 0)):
		return b
	}
	out := c.newRegister(0)
	out.constant, out.mayBeInt = a.constant && b.constant && op <= opOr, opEq <= op && op <= opOr
	in := instruction{op: op, out: out.register, a: a.register, b: b.register}
	if out.constant {
		execute([]instruction{in}, c.registers)
	} else {
		c.code = append(c.code, in)
	}
	return out
}

func (c *stepCompiler) leave(path, condition scalar) {
	reached := c.emit(opAnd, path, condition)
	c.emit(opLeave, reached, reached)
}

func (c *stepCompiler) truth(x scalar) scalar { return c.emit(opNe, x, c.literal(0, true)) }

var stepOperators = map[string]opcode{
	"+": opAdd, "-": opSub, "*": opMul, "/": opDiv, "neg": opNegate, "abs": opAbs, "math.fabs": opAbs, "math.sqrt": opSqrt,
	"==": opEq, "!=": opNe, "<": opLt, "<=": opLe, ">": opLt, ">=": opLe,
}

func (c *stepCompiler) node(node Node, path scalar, x []scalar) scalar {
	zero := c.literal(0, true)
	switch node.Op {
	case "NoneType":
		zero.isNone = true
		return zero
	case "bool":
		return c.literal(number(node.Text == "True"), true)
	case "int", "float":
		value, _ := strconv.ParseFloat(node.Text, 64)
		c.refused = c.refused || node.Op == "int" && math.Abs(value) >= 1<<exactBits
		return c.literal(value, node.Op == "int")
	case "is None":
		return c.literal(number(x[0].isNone), true)
	case "truth":
		return c.truth(x[0])
	case "not":
		return c.emit(opEq, x[0], zero)
	case "and":
		return c.emit(opAnd, x[0], x[1])
	case "or":
		return c.emit(opOr, x[0], x[1])
	case "choose":
		return c.choose(x[0], x[1], x[2])
	case "raise":
		c.leave(path, path)
		return zero
	}
	if c.is(path, 0) {
		return zero
	}
	return c.compute(node.Op, path, x)
}

func (c *stepCompiler) choose(condition, yes, no scalar) scalar {
	switch {
	case c.is(condition, 0):
		return no
	case condition.constant:
		return yes
	}
	out := c.emit(opChoose, yes, no)
	c.code[len(c.code)-1].c = condition.register
	out.mayBeInt, c.refused = yes.mayBeInt || no.mayBeInt, c.refused || yes.isNone || no.isNone
	return out
}

func (c *stepCompiler) compute(name string, path scalar, x []scalar) scalar {
	zero := c.literal(0, true)
	if len(x) == 0 || slices.ContainsFunc(x, func(each scalar) bool { return each.isNone }) {
		c.refused = true
		return zero
	}
	a, b := x[0], x[len(x)-1]
	op, known := stepOperators[name]
	switch function, isMath := strings.CutPrefix(name, "math."); {
	case name == "to float":
		a.mayBeInt = false
		return a
	case !known && (isMath || name == "**" && (!a.mayBeInt || !b.mayBeInt)):
		loop := c.library(strings.Replace(function, "**", "pow", 1))
		out := c.emit(opMath, a, b)
		c.code[len(c.code)-1].math, c.refused = loop, c.refused || loop == nil || function == "copysign"
		c.leave(path, c.emit(opNe, c.emit(opSub, out, out), zero)) // true for NaN and the infinities
		return out
	case !known || a.mayBeInt && b.mayBeInt && op <= opAbs && op != opDiv && !isMath:
		c.refused = true
	case op == opDiv:
		c.leave(path, c.emit(opEq, b, zero))
	case op == opSqrt:
		c.leave(path, c.emit(opLt, a, zero))
	case name[0] == '>':
		a, b = b, a
	}
	return c.emit(op, a, b)
}

func (c *stepCompiler) dropUnused() {
	used := make([]bool, len(c.registers))
	used[c.result] = true
	for _, in := range slices.Backward(c.code) {
		if in.op == opLeave || used[in.out] {
			used[in.out], used[in.a], used[in.b], used[in.c] = true, true, true, true
		}
	}
	c.code = slices.DeleteFunc(c.code, func(in instruction) bool { return !used[in.out] })
}
