package updateby

import (
	"cmp"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/vec"
)

// Step describes a custom operation made of the scope's functions. Its fields are their names.
type Step struct {
	// Next takes the state and a row's values, and returns the next state.
	Next string `json:"next"`
	// Initial, if set, is the state before a group's first row. Otherwise that is null.
	Initial string `json:"initial"`
	// Result, if set, turns a state into a result. The state is then opaque, and starts as null.
	Result string `json:"result"`
	// NextOfCopy, if set, is Next for tables that store each row's state: it never changes the state that it gets.
	NextOfCopy string `json:"next_of_copy"`
	// Extra are columns whose values follow that of the source.
	Extra []string `json:"extra"`
	// Type names the result's type. Without it the function decides, or else it is double.
	Type string `json:"type"`
	// TakesNulls is set to call Next on rows with a null value, which otherwise repeat the last result.
	TakesNulls bool `json:"takes_nulls"`
}

// foreignStep is a Step that is bound to its columns. The state is the last part.
type foreignStep struct {
	next, result formula.Bound
	takesNulls   bool
	// counts is by slot, and all 0 between uses.
	counts []int32
	args   []vec.Vector
}

func planStep(p planner, source input) (*output, error) {
	inputs := []input{source}
	for _, name := range p.Step.Extra {
		extra, err := p.source(name, anything)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, extra)
	}
	types := []*dtype.Type{dtype.PyObject}
	for _, in := range inputs {
		types = append(types, in.typ)
	}
	f := &foreignStep{takesNulls: p.Step.TakesNulls}
	bindStep := p.bindPlain
	if p.Step.Result != "" {
		bindStep = p.bindOpaque
	}
	parts, err := bindStep(f, types)
	if err != nil {
		return nil, err
	}
	o := runningOutput(f.step, inputs, parts[0], parts[1:]...)
	o.foreign = !f.next.Parallel || len(parts) > 1
	o.running.initial, err = p.initial(o.typ)
	return o, err
}

func (p planner) lookup(name string) (value formula.Value, err error) {
	used := 0
	if p.scope != nil {
		value, used, err = p.scope.Lookup([]string{name})
	}
	if err == nil && used == 0 {
		err = fault.Input("the custom operation's variable %q is not in scope", name)
	}
	return value, err
}

func (p planner) bind(variable, role string, hint *dtype.Type, types ...*dtype.Type) (formula.Bound, error) {
	value, err := p.lookup(variable)
	if err != nil {
		return formula.Bound{}, err
	}
	if value.Function == nil {
		return formula.Bound{}, fault.Input("the %s of a custom operation must be a function", role)
	}
	site := formula.CallSite{Name: role, Hint: hint}
	for _, t := range types {
		site.Args = append(site.Args, formula.Argument{Type: t})
	}
	bound, err := value.Function.Bind(site)
	if err == nil && bound.Call == nil {
		err = fault.Input("the %s of a custom operation cannot be called on vectors", role)
	}
	return bound, err
}

// resultType is the declared type, else the one that a function is known to give, else double.
func (p planner) resultType(given *dtype.Type) (*dtype.Type, error) {
	if p.Step.Type == "" {
		if given == formula.Dynamic || given == formula.Null {
			return dtype.Double, nil
		}
		return given, nil
	}
	if t, known := dtype.Named(p.Step.Type); known {
		return t, nil
	}
	return nil, fault.Input("there is no column type %q", p.Step.Type)
}

// bindPlain binds a step whose state is its result. The state's type is a guess, until the function has told.
func (p planner) bindPlain(f *foreignStep, types []*dtype.Type) (parts []*dtype.Type, err error) {
	guess := dtype.Double
	if p.Step.Initial != "" {
		initial, err := p.lookup(p.Step.Initial)
		if err != nil {
			return nil, err
		}
		guess = cmp.Or(initial.Constant.Type, guess)
	}
	for range 2 {
		if types[0], err = p.resultType(guess); err != nil {
			return nil, err
		}
		if f.next, err = p.bind(p.Step.Next, "step", nil, types...); err != nil {
			return nil, err
		}
		if guess = f.next.Result; guess == formula.Dynamic && !types[0].IsNumeric() {
			break
		}
	}
	return types[:1], nil
}

func (p planner) bindOpaque(f *foreignStep, types []*dtype.Type) (parts []*dtype.Type, err error) {
	next := p.Step.Next
	if !p.parent.AppendOnly {
		next = cmp.Or(p.Step.NextOfCopy, next)
	}
	if f.next, err = p.bind(next, "step", dtype.PyObject, types...); err != nil {
		return nil, err
	}
	if f.result, err = p.bind(p.Step.Result, "result", nil, dtype.PyObject); err != nil {
		return nil, err
	}
	result, err := p.resultType(f.result.Result)
	return []*dtype.Type{result, dtype.PyObject}, err
}

func (p planner) initial(t *dtype.Type) (any, error) {
	if p.Step.Initial == "" || p.Step.Result != "" {
		return nil, nil
	}
	value, err := p.lookup(p.Step.Initial)
	if err != nil || value.Constant.Len() == 0 {
		return nil, cmp.Or(err, fault.Input("the initial state of a custom operation must be a value"))
	}
	s := vec.NewScratch(p.ctx)
	defer s.Close()
	return formula.Convert(s, value.Constant, t).Get(0), s.Err()
}
