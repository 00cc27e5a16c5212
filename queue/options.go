package queue

import (
	"cmp"
	"reflect"
	"time"

	"deephavengo/engine/fault"
)

const (
	maxShards = 64
	maxStages = 8
	maxEvents = 1 << 30
)

// Options configure a queue. The zero value of each field chooses its default.
type Options[K comparable, E, S any] struct {
	// Stages is the length of the pipeline: 1 by default, 8 at most. Each stage has its own segments and states.
	Stages int
	// Capacity bounds the events in the queue (131,072), and KeyCapacity those of one key (half of Capacity).
	Capacity, KeyCapacity int
	// Batch is the most events that a key gets handled in one turn (256).
	Batch   int
	Retry   Retry
	Breaker Breaker

	// A state that holds pointers needs Clone or InPlace. Clone makes a deep copy for the handler to change.
	Clone func(S) S
	// InPlace gives handlers the state's own memory. One that fails must undo its changes: see Tx.OnRollback. A durable
	// queue then logs only events, and handles those since the last snapshot again after a crash.
	InPlace bool

	// OnCommit and OnFailure run on the worker while it still has the key, so they are ordered per key.
	OnCommit  func(Commit[K, E, S])
	OnFailure func(Failure[K, E])

	// Path is the directory of a durable queue.
	Path string
	// Strings, byte slices and types without pointers need no codec.
	Keys   Codec[K]
	Events Codec[E]
	States Codec[S]
	// SnapshotBytes is how much log is written between snapshots (64 MB), or the last snapshot's size if that is more.
	SnapshotBytes int64
}

// Retry says what happens to an event whose handler fails.
type Retry struct {
	// Attempts is how often it is tried in all (5).
	Attempts int
	// Backoff is the first wait (10 ms). It doubles up to MaxBackoff (10 s).
	Backoff, MaxBackoff time.Duration
	// DeadLetter sets the event aside after the last attempt, and its key goes on. By default the key is parked.
	DeadLetter bool
}

// Breaker stops a stage when Keys different keys have failed with no success between. One turn is tried after each
// Cooldown (1 s), and the first success starts the stage again. There is no breaker if Keys is zero.
type Breaker struct {
	Keys     int
	Cooldown time.Duration
}

func (o *Options[K, E, S]) complete() error {
	r, b := &o.Retry, &o.Breaker
	switch {
	case min(o.Stages, o.Capacity, o.KeyCapacity, o.Batch, r.Attempts, b.Keys) < 0,
		min(r.Backoff, r.MaxBackoff, b.Cooldown) < 0, o.SnapshotBytes < 0:
		return fault.Input("a queue's settings cannot be negative")
	case o.Stages > maxStages:
		return fault.Input("a queue has at most %d stages, not %d", maxStages, o.Stages)
	case o.Capacity > maxEvents:
		return fault.Input("a queue's capacity is at most %d events", maxEvents)
	case o.Clone != nil && o.InPlace:
		return fault.Input("set Clone or InPlace, not both")
	case o.Clone == nil && !o.InPlace && holds(reflect.TypeFor[S](), false):
		return fault.Input("a %v holds pointers, so copying cannot roll it back: set Clone or InPlace", reflect.TypeFor[S]())
	}
	o.Stages = cmp.Or(o.Stages, 1)
	o.Capacity = cmp.Or(o.Capacity, 1<<17)
	o.KeyCapacity = min(cmp.Or(o.KeyCapacity, (o.Capacity+1)/2), o.Capacity)
	o.Batch = cmp.Or(o.Batch, 256)
	o.SnapshotBytes = cmp.Or(o.SnapshotBytes, 64<<20)
	r.Attempts = cmp.Or(r.Attempts, 5)
	r.Backoff = cmp.Or(r.Backoff, 10*time.Millisecond)
	r.MaxBackoff = max(cmp.Or(r.MaxBackoff, 10*time.Second), r.Backoff)
	b.Cooldown = cmp.Or(b.Cooldown, time.Second)
	return nil
}
