package plot

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/server/plot/reduce"
)

// ListenerLabel names a plot's listener in the graph.
const ListenerLabel = "plot"

const (
	// stepRows is how much of an append-only table is read before the graph may tick again: about 1 ms.
	stepRows = 1 << 19
	// Up to mostCopiedRows are copied, and reduced while the graph goes on. The copy takes 4 bytes a row, and 8 a value.
	mostCopiedRows = 1 << 22
)

// follower keeps the summary of one trace up to date. The graph only notes whether a cycle did more than append.
type follower struct {
	trace Trace
	table *table.Table
	used  table.ColumnSet
	wake  func()
	stop  func()

	view    viewport
	summary *summary
	// over is the range of all values that even bins last saw.
	over *reduce.Range
	sent sentTrace
	// worked adds up the time spent on the summary, without the waits for the graph.
	worked time.Duration
	// due says that the summary may be behind.
	due atomic.Bool

	noting sync.Mutex
	// cycle is the last that was noted, and rewritten says that the summary's rows have changed.
	cycle     uint64
	rewritten bool
}

func newFollower(trace Trace, t *table.Table, wake func()) *follower {
	used, _ := t.Find(slices.Concat(trace.Columns, trace.By)...) // the figure has been checked
	return &follower{trace: trace, table: t, used: table.ColumnsAt(used...), wake: wake}
}

// look sets the viewport, and reports whether that matters to the trace.
func (f *follower) look(view viewport) bool {
	const leastPixels, mostPixels = 64, 4096
	view.Width, view.Height = min(max(view.Width, leastPixels), mostPixels), min(max(view.Height, leastPixels), mostPixels)
	switch {
	case f.trace.Kind == Category || f.trace.Kind == Histogram && (f.trace.Bins > 0 || f.trace.Over != nil):
		view = viewport{}
	case f.trace.Kind == Histogram:
		view = viewport{View: reduce.View{X: view.X}}
	case f.trace.Kind != Scatter:
		view.Height, view.Y = 0, nil
	}
	if f.summary != nil && reflect.DeepEqual(view, f.view) {
		return false
	}
	f.view = view
	f.discard()
	f.due.Store(true)
	return true
}

func (f *follower) discard() {
	if f.summary != nil {
		f.summary.free()
		f.summary = nil
	}
}

func (f *follower) changed() {
	if !f.due.Swap(true) {
		f.wake()
	}
}

// note takes in the running cycle. Readers may run beside listeners, so both call it.
func (f *follower) note() {
	f.noting.Lock()
	defer f.noting.Unlock()
	t := f.table
	cycle, d := t.Node().Graph().Cycles(), t.Delta()
	if cycle == f.cycle || d.Size() == 0 {
		return
	}
	f.cycle = cycle
	edited := d.Removed.Len()+d.Reordered.Len()+d.ModifiedIn(f.used).Len() > 0
	atEnd := d.Added.Empty() || t.AppendOnly || t.Order == nil && t.Rows.At(t.Size()-d.Added.Len()) == d.Added.At(0)
	if f.rewritten = f.rewritten || edited || !atEnd; edited || !d.Added.Empty() {
		f.changed()
	}
}

// catchUp brings the summary up to date. After an error there is none.
func (f *follower) catchUp(ctx *exec.Context) (err error) {
	for done := false; !done && err == nil; {
		done, err = f.step(ctx)
	}
	if err != nil {
		f.discard()
	}
	return err
}

func (f *follower) step(ctx *exec.Context) (done bool, err error) {
	leave, err := f.table.Observe(ctx)
	if err != nil {
		f.due.Store(false)
		return false, err
	}
	var finish func()
	defer func(start time.Time) {
		if leave(); finish != nil {
			finish()
		}
		f.worked += time.Since(start)
	}(time.Now())
	t := f.table
	if t.Live() {
		f.listen()
	}
	f.due.Store(false)
	if f.summary == nil {
		f.summary = newSummary(f.trace, t, f.view, f.over)
	}
	end := t.Size()
	if t.Live() && t.AppendOnly {
		end = min(end, f.summary.rows+stepRows)
	}
	rows, err := f.unread(ctx, end)
	if err != nil {
		return false, err
	}
	done = end == t.Size()
	bins, isBins := f.summary.reducer.(*reduce.EvenBins)
	if t.Live() && !isBins && rows.Len() <= mostCopiedRows {
		finish, err = f.summary.addLater(ctx, rows)
		return done, err
	}
	// Even bins move with the extremes, so a new extreme means counting again.
	err = f.summary.add(ctx, rows)
	if err != nil || !done || !isBins || f.trace.Over != nil || reflect.DeepEqual(bins.Seen(), f.over) {
		return done, err
	}
	f.over = bins.Seen()
	f.discard()
	f.summary = newSummary(f.trace, t, f.view, f.over)
	if rows, err = f.unread(ctx, end); err != nil {
		return false, err
	}
	return true, f.summary.add(ctx, rows)
}

// listen starts the listener if need be, and drops a summary whose rows have changed.
func (f *follower) listen() {
	if f.stop == nil {
		f.stop = table.Listen(table.Listener{
			Label:    ListenerLabel,
			OnUpdate: func(*exec.Context) error { f.note(); return nil },
			OnError:  func(*exec.Context, error) { f.changed() },
		}, f.table)
	}
	f.note()
	f.noting.Lock()
	defer f.noting.Unlock()
	if f.rewritten {
		f.rewritten = false
		f.discard()
	}
}

// unread returns the rows from the summary's end up to that position.
func (f *follower) unread(ctx *exec.Context, end int) (rowset.Sequence, error) {
	start := f.summary.rows
	if start > 0 && f.table.Order != nil { // listing all of an order takes as long as the table is
		keys, err := f.table.Between(ctx, start, end)
		return rowset.List(keys), err
	}
	rows, err := f.table.InOrder(ctx)
	if err != nil {
		return nil, err
	}
	return rowset.Stretch(rows, start, end), nil
}

func (f *follower) close() {
	if f.discard(); f.stop != nil {
		f.stop()
	}
}
