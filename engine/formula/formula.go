// Package formula compiles Deephaven's query language and evaluates it by chunks. It knows nothing of tables: a
// program lists its inputs, and the caller supplies them. Text passes through the packages syntax, typing (which
// builds an expr from the library's functions) and eval.
package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/eval"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/formula/syntax"
	"deephavengo/engine/formula/typing"
	"deephavengo/engine/vec"
)

// What callers implement or read; see the packages that define them.
type (
	Env        = typing.Env
	Columns    = typing.Columns
	Scope      = typing.Scope
	Value      = typing.Value
	MemberKind = typing.MemberKind
	Function   = typing.Function
	CallSite   = typing.CallSite
	Argument   = typing.Argument
	Bound      = typing.Bound
	Input      = expr.Input
	Chunk      = eval.Chunk
)

// The kinds of input and of member.
const (
	Column      = expr.Column
	WholeColumn = expr.WholeColumn
	Position    = expr.Position
	Key         = expr.Key

	Attribute  = typing.Attribute
	Method     = typing.Method
	Item       = typing.Item
	Unwrap     = typing.Unwrap
	Comparison = typing.Comparison
)

// Dynamic is the type of a program whose values decide: each chunk that it returns has a type of its own, which
// is Null if all its values are. Fold those with Widen, and store each chunk after Convert.
var Dynamic, Null = expr.Dynamic, expr.Null

// Widen returns the type that holds the values of both: Null yields to any type, an integer to double, and
// unrelated types to PyObject or Object.
func Widen(a, b *dtype.Type) *dtype.Type { return library.Widen(a, b) }

// Convert returns v as another type. It fails the scratch, advising a cast, if a value would change.
func Convert(s *vec.Scratch, v vec.Vector, to *dtype.Type) vec.Vector {
	return library.Convert(s, v, to)
}

// Program is a compiled formula. Any number of goroutines may evaluate it at once, unless it is Serial.
type Program struct {
	Text string
	Type *dtype.Type
	// Inputs are what the program reads; Chunk.Input is asked for them by index.
	Inputs []Input
	// Pure means that the same inputs give the same result, with no side effect.
	Pure bool
	// CanFail means that some values are an error, so the program must see only the rows meant for it.
	CanFail bool
	// Foreign means that it calls a Scope's functions.
	Foreign bool
	// Serial means that chunks must come from one goroutine, in row order.
	Serial bool
	// Cost is rough nanoseconds per row.
	Cost float64

	root  *expr.Node
	plan  *eval.Plan
	notes []string
}

// Compile compiles an expression.
func Compile(text string, env Env) (*Program, error) {
	tree, err := syntax.Parse(text)
	if err != nil {
		return nil, locate(text, err)
	}
	typed, err := typing.Expression(text, tree, env)
	if err != nil {
		return nil, locate(text, err)
	}
	return newProgram(text, typed), nil
}

// CompileFilter compiles a condition or a match filter into the boolean programs that && joins at its top, in
// the order written.
func CompileFilter(text string, env Env) ([]*Program, error) {
	tree, err := syntax.ParseFilter(text)
	if err != nil {
		return nil, locate(text, err)
	}
	conjuncts, err := typing.Filter(text, tree, env)
	if err != nil {
		return nil, locate(text, err)
	}
	programs := make([]*Program, len(conjuncts))
	for i, conjunct := range conjuncts {
		programs[i] = newProgram(text, conjunct)
	}
	return programs, nil
}

func locate(text string, err error) error {
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		return expr.Locate(text, mistake.At, err)
	}
	return err
}

func newProgram(formula string, typed typing.Typed) *Program {
	root, plan := typed.Root, eval.NewPlan(formula, typed.Root)
	return &Program{
		Text: typed.Text, Type: root.Type, Inputs: typed.Inputs, Cost: plan.Cost(),
		Pure: root.Traits&expr.Impure == 0, CanFail: root.Traits&expr.CanFail != 0,
		Foreign: root.Traits&expr.Foreign != 0, Serial: root.Traits&expr.Serial != 0,
		root: root, plan: plan, notes: typed.Notes,
	}
}

