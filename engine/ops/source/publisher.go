package source

import (
	"slices"
	"sync/atomic"
	"time"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// flushEvery is how often a publisher with an OnFlush function asks it for rows.
const flushEvery = 100 * time.Millisecond

// Publisher feeds a blink table. It does not hold the table, so rows added after the table's end go nowhere.
type Publisher struct {
	// Table is for the publisher's maker to release.
	Table *table.Table

	definition
	blinker
	queue   queue
	columns []*blinkColumn
	next    int64

	delivered atomic.Int64
	// delivering is closed by the next delivery, if someone waits for that.
	delivering atomic.Pointer[chan struct{}]

	failure    atomic.Pointer[error]
	ended      atomic.Bool
	onFlush    atomic.Pointer[func(*exec.Context) error]
	onShutdown atomic.Pointer[func()]
}

// NewPublisher returns a publisher and its empty table.
func NewPublisher(g *graph.Graph, name string, names []string, types []*dtype.Type) (*Publisher, error) {
	if err := checkDefinition(names, len(types)); err != nil {
		return nil, err
	}
	p := &Publisher{definition: definition{slices.Clone(names), slices.Clone(types)}}
	shape := table.Shape{Rows: &p.rows, Names: p.names, Traits: table.Traits{Blink: true}}
	for _, t := range types {
		c := newBlinkColumn(t)
		p.columns, shape.Columns = append(p.columns, c), append(shape.Columns, c)
	}
	op := table.Operator{Update: p.update, Commit: p.commit, Close: p.end, Alone: true}
	p.Table = table.Source(g, shape, table.Describe("table_publisher", name), op)
	p.attach(p.Table.Node())
	p.queue.node = p.node
	return p, nil
}

// Add queues t's rows, as they are now, for the next cycle.
func (p *Publisher) Add(ctx *exec.Context, t *table.Table) error {
	b, err := p.take(ctx, t, false)
	if err != nil {
		return err
	}
	return p.queue.push(ctx, b)
}

// Delivered returns how many rows have reached the table, and a channel that is closed when more may have. It is for
// one goroutine, that paces itself.
func (p *Publisher) Delivered() (rows int64, more <-chan struct{}) {
	signal := make(chan struct{})
	p.delivering.Store(&signal)
	return p.delivered.Load(), signal
}

// Fail fails the table, after it has shown the rows added before.
func (p *Publisher) Fail(cause error) {
	p.failure.CompareAndSwap(nil, &cause)
	p.node.Wake()
}

// Alive reports whether added rows still reach a table.
func (p *Publisher) Alive() bool { return !p.ended.Load() && p.failure.Load() == nil }

// OnFlush sets a function that runs before each delivery, and ten times a second. It may call Add with its context.
func (p *Publisher) OnFlush(flush func(ctx *exec.Context) error) {
	p.onFlush.Store(&flush)
	p.node.Wake()
}

// OnShutdown sets a function that runs once, with the graph locked, when the table fails or is freed.
func (p *Publisher) OnShutdown(shutdown func()) { p.onShutdown.Store(&shutdown) }

func (p *Publisher) update(ctx *exec.Context) (d table.Delta, err error) {
	defer func() {
		if err != nil {
			p.end()
		}
	}()
	failure := p.failure.Load()
	if hold := p.holdFor(); hold > 0 && failure == nil {
		p.node.WakeIn(hold)
		return d, nil
	}
	var poll time.Duration
	if flush := p.onFlush.Load(); flush != nil && failure == nil {
		p.queue.draining.Store(true)
		poll, err = flushEvery, (*flush)(ctx)
	}
	batches := p.queue.drain()
	defer releaseBatches(batches)
	if err != nil {
		return d, err
	}
	if failure != nil {
		if len(batches) == 0 {
			return d, *failure
		}
		p.node.Wake()
	}
	added, err := p.deliver(ctx, batches)
	if err != nil {
		return d, err
	}
	d, expiry := p.show(added)
	if delay := soonest(expiry, poll); delay > 0 {
		p.node.WakeIn(delay)
	}
	return d, nil
}

func (p *Publisher) deliver(ctx *exec.Context, batches []batch) (rowset.Keys, error) {
	n := 0
	for _, b := range batches {
		n += b.rows.Len()
	}
	added := rowset.Run(p.next, n)
	for i := 0; i < len(p.columns) && n > 0; i++ {
		values, err := concatenate(ctx, batches, i, n)
		if err != nil {
			return added, err
		}
		p.columns[i].deliver(values, p.next)
	}
	p.next += int64(n)
	return added, nil
}

// concatenate returns one column of the batches, which have n rows in all. A single batch is not copied.
func concatenate(ctx *exec.Context, batches []batch, position, n int) (*column.Packed, error) {
	first := batches[0].columns[position].(*column.Packed)
	if len(batches) == 1 {
		return mem.Retained(first), nil
	}
	builder, err := column.NewBuilder(ctx, first.Type(), n)
	if err != nil {
		return nil, err
	}
	defer builder.Discard()
	start := 0
	for _, b := range batches {
		err := scan.Serial(ctx, b.rows, func(s *vec.Scratch, c scan.Chunk) error {
			builder.Write(s, 0, start+c.Start, b.columns[position].Read(s, c.Keys, column.Current))
			return nil
		})
		if err != nil {
			return nil, err
		}
		start += b.rows.Len()
	}
	return builder.Finish(ctx)
}

func (p *Publisher) commit() {
	p.delivered.Store(p.next)
	if signal := p.delivering.Swap(nil); signal != nil {
		close(*signal)
	}
	for _, c := range p.columns {
		c.previous.drop()
		if p.shown.Empty() {
			c.current.drop()
		}
	}
}

func (p *Publisher) end() {
	p.queue.close()
	if shutdown := p.onShutdown.Load(); !p.ended.Swap(true) && shutdown != nil {
		(*shutdown)()
	}
}

// blinkColumn reads the rows of the last two deliveries where their writer left them.
type blinkColumn struct {
	mem.Ref
	typ               *dtype.Type
	current, previous delivery
}

type delivery struct {
	values *column.Packed
	first  int64
}

func (d *delivery) drop() {
	if d.values != nil {
		d.values.Release()
		d.values = nil
	}
}

func newBlinkColumn(t *dtype.Type) *blinkColumn {
	c := &blinkColumn{typ: t}
	c.OnFree(func() {
		c.current.drop()
		c.previous.drop()
	})
	return c
}

func (c *blinkColumn) deliver(values *column.Packed, first int64) {
	c.previous, c.current = c.current, delivery{values, first}
}

func (c *blinkColumn) Type() *dtype.Type { return c.typ }

func (c *blinkColumn) Read(s *vec.Scratch, keys rowset.Keys, when column.When) vec.Vector {
	from := c.current
	if when == column.Previous && c.previous.values != nil {
		from = c.previous
	}
	if from.values == nil || keys.Empty() {
		return s.Nulls(c.typ, keys.Len())
	}
	if first, isRun := keys.AsRun(); isRun {
		return from.values.Vector().Slice(int(first-from.first), int(first-from.first)+keys.Len())
	}
	return vec.GatherFrom(s, from.values.Vector(), keys.Values(s), from.first)
}
