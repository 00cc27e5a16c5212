package main

// #include "bridge.h"
import "C"

import (
	"encoding/json"
	"runtime"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
	"deephavengo/udf"
)

const callsModule = "deephaven_go._functions.calls"

// pythonFunction is a callable, or else a way of reaching into the object that is its first argument.
type pythonFunction struct {
	scope        *pythonScope
	target       *opaque
	member, name string
}

// plan is the Python side's decision on how to call a function at one site. calls.Plan describes the fields.
type plan struct {
	Way         string         `json:"way"`
	How         string         `json:"how"`
	Result      string         `json:"result"`
	Nulls       []udf.NullRule `json:"nulls"`
	RawTimes    []bool         `json:"raw_times"`
	Collections bool           `json:"collections"`
	Pure        bool           `json:"pure"`
	Parallel    bool           `json:"parallel"`
	Compilable  bool           `json:"compilable"`

	callable *opaque
	result   *dtype.Type // formula.Dynamic if only the values can tell
	hint     *dtype.Type
	// origins has, for each argument, nothing or the object that stands in for it.
	origins []vec.Vector
	scalars []bool // for each argument, whether it is a constant
}

// Bind implements formula.Function.
func (f pythonFunction) Bind(site formula.CallSite) (bound formula.Bound, err error) {
	p := &plan{hint: site.Hint, origins: make([]vec.Vector, len(site.Args))}
	for i, arg := range site.Args {
		p.scalars = append(p.scalars, arg.Constant.Len() > 0)
		if origin, ok := f.scope.originOf(arg.Constant); ok {
			p.origins[i] = origin
		}
	}
	err = withGIL(nil, func() error {
		if err := f.plan(p, site); err != nil {
			return err
		}
		bound = formula.Bound{Result: p.result, How: p.How, Pure: p.Pure, Parallel: p.Parallel}
		switch p.Way {
		case "ufunc":
			return bindUfunc(&bound, p)
		case "arrays", "gufunc":
			bindArrays(&bound, p)
		default:
			bound.Call = newRowLoop(p).call
		}
		if !p.Compilable {
			return nil
		}
		return bindCompiled(&bound, p, f, site)
	})
	if !bound.Pure && bound.How != compiledHow {
		f.scope.effects.Store(true)
	}
	return bound, err
}

func (f pythonFunction) plan(p *plan, site formula.CallSite) error {
	arguments := make([]any, len(site.Args))
	for i, arg := range site.Args {
		arguments[i] = tuple{arg.Keyword, pythonTypeName(arg.Type), p.scalars[i], p.origins[i].Len() > 0}
	}
	var target any = tuple{f.member, f.name}
	if f.target != nil {
		target = f.target.reference()
	}
	answer, err := callPython(callsModule, "plan", target, arguments, site.Hint != nil && site.Hint.Elem != nil)
	if err != nil {
		return err
	}
	defer decref(answer)
	if err := json.Unmarshal([]byte(display(C.PyTuple_GetItem(answer, 0))), p); err != nil {
		return err
	}
	if p.callable, err = hold(C.PyTuple_GetItem(answer, 1)); err != nil {
		return err
	}
	if p.result = formula.Dynamic; p.Result != "" {
		p.result, err = library.Class(p.Result)
	}
	return err
}

// wanted returns the type that results are converted to, or nil if they decide. A cast that may lose
// digits is left to the formula.
func (p *plan) wanted() *dtype.Type {
	switch {
	case p.result != formula.Dynamic:
		return p.result
	case p.hint == nil || p.hint.IsIntegral() || p.hint == dtype.Char || p.hint == dtype.Float:
		return nil
	}
	return p.hint
}

// invoke calls the plan's callable. It needs the GIL.
func (p *plan) invoke(arguments ...any) (object, error) {
	defer runtime.KeepAlive(p.callable)
	return invoke(p.callable.object, arguments...)
}
