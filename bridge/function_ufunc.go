package main

// #include "function_ufunc.h"
import "C"

import (
	"runtime"
	"sync/atomic"
	"time"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

// ufunc calls a numpy ufunc on the engine's own memory. That is safe because a ufunc keeps no argument, and because
// no Python frame, which a traceback could keep, ever holds one.
type ufunc struct {
	*plan
	fromBuffer object
	// loop is nil unless the ufunc has one for exactly these types. It lasts as long as the callable.
	loop *C.dh_ufunc_loop
	// mostRows is how many rows are known to take less than longestUfuncCall.
	mostRows atomic.Int64
	// atGIL is set while one of the engine's threads holds the GIL for this ufunc, or is about to.
	atGIL atomic.Bool
}

// awaitTurn spins while another thread has its moment with the GIL. To wait for the GIL itself would put this one to
// sleep, for longer than a quick ufunc needs for a chunk.
func (u *ufunc) awaitTurn() {
	const longestMoment = 10 * time.Microsecond
	for start := time.Now(); u.loop != nil && u.atGIL.Swap(true) && time.Since(start) < longestMoment; {
		continue
	}
}

// longestUfuncCall keeps a slow ufunc open to Ctrl-C.
const longestUfuncCall = 20 * time.Millisecond

func bindUfunc(bound *formula.Bound, p *plan) (err error) {
	u := &ufunc{plan: p}
	if u.fromBuffer, err = imported("numpy", "frombuffer"); err != nil {
		return err
	}
	if bound.Cost, bound.Call = arrayCallCost, p.skippingNulls(u.call); !p.Parallel {
		bound.Call = oneAtATime(bound.Call)
	}
	callable := p.callable.reference()
	defer decref(callable)
	capsule, err := attribute(callable, "loop")
	if err == nil && len(p.Nulls) < C.DH_MOST_OPERANDS {
		u.loop = C.dh_ufunc_loop_of(capsule)
	}
	return discard(capsule, err)
}

var numpyTypes = map[*dtype.Type]object{} // guarded by the GIL

func numpyType(t *dtype.Type) (found object, err error) {
	if found = numpyTypes[t]; found == nil {
		if found, err = callPython(arraysModule, "dtype_of", pythonTypeName(t)); err == nil {
			numpyTypes[t] = found
		}
	}
	return found, err
}

func (u *ufunc) call(s *vec.Scratch, n int, args []vec.Vector, out vec.Vector) (vec.Vector, error) {
	if out.Len() != n {
		out = s.New(u.result, n)
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	operands := make([]vec.Vector, 0, len(args)+1)
	for _, arg := range args {
		// numpy would compute in eight or sixteen bits, where a formula computes in int.
		if arg.Type == dtype.Byte || arg.Type == dtype.Short || arg.Type == dtype.Char {
			arg = library.Convert(s, arg, dtype.Int)
		}
		operands = append(operands, arg)
	}
	operands = append(operands, out)
	for _, operand := range operands {
		pinner.Pin(addressOf(operand))
	}
	callOn, noNulls := u.callOn, u.loop != nil
	if u.loop != nil {
		callOn = func(operands []vec.Vector, start, end int) error { return u.runLoop(operands, start, end, &noNulls) }
	}
	for start := 0; ; {
		const firstRows = 4096
		end, began := min(n, start+max(int(u.mostRows.Load()), firstRows)), time.Now()
		u.awaitTurn()
		err := withGIL(s.Ctx, func() error { return callOn(operands, start, end) })
		if u.atGIL.Store(false); err != nil {
			return out, err
		}
		u.mostRows.Store(int64(end-start) * int64(longestUfuncCall) / (int64(time.Since(began)) + 1))
		if start = end; start == n {
			out.NoNulls = noNulls
			return out, nil
		}
		if err := s.Ctx.Err(); err != nil {
			return out, err
		}
	}
}

// runLoop is callOn without Python objects. It holds the GIL only for moments, so threads seldom wait for each other.
// It looks for nulls among the results while those are in the cache.
func (u *ufunc) runLoop(operands []vec.Vector, start, end int, noNulls *bool) error {
	const blockRows = 16384
	callable, err := u.callable.get()
	if err != nil {
		return err
	}
	defer decref(callable)
	var block C.dh_operands
	for i, operand := range operands {
		if operand.Len() > 1 {
			block.strides[i] = C.Py_ssize_t(operand.Kind().Width())
		}
		block.starts[i] = C.uintptr_t(uintptr(addressOf(operand))) + C.uintptr_t(start)*C.uintptr_t(block.strides[i])
	}
	out, met := operands[len(operands)-1], C.int(0)
	out.NoNulls = false
	err = withoutGIL(func() error {
		u.atGIL.Store(false)
		defer u.awaitTurn()
		for ; start < end && met&C.DH_LOOP_FAILED == 0; start += blockRows {
			rows := min(blockRows, end-start)
			met |= C.dh_run_ufunc(u.loop, block, C.Py_ssize_t(rows))
			*noNulls = *noNulls && !column.HasNulls(out.Slice(start, start+rows))
			for i := range operands {
				block.starts[i] += C.uintptr_t(blockRows * block.strides[i])
			}
		}
		return nil
	})
	switch {
	case C.PyErr_Occurred() != nil || met&C.DH_LOOP_FAILED != 0:
		return takeException()
	case err != nil || met == 0:
		return err
	}
	return discard(callPython(arrayCallsModule, "warn_of_errors", borrowed{callable}, int(met)))
}

// callOn passes some rows of the arguments and, last, of the result.
func (u *ufunc) callOn(operands []vec.Vector, start, end int) error {
	callable, err := u.callable.get()
	if err != nil {
		return err
	}
	defer decref(callable)
	arrays, last := make(tuple, len(operands)), len(operands)-1
	var array object
	for i, operand := range operands {
		if operand.Len() > 1 {
			operand = operand.Slice(start, end)
		}
		if array, err = u.view(operand, i == last); err != nil {
			return err
		}
		defer decref(array)
		arrays[i] = borrowed{array}
	}
	arguments, err := toPython(arrays[:last])
	if err != nil {
		return err
	}
	defer decref(arguments)
	return discard(checked(C.dh_call_ufunc(callable, arguments, array)))
}

func (u *ufunc) view(v vec.Vector, writable bool) (object, error) {
	access := C.int(C.PyBUF_READ)
	if writable {
		access = C.PyBUF_WRITE
	}
	numpyType, err := numpyType(v.Type)
	if err != nil {
		return nil, err
	}
	memory, err := checked(C.PyMemoryView_FromMemory((*C.char)(addressOf(v)), C.Py_ssize_t(len(v.Bytes())), access))
	if err != nil {
		return nil, err
	}
	return invoke(u.fromBuffer, memory, borrowed{numpyType})
}
