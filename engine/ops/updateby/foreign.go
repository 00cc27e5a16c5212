package updateby

import (
	"cmp"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula"
	"deephavengo/engine/ops/foreign"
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
	if p.Step.Result == "" {
		o.running.initial, err = p.binder().InitialState(p.ctx, o.typ)
	}
	return o, err
}

func (p planner) binder() foreign.Binder {
	return foreign.Binder{Scope: p.scope, Initial: p.Step.Initial, Type: p.Step.Type}
}

// bindPlain binds a step whose state is its result.
func (p planner) bindPlain(f *foreignStep, types []*dtype.Type) (parts []*dtype.Type, err error) {
	f.next, types[0], err = p.binder().BindStep(p.Step.Next, "step", types[1:]...)
	return types[:1], err
}

func (p planner) bindOpaque(f *foreignStep, types []*dtype.Type) (parts []*dtype.Type, err error) {
	next := p.Step.Next
	if !p.parent.AppendOnly {
		next = cmp.Or(p.Step.NextOfCopy, next)
	}
	if f.next, err = p.binder().Bind(next, "step", dtype.PyObject, types...); err != nil {
		return nil, err
	}
	if f.result, err = p.binder().Bind(p.Step.Result, "result", nil, dtype.PyObject); err != nil {
		return nil, err
	}
	result, err := p.binder().ResultType(f.result.Result)
	return []*dtype.Type{result, dtype.PyObject}, err
}
