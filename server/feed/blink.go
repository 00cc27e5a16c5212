package feed

import (
	"fmt"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/server/barrage"
)

// backlog is a subscription to a blink table. Its rows are gone after their cycle, so they are copied in it, and wait
// here in full.
type backlog struct {
	*member
	view    view
	started bool
	// shown is the number of rows that the subscriber has, with the keys from 0.
	shown int64

	// The feed's lock guards the rest.
	waiting []blink
	bytes   int
	overrun bool
}

type blink struct {
	update      *update
	rows, cycle int64
	bytes       int
}

func (f *feed) noteBlink(ctx *exec.Context) error {
	rows, err := f.table.Arranged(ctx, f.table.Delta().Added)
	if err != nil {
		return err
	}
	copies := map[view]blink{}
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
			copied = blink{u, int64(rows.Len()), int64(f.cycle), bytesOf(u.parts[0].columns)}
			copies[b.view] = copied
		}
		b.add(copied)
	}
	return nil
}

// bytesOf estimates the memory of packed columns.
func bytesOf(columns []column.Column) int {
	const perColumn, perObject = 256, 64
	bytes := perColumn
	for _, c := range columns {
		values := c.(*column.Packed).Vector()
		if bytes += perColumn + values.Len()*values.Kind().Width(); values.Dict != nil {
			bytes += values.Dict.Size()
		} else if values.Kind() == dtype.Any {
			bytes += values.Len() * perObject
		}
	}
	return bytes
}

func (b *backlog) add(rows blink) {
	if b.overrun = len(b.waiting) > 0 && b.bytes+rows.bytes > b.hub.backlogBytes; b.overrun {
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

func (b *backlog) Send(ctx *exec.Context, send Send) error {
	if !b.started {
		return b.start(ctx, send)
	}
	for {
		rows, err := b.take()
		if rows.update == nil {
			return err
		}
		meta := barrage.Update{
			FirstCycle: rows.cycle, LastCycle: rows.cycle, Size: rows.rows,
			Removed: barrage.Span(0, b.shown), Added: barrage.Span(0, rows.rows), Modified: make([]barrage.Ranges, len(b.table.Names)),
		}
		b.shown, err = rows.rows, rows.update.send(ctx, meta.Encode(), send)
		if rows.update.Release(); err != nil {
			return err
		}
	}
}

func (b *backlog) start(ctx *exec.Context, send Send) error {
	var u *update
	err := b.between(ctx, func() (err error) {
		b.started, b.backlogs[b] = true, struct{}{}
		u, err = newUpdate(ctx, b.table, b.view, barrage.Update{Snapshot: true}, rowset.Keys{}, nil, edit{})
		return err
	})
	if err != nil {
		return err
	}
	return deliver(ctx, u, send)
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
