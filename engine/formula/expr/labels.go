package expr

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// labelled makes a choice among constant strings a choice among their codes, so that the result needs no encoding.
// It returns nil for any other choice.
func (b *Builder) labelled(condition, yes, no *Node) *Node {
	isLabel := func(n *Node) bool {
		return n.Type == dtype.String && (n.Op == Constant || n.Op == Apply && n.Func == b.decodeLabel)
	}
	if !isLabel(yes) || !isLabel(no) {
		return nil
	}
	if b.labels == nil {
		labels := vec.NewHeapDictionary()
		b.labels, b.decodeLabel = labels, &Func{Name: "label", Result: dtype.String, Kernel: func(c Call) vec.Vector {
			return vec.OfCodes(labels, vec.Values[int32](c.Args[0]))
		}}
	}
	yes, no = b.labelCode(yes), b.labelCode(no)
	if yes == nil || no == nil {
		return nil
	}
	return b.Apply(b.decodeLabel, b.If(condition, yes, no))
}

func (b *Builder) labelCode(n *Node) *Node {
	if n.Op != Constant {
		return n.Args[0]
	}
	code, err := b.labels.Add(vec.Values[string](n.Value)[0])
	if err != nil {
		return nil
	}
	return b.Literal(dtype.Int, code)
}
