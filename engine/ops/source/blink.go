package source

import (
	"time"

	"deephavengo/engine/graph"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
)

// blinkFor is Deephaven's cycle, which scripts assume that they have to build a query or to look at a blink table.
const blinkFor = time.Second

// blinker times a blink source: it holds the first rows back until someone can see them, and expires each delivery.
type blinker struct {
	node *graph.Node
	rows rowset.Live
	// shown is rows as a run.
	shown         rowset.Keys
	made, shownAt time.Time
}

func (b *blinker) attach(node *graph.Node) {
	b.node, b.made, node.OnObserved = node, time.Now(), node.Wake
}

// holdFor is how much longer rows are held back.
func (b *blinker) holdFor() time.Duration {
	if b.node.Observed() || b.node.Graph().Manual() {
		return 0
	}
	return max(0, blinkFor-time.Since(b.made))
}

// show puts the added rows in the place of the old ones. With none added, the old ones stay until they expire.
// It also returns when the node must run again, or 0.
func (b *blinker) show(added rowset.Keys) (table.Delta, time.Duration) {
	manual := b.node.Graph().Manual()
	if left := blinkFor - time.Since(b.shownAt); added.Empty() && !b.shown.Empty() && left > 0 && !manual {
		return table.Delta{}, left
	}
	d := table.Delta{Added: added, Removed: b.shown}
	b.rows.Remove(b.shown)
	b.rows.Insert(added)
	b.shown, b.shownAt = added, time.Now()
	if added.Empty() {
		return d, 0
	}
	if manual {
		b.node.Wake()
	}
	return d, blinkFor
}

// soonest returns the shorter of two delays, of which 0 means never.
func soonest(a, b time.Duration) time.Duration {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}
