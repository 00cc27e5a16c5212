package kafkaqueue

import (
	"container/heap"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/queue"
)

// entry is a key of one partition.
type entry struct {
	partition *partition
	key       string
	state     string
	// next is the offset after the key's last handled event, and waiting has those of its events in the queue.
	next    int64
	waiting []int64
	// inKafka says that the topic of states has a record for the key, and abandoned that a turn was not run.
	inKafka, dirty, abandoned bool
}

// ledger is what a partition has done, and which of that is still to be committed. Keys finish out of order, so the
// progress is the first offset that is not yet handled, and each key notes how far past that it has come.
type ledger struct {
	changed chan struct{}

	mu      sync.Mutex
	entries map[string]*entry
	busy    map[*entry]struct{} // those with waiting events
	dirty   []*entry
	emptied emptied
	emitted []*kgo.Record
	// next is the offset after the last record that was read, and committed the progress of the last take.
	next, committed int64
}

func newLedger() ledger {
	return ledger{changed: make(chan struct{}, 1), entries: map[string]*entry{}, busy: map[*entry]struct{}{}}
}

// load replays a record of the topic of states.
func (l *ledger) load(p *partition, s stored) {
	if s.deleted {
		delete(l.entries, s.key)
		return
	}
	e := &entry{partition: p, key: s.key, state: s.state, next: s.offset, inKafka: true}
	if l.entries[s.key] = e; e.state == "" {
		heap.Push(&l.emptied, emptying{e, e.next})
	}
}

// admit adds to items the records that are yet to be handled.
func (l *ledger) admit(p *partition, items []queue.Item[*entry, Event], records []*kgo.Record) []queue.Item[*entry, Event] {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range records {
		if l.next = r.Offset + 1; r.Attrs.IsControl() {
			continue
		}
		e := l.entries[string(r.Key)]
		if e == nil {
			e = &entry{partition: p, key: string(r.Key)}
			l.entries[e.key] = e
		}
		if r.Offset < e.next {
			continue
		}
		if e.waiting = append(e.waiting, r.Offset); len(e.waiting) == 1 {
			l.busy[e] = struct{}{}
		}
		items = append(items, queue.Item[*entry, Event]{Key: e, Event: Event{Value: r.Value, Offset: r.Offset}})
	}
	l.signal()
	return items
}

// abandon leaves a key's waiting events to the partition's next owner.
func (l *ledger) abandon(e *entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e.abandoned = true
}

// finish notes that a key's first n waiting events are handled, and their effects.
func (l *ledger) finish(e *entry, n int, state newState, emitted ...*kgo.Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.abandoned {
		return
	}
	if e.next, e.waiting = e.waiting[n-1]+1, e.waiting[n:]; len(e.waiting) == 0 {
		e.waiting = nil
		delete(l.busy, e)
	}
	if state.set {
		e.state = state.value
	}
	if !e.dirty {
		e.dirty, l.dirty = true, append(l.dirty, e)
	}
	l.emitted = append(l.emitted, emitted...)
	l.signal()
}

func (l *ledger) signal() {
	if len(l.changed) == 0 {
		l.changed <- struct{}{}
	}
}

// take returns what the next transaction must hold, if it must hold anything.
func (l *ledger) take() (changes []stored, emitted []*kgo.Record, progress int64, changed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	progress = l.next
	for e := range l.busy {
		progress = min(progress, e.waiting[0])
	}
	for _, e := range l.dirty {
		if e.dirty = false; e.state == "" {
			heap.Push(&l.emptied, emptying{e, e.next})
		}
		if e.state != "" || e.next > progress {
			e.inKafka, changes = true, append(changes, stored{key: e.key, state: e.state, offset: e.next})
		}
	}
	for len(l.emptied) > 0 && l.emptied[0].next <= progress {
		old := heap.Pop(&l.emptied).(emptying)
		e := old.entry
		if e.next != old.next || l.entries[e.key] != e {
			continue // it has changed since
		}
		if e.inKafka {
			e.inKafka, changes = false, append(changes, stored{key: e.key, deleted: true})
		}
		if e.waiting == nil {
			delete(l.entries, e.key)
		}
	}
	changed = len(changes)+len(l.emitted) > 0 || progress != l.committed
	emitted, l.emitted, l.dirty, l.committed = l.emitted, nil, nil, progress
	return changes, emitted, progress, changed
}

// emptying is a key that had no state as of an offset. It can be forgotten when the progress has come that far.
type emptying struct {
	entry *entry
	next  int64
}

type emptied []emptying

func (h emptied) Len() int           { return len(h) }
func (h emptied) Less(i, j int) bool { return h[i].next < h[j].next }
func (h emptied) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *emptied) Push(value any)    { *h = append(*h, value.(emptying)) }

func (h *emptied) Pop() any {
	n := len(*h) - 1
	last := (*h)[n]
	(*h)[n], *h = emptying{}, (*h)[:n]
	return last
}
