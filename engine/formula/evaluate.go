package formula

import (
	"maps"
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// Variables is a Scope of plain values. Each vector holds one value, on Go's heap.
type Variables map[string]vec.Vector

// Lookup implements Scope.
func (v Variables) Lookup(path []string) (value Value, used int, err error) {
	if constant, ok := v[path[0]]; ok {
		return Value{Constant: constant}, 1, nil
	}
	return value, 0, nil
}

// Names implements Scope.
func (v Variables) Names() []string { return slices.Sorted(maps.Keys(v)) }

// Member implements Scope.
func (Variables) Member(MemberKind, string) Function { return noMember{} }

type noMember struct{}

func (noMember) Bind(CallSite) (Bound, error) {
	return Bound{}, fault.Input("a formula cannot look inside this object")
}

// Evaluate returns the one value, on Go's heap, of a formula that reads no table.
func Evaluate(ctx *exec.Context, text string, scope Scope) (vec.Vector, error) {
	p, err := Compile(text, Env{Scope: scope})
	if err != nil {
		return vec.Vector{}, err
	}
	if len(p.Inputs) > 0 {
		return vec.Vector{}, fault.Input("%s has no value outside a table", text)
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	v := p.Eval(s, loneRow{})
	return expr.Scalar(v.Type, v.Get(0)), s.Err()
}

type loneRow struct{}

func (loneRow) Len() int { return 1 }

func (loneRow) Input(*vec.Scratch, int) vec.Vector { return vec.Vector{} }
