// Package expr holds typed formulas. A Builder makes every node, so constants are always folded and equal pure
// subexpressions are one node. Nodes never change once made.
package expr

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// Types that only formulas have.
var (
	// Null is the type of the literal null. It converts to every type.
	Null = dtype.Opaque("null")
	// Dynamic is the type of an expression whose values decide. No vector has it: each chunk comes with a type of
	// its own, which is Null when the chunk says nothing.
	Dynamic = dtype.Opaque("dynamic")
)

// Op tells what a node does.
type Op uint8

// The operations. In a condition null counts as false; Not leaves it null.
const (
	Constant Op = iota
	Read
	Apply
	Not
	And
	Or
	If
)

// Traits are what evaluation must respect. A node has those of all its descendants.
type Traits uint8

// The traits.
const (
	Impure  Traits = 1 << iota // may give another result next time, or has a side effect
	CanFail                    // some values are an error
	Foreign                    // leaves the engine, so never runs while compiling
	Serial                     // needs one goroutine, in row order
)

// Node is one typed expression.
type Node struct {
	Op     Op
	Traits Traits
	PerRow bool // reads something that differs between rows
	Type   *dtype.Type
	Args   []*Node
	Value  vec.Vector // of a Constant: one value, on Go's heap
	Input  int        // of a Read: the index into the builder's inputs
	Func   *Func      // of an Apply
	// Sole is the Read below this node if there is exactly one.
	Sole *Node
	Cost float64 // rough nanoseconds per row, descendants included
	ID   int     // dense, and larger than any descendant's
	At   int     // byte offset in the formula, for errors

	reads bool
}

// Safe reports whether nobody could tell if the node ran on rows that do not need it.
func (n *Node) Safe() bool { return n.Traits == 0 }

// InputKind tells what an input holds.
type InputKind uint8

// The kinds of input.
const (
	Column      InputKind = iota // the column's values, Offset rows later; null beyond either end of the table
	WholeColumn                  // one cell, holding all the column's values as a vec.Vector
	Position                     // each row's position, as a long
	Key                          // each row's key, as a long
)

// Input is something that a formula reads from its table.
type Input struct {
	Kind   InputKind
	Name   string // of the column
	Offset int64
}

// Func is a function bound to the types of its arguments.
type Func struct {
	// Name identifies the function among those with the same result and arguments. "" is never shared.
	Name   string
	Result *dtype.Type
	Traits Traits
	Cost   float64 // rough nanoseconds per row
	// InPlace lets the result overwrite an argument of its own kind.
	InPlace bool
	// TakesCodes lets string arguments arrive as dictionary codes.
	TakesCodes bool
	// TestsNull says that the function is isNull.
	TestsNull bool
	// Members, if set, are the values of its one argument for which the predicate holds.
	Members vec.Vector
	// Chained, unless it is zero, says that the function is that arithmetic on two doubles.
	Chained kernel.Action
	// A function has either a Kernel or, if its result is a boolean that is never null, a Predicate.
	Kernel    Kernel
	Predicate func(c Call, mask []uint64)
}

// Kernel computes one chunk. It returns N values, or one that stands for all.
type Kernel func(c Call) vec.Vector

// Scalar returns one value, given in the form that Vector.Get has.
func Scalar(t *dtype.Type, value any) vec.Vector {
	v := vec.Make(t, 1)
	v.Set(0, value)
	v.NoNulls = v.Get(0) != nil
	return v
}