// Uses reports whether the program has an input of that kind.
func (p *Program) Uses(kind expr.InputKind) bool {
	return slices.ContainsFunc(p.Inputs, func(input Input) bool { return input.Kind == kind })
}

// BareColumn returns the column's name if the program only repeats a column.
func (p *Program) BareColumn() (name string, ok bool) {
	if p.root.Op != expr.Read {
		return "", false
	}
	input := p.Inputs[p.root.Input]
	return input.Name, input.Kind == Column && input.Offset == 0
}

// WantsLongChunks reports whether entering a Scope's function, which may wait for a lock, costs the program more
// than leaving the cache: the function is slow, or it is all that the program does.
func (p *Program) WantsLongChunks() bool {
	const leastLockingCost = 5 // a cheaper function is compiled, and takes no lock
	alone := !slices.ContainsFunc(p.root.Args, func(arg *expr.Node) bool { return arg.Op > expr.Read })
	return p.Foreign && (p.Serial || alone && p.Cost >= leastLockingCost)
}

// Constant returns the program's one value if it is the same for all rows of all tables.
func (p *Program) Constant() (value vec.Vector, ok bool) {
	return p.root.Value, p.root.Op == expr.Constant
}

// Explain describes how functions are called, a line each.
func (p *Program) Explain() []string {
	lines := slices.Clone(p.notes)
	for _, n := range p.plan.PerCode() {
		line := fmt.Sprintf("what depends on %s alone runs once per distinct value", p.Inputs[n.Sole.Input].Name)
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// Eval returns a value for each row of the chunk. The result may be an input, so strings may be dictionary codes.
// A failure goes to the scratch, and the values are then arbitrary.
func (p *Program) Eval(s *vec.Scratch, chunk Chunk) vec.Vector {
	return p.EvalInto(s, chunk, vec.Vector{})
}

// EvalInto is Eval that leaves the values in dst, usually without a copy. dst has the program's type, which is of
// a fixed kind, and the chunk's length; it overlaps no input. An empty dst is ignored.
func (p *Program) EvalInto(s *vec.Scratch, chunk Chunk, dst vec.Vector) vec.Vector {
	if chunk.Len() == 0 {
		return p.root.Nothing(s).Slice(0, 0)
	}
	v := p.plan.Eval(s, chunk, dst)
	if v.Len() != chunk.Len() {
		v = vec.Repeat(s, v, chunk.Len())
	}
	if dst.Len() == 0 || &dst.Bytes()[0] == &v.Bytes()[0] {
		return v
	}
	vec.Copy(dst, v)
	dst.NoNulls = v.NoNulls
	return dst
}

// Filter returns the mask of the chunk's rows for which a program from CompileFilter is true. Given a mask, it
// considers only the rows in it, and narrows it in place; nil means all rows.
func (p *Program) Filter(s *vec.Scratch, chunk Chunk, mask []uint64) []uint64 {
	if mask == nil {
		mask = eval.All(s, chunk)
	}
	p.plan.Filter(s, chunk, mask)
	return mask
}

// Split parses "Name = expression". A bare "Name" stands for "Name = Name".
func Split(text string) (name, expression string, err error) {
	trimmed := strings.TrimLeft(text, " \t\r\n")
	name = trimmed[:syntax.NameLength(trimmed)]
	rest := strings.TrimLeft(trimmed[len(name):], " \t\r\n")
	expression, assigns := strings.CutPrefix(rest, "=")
	switch {
	case name != "" && rest == "":
		return name, name, nil
	case name == "":
		return "", "", expr.Locate(text, len(text)-len(trimmed), errors.New("expected a column's name, as in Name = formula"))
	case !assigns || strings.HasPrefix(expression, "="):
		return "", "", expr.Locate(text, len(text)-len(rest), errors.New("expected =, as in Name = formula"))
	}
	return name, strings.TrimSpace(expression), nil
}
