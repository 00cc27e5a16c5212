package link

import (
	"context"
	"slices"
	"sync"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
	"deephavengo/routing/config"
	"deephavengo/routing/store"
)

// windowBytes bounds the rows that wait for an acknowledgement, and also those kept for a server that lags.
const windowBytes = 32 << 20

var (
	// ErrBehind asks the caller to open another writer, and to replay its source from there.
	ErrBehind       = fault.Input("no server that accepts the rows has those before them")
	errWriterClosed = fault.Input("the writer is closed")
)

// WriterOptions has a zero value for a source that can be replayed.
type WriterOptions struct {
	// ViaAggregator sends the rows to the log aggregator that takes them, if there is one.
	ViaAggregator bool
	// Fresh promises that no writer had this location before, so that there is nothing to resume.
	Fresh bool
	// Patience, if set, fails the writer when no row was acknowledged for that long, or at once if a server in this
	// process refuses them. Otherwise it tries for ever.
	Patience time.Duration
}

// Writer sends one location's rows to every server that accepts it. A row is acknowledged when it is on the disk of
// each of them that is up and has the rows before it, and of one at least. One goroutine appends at a time.
type Writer struct {
	network *Network
	options WriterOptions
	end     context.CancelFunc

	// gathered belongs to the goroutine that appends.
	gathered block.Gatherer

	mutex    sync.Mutex
	changed  waits.Signal
	location store.Location
	targets  map[string]*target
	failure  error
	// Rows count from the writer's first ever, and base is the first of the location's generation.
	base, next, acknowledged int64
	// window has the blocks that some target lacks, and waiting a mark for each append that is not acknowledged. An
	// append stays in the window until then, since a merge leaves an unfinished one to the next generation.
	window                  []block.Block
	waiting                 []mark
	keptBytes, waitingBytes int
	// resume is the furthest place in the source that a server knows of.
	resume       mark
	source       []byte
	progressedAt time.Time
}

// mark is the end of an append.
type mark struct {
	rows   int64
	bytes  int
	source []byte
}

// OpenWriter waits until a server that accepts the location has said how far it is. It resumes after the furthest copy
// at any server, since one that is new to the location would take whatever is left of the source for its first rows.
func (n *Network) OpenWriter(ctx context.Context, l store.Location, options WriterOptions) (*Writer, error) {
	if err := l.Check(); err != nil {
		return nil, err
	}
	w := &Writer{network: n, options: options, location: l, targets: map[string]*target{}, progressedAt: time.Now()}
	var life context.Context
	life, w.end = context.WithCancel(n.life)
	go w.supervise(life)
	if options.Fresh {
		return w, nil
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err := w.await(waiter(ctx), w.heardEnough); err != nil {
		w.end()
		return nil, err
	}
	unheard := slices.DeleteFunc(slices.Clone(n.Source.Current().ImportServers), func(s *config.ImportServer) bool {
		return w.targets[s.Name] != nil && w.targets[s.Name].known
	})
	w.mutex.Unlock()
	elsewhere := n.Furthest(ctx, unheard, l, surveyTime)
	if w.mutex.Lock(); ctx.Err() != nil {
		w.end()
		return nil, ctx.Err()
	}
	if elsewhere.SourceRows > w.resume.rows {
		w.resume = mark{rows: elsewhere.SourceRows, source: elsewhere.Source}
	}
	w.next, w.acknowledged, w.source = w.resume.rows, w.resume.rows, w.resume.source
	return w, nil
}

type wait func(<-chan struct{}) error

func waiter(ctx context.Context) wait {
	return func(done <-chan struct{}) error {
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// await releases the mutex until done is true.
func (w *Writer) await(wait wait, done func() bool) error {
	for !done() {
		if w.failure != nil {
			return w.failure
		}
		changed := w.changed.Next()
		w.mutex.Unlock()
		err := wait(changed)
		if w.mutex.Lock(); err != nil {
			return err
		}
	}
	return nil
}

// Resume is the place in the source to go on from, or nil for its start. Call it before Append.
func (w *Writer) Resume() []byte {
	_, source := w.Acknowledged()
	return source
}

// Acknowledged returns how many rows are on disk, and the last place in the source up to which all are.
func (w *Writer) Acknowledged() (rows int64, source []byte) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.acknowledged, w.source
}

// Append takes over a block, and gives its rows the next positions. source is where the source stands after them, or
// nil. An unfinished block waits for the rest of its append. It blocks only while too many rows are not acknowledged.
func (w *Writer) Append(ctx context.Context, b block.Block, source []byte) error {
	return w.add(waiter(ctx), b, source)
}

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

// Flush waits until all rows are acknowledged.
func (w *Writer) Flush(ctx context.Context) error { return w.flush(waiter(ctx)) }

// Queue is Append for a table's rows, without a source. After an error none of them are stored.
func (w *Writer) Queue(ctx *exec.Context, t *table.Table) error {
	defer func() { w.gathered = block.Gatherer{} }()
	return block.EncodeWhole(ctx, t, func(b block.Block) error { return w.add(ctx.Wait, b, nil) })
}

// Await is Flush. It also returns the location that is written now, and how many of its rows are acknowledged.
func (w *Writer) Await(ctx *exec.Context) (store.Location, int64, error) {
	err := w.flush(ctx.Wait)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.location, w.acknowledged - w.base, err
}

// Err says why the writer has given up, or is nil.
func (w *Writer) Err() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.failure
}

func (w *Writer) flush(wait wait) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	end := w.next
	return w.await(wait, func() bool { return w.acknowledged >= end })
}

