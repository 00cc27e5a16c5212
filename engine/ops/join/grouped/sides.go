package grouped

// Sides is the groupings that share one table of slots. A nil one stands for a table whose keys need not be kept.
type Sides []*Rows

// Settle ends an update: it frees the slots that no side has rows in.
func (sides Sides) Settle() {
	for _, r := range sides {
		if r == nil {
			continue
		}
		for _, slot := range r.Touched {
			if r.cells.Values[slot].touched = false; !sides.hold(slot) {
				r.slots.Remove(slot)
			}
		}
	}
}

// hold reports whether a side has rows in the slot, or is yet to look at it.
func (sides Sides) hold(slot int32) bool {
	for _, r := range sides {
		if r != nil && int(slot) < len(r.cells.Values) && r.cells.Values[slot] != (cell{}) {
			return true
		}
	}
	return false
}
