package feed

import (
	"fmt"
	"maps"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
	"deephavengo/server/barrage"
)

// backlog is a subscription to a blink table. Its rows are gone after their cycle, so they are copied in it, and wait
// here in full.
type backlog struct {
	*member
	// wanted is what the subscriber last asked for, and announced says that a snapshot of that has been queued.
	wanted    view
	announced bool
	// shown is the number of rows that the subscriber has, with the keys from 0.
	shown int64

	// The feed's lock guards the rest.
	view    view
	waiting []blink
	bytes   int
	overrun bool
}

type blink struct {
	update      *update
	rows, cycle int64
	bytes       int
	// columns is set for a snapshot, which has no rows and says which columns the later updates have.
	columns barrage.Columns
}

func (f *feed) noteBlink(ctx *exec.Context) error {
	rows, err := f.table.Arranged(ctx, f.table.Delta().Added)
	if err != nil {
		return err
	}
	copies, known := map[view]blink{}, maps.Clone(f.dictionaries)
	defer func() {
		for _, copied := range copies {
			copied.update.Release()
		}
	}()
	for b := range f.backlogs {
		copied, ok := copies[b.view]
		if ok {
			copied.update.shared = true
		} else {
			u, err := newUpdate(ctx, f.table, b.view, barrage.Update{}, rows, nil, edit{})
			if err != nil {
				return err
			}
			copied = blink{update: u, rows: int64(rows.Len()), cycle: int64(f.cycle), bytes: f.bytesOf(u.parts[0].columns, known)}
			copies[b.view] = copied
		}
		b.add(copied)
	}
	return nil
}

// bytesOf estimates the memory that packed columns add. A dictionary that earlier cycles had, as that of a joined
// static table, adds none.
func (f *feed) bytesOf(columns []column.Column, known map[int]*vec.Dictionary) int {
	const perColumn = 256
	bytes := perColumn
	for i, c := range columns {
		values := c.(*column.Packed).Vector()
		if bytes += perColumn + bytesIn(values); values.Dict != nil && values.Len() > 0 {
			if f.dictionaries[i] = values.Dict; values.Dict != known[i] {
				bytes += values.Dict.Size()
			}
		}
	}
	return bytes
}

func bytesIn(values vec.Vector) int {
	const perObject = 64
	bytes := values.Len() * values.Kind().Width()
	switch values.Kind() {
	case dtype.Text:
		for _, text := range vec.Values[string](values) {
			bytes += len(text)
		}
	case dtype.Any:
		for _, cell := range vec.Values[any](values) {
			bytes += perObject
			if array, ok := cell.(vec.Vector); ok && array.Len() > 0 {
				bytes += bytesIn(array)
			}
		}
	}
	return bytes
}

func (b *backlog) add(rows blink) {
	if b.overrun = b.bytes > 0 && b.bytes+rows.bytes > b.hub.backlogBytes; b.overrun {
		b.forget()
		return
	}
	mem.Retained(rows.update)
	b.waiting, b.bytes = append(b.waiting, rows), b.bytes+rows.bytes
}

func (b *backlog) forget() {
	for _, rows := range b.waiting {
		rows.update.Release()
	}
	b.waiting = nil
	delete(b.backlogs, b)
}

func (b *backlog) Amend(request barrage.Request) error {
	b.announced = false
	return b.wanted.amend(b.table, request)
}

// Send leaves the rows that come meanwhile to the next call, so that a busy table does not shut out requests.
func (b *backlog) Send(ctx *exec.Context, send Send) error {
	if !b.announced {
		if err := b.between(ctx, func() error { return b.announce(ctx) }); err != nil {
			return err
		}
	}
	b.Lock()
	queued := len(b.waiting)
	b.Unlock()
	for range queued + 1 { // one more, to meet a failure behind them
		rows, err := b.take()
		if rows.update == nil {
			return err
		}
		meta := barrage.Update{
			FirstCycle: rows.cycle, LastCycle: rows.cycle, Size: rows.rows, Snapshot: rows.columns != nil, Columns: rows.columns,
			Removed: barrage.Span(0, b.shown), Added: barrage.Span(0, rows.rows), Modified: make([]barrage.Ranges, len(b.table.Names)),
		}
		b.shown, err = rows.rows, rows.update.send(ctx, meta.Encode(), send)
		if rows.update.Release(); err != nil {
			return err
		}
	}
	return nil
}

func (b *backlog) announce(ctx *exec.Context) error {
	if b.overrun {
		return nil
	}
	u, err := newUpdate(ctx, b.table, b.wanted, barrage.Update{}, rowset.Keys{}, nil, edit{})
	if err == nil {
		b.view, b.announced, b.backlogs[b] = b.wanted, true, struct{}{}
		cycle, columns := int64(b.table.Node().Graph().Cycles()), append(barrage.Columns{}, b.view.columns...)
		b.waiting = append(b.waiting, blink{update: u, cycle: cycle, columns: columns})
	}
	return err
}

// take returns the oldest rows. A failure of the table comes after them all.
func (b *backlog) take() (rows blink, err error) {
	b.Lock()
	defer b.Unlock()
	switch {
	case b.overrun:
		return rows, fmt.Errorf("%w: the subscriber fell more than %d bytes behind a blink table, and missed rows", ErrLimit, b.hub.backlogBytes)
	case len(b.waiting) == 0:
		return rows, b.err
	}
	rows, b.waiting[0] = b.waiting[0], blink{}
	b.waiting, b.bytes = b.waiting[1:], b.bytes-rows.bytes
	return rows, nil
}

func (b *backlog) Close() { b.leave(b.forget) }
