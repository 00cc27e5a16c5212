package sorting

import (
	"errors"

	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

var errOutOfOrder = errors.New("out of order")

// inOrder reports whether the first key shows that the rows are sorted already, as a time column often does. Shuffled
// rows fail in their first chunk.
func (st *sorter) inOrder(ctx *exec.Context) (bool, error) {
	first, mayTie := &st.coders[0], len(st.coders) == 1
	if first.text {
		return false, nil
	}
	err := scan.Parallel(ctx, rowset.Run(0, st.rows.Len()-1), func(s *vec.Scratch, c scan.Chunk) error {
		n := c.Keys.Len()
		codes := vec.Take[uint64](s, n+1)
		first.codes(s, codes[:n], st.rows.Slice(c.Start, c.End()), 0)
		first.codes(s, codes[n:], st.rows.Slice(c.End(), c.End()+1), 0)
		for i, next := range codes[1:] {
			if next <= codes[i] && (next < codes[i] || !mayTie) {
				return errOutOfOrder
			}
		}
		return nil
	})
	if errors.Is(err, errOutOfOrder) {
		return false, nil
	}
	return err == nil, err
}
