package rowset

import "deephavengo/engine/vec"

// Stretch views the positions from lo up to hi of a sequence.
func Stretch(rows Sequence, lo, hi int) Sequence {
	if hi-lo == rows.Len() {
		return rows
	}
	return stretch{rows, lo, hi}
}

type stretch struct {
	rows   Sequence
	lo, hi int
}

func (st stretch) Len() int { return st.hi - st.lo }

func (st stretch) Chunk(s *vec.Scratch, lo, hi int) Keys { return st.rows.Chunk(s, st.lo+lo, st.lo+hi) }
