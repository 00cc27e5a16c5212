package updateby

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/kernel"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// planCountWhere counts the values of an input that is null where the filters fail.
func (p planner) planCountWhere(planCount func(planner, input) (*output, error)) ([]*output, error) {
	if len(p.Cols) != 1 {
		return nil, fault.Input("%s needs the name of one result column", p.Kind)
	}
	condition, err := bind.Where(p.ctx, p.parent, p.scope, p.Filters)
	if err != nil {
		return nil, err
	}
	*p.held = append(*p.held, condition.Release)
	o, err := planCount(p, input{p.Cols[0], dtype.Long, condition.Reads, func(s *vec.Scratch, keys rowset.Keys) vec.Vector {
		marks := vec.Take[int64](s, keys.Len())
		kernel.Blend(marks, condition.Mask(s, keys, column.Current), []int64{0}, []int64{dtype.NullLong})
		return vec.Of(dtype.Long, marks)
	}, nil})
	if err != nil {
		return nil, err
	}
	o.name, o.foreign = p.Cols[0], condition.Foreign || condition.Serial
	return []*output{o}, nil
}

func planRollingGroup(p planner, source input) (*output, error) {
	o, err := p.windowOutput(dtype.VectorOf(source.typ), func() slider { return grouping{} }, source)
	if err == nil {
		o.window.keepsInputs = true
	}
	return o, err
}

// forgetful is a slider that remembers nothing.
type forgetful struct{}

func (forgetful) drop(int) {}

func (forgetful) reset() {}

// grouping gives each row a slice of its group's values, which it shares with its neighbours.
type grouping struct{ forgetful }

func (grouping) slide(_ *vec.Scratch, c windows, out vec.Vector) {
	fillWindows(out, c.inputs[0], c.spans)
}

func fillWindows(out, values vec.Vector, spans []span) {
	cells := vec.Values[any](out)
	for i, w := range spans {
		cells[i] = values.Slice(int(w.lo), int(w.hi))
	}
}

// variables are the names that a formula may use, with the types that it sees.
type variables struct {
	names []string
	types []*dtype.Type
}

func (v variables) ColumnType(name string) *dtype.Type {
	if at := slices.Index(v.names, name); at >= 0 {
		return v.types[at]
	}
	return nil
}

func (v variables) ColumnNames() []string { return v.names }

// compile refuses a formula that reads more than its variables.
func (p planner) compile(text string, v variables) (*formula.Program, error) {
	program, err := formula.Compile(text, formula.Env{Columns: v, Scope: p.scope})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(program.Inputs, func(in formula.Input) bool { return in.Kind != formula.Column || in.Offset != 0 }) {
		return nil, fault.Input("%s cannot use i, ii, k or a whole column such as X_, but its formula is %q", p.Kind, text)
	}
	return program, nil
}

// arguments are a program's inputs.
type arguments struct {
	n      int
	values []vec.Vector
}

func (a *arguments) Len() int { return a.n }

func (a *arguments) Input(_ *vec.Scratch, index int) vec.Vector { return a.values[index] }

func (p planner) planFormula() ([]*output, error) {
	if p.Param != "" {
		return p.planEach(kind{accepts: anything, plan: func(p planner, source input) (*output, error) {
			v := variables{[]string{p.Param}, []*dtype.Type{dtype.VectorOf(source.typ)}}
			return p.formulaOutput(p.Formula, v, func(string) input { return source })
		}})
	}
	if len(p.Cols) > 0 {
		return nil, fault.Input("rolling_formula takes cols only together with formula_param")
	}
	name, text, err := formula.Split(p.Formula)
	if err != nil {
		return nil, err
	}
	v := variables{p.parent.Names, make([]*dtype.Type, len(p.parent.Names))}
	for at, c := range p.parent.Columns {
		if v.types[at] = c.Type(); !slices.Contains(p.by, at) {
			v.types[at] = dtype.VectorOf(c.Type())
		}
	}
	o, err := p.formulaOutput(text, v, func(name string) input { return columnInput(p.parent, slices.Index(v.names, name)) })
	if err != nil {
		return nil, err
	}
	o.name = name
	return []*output{o}, nil
}

func (p planner) formulaOutput(text string, v variables, inputNamed func(string) input) (*output, error) {
	program, err := p.compile(text, v)
	if err != nil {
		return nil, err
	}
	e, inputs := evaluating{program: program}, make([]input, len(program.Inputs))
	for i, in := range program.Inputs {
		inputs[i], e.types = inputNamed(in.Name), append(e.types, v.ColumnType(in.Name))
	}
	result := program.Type
	if result == formula.Dynamic {
		return nil, fault.Input("the type of %q is not known before it runs: cast it, as in (double)f(X), or give the function a return type", text)
	}
	if result == formula.Null {
		result = dtype.Object
	}
	o, err := p.windowOutput(result, func() slider { return e }, inputs...)
	if err == nil {
		o.window.keepsInputs, o.foreign = true, program.Foreign || program.Serial
	}
	return o, err
}

// evaluating runs a program on windows. It sees a key column as a single value.
type evaluating struct {
	forgetful
	program *formula.Program
	types   []*dtype.Type
}

// valuesPerEval bounds the windows' total size in one evaluation, which cannot be interrupted.
const valuesPerEval = 1 << 20

func (e evaluating) slide(s *vec.Scratch, c windows, out vec.Vector) {
	lo, values := 0, 0
	for i, w := range c.spans {
		if values += int(w.hi - w.lo); values < valuesPerEval && i+1 < len(c.spans) {
			continue
		}
		e.evaluate(s, windows{c.inputs, c.first + lo, c.spans[lo : i+1]}, out.Slice(lo, i+1))
		if s.Fail(s.Ctx.Err()); s.Err() != nil {
			return
		}
		lo, values = i+1, 0
	}
}

func (e evaluating) evaluate(s *vec.Scratch, c windows, out vec.Vector) {
	args := &arguments{len(c.spans), make([]vec.Vector, len(c.inputs))}
	for i, values := range c.inputs {
		if e.types[i] == values.Type {
			args.values[i] = values.Slice(c.first, c.first+args.n)
		} else {
			args.values[i] = s.New(e.types[i], args.n)
			fillWindows(args.values[i], values, c.spans)
		}
	}
	switch results := e.program.Eval(s, args); {
	case s.Err() != nil || e.program.Type == formula.Null:
		out.FillNull()
	case results.Type.Kind == dtype.Text:
		vec.Copy(out, results.Clone())
	default:
		vec.Copy(out, results)
	}
}
