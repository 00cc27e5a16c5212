package stream

import (
	"context"
	"math"
	"slices"
	"sort"
	"sync"
	"time"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Replayer shows the rows of historical tables as its clock passes their times. All its tables see one time in a cycle.
type Replayer struct {
	start, end int64
	speed      float64
	// stopped is done after Stop.
	stopped context.Context
	stop    context.CancelFunc

	mutex                sync.Mutex
	startedAt, stoppedAt time.Time
	// ticker is the parent of all replays, so that they advance in the same cycle, to the time shown.
	ticker  *table.Table
	shown   int64
	replays []*replay
}

// NewReplayer returns a replayer whose clock stands at start, and will run to end at speed times the real rate.
func NewReplayer(g *graph.Graph, start, end int64, speed float64) (*Replayer, error) {
	if end < start || end-start < 0 {
		return nil, fault.Input("a replay must end after it starts, and within 292 years")
	}
	if !(speed > 0) || math.IsInf(speed, 0) {
		return nil, fault.Input("the speed of a replay must be a positive number, not %v", speed)
	}
	r := &Replayer{start: start, end: end, speed: speed, shown: start}
	r.stopped, r.stop = context.WithCancel(context.Background())
	rows := rowset.Run(0, 1)
	r.ticker = table.Source(g, table.Shape{Rows: rows}, table.Describe("replay clock"), table.Operator{Update: func(*exec.Context) (table.Delta, error) {
		r.tick()
		return table.Delta{Reordered: rows}, nil
	}})
	return r, nil
}

// Release frees the replayer, whose tables go on for as long as they are held.
func (r *Replayer) Release() { r.ticker.Release() }

func (r *Replayer) tick() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var running bool
	r.shown, running = r.clock()
	next := int64(math.MaxInt64)
	for _, p := range r.replays {
		if due := p.countUpTo(r.shown); due < len(p.times) {
			next = min(next, p.times[due])
		}
	}
	if running && next <= r.end {
		r.ticker.Node().WakeIn(r.sleepFor(next - r.shown))
	}
}

// sleepFor is the real time in which the clock moves that far, or an hour if that is less.
func (r *Replayer) sleepFor(nanos int64) time.Duration {
	return max(ShortestSleep, time.Duration(min(float64(nanos)/r.speed, float64(time.Hour))))
}

// Start sets the clock going.
func (r *Replayer) Start() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !r.startedAt.IsZero() {
		return fault.Input("a replayer starts only once")
	}
	r.startedAt = time.Now()
	r.ticker.Node().Wake()
	return nil
}

// Stop stops the clock for good. The tables keep the rows that they have.
func (r *Replayer) Stop() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.stoppedAt.IsZero() {
		r.stoppedAt = time.Now()
	}
	r.stop()
}

// Wait blocks until the clock has reached its end or was stopped, and every table and listener has the rows up to then.
func (r *Replayer) Wait(ctx *exec.Context) error {
	r.mutex.Lock()
	idle := r.startedAt.IsZero() && r.stoppedAt.IsZero()
	r.mutex.Unlock()
	switch {
	case idle:
		return fault.Input("the replay has not started; call start first")
	case ctx.Locked || r.ticker.Node().Graph().Manual():
		return fault.Input("a replay cannot be awaited in a listener, under a lock or while the graph is stepped by hand")
	}
	for now := r.Clock(); now < r.end && r.stopped.Err() == nil; now = r.Clock() {
		sleep, cancel := context.WithTimeout(r.stopped, r.sleepFor(r.end-now))
		err := ctx.Wait(sleep.Done())
		cancel()
		if err != nil {
			return err
		}
	}
	r.ticker.Node().Wake()
	return r.ticker.Node().Graph().Flush(ctx)
}

// Clock returns the replay's time, in nanoseconds since the epoch.
func (r *Replayer) Clock() int64 {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	nanos, _ := r.clock()
	return nanos
}

func (r *Replayer) clock() (nanos int64, running bool) {
	if r.startedAt.IsZero() {
		return r.start, false
	}
	elapsed := time.Since(r.startedAt)
	if !r.stoppedAt.IsZero() {
		elapsed = max(0, r.stoppedAt.Sub(r.startedAt))
	}
	if passed := float64(elapsed) * r.speed; passed < float64(r.end-r.start) {
		return r.start + int64(passed), r.stoppedAt.IsZero()
	}
	return r.end, false
}

// Add returns the replay of t's rows now, by the times in a column, which must not fall.
func (r *Replayer) Add(ctx *exec.Context, t *table.Table, timeName string) (*table.Table, error) {
	at, err := timeColumn(t, timeName)
	if err != nil {
		return nil, err
	}
	history, err := t.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer history.Release()
	times := vec.Values[int64](history.Columns[at].(*column.Packed).Vector())
	for i, nanos := range times {
		if nanos == dtype.NullLong || i > 0 && nanos < times[i-1] {
			return nil, fault.Input("cannot replay by %s: row %d has a null time, or an earlier one than the row before; sort the table first", timeName, i)
		}
	}
	leave, err := table.Enter(ctx, r.ticker)
	if err != nil {
		return nil, err
	}
	defer leave()
	p, shape := &replay{times: times}, history.Share()
	shape.Rows = &p.rows
	p.showUpTo(r.shown)
	r.mutex.Lock()
	r.replays = append(r.replays, p)
	r.mutex.Unlock()
	r.ticker.Node().Wake()
	return table.Derive(shape, table.Describe("replay", timeName), table.Operator{
		Update: func(*exec.Context) (table.Delta, error) { return table.Delta{Added: p.showUpTo(r.shown)}, nil },
		Close: func() {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			r.replays = slices.DeleteFunc(r.replays, func(other *replay) bool { return other == p })
		},
	}, r.ticker, history), nil
}

type replay struct {
	times []int64
	rows  rowset.Live
}

func (p *replay) countUpTo(clock int64) int {
	return sort.Search(len(p.times), func(i int) bool { return p.times[i] > clock })
}

func (p *replay) showUpTo(clock int64) rowset.Keys {
	added := rowset.Run(int64(p.rows.Len()), p.countUpTo(clock)-p.rows.Len())
	p.rows.Insert(added)
	return added
}
