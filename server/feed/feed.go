// Package feed follows live tables for their subscribers. The graph only notes what changed; each subscriber's own
// goroutine reads the values between cycles, when it is ready for them, so a slow one gets fewer, larger updates.
package feed

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"deephavengo/engine/exec"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// ErrLimit marks a subscription that was refused or ended for what it would hold.
var ErrLimit = errors.New("a limit was reached")

// Hub has one feed for each live table that has subscribers.
type Hub struct {
	mostSubscribers, backlogBytes int

	lock        sync.Mutex
	feeds       map[*table.Table]*feed
	subscribers int
	windows     atomic.Int64
}

// NewHub returns a hub that takes that many subscribers, and lets one of a blink table fall that many bytes behind.
func NewHub(subscribers, backlogBytes int) *Hub {
	return &Hub{mostSubscribers: subscribers, backlogBytes: backlogBytes, feeds: map[*table.Table]*feed{}}
}

// feed is the one listener of a table. Whoever takes both locks takes the graph's first.
type feed struct {
	hub   *Hub
	table *table.Table
	stop  func()
	// members is guarded by the hub's lock.
	members int

	sync.Mutex
	// cycle is the last one that was taken in.
	cycle uint64
	err   error
	// signals wake the subscribers.
	signals map[*member]struct{}
	// ranks serves windows. trail, for whole tables with an order, has the positions from before the running cycle.
	ranks, trail *table.Ranks
	cursors      map[*cursor]struct{}
	windows      int
	watched      *watched
	backlogs     map[*backlog]struct{}
	// dictionaries has, by column, the one that blink rows last had. It is for comparing only.
	dictionaries map[int]*vec.Dictionary
}

// member is a subscriber's hold on a feed.
type member struct {
	*feed
	// changed has a value when there may be something to send.
	changed chan struct{}
}

// Changed yields when there may be an update to take.
func (m *member) Changed() <-chan struct{} { return m.changed }

func (m *member) signal() {
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

// join adds a member to the feed of a live table. Call leave when done.
func (h *Hub) join(ctx *exec.Context, t *table.Table) (*member, error) {
	leave, err := table.Enter(ctx, t)
	if err != nil {
		return nil, err
	}
	defer leave()
	h.lock.Lock()
	defer h.lock.Unlock()
	if h.subscribers == h.mostSubscribers {
		return nil, fmt.Errorf("%w: the server has its %d subscriptions", ErrLimit, h.subscribers)
	}
	f := h.feeds[t]
	if f == nil {
		f = &feed{
			hub: h, table: t, cycle: t.Node().Graph().Cycles(),
			signals: map[*member]struct{}{}, cursors: map[*cursor]struct{}{}, backlogs: map[*backlog]struct{}{},
			dictionaries: map[int]*vec.Dictionary{},
		}
		f.stop = table.Listen(table.Listener{Label: "subscribers", OnUpdate: f.onUpdate, OnError: f.onError, Close: f.close}, t)
		h.feeds[t] = f
	}
	f.members, h.subscribers = f.members+1, h.subscribers+1
	m := &member{f, make(chan struct{}, 1)}
	f.Lock()
	defer f.Unlock()
	f.signals[m] = struct{}{}
	return m, nil
}

// leave calls forget with the feed locked.
func (m *member) leave(forget func()) {
	m.Lock()
	delete(m.signals, m)
	forget()
	m.Unlock()
	h := m.hub
	h.lock.Lock()
	defer h.lock.Unlock()
	if m.members, h.subscribers = m.members-1, h.subscribers-1; m.members == 0 {
		delete(h.feeds, m.table)
		m.stop()
	}
}

// between calls read while the table stands still, and the feed knows all of its changes.
func (f *feed) between(ctx *exec.Context, read func() error) error {
	leave, err := f.table.Observe(ctx)
	if err != nil {
		return err
	}
	defer leave()
	f.Lock()
	defer f.Unlock()
	// Readers may run beside listeners, and so before ours. This call must not be cut short with the reader's.
	if f.catchUp(nil); f.err != nil {
		return f.err
	}
	return read()
}

func (f *feed) onUpdate(ctx *exec.Context) error {
	f.Lock()
	defer f.Unlock()
	f.catchUp(ctx)
	return f.err
}

func (f *feed) catchUp(ctx *exec.Context) {
	cycle, d := f.table.Node().Graph().Cycles(), f.table.Delta()
	if cycle == f.cycle || d.Size() == 0 || f.err != nil {
		return
	}
	if f.cycle = cycle; ctx == nil {
		ctx = exec.New(nil)
		ctx.Locked = true
	}
	if f.ranks != nil {
		f.err = f.ranks.Update()
	}
	if f.err == nil && len(f.cursors) > 0 {
		f.err = f.noteEdit(d)
	}
	if f.err == nil && len(f.backlogs) > 0 {
		f.err = f.noteBlink(ctx)
	}
	if f.watched != nil {
		f.watched.note(d, cycle)
	}
	f.signalAll()
}

func (f *feed) signalAll() {
	for m := range f.signals {
		m.signal()
	}
}

func (f *feed) onError(_ *exec.Context, err error) {
	f.Lock()
	defer f.Unlock()
	f.err = err
	f.signalAll()
}

func (f *feed) close() {
	f.Lock()
	defer f.Unlock()
	closeRanks(&f.ranks)
	closeRanks(&f.trail)
}

func closeRanks(ranks **table.Ranks) {
	if *ranks != nil {
		(*ranks).Close()
		*ranks = nil
	}
}