func (w *Writer) add(wait wait, b block.Block, source []byte) error {
	blocks, err := w.gathered.Add(b)
	if blocks == nil {
		return err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err := w.await(wait, func() bool { return w.waitingBytes < windowBytes && w.failure == nil }); err != nil || b.Rows() == 0 {
		return err
	}
	if len(w.waiting) == 0 {
		w.progressedAt = time.Now()
	}
	bytes := 0
	for _, b := range blocks {
		if b = b.Stamp(w.next-w.base, nil); !b.Unfinished() {
			b = b.Stamp(b.First(), source)
		}
		w.next, bytes = w.next+int64(b.Rows()), bytes+len(b)
		w.keep(b)
	}
	w.waiting, w.waitingBytes = append(w.waiting, mark{w.next, bytes, slices.Clone(source)}), w.waitingBytes+bytes
	w.settle()
	return w.failure
}

// keep puts in the window what a block has of the location's generation.
func (w *Writer) keep(b block.Block) {
	if b.End() <= 0 {
		return
	}
	if b, err := b.Between(0, store.Follow); err != nil {
		w.failure = err
	} else {
		w.window, w.keptBytes = append(w.window, b), w.keptBytes+len(b)
	}
}

// nextGeneration goes on after a location that was closed: what it has is acknowledged, and the rest starts another.
func (w *Writer) nextGeneration(final store.Progress) {
	w.learn(final)
	w.base += final.Rows
	w.location.Generation++
	window := w.window
	w.window, w.keptBytes = nil, 0
	for _, b := range window {
		w.keep(b.Project(nil).Stamp(b.First()-final.Rows, b.Source())) // a copy, since a call may be sending it
	}
	for _, t := range w.targets {
		*t = target{}
	}
}

func (w *Writer) learn(p store.Progress) {
	if rows := w.base + p.SourceRows; p.Source != nil && rows > w.resume.rows {
		w.resume = mark{rows: rows, source: p.Source}
	}
}

// windowStart is the first row of the generation that the writer can still send.
func (w *Writer) windowStart() int64 {
	if len(w.window) > 0 {
		return w.window[0].First()
	}
	return w.next - w.base
}

// settle acknowledges what the targets have, forgets what none needs, and wakes all who wait.
func (w *Writer) settle() {
	inStep, all := int64(store.Follow), int64(store.Follow)
	for _, t := range w.targets {
		if all = min(all, t.rows); t.known && t.problem == nil && !t.slow && t.rows >= w.windowStart() {
			inStep = min(inStep, t.rows)
		}
	}
	if inStep == store.Follow {
		inStep = 0
	}
	for len(w.waiting) > 0 && w.waiting[0].rows <= w.base+inStep {
		m := w.waiting[0]
		w.waiting, w.waitingBytes, w.acknowledged, w.progressedAt = w.waiting[1:], w.waitingBytes-m.bytes, m.rows, time.Now()
		if m.source != nil {
			w.source = m.source
		}
	}
	for len(w.window) > 0 {
		b := w.window[0]
		if w.base+b.End() > w.acknowledged || b.End() > all && w.keptBytes-w.waitingBytes <= windowBytes {
			break
		}
		w.window[0] = nil
		w.window, w.keptBytes = w.window[1:], w.keptBytes-len(b)
	}
	w.changed.Fire()
}

// Close stops at once. Rows that are not acknowledged may or may not be stored.
func (w *Writer) Close() { w.end() }
