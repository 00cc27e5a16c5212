package main

// #include "bridge.h"
import "C"

import (
	"encoding/json"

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

	callable callback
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
		if err := f.moveObjects(p, site); err != nil {
			return err
		}
		if err := f.plan(p, site); err != nil {
			return err
		}
		lacksValues := f.scope.noRows.Load() && site.Hint == nil && !site.KeepsType
		if lacksValues && p.Way == "arrays" && p.result == formula.Dynamic {
			if err := p.askType(site); err != nil {
				return err
			}
		}
		bound, err = f.bind(p, site)
		if lacksValues && bound.Result == formula.Dynamic {
			f.scope.untyped = append(f.scope.untyped, site.Name)
		}
		return err
	})
	if !bound.Pure && bound.How != compiledHow {
		f.scope.effects.Store(true)
	}
	return bound, err
}

func (f pythonFunction) bind(p *plan, site formula.CallSite) (bound formula.Bound, err error) {
	bound = formula.Bound{Result: p.result, How: p.How, Pure: p.Pure, Parallel: p.Parallel}
	switch p.Way {
	case "ufunc":
		err = bindUfunc(&bound, p)
	case "arrays", "gufunc":
		bindArrays(&bound, p)
	default:
		if bound.Call = newRowLoop(p).call; p.Compilable {
			err = bindCompiled(&bound, p, f, site)
		}
	}
	return bound, err
}

// moveObjects makes callbacks of the function and its constant arguments, which cannot reach a column from here.
func (f pythonFunction) moveObjects(p *plan, site formula.CallSite) (err error) {
	if f.target != nil {
		err = f.target.moveTo(f.scope.callbacks)
	}
	for i, arg := range site.Args {
		for _, constant := range []vec.Vector{arg.Constant, p.origins[i]} {
			if constant.Len() == 0 || err != nil {
				continue
			}
			if o, isObject := constant.Get(0).(*opaque); isObject {
				err = o.moveTo(f.scope.callbacks)
			}
		}
	}
	return err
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
	if p.callable, err = f.scope.callbacks.add(C.PyTuple_GetItem(answer, 1)); err != nil {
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
