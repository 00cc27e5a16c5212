package link

import "context"

// SkipTo flushes, and gives the next row that position. It is for a caller that relays rows which are numbered already,
// and knows that some server has those before them.
func (w *Writer) SkipTo(ctx context.Context, row int64) error {
	if err := w.Flush(ctx); err != nil {
		return err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.next, w.acknowledged, w.window, w.keptBytes = row, row, nil, 0
	return nil
}
