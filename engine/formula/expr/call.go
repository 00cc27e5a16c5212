package expr

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"deephavengo/engine/fault"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// Call is one application of a function to a chunk.
type Call struct {
	S *vec.Scratch
	// N is the number of rows, at least one. Each argument has N values, or one that stands for all.
	// Only an impure function sees N above one with nothing but such scalars.
	N    int
	Args []vec.Vector
	// Dst is where the caller would like the result. It may be empty.
	Dst     vec.Vector
	Node    *Node
	Formula string
	// Tentative is set for values that no row may need: constants while compiling, and a whole dictionary. A call that
	// fails then is made again for the rows.
	Tentative bool
}

// Poll says whether to stop. A kernel whose rows can each take long calls it between them.
func (c *Call) Poll() error {
	if c.S.Ctx == nil {
		return nil
	}
	return c.S.Ctx.Err()
}

// Out returns N writable values of the result's type.
func (c *Call) Out() vec.Vector {
	if c.Dst.Len() != c.N {
		return c.S.New(c.Node.Type, c.N)
	}
	out := c.Dst
	out.Type, out.NoNulls = c.Node.Type, false
	return out
}

// Fail reports an error at the call's place in the formula, and returns a null for the kernel to return.
func (c *Call) Fail(err error) vec.Vector {
	c.S.Fail(Locate(c.Formula, c.Node.At, err))
	return c.Node.Nothing(c.S)
}

// Nothing returns a null that can stand for the node's values.
func (n *Node) Nothing(s *vec.Scratch) vec.Vector {
	if n.Type == Dynamic {
		return s.Nulls(Null, 1)
	}
	return s.Nulls(n.Type, 1)
}

// Run calls the node's function for its values.
func (c *Call) Run() vec.Vector {
	f := c.Node.Func
	if f.Kernel != nil {
		return f.Kernel(*c)
	}
	mask := masked.New(c.S, c.N)
	f.Predicate(*c, mask)
	return c.Bools(mask)
}

// Bools returns a mask as the call's result.
func (c *Call) Bools(mask []uint64) vec.Vector {
	out := c.Out()
	kernel.ToBools(vec.Values[int8](out), mask)
	out.NoNulls = true
	return out
}

// shownRunes is how much of a long formula an error shows on each side of the caret.
const shownRunes = 100

type located struct{ error }

func (l located) Unwrap() error { return l.error }

// Locate makes err a user's error that shows the formula with a caret under a byte offset.
func Locate(formula string, at int, err error) error {
	if errors.As(err, new(located)) || errors.Is(err, fault.ErrCancelled) || errors.Is(err, fault.ErrMemory) ||
		errors.Is(err, fault.ErrBug) {
		return err
	}
	before, after := []rune(formula[:at]), []rune(formula[at:])
	if len(before) > shownRunes {
		before = append([]rune("..."), before[len(before)-shownRunes:]...)
	}
	if len(after) > shownRunes {
		after = append(after[:shownRunes], []rune("...")...)
	}
	line := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, string(before)+string(after))
	return located{fault.Input("%w\n    %s\n    %s", err, line, fmt.Sprintf("%*s", len(before)+1, "^"))}
}
