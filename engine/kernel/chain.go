package kernel

import (
	"unsafe"

	"deephavengo/engine/dtype"
)

// StripRows is how many rows a chain works on at once: as many doubles as fit half the vector registers.
const StripRows = 32

// Action is what a link of a chain does with the running value r and its operand x.
type Action uint8

// The actions.
const (
	Take    Action = iota // r = x
	Plus                  // r = r + x
	Minus                 // r = r - x
	Times                 // r = r * x
	Over                  // r = r / x
	From                  // r = x - r
	Into                  // r = x / r
	Save                  // x = r
	Nullify               // r = null where x is null
)

// Link is one step of a chain.
type Link struct {
	action Action
	operand
}

// Column returns a link whose operand has a value for each of n rows.
func Column(action Action, values []float64, n int) Link {
	return Link{action, operand{address(prefix(values, n)), -1}}
}

// Strip returns a link whose operand is the same memory for every strip: a scalar repeated, or a saved value.
func Strip(action Action, values *[StripRows]float64) Link {
	return Link{action, operand{unsafe.Pointer(values), 0}}
}

// Chain runs all links on a strip of rows before the next, so that the running value stays in registers and
// arithmetic overlaps the wait for memory. It reports whether dst holds a null.
func Chain(dst []float64, links []Link) (anyNull bool) {
	from := 0
	if useAVX2 {
		from, anyNull = chainAVX2(address(dst), links, len(dst))
	}
	var room [StripRows]float64
	for ; from < len(dst); from += StripRows {
		r := room[:min(StripRows, len(dst)-from)]
		for _, link := range links {
			link.action.apply(r, unsafe.Slice((*float64)(link.at(8*from)), len(r)))
		}
		for i, value := range r {
			dst[from+i], anyNull = value, anyNull || value == dtype.NullDouble
		}
	}
	return anyNull
}

func (a Action) apply(r, x []float64) {
	switch a {
	case Take:
		copy(r, x)
	case Plus:
		Arith(Add, r, r, x, false)
	case Minus:
		Arith(Sub, r, r, x, false)
	case Times:
		Arith(Mul, r, r, x, false)
	case Over:
		Arith(Div, r, r, x, false)
	case From:
		Arith(Sub, r, x, r, false)
	case Into:
		Arith(Div, r, x, r, false)
	case Save:
		copy(x, r)
	case Nullify:
		for i, value := range x {
			if value == dtype.NullDouble {
				r[i] = value
			}
		}
	}
}
