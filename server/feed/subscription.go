package feed

import (
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/server/barrage"
)

// Subscription turns a table's changes into Barrage updates. One goroutine uses it.
type Subscription interface {
	// Send sends a snapshot the first time, and afterwards what has changed, if anything has.
	Send(ctx *exec.Context, send Send) error
	// Changed yields when Send may have something to send.
	Changed() <-chan struct{}
	// Rest is the least time until the next call of Send.
	Rest() time.Duration
	// Amend takes a later request of the subscriber, which the next Send answers.
	Amend(request barrage.Request) error
	Close()
}

// Subscribe returns a subscription for the caller to close. The caller holds t meanwhile.
func (h *Hub) Subscribe(ctx *exec.Context, t *table.Table, request barrage.Request) (Subscription, error) {
	v := viewOf(t, request)
	if request.Viewport != nil {
		w, err := h.Window(ctx, t, *request.Viewport)
		return &viewing{Window: w, view: v, sentView: v, amended: true}, err
	}
	if !t.Live() || request.Snapshot {
		return &once{table: t, view: v}, nil
	}
	m, err := h.join(ctx, t)
	if t.Blink {
		return &backlog{member: m, wanted: v}, err
	}
	return &whole{member: m, view: v}, err
}

var errAmend = fault.Input("a subscription cannot change between a viewport and the whole table; start another")

// amend takes the columns of a later request for the whole table. The format stays, as the schema has been sent.
func (v *view) amend(t *table.Table, request barrage.Request) error {
	if request.Viewport != nil {
		return errAmend
	}
	v.columns = viewOf(t, request).columns
	return nil
}

func (*member) Rest() time.Duration { return 0 }

// once is a snapshot of a whole table, keyed by position.
type once struct {
	table *table.Table
	view  view
	shown int64
}

func (*once) Changed() <-chan struct{} { return nil }
func (*once) Rest() time.Duration      { return 0 }
func (*once) Close()                   {}

func (o *once) Amend(request barrage.Request) error { return o.view.amend(o.table, request) }

func (o *once) Send(ctx *exec.Context, send Send) error {
	u, err := o.read(ctx)
	if err != nil {
		return err
	}
	return deliver(ctx, u, send)
}

func (o *once) read(ctx *exec.Context) (*update, error) {
	leave, err := o.table.Observe(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	rows, err := o.table.InOrder(ctx)
	if err != nil {
		return nil, err
	}
	e := edit{removed: barrage.Span(0, o.shown), added: barrage.Span(0, int64(rows.Len()))}
	o.shown = int64(rows.Len())
	return newUpdate(ctx, o.table, o.view, barrage.Update{Snapshot: true}, rows, nil, e)
}

// viewing is a subscription to a viewport.
type viewing struct {
	*Window
	view, sentView view
	amended        bool
	shown          int64
}

func (v *viewing) Amend(request barrage.Request) error {
	if request.Viewport == nil {
		return errAmend
	}
	v.Move(*request.Viewport)
	v.view.columns, v.amended = viewOf(v.source, request).columns, true
	return nil
}

func (v *viewing) Send(ctx *exec.Context, send Send) error {
	var u *update
	err := v.Next(ctx, func(c Change) (err error) {
		if c.Same && !v.amended {
			return nil
		}
		meta, e := barrage.Update{Snapshot: v.amended}, edit{c.Removed, c.Added, c.Modified, c.Columns}
		if v.amended {
			meta.Viewport = &v.viewport
		}
		if v.view != v.sentView {
			e = edit{removed: barrage.Span(0, v.shown), added: barrage.Span(0, int64(c.Keys.Len()))}
		}
		v.sentView, v.amended, v.shown = v.view, false, int64(c.Keys.Len())
		u, err = newUpdate(ctx, v.source, v.view, meta, keysAt(ctx, c.Keys, e.added), keysAt(ctx, c.Keys, e.modified), e)
		return err
	})
	if err != nil {
		return err
	}
	return deliver(ctx, u, send)
}
