package main

// #include "bridge.h"
import "C"

import (
	"math"
	"strconv"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

func init() {
	register("evaluate", evaluateFormula)
	register("has_method", hasMethod)
}

// evaluateFormula computes a formula of the other arguments, which it names a0, a1 and so on.
func evaluateFormula(c *call) (any, error) {
	text, variables := c.text(0), formula.Variables{}
	for i := 1; i < len(c.args); i++ {
		variables["a"+strconv.Itoa(i-1)] = argument(c, i, simpleValueOf)
	}
	result, err := compute(c, func(ctx *exec.Context) (vec.Vector, error) { return formula.Evaluate(ctx, text, variables) })
	if err != nil {
		return nil, err
	}
	return valueToPython(result, 0)
}

// engineValueOf returns the one value that a _value.Value holds.
func engineValueOf(o object) (value vec.Vector, ok bool) {
	value, ok = lookInside(o).(vec.Vector)
	return value, ok
}

func simpleValueOf(o object) (vec.Vector, error) {
	switch kind := typeName(o); kind {
	case "NoneType":
		return library.Unbox(nil), nil
	case "bool":
		truth, err := truthOf(o)
		return library.Unbox(truth), err
	case "float":
		return library.Unbox(float64(C.PyFloat_AsDouble(o))), nil
	case "str":
		text, err := textOf(o)
		return library.Unbox(text), err
	case "int":
		n, err := strconv.ParseInt(display(o), 10, 64)
		switch {
		case err != nil:
			return vec.Vector{}, fault.Input("%.40s does not fit in 64 bits", display(o))
		case math.MinInt32 < n && n <= math.MaxInt32:
			return library.Unbox(int32(n)), nil
		}
		return library.Unbox(n), nil
	default:
		if value, ok := engineValueOf(o); ok {
			return value, nil
		}
		return vec.Vector{}, fault.Input("a %s cannot be used here", kind)
	}
}

// valueToPython returns a number, bool, str or list for those types, and a _value.Value for the rest.
func valueToPython(v vec.Vector, i int) (object, error) {
	switch cell := library.Box(v, i).(type) {
	case nil, bool, string, int64, float64:
		return toPython(cell)
	case int8:
		return toPython(int(cell))
	case int16:
		return toPython(int(cell))
	case int32:
		return toPython(int(cell))
	case uint16:
		return toPython(int(cell))
	case float32:
		return toPython(float64(cell))
	case vec.Vector:
		items := make([]any, cell.Len())
		for j := range items {
			item, err := valueToPython(cell, j)
			if err != nil {
				_ = discard(toPython(items))
				return nil, err
			}
			items[j] = item
		}
		return toPython(items)
	default:
		value := expr.Scalar(v.Type, v.Get(i))
		if v.Type == dtype.Object {
			value = library.Unbox(cell)
		}
		return callPython("deephaven_go._value", "wrap", library.TypeName(value.Type), handle{value: value})
	}
}

func hasMethod(c *call) (any, error) {
	value, name := argument(c, 0, valueOf[vec.Vector]), c.text(1)
	return c.err == nil && library.HasMethod(value.Type, name), nil
}
