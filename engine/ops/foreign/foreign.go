// Package foreign lets an operation carry a state through each group with functions of the caller's scope.
package foreign

import (
	"cmp"
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

// Binder finds the variables of one custom operation.
type Binder struct {
	Scope formula.Scope
	// Initial, if set, names the variable with the state before a group's first row. Otherwise that is null.
	Initial string
	// Type, if set, names the type of the results.
	Type string
}

func (b Binder) lookup(name string) (value formula.Value, err error) {
	used := 0
	if b.Scope != nil {
		value, used, err = b.Scope.Lookup([]string{name})
	}
	if err == nil && used == 0 {
		err = fault.Input("the custom operation's variable %q is not in scope", name)
	}
	return value, err
}

// Bind binds the function in a variable to the types of its arguments. Errors call it by its role.
func (b Binder) Bind(variable, role string, hint *dtype.Type, types ...*dtype.Type) (formula.Bound, error) {
	value, err := b.lookup(variable)
	if err != nil {
		return formula.Bound{}, err
	}
	if value.Function == nil {
		return formula.Bound{}, fault.Input("the %s of a custom operation must be a function", role)
	}
	site := formula.CallSite{Name: role, Hint: hint, KeepsType: true}
	for _, t := range types {
		site.Args = append(site.Args, formula.Argument{Type: t})
	}
	bound, err := value.Function.Bind(site)
	if err == nil && bound.Call == nil {
		err = fault.Input("the %s of a custom operation cannot be called on vectors", role)
	}
	return bound, err
}

// ResultType is the declared type, else the one that a function is known to give, else double.
func (b Binder) ResultType(given *dtype.Type) (*dtype.Type, error) {
	if b.Type == "" {
		if given == formula.Dynamic || given == formula.Null {
			return dtype.Double, nil
		}
		return given, nil
	}
	if t, known := dtype.Named(b.Type); known {
		return t, nil
	}
	return nil, fault.Input("there is no column type %q", b.Type)
}

// BindStep binds a function of a state and of values, whose state is also the result. The state's type is a guess,
// until the function has told.
func (b Binder) BindStep(variable, role string, values ...*dtype.Type) (step formula.Bound, state *dtype.Type, err error) {
	guess := dtype.Double
	if b.Initial != "" {
		initial, err := b.lookup(b.Initial)
		if err != nil {
			return step, nil, err
		}
		guess = cmp.Or(initial.Constant.Type, guess)
	}
	for range 2 {
		if state, err = b.ResultType(guess); err != nil {
			return step, nil, err
		}
		if step, err = b.Bind(variable, role, nil, append([]*dtype.Type{state}, values...)...); err != nil {
			return step, nil, err
		}
		if guess = step.Result; guess == formula.Dynamic && !state.IsNumeric() {
			break
		}
		if guess == formula.Dynamic && state.IsIntegral() && !slices.ContainsFunc(values, (*dtype.Type).IsFloating) {
			guess = dtype.Long // a double would round the state, and hand the step a float for an int
		}
	}
	return step, state, nil
}

// InitialState returns the first state as a value of its type.
func (b Binder) InitialState(ctx *exec.Context, t *dtype.Type) (any, error) {
	if b.Initial == "" {
		return nil, nil
	}
	value, err := b.lookup(b.Initial)
	if err != nil || value.Constant.Len() == 0 {
		return nil, cmp.Or(err, fault.Input("the initial state of a custom operation must be a value"))
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	return formula.Convert(s, value.Constant, t).Get(0), s.Err()
}

// Waves sorts the rows by how many of their group come before them. It also returns where each wave ends. It links
// each row to the next of its group and follows the links, which is twice as fast as a counting sort. latest has
// a 0 for each slot, and is left so.
func Waves(s *vec.Scratch, slots, latest []int32) (rows, ends []int32) {
	// latest holds rows plus 1, and so next is indexed.
	next, n := vec.Take[int32](s, len(slots)+1), 0
	rows, ends = vec.Take[int32](s, len(slots)+1), vec.Take[int32](s, len(slots))[:0]
	clear(next)
	for i, slot := range slots {
		before := latest[slot]
		latest[slot], next[before], rows[n] = int32(i+1), int32(i), int32(i)
		n += int(uint32(before-1) >> 31)
	}
	for _, row := range rows[:n] {
		latest[slots[row]] = 0
	}
	for start := 0; start < n; {
		wave := rows[start:n]
		start, ends = n, append(ends, int32(n))
		for _, row := range wave {
			follower := next[row+1]
			rows[n] = follower
			n += int(uint32(-follower) >> 31)
		}
	}
	return rows[:n], ends
}

// Call returns results of the type of room, perhaps in it. Their strings outlive the scratch.
func Call(s *vec.Scratch, f formula.Bound, args []vec.Vector, room vec.Vector) vec.Vector {
	t, n := room.Type, room.Len()
	if f.Result != t || !t.Kind.Fixed() {
		room = vec.Vector{}
	}
	if s.Err() != nil {
		return s.Nulls(t, n)
	}
	results, err := f.Call(s, n, args, room)
	if s.Fail(err); s.Err() != nil {
		return s.Nulls(t, n)
	}
	if given := results.Type; t.IsIntegral() && given.IsFloating() || t.IsNumeric() && given == dtype.String {
		s.Fail(fault.Input("a custom operation's function gave a %s, but its type is %s: give the function a return hint, "+
			"pass dtype, or start from a value of that type", library.TypeName(given), library.TypeName(t)))
	}
	if results = formula.Convert(s, results, t); t.Kind == dtype.Text {
		return results.Clone()
	}
	return results
}
