package typing

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// Env is what a formula's names can mean.
type Env struct {
	Columns Columns // may be nil
	Scope   Scope   // may be nil
}

// Columns are the columns that a formula may read.
type Columns interface {
	// ColumnType returns nil for a column that does not exist.
	ColumnType(name string) *dtype.Type
	ColumnNames() []string
}

// Scope holds the caller's variables and functions. Columns win over it, and so do built-in functions unless it is a
// Shadower. It is used while compiling and, for members of Dynamic values, while evaluating.
type Scope interface {
	// Lookup resolves a prefix of a dotted name and returns how many parts it used, or 0 for an unknown variable.
	// It stops at a value that has an engine type: of s.length it resolves s. It must not keep the path.
	Lookup(path []string) (value Value, used int, err error)
	// Names lists the variables, for suggestions in errors.
	Names() []string
	// Member returns the function that reaches into opaque objects, which are its first argument.
	Member(kind MemberKind, name string) Function
}

// Shadower is a Scope whose functions may hide the built-in ones of their names.
type Shadower interface {
	Shadows(name string) bool
}

// Value is what a name stands for. A callable object may have both fields.
type Value struct {
	// Constant has one value, on Go's heap. A collection is one cell of an array type, None has the type Null,
	// and an opaque object has the type PyObject.
	Constant vec.Vector
	Function Function
}

// MemberKind is a way of reaching into an opaque object.
type MemberKind uint8

// The kinds of member.
const (
	Attribute  MemberKind = iota // object.name
	Method                       // object.name(arguments)
	Item                         // object[argument]
	Unwrap                       // the object itself as a number, string, time or array, for a cast or an operator
	Comparison                   // a < b, a in b and the like, where either is an object; the name is the operator
)

// Function is a function from outside the engine.
type Function interface {
	Bind(site CallSite) (Bound, error)
}

// CallSite is one call in a formula.
type CallSite struct {
	Name string // the callee, as written
	Args []Argument
	// Hint is the type that the formula wants of the result, or nil: that of a cast, or Bool in a condition.
	Hint *dtype.Type
	// KeepsType means that a Dynamic result would be converted to a guessed type, so a known one is always better.
	KeepsType bool
}

// Argument is one argument of a call.
type Argument struct {
	Keyword  string
	Type     *dtype.Type // may be Null or Dynamic; the vectors of a Dynamic argument have types of their own
	Constant vec.Vector  // one value if the argument is constant, else empty
}

// Bound is a function bound to a call site.
type Bound struct {
	// Result need not follow the hint: the formula casts it. It is Dynamic when only the values can tell. Call then
	// gives each chunk the narrowest type that holds it exactly, PyObject if none does, or Null if all are null.
	Result *dtype.Type
	// Pure means the same result for the same arguments and no side effect, so calls may be shared or repeated.
	Pure bool
	// Parallel lets several goroutines call at once, in any order.
	Parallel bool
	// How tells explain how the function is called.
	How string
	// Cost is rough nanoseconds per row; 0 means that of a Python call.
	Cost float64
	// Call computes n rows, at least one. Each argument has n values, or one that stands for all, and strings may
	// be dictionary codes. A pure function of nothing but scalars gets n = 1. The result has n values, in the
	// scratch or on Go's heap. dst is empty, or n values of the result's kind that Call may fill and return.
	Call func(s *vec.Scratch, n int, args []vec.Vector, dst vec.Vector) (vec.Vector, error)
	// Fold, if set, is a faster way to call a function whose first argument and result are a double state. For each row
	// in order it sets state[slots[row]] and out[row] to the function of that state and of args, which lacks the first.
	Fold func(s *vec.Scratch, slots []int32, state []float64, args []vec.Vector, out []float64) error
	// FoldsTightly means that Fold beats Call even on rows that all have states of their own.
	FoldsTightly bool
	// Inline, if set, replaces all but How: it builds the call from the library's functions.
	Inline func(b *expr.Builder, args []*expr.Node) (*expr.Node, error)
}
