package updateby

import (
	"reflect"
	"unsafe"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// Custom returns an operation that carries a state of your own through each group. At each row whose value is not
// null, step changes the state and returns the result; a null repeats the last result. The state is copied and stored,
// so it may hold only numbers, in structs and arrays. Step may run again on a row after an earlier one changed.
func Custom[S any, X, R int64 | float64](initial S, step func(state *S, x X) R, cols ...string) Operation {
	accepts := primitive
	if typeOf[X]() == dtype.Long {
		accepts = func(t *dtype.Type) bool { return t.Kind.Fixed() && !t.IsFloating() }
	}
	return Operation{Kind: "custom", Cols: cols, native: &kind{accepts: accepts, plan: func(_ planner, source input) (*output, error) {
		if t := reflect.TypeFor[S](); mem.HoldsPointers(t) {
			return nil, fault.Input("the state of a custom operation must hold only numbers, but is a %s", t)
		}
		// The hidden parts say whether the group has started, then hold the state's words.
		hidden := make([]*dtype.Type, 1+(unsafe.Sizeof(initial)+7)/8)
		mem.Fill(hidden, dtype.Long)
		return runningOutput(stepNative(initial, step), []input{source.as(typeOf[X]())}, typeOf[R](), hidden...), nil
	}}}
}

func typeOf[T int64 | float64]() *dtype.Type {
	if reflect.TypeFor[T]().Kind() == reflect.Int64 {
		return dtype.Long
	}
	return dtype.Double
}

func stepNative[S any, X, R int64 | float64](initial S, step func(*S, X) R) func(*vec.Scratch, steps) {
	return func(_ *vec.Scratch, c steps) {
		results, out := part[R](c, 0)
		started, outStarted := part[int64](c, 1)
		words := make([]int64, len(c.state)-1) // one to spare, so that an empty state has an address
		state, null := (*S)(unsafe.Pointer(&words[0])), dtype.Null[X]()
		kept, outKept := make([][]int64, len(words)-1), make([][]int64, len(words)-1)
		for k := range kept {
			kept[k], outKept[k] = part[int64](c, 2+k)
		}
		for i, x := range vec.Values[X](c.in[0]) {
			slot := c.slots[i]
			for k, bySlot := range kept {
				words[k] = bySlot[slot]
			}
			if x != null {
				if started[slot] != 1 {
					*state, started[slot] = initial, 1
				}
				results[slot] = step(state, x)
			}
			for k, bySlot := range kept {
				bySlot[slot], outKept[k][i] = words[k], words[k]
			}
			out[i], outStarted[i] = results[slot], started[slot]
		}
	}
}
