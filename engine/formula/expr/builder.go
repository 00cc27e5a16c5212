package expr

import (
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// Builder makes the nodes of one formula.
type Builder struct {
	Formula string
	At      int // the byte offset that new nodes take
	Inputs  []Input

	reads  []*Node
	count  int
	spare  []Node
	shared map[identity]*Node

	labels      *vec.Dictionary
	decodeLabel *Func
}

// identity is equal for nodes that always have equal values.
type identity struct {
	op   Op
	t    *dtype.Type
	name string
	args [3]*Node
}

func (b *Builder) add(n Node) *Node {
	if len(b.spare) == 0 {
		b.spare = make([]Node, 8)
	}
	made := &b.spare[0]
	b.spare = b.spare[1:]
	n.ID, n.At = b.count, b.At
	b.count++
	*made = n
	return made
}

func (b *Builder) share(id identity, n Node) *Node {
	if b.shared[id] == nil {
		if b.shared == nil {
			b.shared = map[identity]*Node{}
		}
		b.shared[id] = b.add(n)
	}
	return b.shared[id]
}

// Constant returns a node for one value, which must lie on Go's heap.
func (b *Builder) Constant(v vec.Vector) *Node {
	n := Node{Op: Constant, Type: v.Type, Value: v}
	switch {
	case v.Type.Kind.Fixed():
		return b.share(identity{t: v.Type, name: string(v.Bytes())}, n)
	case v.Type == dtype.String && v.Get(0) != nil:
		return b.share(identity{t: v.Type, name: vec.Values[string](v)[0]}, n)
	}
	return b.add(n)
}

// Literal returns a node for one value, given in the form that Vector.Get has.
func (b *Builder) Literal(t *dtype.Type, value any) *Node { return b.Constant(Scalar(t, value)) }

// Bool returns a node for true or false.
func (b *Builder) Bool(value bool) *Node {
	if value {
		return b.Literal(dtype.Bool, int8(1))
	}
	return b.Literal(dtype.Bool, int8(0))
}

// Read returns the node for an input.
func (b *Builder) Read(input Input, t *dtype.Type) *Node {
	if known := slices.Index(b.Inputs, input); known >= 0 {
		return b.reads[known]
	}
	n := b.add(Node{Op: Read, Type: t, Input: len(b.Inputs), PerRow: input.Kind != WholeColumn, reads: true})
	n.Sole = n
	b.Inputs, b.reads = append(b.Inputs, input), append(b.reads, n)
	return n
}

// inner completes a node that has arguments.
func (b *Builder) inner(n Node, name string) *Node {
	for _, arg := range n.Args {
		n.Traits, n.Cost, n.PerRow = n.Traits|arg.Traits, n.Cost+arg.Cost, n.PerRow || arg.PerRow
		if arg.reads && !n.reads {
			n.Sole, n.reads = arg.Sole, true
		} else if arg.reads && arg.Sole != n.Sole {
			n.Sole = nil
		}
	}
	id := identity{op: n.Op, t: n.Type, name: name}
	if n.Traits&Impure != 0 || n.Op == Apply && name == "" || copy(id.args[:], n.Args) < len(n.Args) {
		return b.add(n)
	}
	return b.share(id, n)
}

// Apply returns a call of f. The arguments have the types that f was bound to.
func (b *Builder) Apply(f *Func, args ...*Node) *Node {
	n := b.inner(Node{Op: Apply, Type: f.Result, Func: f, Args: args, Traits: f.Traits, Cost: f.Cost}, f.Name)
	if n.Traits&^CanFail != 0 || slices.ContainsFunc(args, func(arg *Node) bool { return arg.Op != Constant }) {
		return n
	}
	c := Call{S: vec.NewScratch(nil), N: 1, Args: make([]vec.Vector, len(args)), Node: n, Formula: b.Formula, Tentative: true}
	defer c.S.Close()
	for i, arg := range args {
		c.Args[i] = arg.Value
	}
	// A failure is left for the rows that reach it, and there may be none.
	if value := c.Run(); c.S.Err() == nil {
		return b.Literal(value.Type, value.Get(0))
	}
	return n
}

// Costs of combining masks and of blending values, in nanoseconds per row.
const (
	maskCost  = 0.01
	blendCost = 0.15
)

func isTrue(n *Node) bool { return n.Value.Get(0) == int8(1) }

// Not negates a boolean.
func (b *Builder) Not(x *Node) *Node {
	switch {
	case x.Op != Constant:
		return b.inner(Node{Op: Not, Type: dtype.Bool, Args: []*Node{x}, Cost: maskCost}, "")
	case x.Value.Get(0) == nil:
		return x
	}
	return b.Bool(!isTrue(x))
}

// Logic returns x And y, or x Or y. It evaluates y only where x does not decide.
func (b *Builder) Logic(op Op, x, y *Node) *Node {
	switch {
	case x.Op == Constant && isTrue(x) == (op == Or):
		return b.Bool(op == Or)
	case x.Op == Constant && y.Op == Constant:
		return b.Bool(isTrue(y))
	}
	return b.inner(Node{Op: op, Type: dtype.Bool, Args: []*Node{x, y}, Cost: maskCost}, "")
}

// If chooses between two nodes, which have one type unless either is Dynamic.
func (b *Builder) If(condition, yes, no *Node) *Node {
	switch {
	case condition.Op == Constant && isTrue(condition):
		return yes
	case condition.Op == Constant:
		return no
	}
	if n := b.labelled(condition, yes, no); n != nil {
		return n
	}
	n := Node{Op: If, Type: yes.Type, Args: []*Node{condition, yes, no}, Cost: blendCost}
	if no.Type == Dynamic {
		n.Type = Dynamic
	}
	return b.inner(n, "")
}
