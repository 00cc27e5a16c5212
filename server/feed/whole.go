package feed

import (
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/server/barrage"
)

// cursor is a past state of a table, shared by the subscribers that were last sent it.
type cursor struct {
	members int
	cycle   int64
	size    int64
	// edits lead from that state to the present.
	edits edits
	// steps has what the first member of each view to move on was sent, for the others to follow.
	steps map[view]step
}

type step struct {
	update *update
	to     *cursor
}

// whole is a subscription to all rows of a table that is not a blink table.
type whole struct {
	*member
	view    view
	cursor  *cursor
	amended bool
}

func (w *whole) Amend(request barrage.Request) error {
	w.amended = true
	return w.view.amend(w.table, request)
}

func (w *whole) Send(ctx *exec.Context, send Send) error {
	var u *update
	err := w.between(ctx, func() (err error) {
		switch {
		case w.cursor == nil || w.amended:
			u, err = w.start(ctx)
		case len(w.cursor.edits) > 0:
			u, err = w.advance(ctx)
		}
		return err
	})
	if err != nil {
		return err
	}
	return deliver(ctx, u, send)
}

// start replaces all the rows that the subscriber has.
func (w *whole) start(ctx *exec.Context) (_ *update, err error) {
	t := w.table
	var rows rowset.Sequence = t.Rows
	keys := barrage.Span(0, int64(t.Size()))
	switch {
	case !w.positional():
		keys, err = rangesOf(ctx, t.Rows)
	case w.trail != nil:
	case t.AddOnly: // no row leaves or moves, so no past position is asked for
		w.trail, err = table.NewRanks(ctx, t)
	default:
		w.trail, err = table.NewOwnRanks(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	e := edit{removed: w.shown(keys), added: keys}
	w.amended = false
	if w.moveTo(w.present()); w.positional() {
		rows = w.trail
	}
	return newUpdate(ctx, t, w.view, barrage.Update{Snapshot: true}, rows, nil, e)
}

// shown returns the keys that the subscriber has, given those that the table has.
func (w *whole) shown(keys barrage.Ranges) barrage.Ranges {
	switch {
	case w.cursor == nil:
		return nil
	case w.positional():
		return barrage.Span(0, w.cursor.size)
	case len(w.cursor.edits) == 0:
		return keys
	}
	e := w.cursor.edits.merged(false)
	return keys.Minus(e.added).Union(e.removed)
}

func (w *whole) advance(ctx *exec.Context) (*update, error) {
	from := w.cursor
	if taken, ok := from.steps[w.view]; ok && taken.to.members > 0 {
		u := mem.Retained(taken.update)
		if w.moveTo(taken.to); len(taken.to.edits) > 0 {
			w.signal()
		}
		return u, nil
	}
	u, err := w.updateSince(ctx, from)
	if err != nil {
		return nil, err
	}
	to := w.present()
	if u.shared = from.members > 1; u.shared {
		if stale, ok := from.steps[w.view]; ok {
			stale.update.Release()
		} else if from.steps == nil {
			from.steps = map[view]step{}
		}
		from.steps[w.view] = step{mem.Retained(u), to}
	}
	w.moveTo(to)
	return u, nil
}

func (w *whole) updateSince(ctx *exec.Context, from *cursor) (*update, error) {
	e, meta := from.edits.merged(w.positional()), barrage.Update{FirstCycle: from.cycle + 1}
	if !w.positional() {
		return newUpdate(ctx, w.table, w.view, meta, keysIn(e.added), keysIn(e.modified), e)
	}
	meta.Shifts = barrage.ShiftsBetween(barrage.Span(0, from.size).Minus(e.removed), barrage.Span(0, int64(w.table.Size())).Minus(e.added))
	return newUpdate(ctx, w.table, w.view, meta, keysAt(ctx, w.trail, e.added), keysAt(ctx, w.trail, e.modified), e)
}

// present returns the cursor of the table as it is now.
func (f *feed) present() *cursor {
	for c := range f.cursors {
		if len(c.edits) == 0 {
			return c
		}
	}
	c := &cursor{cycle: int64(f.table.Node().Graph().Cycles()), size: int64(f.table.Size())}
	f.cursors[c] = struct{}{}
	return c
}

func (w *whole) moveTo(to *cursor) {
	from := w.cursor
	if w.cursor = to; to != nil {
		to.members++
	}
	if from == nil {
		return
	}
	if from.members--; from.members == 0 {
		for _, taken := range from.steps {
			taken.update.Release()
		}
		from.steps, from.edits = nil, nil
		delete(w.cursors, from)
	}
}

func (w *whole) Close() {
	w.leave(func() {
		if w.moveTo(nil); len(w.cursors) == 0 {
			closeRanks(&w.trail)
		}
	})
}
