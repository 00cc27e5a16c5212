package grouped

import "deephavengo/engine/exec"

// Sides is the groupings that share one table of slots. A nil one stands for a table whose keys need not be kept.
type Sides []*Rows

// Update is Prepare and then Apply, for each side.
func (sides Sides) Update(ctx *exec.Context) error {
	for _, r := range sides {
		if r == nil || !r.table.Live() {
			continue
		}
		if err := r.Prepare(ctx); err != nil {
			return err
		}
		if err := r.Apply(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Settle ends an update: it frees the slots that no side has rows in.
func (sides Sides) Settle() {
	for _, r := range sides {
		if r == nil {
			continue
		}
		for _, slot := range r.Touched {
			if r.buckets.Values[slot].touched = false; !sides.hold(slot) {
				r.slots.Remove(slot)
			}
		}
	}
}

// hold reports whether a side has rows in the slot, or is yet to look at it.
func (sides Sides) hold(slot int32) bool {
	for _, r := range sides {
		if r != nil && (r.Bucket(slot).touched || r.Bucket(slot).Len() > 0) {
			return true
		}
	}
	return false
}
