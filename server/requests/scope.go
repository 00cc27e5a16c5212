package requests

import (
	"strconv"
	"strings"

	"deephavengo/engine/fault"
	"deephavengo/engine/formula/typing"
	"deephavengo/engine/vec"
)

const literalPrefix = "__literal"

// Literals are the values in a request's filters and sentinels. Formulas name them, so that none is ever parsed.
type Literals []vec.Vector

func (l *Literals) name(value vec.Vector) string {
	*l = append(*l, value)
	return literalPrefix + strconv.Itoa(len(*l)-1)
}

// Scope is what a client's formulas can name. It offers each published variable as a whole, and no way into any object:
// from an object's attributes, all of Python can be reached.
type Scope struct {
	Literals Literals
	// Published may be nil.
	Published typing.Scope
	// Trusted lifts the restriction, for a client that may run scripts anyway.
	Trusted bool
}

// Lookup implements typing.Scope.
func (s Scope) Lookup(path []string) (value typing.Value, used int, err error) {
	if number, ok := strings.CutPrefix(path[0], literalPrefix); ok {
		if at, err := strconv.Atoi(number); err == nil && at >= 0 && at < len(s.Literals) {
			return typing.Value{Constant: s.Literals[at]}, 1, nil
		}
	}
	switch {
	case s.Published == nil:
		return value, 0, nil
	case s.Trusted:
		return s.Published.Lookup(path)
	}
	return s.Published.Lookup(path[:1])
}

// Names implements typing.Scope.
func (s Scope) Names() []string {
	if s.Published == nil {
		return nil
	}
	return s.Published.Names()
}

// Member implements typing.Scope.
func (s Scope) Member(kind typing.MemberKind, name string) typing.Function {
	if s.Published != nil && (s.Trusted || kind == typing.Unwrap) {
		return s.Published.Member(kind, name)
	}
	return refusal{}
}

type refusal struct{}

func (refusal) Bind(typing.CallSite) (typing.Bound, error) {
	return typing.Bound{}, fault.Input("a client's formula cannot reach into Python objects, unless the server's console is on")
}
