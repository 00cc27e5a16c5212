package queue

import (
	"context"
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"deephavengo/connect/wal"
	"deephavengo/engine/fault"
)

const (
	// Commits are written this soon, or with the next put. One that a crash loses only has its turn run again.
	commitDelay = 5 * time.Millisecond
	groupBytes  = 4 << 20
	// MaxPutBytes bounds what one durable put stores at a time, and so one event.
	MaxPutBytes = 256 << 20
)

// request is a put that waits for the disk. One without items waits for the commits made so far.
type request[K comparable, E any] struct {
	items []Item[K, E]
	steps []byte
	reply chan error
}

// journal makes a queue durable. One goroutine writes the log, and hands puts to the shards only when they are on disk.
type journal[K comparable, E, S any] struct {
	format[K, E, S]
	queue    *Queue[K, E, S]
	log      *wal.Log
	requests chan *request[K, E]
	pending  chan struct{} // steps has something
	stop     chan struct{}
	stopped  chan struct{}
	buffers  sync.Pool

	// mu is held over every change of events, states and dead letters, so steps has them in their true order.
	mu    sync.Mutex
	steps []byte

	// The writer's own.
	written []byte
	broken  error

	snapshots    sync.WaitGroup
	nextSnapshot atomic.Uint64 // a log position
}

// begin locks the journal for a change, and adds its steps.
func (j *journal[K, E, S]) begin(steps []byte) {
	j.mu.Lock()
	j.note(steps)
}

func (j *journal[K, E, S]) end() { j.mu.Unlock() }

func (j *journal[K, E, S]) note(steps []byte) {
	if j.steps = append(j.steps, steps...); len(steps) > 0 && len(j.pending) == 0 {
		j.pending <- struct{}{}
	}
}

func (j *journal[K, E, S]) noteSkip(letter *Failure[K, E]) {
	if j != nil && !j.InPlace {
		j.note(j.burial(nil, letter))
	}
}

func (j *journal[K, E, S]) noteClear(count int) {
	if j != nil && !j.InPlace {
		j.note(binary.AppendUvarint([]byte{stepClear}, uint64(count)))
	}
}

// put stores items in parts that fit a key's capacity. Each part is all or nothing.
func (j *journal[K, E, S]) put(ctx context.Context, items []Item[K, E]) error {
	r, _ := j.buffers.Get().(*request[K, E])
	if r == nil {
		r = new(request[K, E])
	}
	for len(items) > 0 {
		n := 0
		for r.steps = r.steps[:0]; n < min(len(items), j.KeyCapacity) && len(r.steps) < groupBytes; n++ {
			r.steps = j.format.put(r.steps, &items[n])
		}
		if len(r.steps) > MaxPutBytes {
			return fault.Input("a durable queue takes events of up to %d MB", MaxPutBytes>>20)
		}
		r.items, items = items[:n], items[n:]
		if err := j.admit(ctx, r.items); err != nil {
			return err
		}
		err := j.submit(r)
		j.queue.free.Add(int64(n))
		if err != nil {
			return err
		}
	}
	r.items = nil
	j.buffers.Put(r)
	return nil
}

// admit waits until none of the keys is full, and reserves the capacity for the items.
func (j *journal[K, E, S]) admit(ctx context.Context, items []Item[K, E]) error {
	q, n := j.queue, int64(len(items))
	admitted := func() bool {
		return !q.anyFull(items) && (q.reserve(n, n) > 0 || q.reclaim() && q.reserve(n, n) > 0)
	}
	if admitted() {
		return nil
	}
	return q.awaitRoom(ctx, admitted)
}

func (q *Queue[K, E, S]) anyFull(items []Item[K, E]) (full bool) {
	for i := range 1 << q.shardBits {
		s := &q.shards[i]
		if full || int(s.held.Load()) < q.options.KeyCapacity {
			continue
		}
		s.enter()
		for _, item := range items {
			full = full || s.isFull(q.hash(item.Key), item.Key)
		}
		s.leave()
	}
	return full
}

func (j *journal[K, E, S]) submit(r *request[K, E]) error {
	if r.reply == nil {
		r.reply = make(chan error, 1)
	}
	select {
	case j.requests <- r:
		return <-r.reply
	case <-j.stopped:
		return ErrClosed
	}
}

func (j *journal[K, E, S]) run() {
	defer close(j.stopped)
	var group []*request[K, E]
	var due <-chan time.Time
	for {
		pending := j.pending
		if due != nil {
			pending = nil
		}
		select {
		case <-j.stop:
			return
		case <-pending:
			due = time.After(commitDelay)
			continue
		case <-due:
			due = nil
		case r := <-j.requests:
			group = j.gather(append(group, r))
		}
		err := j.write(group)
		for _, r := range group {
			r.reply <- err
		}
		if group = cut(group, 0); err == nil && uint64(j.log.End()) >= j.nextSnapshot.Load() {
			j.snapshotSoon()
		}
	}
}

// gather adds the requests that came while the last group was being written.
func (j *journal[K, E, S]) gather(group []*request[K, E]) []*request[K, E] {
	for size := len(group[0].steps); size < groupBytes; {
		select {
		case r := <-j.requests:
			group, size = append(group, r), size+len(r.steps)
		default:
			return group
		}
	}
	return group
}

// write logs the commits so far and a group of puts as one record, and then publishes the puts.
func (j *journal[K, E, S]) write(group []*request[K, E]) error {
	j.mu.Lock()
	j.takeSteps()
	j.mu.Unlock()
	if err := j.flush(group); err != nil || len(group) == 0 {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	published := false
	for _, r := range group {
		j.queue.forceAll(r.items)
		published = published || len(r.items) > 0
	}
	if published {
		// Handlers may have put events for the same keys during the write, so the log must say where these came in.
		j.steps = append(j.steps, stepPublish)
	}
	return nil
}

// takeSteps needs mu. Steps that a full disk refused are still in written, and stay first.
func (j *journal[K, E, S]) takeSteps() {
	if len(j.written) == 0 {
		j.written, j.steps = j.steps, j.written
	} else {
		j.written, j.steps = append(j.written, j.steps...), j.steps[:0]
	}
}

func (j *journal[K, E, S]) flush(group []*request[K, E]) error {
	parts, size := [][]byte{{formatVersion}, j.written}, len(j.written)
	for _, r := range group {
		parts, size = append(parts, r.steps), size+len(r.steps)
	}
	if j.broken != nil || size == 0 {
		return j.broken
	}
	if _, err := j.log.Commit(context.Background(), parts...); err != nil {
		if !errors.Is(err, wal.ErrFull) {
			j.broken = err // the record may or may not be there, so no other can follow it
		}
		return err
	}
	if j.written = j.written[:0]; cap(j.written) > 4*groupBytes {
		j.written = nil
	}
	return nil
}

func (j *journal[K, E, S]) close() error {
	if j == nil {
		return nil
	}
	close(j.stop)
	<-j.stopped
	j.snapshots.Wait()
	image, at, err := j.capture()
	if err == nil {
		err = j.store(image, at)
	}
	return errors.Join(err, j.log.Close())
}
