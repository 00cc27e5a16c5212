package main

// #include "bridge.h"
import "C"

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
	"deephavengo/udf"
)

const compiledHow = "compiled into Go"

// compiledFunction runs a function as a udf.Program, and compiles it again when a name that it uses is rebound.
type compiledFunction struct {
	target *opaque
	// unchanged tells whether all names of the current compilation still have their values.
	unchanged callback
	keywords  []string
	signature udf.Signature
	itself    udf.Call
	result    *dtype.Type

	current atomic.Pointer[compilation]
	// checkedAt is the moment at which current was last known to be right.
	checkedAt atomic.Uint64
}

type code struct {
	program *udf.Program // nil if the function cannot be compiled
	step    *udf.Step    // nil if it cannot be compiled for a fold
	refusal error
}

type compilation struct {
	code
	readsNames bool
}

// moment differs between any two times at which a name may have had different values that the engine must notice.
func moment() uint64 { return pythonRan.Load() + updateGraph.Cycles() }

// bindCompiled replaces a row loop if the function can be compiled. It needs the GIL.
func bindCompiled(bound *formula.Bound, p *plan, function pythonFunction, site formula.CallSite) error {
	f := &compiledFunction{target: function.target, itself: bound.Call, signature: udf.Signature{Result: p.wanted(), Math: interpreterMath}}
	for i, arg := range site.Args {
		f.keywords = append(f.keywords, arg.Keyword)
		f.signature.Parameters = append(f.signature.Parameters, udf.Parameter{Type: arg.Type, Nulls: p.Nulls[i], Constant: arg.Constant})
	}
	var err error
	if f.unchanged, err = function.scope.callbacks.add(none); err != nil {
		return err
	}
	f.checkedAt.Store(moment())
	first, err := f.compile()
	if err != nil {
		return err
	}
	if first.program == nil {
		bound.How += "; not compiled, since " + first.refusal.Error()
		return nil
	}
	switch f.result = first.program.Type; {
	case p.wanted() != nil:
	case first.program.Surprising || function.scope.valuesDecide.Load() && !site.KeepsType:
		f.result = formula.Dynamic
	default:
		f.itself = function.scope.watchType(f.itself, f.result)
	}
	*bound = formula.Bound{
		Result: f.result, Pure: !first.readsNames, Parallel: true, How: compiledHow, Cost: first.program.Cost(), Call: f.call,
	}
	if first.step != nil {
		bound.Fold, bound.FoldsTightly = f.fold, first.step.Tight()
	}
	return nil
}

// watchType notes when the function itself gives another type than the one that its code promised.
func (p *pythonScope) watchType(itself udf.Call, promised *dtype.Type) udf.Call {
	return func(s *vec.Scratch, n int, args []vec.Vector, dst vec.Vector) (vec.Vector, error) {
		out, err := itself(s, n, args, dst)
		if err != nil || out.Type == promised || out.Type == formula.Null {
			return out, err
		}
		if p.outgrown.Store(true); out.Type == dtype.PyObject {
			err = fault.Input("a result does not fit the type %s, as happens to an integer beyond 64 bits; "+
				"give the function a type hint, such as float or object", library.TypeName(promised))
		}
		return out, err
	}
}

// compile replaces the current compilation. It needs the GIL.
func (f *compiledFunction) compile() (*compilation, error) {
	answer, err := callPython("deephaven_go._functions.compiler", "translate", f.target.reference(), f.keywords)
	if err != nil {
		return nil, err
	}
	defer decref(answer)
	unchanged := C.PyTuple_GetItem(answer, 2)
	made := &compilation{readsNames: unchanged != none}
	if refusal := C.PyTuple_GetItem(answer, 1); refusal != none {
		made.refusal = errors.New(display(refusal))
	} else if made.code, err = compileSource(display(C.PyTuple_GetItem(answer, 0)), f.signature); err != nil {
		return nil, err
	}
	f.current.Store(made)
	f.unchanged.set(unchanged)
	return made, nil
}

// recentCode is keyed by source and signature, and guarded by the GIL. Compiling takes as long as 100,000 rows.
var recentCode = map[string]code{}

func compileSource(text string, signature udf.Signature) (made code, err error) {
	const mostRecent = 256
	key, shared := fmt.Sprint(text, signature.Result), true
	for _, parameter := range signature.Parameters {
		// A program has its constants built in, and remembers results for strings.
		shared = shared && parameter.Constant.Len() == 0 && parameter.Type != dtype.String
		key += parameter.Type.Name + string(parameter.Nulls)
	}
	if known, ok := recentCode[key]; ok && shared {
		return known, nil
	}
	var source udf.Source
	if err := json.Unmarshal([]byte(text), &source); err != nil {
		return made, err
	}
	if made.program, made.refusal = udf.Compile(source, signature); made.refusal == nil && made.program.Type == dtype.Double {
		made.step = udf.CompileStep(source, signature)
	}
	if len(recentCode) >= mostRecent {
		clear(recentCode)
	}
	if shared {
		recentCode[key] = made
	}
	return made, nil
}

func (f *compiledFunction) refresh(s *vec.Scratch) (*compilation, error) {
	now := moment()
	if checked, current := f.checkedAt.Load(), f.current.Load(); checked == now || !current.readsNames {
		return current, nil
	}
	err := withGIL(s.Ctx, func() error {
		if !f.current.Load().readsNames {
			return nil
		}
		answer, err := f.unchanged.invoke()
		if err != nil || C.PyObject_IsTrue(answer) == 1 {
			return discard(answer, err)
		}
		decref(answer)
		_, err = f.compile()
		return err
	})
	if err == nil {
		f.checkedAt.Store(now)
	}
	return f.current.Load(), err
}

func (f *compiledFunction) fold(s *vec.Scratch, slots []int32, state []float64, args []vec.Vector, out []float64) error {
	current, err := f.refresh(s)
	if err != nil {
		return err
	}
	return current.step.Fold(s, slots, state, args, out, f.call)
}

func (f *compiledFunction) call(s *vec.Scratch, n int, args []vec.Vector, dst vec.Vector) (out vec.Vector, err error) {
	current, err := f.refresh(s)
	if err != nil {
		return out, err
	}
	switch program := current.program; {
	case program == nil:
		out, err = f.itself(s, n, args, vec.Vector{})
	case program.Type == f.result:
		return program.Call(s, n, args, dst, f.itself, true)
	default:
		out, err = program.Call(s, n, args, vec.Vector{}, f.itself, false)
	}
	if err != nil || f.result == formula.Dynamic {
		return out, err
	}
	return library.Convert(s, out, f.result), s.Err()
}
