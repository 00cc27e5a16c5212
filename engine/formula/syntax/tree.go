// Package syntax parses formulas, which are Java expressions with backtick strings, quoted times and match
// filters. It knows no names or types. Parsing takes time linear in the text, and every tree that it returns
// is at most MaxDepth deep, so later stages may recurse freely.
package syntax

import "fmt"

// The limits of a formula.
const (
	MaxBytes = 256 << 10
	MaxDepth = 1000
)

// Kind tells which fields of a Node are in use.
type Kind uint8

// The kinds of node.
const (
	Literal     Kind = iota // Value: nil, bool, uint16 (char), int32, int64, float32, float64 or string
	Time                    // Text: what stood between single quotes
	Name                    // Text
	Unary                   // Text: the operator; Args: the operand
	Binary                  // Text: the operator, "=" kept apart from "=="; Args: both operands
	Conditional             // Args: condition, then, else
	Cast                    // Text: the class, such as "int" or "java.lang.String[]"; Args: the operand
	InstanceOf              // Text: the class; Args: the operand
	Index                   // Args: array, index
	Field                   // Text: the field; Args: the receiver
	Call                    // Args: the callee (a Name or a Field), then the arguments
	New                     // Text: the class; Args: the constructor's arguments
	ArrayOf                 // Text: the array's class; Args: the elements
	ArraySized              // Text: the array's class; Args: the lengths
	Match                   // Args: the column, then the values; Value: a MatchMode
)

// MatchMode says which of the four match filters was written.
type MatchMode struct{ Not, IgnoreCase bool }

// Node is one expression.
type Node struct {
	Kind    Kind
	Grouped bool // written in parentheses
	Text    string
	Value   any
	Args    []*Node
	// Byte offsets: the node spans [Start, End), and errors about it point at At.
	Start, At, End int
	depth          int
}

// Path returns the parts of a dotted name such as np.linalg.norm, or nil for any other expression.
func (n *Node) Path() []string {
	count, root := 1, n
	for ; root.Kind == Field; root = root.Args[0] {
		count++
	}
	if root.Kind != Name {
		return nil
	}
	path := make([]string, count)
	for part := n; part != root; part = part.Args[0] {
		count--
		path[count] = part.Text
	}
	path[0] = root.Text
	return path
}

// Keyword reads a call's argument as Python's name=value. The same text is a comparison to a built-in
// function, so the parser leaves the choice to whoever knows the callee. The name is "" for other arguments.
func (n *Node) Keyword() (name string, value *Node) {
	if n.Grouped || n.Kind != Binary && n.Kind != Conditional {
		return "", n
	}
	left := n.Args[0]
	if n.Text == "=" && left.Kind == Name && !left.Grouped {
		return left.Text, n.Args[1]
	}
	if name, left = left.Keyword(); name == "" {
		return "", n
	}
	rest := *n
	rest.Args = append([]*Node{left}, n.Args[1:]...)
	rest.Start = left.Start
	return name, &rest
}

// Error is a mistake at a place in a formula.
type Error struct {
	At      int // byte offset
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error at a byte offset.
func Errorf(at int, format string, args ...any) error {
	return &Error{At: at, Message: fmt.Sprintf(format, args...)}
}
