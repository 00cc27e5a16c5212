package main

// #include "function_loop.h"
import "C"

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
	"deephavengo/udf"
)

// pythonRan changes whenever the user's Python code may have run, other than between two cycles of the graph.
var pythonRan atomic.Uint64

var nullRules = map[udf.NullRule]C.enum_dh_null_rule{udf.Pass: C.DH_PASS, udf.Try: C.DH_TRY, udf.Skip: C.DH_SKIP}

// rowLoop calls a function once per row from C, and takes the GIL once per chunk.
type rowLoop struct {
	*plan
	strings []stringCache // by argument; the GIL guards them
}

// stringCache holds the Python strings of one dictionary, by code.
type stringCache struct {
	dictionary uint64
	list       *kept
}

func newRowLoop(p *plan) *rowLoop { return &rowLoop{p, make([]stringCache, len(p.Nulls))} }

func (l *rowLoop) call(s *vec.Scratch, n int, args []vec.Vector, out vec.Vector) (vec.Vector, error) {
	defer pythonRan.Add(1)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	direct := func(v vec.Vector) C.dh_column {
		pinner.Pin(addressOf(v))
		return C.dh_column{numbers: addressOf(v), form: formOf(v.Type)}
	}
	err := withGIL(s.Ctx, func() (err error) {
		arguments := make([]C.dh_column, len(args))
		for i, arg := range args {
			if l.origins[i].Len() > 0 {
				arg = l.origins[i]
			}
			if arg.Type.Kind.Fixed() && (!isTime(arg.Type) || i < len(l.RawTimes) && l.RawTimes[i]) {
				arguments[i] = direct(arg)
			} else if arguments[i].list, err = l.convert(s, i, arg); err != nil {
				return err
			}
			defer decref(arguments[i].list)
			arguments[i].null_rule, arguments[i].keep = nullRules[l.Nulls[i]], C.Py_ssize_t(-min(arg.Len()-1, 1))
		}
		t, results := l.wanted(), new(C.dh_column)
		if t != nil && t.Kind.Fixed() && !isTime(t) {
			if out.Len() != n || out.Type != t {
				out = s.New(t, n)
			}
			*results = direct(out)
		}
		if results.list, err = checked(C.PyList_New(C.Py_ssize_t(n))); err != nil {
			return err
		}
		defer decref(results.list)
		if err := l.fill(s, arguments, results, n); err != nil || results.numbers != nil {
			return err
		}
		if t == nil {
			if t, err = typeOfItems(results.list, l.Collections); err != nil {
				return err
			}
		}
		out, err = listToVector(s, results.list, t)
		return err
	})
	return out, err
}

// fill pauses every few milliseconds, to let other threads run and to see whether to stop.
func (l *rowLoop) fill(s *vec.Scratch, arguments []C.dh_column, results *C.dh_column, n int) error {
	function, err := l.callable.get()
	if err != nil {
		return err
	}
	defer decref(function)
	var residentAtFirstPause int64
	for row := C.Py_ssize_t(0); ; {
		row = C.dh_call_rows(function, unsafe.SliceData(arguments), C.Py_ssize_t(len(arguments)), results, row, C.Py_ssize_t(n))
		if row < 0 {
			return takeException()
		} else if int(row) == n {
			return nil
		}
		if s.Ctx != nil {
			if err := withoutGIL(s.Ctx.Err); err != nil {
				return err
			}
		}
		// The results are not counted until the chunk is done, and may be large.
		if residentAtFirstPause == 0 {
			residentAtFirstPause = mem.Resident()
		} else if err := makeRoomForObjects(mem.Resident() - residentAtFirstPause); err != nil {
			return err
		}
	}
}

func (l *rowLoop) convert(s *vec.Scratch, i int, arg vec.Vector) (object, error) {
	if arg.Dict == nil || arg.Dict.Len() > vec.InternLimit {
		return vectorToPython(s, arg)
	}
	cache := &l.strings[i]
	if cache.list == nil || cache.dictionary != arg.Dict.ID() {
		list, err := checked(C.PyList_New(0))
		if err != nil {
			return nil, err
		}
		defer decref(list)
		if cache.list != nil {
			cache.list.release()
		}
		*cache = stringCache{arg.Dict.ID(), keep(list)}
	}
	list := cache.list.reference()
	defer decref(list)
	for range arg.Dict.Len() - int(C.PyList_Size(list)) {
		if C.PyList_Append(list, none) < 0 {
			return nil, takeException()
		}
	}
	return stringsToPython(s, arg, list)
}
