package main

// #include "bridge.h"
import "C"

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

const variablesModule = "deephaven_go._functions.variables"

// pythonScope gives formulas the variables of the caller of one operation.
type pythonScope struct {
	// variables is borrowed from the call, and nil once that has returned. The GIL guards it.
	variables object
	// origins has the Python object behind each constant that is only a likeness of it, such as a set's array, by the
	// constant's address. A function receives the object itself.
	origins   sync.Map
	callbacks *callbacks
	// noRows is set while the operation is applied to a table without rows, whose values can decide no type. untyped then
	// lists the calls that are left without one. The GIL guards it.
	noRows  atomic.Bool
	untyped []string
	// outgrown is set when a compiled function has given a result of another type than its code promised, and effects
	// when a function that may have a side effect is bound. After valuesDecide, compiled functions promise no type.
	outgrown, effects, valuesDecide atomic.Bool
}

// newScope wraps a _scope.Scope. It is called with the GIL, and so is done, when the operation has returned.
func newScope(variables object) (scope *pythonScope, done func()) {
	pythonRan.Add(1)
	p := &pythonScope{variables: variables, callbacks: new(callbacks)}
	return p, func() { p.variables = nil; p.noRows.Store(false); p.origins.Clear() }
}

// deservesRetry reports, once, whether an operation that failed may succeed if values decide the types of compiled
// functions, and can run again unnoticed.
func (p *pythonScope) deservesRetry(err error) bool {
	return errors.Is(err, fault.ErrInput) && p.outgrown.Load() && !p.effects.Load() && !p.valuesDecide.Swap(true)
}

func addressOf(v vec.Vector) unsafe.Pointer { return startOf(v.Bytes()) }

// Lookup implements formula.Scope.
func (p *pythonScope) Lookup(path []string) (value formula.Value, used int, err error) {
	// An imported NULL_BYTE is a plain -128, and only the library's constant knows its type.
	if _, builtIn := library.Constant(path); builtIn == 1 && strings.HasPrefix(path[0], "NULL_") {
		return value, 0, nil
	}
	err = withGIL(nil, func() error {
		if p.variables == nil {
			return nil
		}
		found, err := callPython(variablesModule, "look_up", borrowed{p.variables}, path)
		if err != nil || found == none {
			return discard(found, err)
		}
		defer decref(found)
		used = int(C.PyLong_AsLong(C.PyTuple_GetItem(found, 0)))
		value, err = p.valueOf(C.PyTuple_GetItem(found, 1), C.PyTuple_GetItem(found, 2))
		return err
	})
	return value, used, err
}

func (p *pythonScope) valueOf(o, typeName object) (value formula.Value, err error) {
	if constant, ok := engineValueOf(o); ok {
		return formula.Value{Constant: constant}, nil
	}
	if o == none {
		return formula.Value{Constant: expr.Scalar(formula.Null, nil)}, nil
	}
	t, err := typeNamed(typeName)
	if err != nil {
		return value, err
	}
	s := vec.NewScratch(nil)
	defer s.Close()
	list, err := toPython([]any{borrowed{o}})
	if err != nil {
		return value, err
	}
	defer decref(list)
	converted, err := listToVector(s, list, t)
	if err != nil {
		return value, err
	}
	value.Constant = expr.Scalar(t, converted.Get(0))
	if t == dtype.PyObject {
		named := &opaque{named: converted.Get(0).(*opaque)}
		if value.Constant = expr.Scalar(t, named); C.PyCallable_Check(o) != 0 {
			value.Function = pythonFunction{scope: p, target: named}
		}
	} else if t.Kind == dtype.Any || isTime(t) {
		origin, err := hold(o)
		p.origins.Store(addressOf(value.Constant), &opaque{named: origin})
		return value, err
	}
	return value, nil
}

// originOf returns a constant as the Python object that it was made from, if it differs from that.
func (p *pythonScope) originOf(constant vec.Vector) (vec.Vector, bool) {
	if constant.Len() == 1 {
		if origin, ok := p.origins.Load(addressOf(constant)); ok {
			return expr.Scalar(dtype.PyObject, origin), true
		}
	}
	return constant, false
}

// Names implements formula.Scope.
func (p *pythonScope) Names() (names []string) {
	_ = withGIL(nil, func() (err error) { // they serve only for a suggestion
		if p.variables != nil {
			names, err = listOf(textOf)(p.variables)
		}
		return err
	})
	return names
}

// Shadows implements typing.Shadower.
func (p *pythonScope) Shadows(name string) (shadows bool) {
	_ = withGIL(nil, func() error { // a variable that cannot be read hides nothing
		if p.variables == nil {
			return nil
		}
		answer, err := callPython("deephaven_go._scope", "is_own_function", borrowed{p.variables}, name)
		shadows = err == nil && C.PyObject_IsTrue(answer) == 1
		return discard(answer, err)
	})
	return shadows
}

// Member implements formula.Scope.
func (p *pythonScope) Member(kind formula.MemberKind, name string) formula.Function {
	kinds := [...]string{
		formula.Attribute: "attribute", formula.Method: "method", formula.Item: "item", formula.Unwrap: "unwrap",
		formula.Comparison: "comparison",
	}
	return pythonFunction{scope: p, member: kinds[kind], name: name}
}

func init() {
	register("type_has_method", func(c *call) (any, error) {
		t, name := argument(c, 0, typeNamed), c.text(1)
		return c.err == nil && library.HasMethod(t, name), nil
	})
}
