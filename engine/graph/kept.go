package graph

import (
	"sync"

	"deephavengo/engine/mem"
)

// Kept tallies the references that a node's behaviour has to other nodes, apart from those that AddParent takes.
type Kept struct {
	lock   sync.Mutex
	counts map[*Node]int
}

// Add notes a reference after it is taken, or with -1 before it is released. It ignores nil.
func (k *Kept) Add(n *Node, change int) {
	if n == nil {
		return
	}
	k.lock.Lock()
	defer k.lock.Unlock()
	if k.counts == nil {
		k.counts = map[*Node]int{}
	}
	if k.counts[n] += change; k.counts[n] == 0 {
		delete(k.counts, n)
	}
}

// Holds implements mem.Holder.
func (n *Node) Holds() (held []mem.Counted) {
	for _, parent := range n.Parents() {
		held = append(held, parent)
	}
	if n.Kept == nil {
		return held
	}
	n.Kept.lock.Lock()
	defer n.Kept.lock.Unlock()
	for other, count := range n.Kept.counts {
		for range count {
			held = append(held, other)
		}
	}
	return held
}
