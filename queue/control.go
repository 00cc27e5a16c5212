package queue

import (
	"context"
	"fmt"
	"slices"

	"deephavengo/engine/fault"
)

// change applies an edit to a key's segment, which it makes if need be. Unless it is running, the segment rests
// meanwhile, and so loses its back-off and its place in line.
func (q *Queue[K, E, S]) change(stage int, key K, edit func(*shard[K, E, S], *segment[K, E, S])) {
	hash := q.hash(key)
	s := q.shardOf(stage, hash)
	s.enter()
	defer s.leave()
	g := s.index.find(hash, key)
	if g == nil {
		g = s.create(hash, key)
	}
	s.rest(g)
	if edit(s, g); g.phase == resting {
		s.settle(g)
	}
}

// Pause starts no more turns of a key, in any stage, until Resume. Its events go on arriving.
func (q *Queue[K, E, S]) Pause(key K) {
	for stage := range q.options.Stages {
		q.change(stage, key, func(_ *shard[K, E, S], g *segment[K, E, S]) { g.paused = true })
	}
}

// Resume lets a paused key go on, and gives a parked one all its attempts again.
func (q *Queue[K, E, S]) Resume(key K) {
	for stage := range q.options.Stages {
		q.change(stage, key, func(_ *shard[K, E, S], g *segment[K, E, S]) {
			if g.paused = false; g.parked {
				g.parked, g.trouble = false, nil
			}
		})
	}
}

// Skip makes a dead letter of the event that parked a key, and lets the key go on. It returns the new dead letters:
// one for each stage in which the key was parked. OnCommit and OnFailure are not called.
func (q *Queue[K, E, S]) Skip(key K) (skipped []Failure[K, E], err error) {
	if q.closed.Load() {
		return nil, ErrClosed
	}
	if q.journal != nil {
		q.journal.begin(nil)
		defer q.journal.end()
	}
	for stage := range q.options.Stages {
		q.change(stage, key, func(s *shard[K, E, S], g *segment[K, E, S]) {
			if !g.parked {
				return
			}
			f := Failure[K, E]{Stage: stage, Key: key, Event: *g.at(0), Err: g.trouble.err, Attempts: g.trouble.attempts, Outcome: DeadLettered}
			q.journal.noteSkip(&f)
			s.bury(g, &f)
			skipped = append(skipped, f)
		})
	}
	return skipped, nil
}

// SetPriority ranks a key in every stage, until it is set to Normal again.
func (q *Queue[K, E, S]) SetPriority(key K, priority Priority) {
	priority = min(max(priority, Low), High)
	for stage := range q.options.Stages {
		q.change(stage, key, func(_ *shard[K, E, S], g *segment[K, E, S]) { q.rank(g, priority) })
	}
}

func (q *Queue[K, E, S]) rank(g *segment[K, E, S], priority Priority) {
	if g.priority == Normal && priority != Normal {
		q.ranked.Add(1)
	} else if g.priority != Normal && priority == Normal {
		q.ranked.Add(-1)
	}
	g.priority = priority
}

var errDurable = fault.Input("a durable queue's states change only through its handlers")

// Load gives a key a state from outside, in a queue in memory. The key must have no events in that stage.
func (q *Queue[K, E, S]) Load(stage int, key K, state S) (err error) {
	if q.journal != nil {
		return errDurable
	}
	if stage < 0 || stage >= q.options.Stages {
		return fault.Input("the queue has no stage %d", stage)
	}
	q.change(stage, key, func(_ *shard[K, E, S], g *segment[K, E, S]) {
		if g.count > 0 {
			err = fault.Input("the key %v has events, so its state cannot be replaced", key)
		} else {
			g.state = state
		}
	})
	return err
}

// Drop forgets the events and states of the keys that match, in a queue in memory, and returns when none of them is
// running. The caller must have stopped putting them. match must not use the queue.
func (q *Queue[K, E, S]) Drop(ctx context.Context, match func(K) bool) error {
	if q.journal != nil {
		return errDurable
	}
	return q.await(ctx, func() bool {
		done := true
		q.freeze(func() {
			for i := range q.shards {
				done = q.shards[i].drop(match) && done
			}
		})
		return done
	})
}

func (s *shard[K, E, S]) drop(match func(K) bool) (done bool) {
	done = true
	for _, g := range slices.Collect(s.index.all()) {
		if !match(g.key) {
			continue
		}
		if g.phase == running {
			g.paused, done = true, false
			continue
		}
		s.rest(g)
		s.consume(g, int(g.count))
		s.queue.rank(g, Normal)
		var none S
		g.state, g.paused, g.parked = none, false, false
		s.settle(g)
	}
	return done
}

// freeze runs look with every shard locked.
func (q *Queue[K, E, S]) freeze(look func()) {
	for i := range q.shards {
		q.shards[i].mu.Lock()
	}
	// Only now: a turn that ended meanwhile may have emitted into a shard that was locked before its own.
	for i := range q.shards {
		s := &q.shards[i]
		s.inbox.mu.Lock()
		s.route(s.takeArrivals())
		s.inbox.mu.Unlock()
		defer s.leave()
	}
	look()
}

// Join waits until no event can be handled any more, and in a durable queue until that is on disk. It returns ErrHeld
// if parked or paused keys still have events. A handler must not call it.
func (q *Queue[K, E, S]) Join(ctx context.Context) error {
	var held error
	err := q.await(ctx, func() (idle bool) {
		if q.pool.ready.Load() != 0 {
			return false
		}
		q.freeze(func() {
			for i := range q.shards {
				if q.shards[i].active > 0 {
					return
				}
			}
			idle, held = true, q.heldBack()
		})
		return idle
	})
	if err == nil && q.journal != nil {
		err = q.journal.submit(&request[K, E]{})
	}
	if err != nil {
		return err
	}
	return held
}

func (q *Queue[K, E, S]) heldBack() error {
	var parked, paused int
	var cause error
	for i := range q.shards {
		for g := range q.shards[i].waiting() {
			if g.parked {
				parked, cause = parked+1, g.trouble.err
			} else {
				paused++
			}
		}
	}
	switch {
	case parked > 0:
		return fmt.Errorf("%w: %d parked and %d paused keys; one failed with %w", ErrHeld, parked, paused, cause)
	case paused > 0:
		return fmt.Errorf("%w: %d paused keys", ErrHeld, paused)
	}
	return nil
}
