// Package udf compiles pure Python functions into programs that run over chunks, with Python's meaning. A row that a
// program cannot do exactly, because Python would raise or outgrow 64 bits, goes to the function itself.
//
// A program has no jumps. It computes every branch, on masks of the rows that take it, and blends the results.
package udf

import (
	"fmt"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// Source is a function's body, each node after those that it uses. The last one is the result.
type Source []Node

// Node is one operation: a key of operators, a case of compiler.node, or "math." and a function's name.
type Node struct {
	Op string `json:"op"`
	// Path is the boolean node that tells which rows reach this one.
	Path int   `json:"path"`
	Args []int `json:"args"`
	// Text is a literal's value, or an argument's position.
	Text string `json:"text"`
}

// NullRule is what a null argument means for its row.
type NullRule string

// The rules.
const (
	Pass NullRule = "pass" // the function gets None
	Try  NullRule = "try"  // the same, but the result is null if the function cannot work with None
	Skip NullRule = "skip" // the result is null, without a call
)

// Parameter describes an argument.
type Parameter struct {
	Type     *dtype.Type
	Nulls    NullRule
	Constant vec.Vector // one value if the argument is constant, else empty
}

// MathLoop applies a function of one or two numbers to the rows of a mask. x and y have a value per row, or one.
type MathLoop func(dst, x, y []float64, rows []uint64)

// Signature is what a function is compiled for.
type Signature struct {
	Parameters []Parameter
	// Result is boolean, long, double or String, or nil for the type of what the function returns.
	Result *dtype.Type
	// Math finds a function of the C library that the interpreter uses, whose last bits no other one matches.
	Math func(name string) MathLoop
}

// Call computes n rows. Each argument has n values, or one that stands for all. dst is empty, or n values that may be
// filled and returned.
type Call = func(s *vec.Scratch, n int, args []vec.Vector, dst vec.Vector) (vec.Vector, error)

// refuse notes why the function cannot be compiled, in words that follow "since".
func (c *compiler) refuse(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}
