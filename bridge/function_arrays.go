package main

// #include "bridge.h"
import "C"

import (
	"encoding/binary"
	"slices"
	"sync"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
	"deephavengo/udf"
)

const arrayCallsModule = "deephaven_go._functions.array_calls"

// arrayCallCost is in nanoseconds per row.
const arrayCallCost = 10

// bindArrays binds a function that takes and returns arrays. It gets copies, so it may keep them.
func bindArrays(bound *formula.Bound, p *plan) {
	bound.Cost, bound.Call = arrayCallCost, p.callWithArrays
	if p.Way == "gufunc" {
		bound.Call = p.callByShape
	}
	bound.Call = p.skippingNulls(bound.Call)
	if p.Way == "gufunc" && !p.Parallel {
		bound.Call = oneAtATime(bound.Call)
	}
}

// numbaThreads guards numba's own thread pool, which ends the process when two threads use it at once.
var numbaThreads sync.Mutex

func oneAtATime(call udf.Call) udf.Call {
	return func(s *vec.Scratch, n int, args []vec.Vector, dst vec.Vector) (vec.Vector, error) {
		numbaThreads.Lock()
		defer numbaThreads.Unlock()
		return call(s, n, args, dst)
	}
}

// skippingNulls gives null wherever an argument with the rule Skip is null, and calls for the other rows only.
func (p *plan) skippingNulls(call udf.Call) udf.Call {
	result := p.result
	if result == formula.Dynamic {
		result = formula.Null
	}
	return func(s *vec.Scratch, n int, args []vec.Vector, dst vec.Vector) (vec.Vector, error) {
		if !slices.ContainsFunc(args, func(arg vec.Vector) bool { return !arg.NoNulls }) {
			return call(s, n, args, dst)
		}
		valid, nulls := masked.New(s, n), masked.New(s, n)
		kernel.MaskAll(valid, n)
		for i, arg := range args {
			if p.Nulls[i] != udf.Skip {
				continue
			} else if arg.Len() == n {
				masked.Nulls(nulls, arg)
				kernel.MaskAndNot(valid, valid, nulls)
			} else if hasNulls(s, arg) {
				clear(valid)
			}
		}
		count := kernel.Count(valid)
		switch count {
		case n:
			return call(s, n, args, dst)
		case 0:
			return s.Nulls(result, n), nil
		}
		packed := make([]vec.Vector, len(args))
		for i, arg := range args {
			packed[i] = masked.Compress(s, valid, arg)
			packed[i].NoNulls = p.Nulls[i] == udf.Skip
		}
		results, err := call(s, count, packed, vec.Vector{})
		if err != nil {
			return results, err
		}
		out := s.Nulls(results.Type, n)
		masked.Expand(out, valid, results)
		return out, nil
	}
}

func (p *plan) callWithArrays(s *vec.Scratch, n int, args []vec.Vector, _ vec.Vector) (out vec.Vector, err error) {
	defer pythonRan.Add(1)
	err = withGIL(s.Ctx, func() error {
		arguments := make([]any, len(args))
		for i, arg := range args {
			array, err := p.arrayArgument(s, i, arg, n)
			if err != nil {
				return err
			}
			defer decref(array)
			arguments[i] = borrowed{array}
		}
		out, err = p.arrayResult(s, arguments, p.wanted())
		return err
	})
	if err == nil && out.Len() != n {
		err = fault.Input("the function returned %d values for %d rows", out.Len(), n)
	}
	return out, err
}

// askType calls the function for no rows, and takes the type of the array that it returns, if that tells one.
func (p *plan) askType(site formula.CallSite) error {
	s := vec.NewScratch(nil)
	defer s.Close()
	arguments := make([]any, len(site.Args))
	for i, arg := range site.Args {
		if arg.Type == formula.Dynamic {
			return nil
		} else if !p.scalars[i] {
			arg.Constant = vec.Make(arg.Type, 0)
		}
		array, err := p.arrayArgument(s, i, arg.Constant, 0)
		if err != nil {
			return err
		}
		defer decref(array)
		arguments[i] = borrowed{array}
	}
	name, err := callPython(arrayCallsModule, "type_without_rows", p.callable.reference(), arguments, p.scalars)
	defer decref(name)
	if err == nil && name != none {
		p.result, err = typeNamed(name)
	}
	return err
}

