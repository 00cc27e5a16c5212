package native

import (
	"maps"
	"slices"

	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
)

// Scope names the variables and functions that formulas may use. A formula takes what it names when it is compiled.
type Scope map[string]Entry

// Entry is a variable or a function.
type Entry struct {
	value formula.Value
	err   error
}

// Var returns a variable with a copy of the value.
func Var[T Value](value T) Entry {
	v, err := codecOf[T]().encode([]T{value})
	return Entry{formula.Value{Constant: v}, err}
}

// Lookup implements formula.Scope.
func (s Scope) Lookup(path []string) (value formula.Value, used int, err error) {
	entry, ok := s[path[0]]
	if !ok {
		return value, 0, nil
	}
	return entry.value, 1, entry.err
}

// Names implements formula.Scope.
func (s Scope) Names() []string { return slices.Sorted(maps.Keys(s)) }

// Member implements formula.Scope.
func (Scope) Member(formula.MemberKind, string) formula.Function { return noMember{} }

type noMember struct{}

func (noMember) Bind(formula.CallSite) (formula.Bound, error) {
	return formula.Bound{}, fault.Input("a Go scope cannot reach into objects")
}
