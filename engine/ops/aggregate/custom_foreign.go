package aggregate

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/foreign"
	"deephavengo/engine/vec"
)

// Functions is a custom aggregation made of the scope's variables, by name.
type Functions struct {
	// Add takes the state and a row's values, and returns the next state. Remove, if set, undoes it.
	Add    string `json:"add,omitempty"`
	Remove string `json:"remove,omitempty"`
	// Initial, if set, is the state before a group's first row. Otherwise that is null.
	Initial string `json:"initial,omitempty"`
	// Result, if set, turns a state into a result. The state is then opaque, and starts as null.
	Result string `json:"result,omitempty"`
	// Extra are columns whose values follow that of the input.
	Extra []string `json:"extra,omitempty"`
	// Type names the result's type. Without it the function decides, or else it is double.
	Type string `json:"type,omitempty"`
}

// foreignReducer calls the functions on waves of rows, in which no group comes twice.
type foreignReducer struct {
	add, remove, result formula.Bound
	resultType          *dtype.Type
	// states has at least a state per slot, and initial has one.
	states, initial vec.Vector
	depths          perSlot[int32]
}

func (g *groups) bindFunctions(f Functions, inputs []column.Column) (_ reducer, err error) {
	r, binder, types := new(foreignReducer), foreign.Binder{Scope: g.env.Scope, Initial: f.Initial, Type: f.Type}, []*dtype.Type{dtype.PyObject}
	for _, c := range inputs {
		types = append(types, c.Type())
	}
	var hint *dtype.Type
	if f.Result == "" {
		r.add, types[0], err = binder.BindStep(f.Add, "add", types[1:]...)
		r.resultType = types[0]
	} else {
		hint, binder.Initial = dtype.PyObject, ""
		if r.add, err = binder.Bind(f.Add, "add", hint, types...); err == nil {
			r.result, err = binder.Bind(f.Result, "result", nil, dtype.PyObject)
		}
		if err == nil {
			r.resultType, err = binder.ResultType(r.result.Result)
		}
	}
	if err == nil && f.Remove != "" {
		r.remove, err = binder.Bind(f.Remove, "remove", hint, types...)
	}
	if err != nil {
		return nil, err
	}
	initial, err := binder.InitialState(g.ctx, types[0])
	if err != nil {
		return nil, err
	}
	r.states, r.initial = vec.Make(types[0], 0), vec.Make(types[0], 1)
	r.initial.Set(0, initial)
	g.foreign = g.foreign || !r.add.Parallel || f.Result != "" || f.Remove != "" && !r.remove.Parallel
	return r, nil
}

func (r *foreignReducer) describe() (*dtype.Type, bool) { return r.resultType, r.remove.Call != nil }

func (r *foreignReducer) grow(slots int) error {
	if known := r.states.Len(); slots > known {
		size := max(slots, 2*known)
		if err := mem.Check(size, r.states.Type.Kind.Width()); err != nil {
			return err
		}
		grown := vec.Make(r.states.Type, size)
		vec.Copy(grown, r.states)
		r.states = grown
		for slot := known; slot < size; slot++ {
			r.clear(int32(slot))
		}
	}
	return r.depths.grow(slots)
}

func (r *foreignReducer) clear(slot int32) {
	vec.Copy(r.states.Slice(int(slot), int(slot)+1), r.initial)
}

func (r *foreignReducer) free() {
	r.depths.free()
	r.states = vec.Vector{}
}

func (r *foreignReducer) step(s *vec.Scratch, slots []int32, values []vec.Vector, sign int64) {
	const narrowestWave = 48 // the fewest rows that repay a call on vectors, where a scalar loop is to be had
	function := r.add
	if sign < 0 {
		function = r.remove
	}
	rows, ends := foreign.Waves(s, slots, r.depths.Values)
	args, start := make([]vec.Vector, 1+len(values)), 0
	for i := 0; i < len(ends) && s.Err() == nil; i++ {
		mark, wave := s.Mark(), rows[start:ends[i]]
		folds := function.Fold != nil && r.states.Type == dtype.Double && len(wave) < narrowestWave
		if folds {
			wave = rows[start:]
		}
		owners := vec.Values[int32](vec.Gather(s, vec.Of(dtype.Int, slots), wave))
		for j, v := range values {
			args[1+j] = vec.Gather(s, v, wave)
		}
		if folds {
			s.Fail(function.Fold(s, owners, vec.Values[float64](r.states), args[1:], vec.Take[float64](s, len(wave))))
			return
		}
		args[0] = vec.Gather(s, r.states, owners)
		vec.Scatter(s, r.states, foreign.Call(s, function, args, s.New(r.states.Type, len(wave))), owners)
		s.Rewind(mark)
		s.Fail(s.Ctx.Err())
		start = int(ends[i])
	}
}

func (r *foreignReducer) results(s *vec.Scratch, slots []int32) vec.Vector {
	states := vec.Gather(s, r.states, slots)
	if r.result.Call == nil {
		return states
	}
	return foreign.Call(s, r.result, []vec.Vector{states}, s.New(r.resultType, len(slots)))
}
