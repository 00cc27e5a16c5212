package library

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

func types(list ...*dtype.Type) []*dtype.Type { return list }

// Rough costs in nanoseconds per row.
const (
	simdCost   = 0.15
	scalarCost = 3
	stringCost = 10
)

// chunked defines a function by a kernel that handles nulls itself.
func chunked(names, doc string, params []*dtype.Type, result *dtype.Type, cost float64, k expr.Kernel) signature {
	return signature{names: names, doc: doc, params: params, Func: expr.Func{Name: names, Result: result, Cost: cost, Kernel: k}}
}

// macro defines a function in terms of others.
func macro(names, doc string, params []*dtype.Type, result *dtype.Type, expand func(b *expr.Builder, args []*expr.Node) *expr.Node) signature {
	return checkedMacro(names, doc, params, result, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
		return expand(b, args), nil
	})
}

// checkedMacro is macro for a function that can refuse its arguments.
func checkedMacro(names, doc string, params []*dtype.Type, result *dtype.Type, expand expander) signature {
	return signature{names: names, doc: doc, params: params, Func: expr.Func{Result: result}, expand: expand}
}

func (sig signature) with(traits expr.Traits) signature {
	sig.Traits |= traits
	return sig
}

func (sig signature) inPlace() signature {
	sig.InPlace = true
	return sig
}

func (sig signature) takingCodes() signature {
	sig.TakesCodes = true
	return sig
}

func (sig signature) repeating() signature {
	sig.variadic = true
	return sig
}

func (sig signature) spreading() signature {
	sig.spreads = true
	return sig
}

func (sig signature) returning(t *dtype.Type) signature {
	sig.Result = t
	return sig
}

// strict makes a kernel that sees no nulls give null wherever an argument is null. Its function may take codes, among
// which nulls are found faster: the kernel gets strings.
func strict(k expr.Kernel) expr.Kernel {
	return strictOnCodes(func(c expr.Call) vec.Vector {
		for i := range c.Args {
			if c.Args[i].Dict != nil {
				c.Args[i] = c.Args[i].Flat(c.S)
			}
		}
		return k(c)
	})
}

// strictOnCodes is strict for a kernel that reads codes.
func strictOnCodes(k expr.Kernel) expr.Kernel {
	return func(c expr.Call) vec.Vector {
		var valid []uint64
		for i, arg := range c.Args {
			if arg.NoNulls {
				continue
			}
			nulls := masked.New(c.S, arg.Len())
			masked.Nulls(nulls, arg)
			switch count := kernel.Count(nulls); {
			case count == arg.Len():
				return c.Node.Nothing(c.S)
			case count == 0:
				c.Args[i].NoNulls = true
			case valid == nil:
				valid = nulls
				kernel.MaskNot(valid, nulls, c.N)
			default:
				kernel.MaskAndNot(valid, valid, nulls)
			}
		}
		if valid == nil {
			return k(c)
		}
		packed := c
		packed.N, packed.Dst, packed.Args = kernel.Count(valid), vec.Vector{}, make([]vec.Vector, len(c.Args))
		if packed.N == 0 {
			return c.Node.Nothing(c.S)
		}
		for i, arg := range c.Args {
			packed.Args[i] = masked.Compress(c.S, valid, arg)
			packed.Args[i].NoNulls = true
		}
		results, out := k(packed), c.Out()
		out.FillNull()
		masked.Expand(out, valid, results)
		return out
	}
}

// nullable reports whether any argument may hold a null.
func nullable(args []vec.Vector) bool {
	for i := range args {
		if !args[i].NoNulls {
			return true
		}
	}
	return false
}

// constantOf returns a node's value if it is a constant that is not null.
func constantOf[T any](n *expr.Node) (value T, ok bool) {
	if n.Op != expr.Constant || n.Value.Get(0) == nil {
		return value, false
	}
	return read[T](n.Value).at(0), true
}

// alias defines a function as another, whose arguments are these and then some constants.
func alias(names, doc string, params []*dtype.Type, result *dtype.Type, other string, constants ...any) signature {
	return checkedMacro(names, doc, params, result, func(b *expr.Builder, args []*expr.Node) (*expr.Node, error) {
		for _, constant := range constants {
			args = append(args, b.Constant(Unbox(constant)))
		}
		return Apply(b, other, args...)
	})
}

// action defines a function that has a side effect or reads a setting.
func action(sig signature) signature { return sig.with(expr.Impure | expr.CanFail | expr.Serial) }

// orFalse makes a null boolean false.
func orFalse(b *expr.Builder, x *expr.Node) *expr.Node { return b.Logic(expr.And, x, b.Bool(true)) }

// largestChunk bounds the bytes that one call may make from nothing, so that a formula cannot exhaust memory.
const largestChunk = 1 << 30

// tooLarge names the bound that a call has passed. The user can raise one of them.
func tooLarge() error {
	if mem.Limit()/4 < largestChunk {
		return fault.Memory("the results for one chunk of rows would take more than a quarter of the memory limit")
	}
	return fault.Input("the results for one chunk of rows would take more than %d bytes", largestChunk)
}

// roomOf is the bytes that a call may make. Large results wait for the rows that need them.
func roomOf(c expr.Call) int {
	if c.Tentative {
		return 1 << 20
	}
	return int(min(largestChunk, max(mem.Limit()/4, 64<<20)))
}
