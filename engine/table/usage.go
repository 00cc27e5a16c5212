package table

import (
	"deephavengo/engine/column"
	"deephavengo/engine/graph"
)

// Usage is what a live table has done since it was made, and what it holds now.
type Usage struct {
	Added, Removed, Modified int64
	Size                     int
	// Bytes counts the columns that the table stores itself: not those it shares, nor indexes and running states.
	Bytes int64
}

// UsageOf needs the lock. It is zero for a listener.
func UsageOf(n *graph.Node) Usage {
	b, isTable := n.Behaviour.(*behaviour)
	if !isTable || n.Err() != nil {
		return Usage{}
	}
	usage := b.usage
	usage.Size = b.table.Size()
	own := map[column.Column]bool{}
	for _, c := range b.table.Columns {
		own[c] = true
	}
	for _, parent := range n.Parents() {
		for _, c := range Of(parent).Columns {
			delete(own, c)
		}
	}
	for _, store := range b.op.Stores {
		own[store] = true
	}
	for c := range own {
		if store, isStore := c.(*column.Store); isStore {
			usage.Bytes += store.Bytes()
		}
	}
	return usage
}

func (u *Usage) count(d Delta) {
	u.Added += int64(d.Added.Len())
	u.Removed += int64(d.Removed.Len())
	u.Modified += int64(d.Modified.Len())
}
