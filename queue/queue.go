// Package queue holds virtual queues: events are ordered per key and handled in parallel across keys.
//
// Keys are hashed to shards. A producer appends to a shard's inbox; workers move the inbox into one segment per key
// and claim segments in turn. A shard belongs to no worker and is unlocked while a handler runs, so a slow key holds up
// only itself. The invariant: a segment has at most one claim, and its events leave it only when their turn commits.
//
// Locks are taken in this order: Queue.turns, journal.mu, shard.mu, inbox.mu.
package queue

import (
	"errors"
	"hash/maphash"
	"math/bits"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"deephavengo/engine/fault"
)

// Errors that callers can match.
var (
	ErrClosed = fault.Input("the queue is closed")
	ErrHeld   = fault.Input("events are held back")
	// ErrYield is for a handler to return: what it has kept commits, and the rest waits for the key's next turn.
	ErrYield = errors.New("the handler gave up its turn")
)

// Item is an event with its key.
type Item[K comparable, E any] struct {
	Key   K
	Event E
}

// A NaN finds no segment, so its events would have no order, and a log with them could not be replayed.
var errUnequal = fault.Input("a key must equal itself, which NaN does not")

func isUnequal[K comparable](key K) bool { return key != key } //nolint:gocritic // true of NaN

// cacheLine keeps fields that different cores write apart.
type cacheLine [64]byte

// Queue has keys K, events E and a state S for each key and stage. A key whose state is the zero value and which has no
// events takes no memory. All methods are safe for concurrent use.
type Queue[K comparable, E, S any] struct {
	options   Options[K, E, S]
	seed      maphash.Seed
	salt      uint64           // not zero if keys are integers, which hash faster inline
	shards    []shard[K, E, S] // stage by stage
	shardBits int              // log2 of the shards of one stage
	grant     int              // the capacity that a shard takes or returns at a time
	// clearsArrivals says that keys or events hold pointers, which an emptied inbox must not keep alive.
	clearsArrivals bool
	// mayBeUnequal is false if the type of the keys rules out NaN.
	mayBeUnequal bool
	breakers     []breaker[K]
	journal      *journal[K, E, S] // nil in memory
	batches      [maxStages]int
	closed       atomic.Bool
	closing      chan struct{}
	ranked       atomic.Int64 // the keys whose priority is not Normal

	_    cacheLine
	free atomic.Int64 // capacity that no shard holds; negative after handlers have emitted into a full queue
	_    cacheLine
	pool pool
	_    cacheLine

	progress signal
	blocked  atomic.Int64
	turns    sync.RWMutex // with InPlace, shared by running turns

	mu       sync.Mutex
	handlers []Handler[K, E, S]
	working  sync.WaitGroup
	dead     []Failure[K, E]
	finish   func() error
}

// Open makes a queue. With a Path, it first recovers what the directory holds.
func Open[K comparable, E, S any](options Options[K, E, S]) (*Queue[K, E, S], error) {
	if err := options.complete(); err != nil {
		return nil, err
	}
	// Eight shards a core make it rare for two workers to meet. All must fit the bits of pool.ready.
	wanted := min(8*runtime.GOMAXPROCS(0), maxShards/options.Stages)
	q := &Queue[K, E, S]{
		options:   options,
		seed:      maphash.MakeSeed(),
		shardBits: bits.Len(uint(wanted)) - 1,
		breakers:  make([]breaker[K], options.Stages),
		closing:   make(chan struct{}),
	}
	kind := reflect.TypeFor[K]().Kind()
	if kind >= reflect.Int && kind <= reflect.Uintptr {
		q.salt = maphash.String(q.seed, "") | 1
	}
	q.mayBeUnequal = q.salt == 0 && kind != reflect.String && kind != reflect.Pointer
	q.pool.bell = make(chan struct{}, 1)
	q.clearsArrivals = holdsPointers[Item[K, E]]()
	q.shards = make([]shard[K, E, S], options.Stages<<q.shardBits)
	q.grant = max(1, min(1024, options.KeyCapacity/(4*len(q.shards))))
	q.free.Store(int64(options.Capacity))
	for i := range q.shards {
		s := &q.shards[i]
		s.queue, s.stage, s.bit = q, i>>q.shardBits, 1<<i
		s.spares, s.own.clears = &s.own, holdsPointers[E]()
		q.batches[s.stage] = options.Batch
		b := &q.breakers[s.stage]
		b.Breaker, b.pool = options.Breaker, &q.pool
		b.shards |= s.bit
	}
	q.finish = sync.OnceValue(func() error {
		q.working.Wait()
		return q.journal.close()
	})
	if options.Path != "" {
		if err := openJournal(q); err != nil {
			return nil, err
		}
	}
	return q, nil
}

// Consume starts workers, with one handler for each stage. With no workers, the caller supplies them through Work.
func (q *Queue[K, E, S]) Consume(workers int, handlers ...Handler[K, E, S]) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed.Load():
		return ErrClosed
	case q.handlers != nil:
		return fault.Input("the queue has its handlers already")
	case len(handlers) != q.options.Stages:
		return fault.Input("the queue has %d stages and needs a handler for each, not %d", q.options.Stages, len(handlers))
	case workers < 0:
		return fault.Input("the number of workers cannot be negative")
	}
	q.handlers = handlers
	for range workers {
		go q.newWorker(func(wait func()) { wait() }).run()
	}
	return nil
}

// SetBatch gives one stage a Batch of its own. It has no effect after Consume.
func (q *Queue[K, E, S]) SetBatch(stage, batch int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.handlers == nil && stage >= 0 && stage < q.options.Stages {
		q.batches[stage] = max(batch, 1)
	}
}

// Work makes the calling goroutine a worker until the queue stops. Whenever it has nothing to do it calls idle, which
// must call wait: there a caller can let go of something that its handlers need, such as an interpreter's lock.
func (q *Queue[K, E, S]) Work(idle func(wait func())) error {
	q.mu.Lock()
	if q.handlers == nil || q.closed.Load() {
		q.mu.Unlock()
		if q.closed.Load() {
			return nil
		}
		return fault.Input("call Consume before Work")
	}
	w := q.newWorker(idle)
	q.mu.Unlock()
	w.run()
	return nil
}

// Stop refuses further puts and starts no more turns. It does not wait, so a handler may call it.
func (q *Queue[K, E, S]) Stop() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.closed.Swap(true) {
		close(q.closing)
	}
}

// Close stops the queue and waits for the running turns. Events that were not handled stay in a durable queue's
// directory; call Join first to have them handled.
func (q *Queue[K, E, S]) Close() error {
	q.Stop()
	return q.finish()
}

func (q *Queue[K, E, S]) hash(key K) uint64 {
	if unsafe.Sizeof(key) == 8 && q.salt != 0 {
		return mix(*as[uint64](&key) ^ q.salt)
	}
	return maphash.Comparable(q.seed, key)
}

func mix(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>32
}

// shardOf uses the hash's high bits, and a shard's index its low ones.
func (q *Queue[K, E, S]) shardOf(stage int, hash uint64) *shard[K, E, S] {
	return &q.shards[stage<<q.shardBits|int(hash>>(64-q.shardBits))]
}
