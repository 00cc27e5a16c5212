package db

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
	"deephavengo/routing/store"
)

const (
	// mostQueuedBytes may wait for the graph before the feed stops reading.
	mostQueuedBytes = 32 << 20
	// idleTime is how long a location without new rows keeps its stream.
	idleTime = time.Minute
)

// feed follows a table's locations, and queues their new rows for the graph.
type feed struct {
	holder store.Holder
	life   context.Context
	stop   context.CancelFunc
	opened time.Time

	mutex     sync.Mutex
	changed   waits.Signal
	node      *graph.Node
	locations map[store.Location]*followed
	queue     []arrival
	bytes     int
	failure   error
	// compacts says that what counts of a dropped location comes again in another.
	compacts bool
}

// followed has how many of a location's rows were taken, and how many there are known to be.
type followed struct {
	taken, known     int64
	reading, dropped bool
}

type arrival struct {
	block.Block
	partition string
}

// openFeed returns the locations as they are now, in order. The feed has the rows after those, once it is started.
func openFeed(ctx *exec.Context, holder store.Holder, key tableKey) (_ *feed, initial []store.Status, err error) {
	f := &feed{holder: holder, opened: time.Now()}
	f.life, f.stop = context.WithCancel(context.Background())
	listed := make(chan struct{})
	settle := sync.OnceFunc(func() { close(listed) })
	var first []store.Status
	go f.guard(func() error {
		return holder.Watch(f.life, key.namespace, key.name, func(statuses []store.Status) error {
			if f.note(statuses) {
				first = statuses
				settle()
			}
			return nil
		})
	}, settle)
	if err = ctx.Wait(listed); err == nil {
		_, err = f.drain()
	}
	if err != nil {
		f.stop()
		return nil, nil, err
	}
	return f, store.InOrder(first), nil
}

// guard fails the table if work does.
func (f *feed) guard(work func() error, afterwards func()) {
	err := func() (err error) {
		defer fault.Recover(&err)
		return work()
	}()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if err != nil && f.life.Err() == nil {
		f.failure = cmp.Or(f.failure, err)
		f.wake()
	}
	afterwards()
}

func (f *feed) wake() {
	if f.changed.Fire(); f.node != nil {
		f.node.Wake()
	}
}

func (f *feed) note(statuses []store.Status) (isFirst bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if isFirst = f.locations == nil; isFirst {
		f.locations = map[store.Location]*followed{}
	}
	for _, status := range statuses {
		l := cmp.Or(f.locations[status.Location], new(followed))
		f.locations[status.Location], l.known = l, max(l.known, status.Whole(), status.Final.Rows)
		if l.dropped = status.State == store.Dropped; l.dropped && (isFirst || l.taken == 0 && status.Final.At.Before(f.opened)) {
			l.taken = l.known
		} else if isFirst {
			l.taken = status.Whole()
		}
		f.pursue(status.Location, l)
	}
	return isFirst
}

func (f *feed) start(node *graph.Node, compacts bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.node, f.compacts = node, compacts
	for location, l := range f.locations {
		f.pursue(location, l)
	}
	if f.failure != nil {
		f.wake()
	}
}

// pursue starts to read a location that has new rows. The caller holds the mutex.
func (f *feed) pursue(location store.Location, l *followed) {
	if l.reading || l.known <= l.taken || f.node == nil || f.failure != nil || f.life.Err() != nil {
		return
	}
	l.reading = true
	wanted := store.Range{Location: location, From: l.taken, To: store.Follow}
	go f.guard(func() error {
		ctx, rest := context.WithCancel(f.life)
		defer rest()
		idle := time.AfterFunc(idleTime, rest)
		defer idle.Stop()
		var gathered block.Gatherer
		err := f.holder.Read(ctx, wanted, func(b block.Block) error {
			idle.Reset(idleTime)
			blocks, err := gathered.Add(b)
			if blocks == nil {
				return err
			}
			return f.push(ctx, l, location.Partition, blocks)
		})
		if ctx.Err() != nil {
			return nil
		}
		f.mutex.Lock()
		defer f.mutex.Unlock()
		l.known = l.taken // the location has ended
		if f.compacts && errors.Is(err, store.ErrGone) {
			return nil
		}
		return err
	}, func() {
		l.reading = false
		f.changed.Fire()
		f.pursue(location, l)
	})
}

// push queues the blocks of one append, so that one cycle has them all.
func (f *feed) push(ctx context.Context, l *followed, partition string, blocks []block.Block) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for f.bytes >= mostQueuedBytes {
		changed := f.changed.Next()
		f.mutex.Unlock()
		err := exec.From(ctx).Wait(changed)
		if f.mutex.Lock(); err != nil {
			return err
		}
	}
	for _, b := range blocks {
		f.queue, f.bytes, l.taken = append(f.queue, arrival{b, partition}), f.bytes+len(b), b.End()
	}
	f.wake()
	return nil
}

// drain hands over the queue. A failure comes after the rows before it.
func (f *feed) drain() ([]arrival, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	queue := f.queue
	f.queue, f.bytes = nil, 0
	if f.changed.Fire(); len(queue) == 0 {
		return nil, f.failure
	}
	if f.failure != nil {
		f.wake()
	}
	return queue, nil
}

// caughtUp reports whether all known rows are queued, and so also what a compaction kept of those that it dropped.
func (f *feed) caughtUp() bool {
	for _, l := range f.locations {
		if l.taken < l.known {
			return false
		}
	}
	return true
}

// await returns when some rows of a location are queued, or when that would need a cycle that cannot come.
func (f *feed) await(ctx *exec.Context, location store.Location, rows int64, limit time.Duration) error {
	late := false
	timer := time.AfterFunc(limit, func() {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		late = true
		f.changed.Fire()
	})
	defer timer.Stop()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for {
		switch l := f.locations[location]; {
		case f.failure != nil || rows <= 0 || l != nil && (l.taken >= rows || f.compacts && l.dropped && f.caughtUp()) || f.life.Err() != nil:
			return f.failure
		case f.bytes >= mostQueuedBytes && (ctx.Locked || f.node.Graph().Manual()):
			return nil
		case late:
			return fault.Input("the rows are stored, but have not come back from the server within %v", limit)
		}
		changed := f.changed.Next()
		f.mutex.Unlock()
		err := ctx.Wait(changed)
		if f.mutex.Lock(); err != nil {
			return err
		}
	}
}