// arrayArgument returns a constant as a scalar, and all else as an array of n values.
func (p *plan) arrayArgument(s *vec.Scratch, i int, arg vec.Vector, n int) (object, error) {
	switch {
	case p.origins[i].Len() > 0:
		return scalarToPython(s, p.origins[i])
	case p.scalars[i]:
		return scalarToPython(s, arg)
	case arg.Len() < n:
		arg = vec.Repeat(s, arg, n)
	}
	return copyToArray(s, arg)
}

func (p *plan) arrayResult(s *vec.Scratch, arguments []any, t *dtype.Type) (vec.Vector, error) {
	result, err := p.callable.invoke(arguments...)
	if err != nil {
		return vec.Vector{}, err
	}
	defer decref(result)
	return arrayFromPython(s, result, t)
}

// callByShape calls a generalized ufunc once for all the rows whose arrays have the same lengths.
func (p *plan) callByShape(s *vec.Scratch, n int, args []vec.Vector, _ vec.Vector) (vec.Vector, error) {
	var shapes []string
	rowsOf := map[string][]int32{}
	var shape []byte
	for row := range n {
		shape = shape[:0]
		for _, arg := range args {
			if arg.Type.Elem != nil {
				shape = binary.AppendUvarint(shape, uint64(cellOf(arg, row).Len()))
			}
		}
		if rowsOf[string(shape)] == nil {
			shapes = append(shapes, string(shape))
		}
		rowsOf[string(shape)] = append(rowsOf[string(shape)], int32(row))
	}
	out := s.New(p.result, n)
	return out, withGIL(s.Ctx, func() error {
		for _, shape := range shapes {
			if err := p.callStacked(s, rowsOf[shape], args, out); err != nil {
				return err
			}
			if err := withoutGIL(s.Ctx.Err); err != nil {
				return err
			}
		}
		return nil
	})
}

func cellOf(arg vec.Vector, row int) vec.Vector {
	return vec.Values[any](arg)[min(row, arg.Len()-1)].(vec.Vector)
}

// callStacked passes the number of rows and each argument's values end to end, and gets the results likewise.
func (p *plan) callStacked(s *vec.Scratch, rows []int32, args []vec.Vector, out vec.Vector) error {
	defer s.Rewind(s.Mark())
	arguments := []any{len(rows)}
	for _, arg := range args {
		array, err := stack(s, arg, rows)
		if err != nil {
			return err
		}
		defer decref(array)
		arguments = append(arguments, borrowed{array})
	}
	if out.Type.Elem == nil {
		results, err := p.arrayResult(s, arguments, out.Type)
		if err == nil {
			vec.Scatter(s, out, results, rows)
		}
		return err
	}
	results, err := p.arrayResult(s, arguments, out.Type.Elem)
	for i, width := 0, results.Len()/len(rows); i < len(rows) && err == nil; i++ {
		out.Set(int(rows[i]), results.Slice(i*width, (i+1)*width).Clone())
	}
	return err
}

func stack(s *vec.Scratch, arg vec.Vector, rows []int32) (object, error) {
	switch {
	case arg.Type.Elem == nil && arg.Len() == 1:
		return copyToArray(s, vec.Repeat(s, arg, len(rows)))
	case arg.Type.Elem == nil:
		return copyToArray(s, vec.Gather(s, arg, rows))
	case len(rows) == 1: // numba's kernels can write to a read-only array
		return copyToArray(s, cellOf(arg, int(rows[0])))
	}
	width := cellOf(arg, int(rows[0])).Len()
	all, free, err := vec.Allocate(arg.Type.Elem, width*len(rows))
	if err != nil {
		return nil, err
	}
	defer free()
	for i, row := range rows {
		vec.Copy(all.Slice(i*width, (i+1)*width), cellOf(arg, int(row)))
	}
	return copyToArray(s, all)
}
