package feed

import (
	"slices"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/server/barrage"
)

const (
	// MostWindowRows bounds a viewport, whose keys are listed for each update.
	MostWindowRows = 1 << 22
	// windowRowBytes is about what a visible row takes: three copies of its key, and its stamps in a map.
	windowRowBytes = 96
	// All windows together rest restFactor times as long as they work, counting sendCost for each update that is sent.
	restFactor = 50
	sendCost   = 60 * time.Microsecond
	mostRest   = time.Second
)

// Window follows the rows at some positions of a table, live or static. One goroutine uses it.
type Window struct {
	// member is nil for a static table.
	*member
	source   *table.Table
	viewport barrage.Viewport
	size     int
	// cost is how long the last call of Next read the table.
	cost time.Duration

	// keys has the rows that were visible after the cycle shownAfter, in row order, and ascending has them sorted.
	keys, ascending []int64
	shownAfter      uint64
}

// Change leads from the rows that a window last showed to those that it shows now: delete Removed, insert Added, and
// rewrite the Columns of Modified. All three are indices among the visible rows, the first among the old ones.
type Change struct {
	Removed, Added, Modified barrage.Ranges
	Columns                  table.ColumnSet
	// Keys has all visible rows, in row order.
	Keys rowset.Keys
	// Size is the table's. Same says that neither it nor any visible row has changed.
	Size int
	Same bool
}

// Window returns a window that shows nothing until Next is called. Close it when done.
func (h *Hub) Window(ctx *exec.Context, t *table.Table, viewport barrage.Viewport) (_ *Window, err error) {
	w := &Window{source: t, viewport: viewport, size: -1}
	if !t.Live() {
		t.Retain()
		return w, nil
	}
	if w.member, err = h.join(ctx, t); err != nil {
		return nil, err
	}
	h.windows.Add(1)
	w.Lock()
	defer w.Unlock()
	if w.windows++; w.watched == nil {
		w.watched = newWatched(len(t.Names))
	}
	return w, nil
}

// Changed yields when Next may have a change. For a static table it never does.
func (w *Window) Changed() <-chan struct{} {
	if w.member == nil {
		return nil
	}
	return w.changed
}

// Move sets the positions that the next call of Next shows.
func (w *Window) Move(viewport barrage.Viewport) { w.viewport = viewport }

// Rest is how long to wait after an update, so that all windows together take a small share of the graph's time.
func (w *Window) Rest() time.Duration {
	if w.member == nil {
		return 0
	}
	return min((w.cost+sendCost)*restFactor*time.Duration(w.hub.windows.Load()), mostRest)
}

// Next calls read with the change since the last call, while the table stands still.
func (w *Window) Next(ctx *exec.Context, read func(Change) error) error {
	next := func() error {
		defer func(start time.Time) { w.cost = time.Since(start) }(time.Now())
		keys, err := w.visible(ctx)
		if err != nil {
			return err
		}
		return read(w.show(keys))
	}
	if w.member == nil {
		return next()
	}
	return w.between(ctx, next)
}

func (w *Window) visible(ctx *exec.Context) (_ []int64, err error) {
	size := int64(w.source.Size())
	positions := w.viewport.Positions.Intersect(barrage.Span(0, size))
	if positions.Count() > MostWindowRows {
		return nil, fault.Input("a viewport shows at most %d rows", MostWindowRows)
	}
	if err := mem.Check(int(positions.Count()), windowRowBytes); err != nil {
		return nil, err
	}
	if w.viewport.Reverse {
		slices.Reverse(positions)
		for i, r := range positions {
			positions[i] = barrage.Range{Lo: size - r.Hi, Hi: size - r.Lo}
		}
	}
	var rows rowset.Sequence
	switch {
	case w.member == nil && len(positions) == 1:
		return w.source.Between(ctx, int(positions[0].Lo), int(positions[0].Hi))
	case w.member == nil:
		rows, err = w.source.InOrder(ctx)
	case w.ranks == nil:
		w.ranks, err = table.NewRanks(ctx, w.source)
		rows = w.ranks
	default:
		rows = w.ranks
	}
	if err != nil {
		return nil, err
	}
	return keysAt(ctx, rows, positions).AppendTo(nil), nil
}

// show makes keys the visible rows. Rows that were not displaced have kept their order.
func (w *Window) show(keys []int64) Change {
	c, ascending := Change{Keys: rowset.List(keys), Size: w.source.Size()}, slices.Clone(keys)
	slices.Sort(ascending)
	stays := func(key int64, others []int64) bool {
		_, found := slices.BinarySearch(others, key)
		return found && (w.member == nil || w.watched.rows[key].cycle[displaced] <= w.shownAfter)
	}
	for i, key := range w.keys {
		if !stays(key, ascending) {
			c.Removed = c.Removed.With(int64(i), int64(i+1))
		}
	}
	for i, key := range keys {
		enters := !stays(key, w.ascending)
		if enters {
			c.Added = c.Added.With(int64(i), int64(i+1))
		} else if w.member != nil && w.watched.rows[key].cycle[modified] > w.shownAfter {
			c.Modified = c.Modified.With(int64(i), int64(i+1))
		}
		if w.member != nil {
			w.watched.look(key, enters)
		}
	}
	if w.member != nil {
		for i := range c.Removed.All {
			w.watched.unwatch(w.keys[i])
		}
		c.Columns, w.shownAfter = w.watched.modifiedSince(w.shownAfter), w.cycle
	}
	c.Same = c.Size == w.size && len(c.Removed)+len(c.Added)+len(c.Modified) == 0
	w.keys, w.ascending, w.size = keys, ascending, c.Size
	return c
}

// Close lets go of the table.
func (w *Window) Close() {
	if w.member == nil {
		w.source.Release()
		return
	}
	w.hub.windows.Add(-1)
	w.leave(func() {
		for _, key := range w.keys {
			w.watched.unwatch(key)
		}
		if w.windows--; w.windows == 0 {
			w.watched = nil
			closeRanks(&w.ranks)
		}
	})
}
