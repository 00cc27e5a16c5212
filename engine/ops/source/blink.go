package source

import (
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
)

// blinkFor is Deephaven's cycle, which scripts assume that they have to build a query or to look at a blink table.
const blinkFor = time.Second

// blinker times a blink source: it holds the first rows back until someone can see them, and expires each delivery.
type blinker struct {
	node *graph.Node
	rows rowset.Live
	// shown has the same keys as rows.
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

// ToBlink shows each row of an add-only table once, as a blink table. It starts with the rows that are there.
type ToBlink struct{}

// Apply implements ops.Spec.
func (ToBlink) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	parent := inputs[0]
	if parent.Blink {
		return mem.Retained(parent), nil
	}
	if !parent.Live() {
		return nil, fault.Input("add_only_to_blink needs a live table")
	}
	existing, err := scan.Keys(ctx, parent.Rows, 0, parent.Size())
	if err != nil {
		return nil, err
	}
	b, shape := new(blinker), parent.Share()
	shape.Rows, shape.Traits = &b.rows, table.Traits{Blink: true}
	var held rowset.Keys
	t := table.Derive(shape, table.Describe("add_only_to_blink"), table.Operator{Update: func(*exec.Context) (d table.Delta, _ error) {
		up := parent.Delta()
		if up.Size() > up.Added.Len() {
			return d, fault.Input("the source removed, modified or moved a row; add_only_to_blink needs an add-only one")
		}
		held = rowset.Union(held, up.Added.Clone())
		delay := b.holdFor()
		if delay == 0 {
			d, delay = b.show(held)
			held = rowset.Keys{}
		}
		if delay > 0 {
			b.node.WakeIn(delay)
		}
		return d, nil
	}}, parent)
	b.attach(t.Node())
	b.show(rowset.Sorted(existing))
	b.node.WakeIn(blinkFor)
	return t, nil
}
