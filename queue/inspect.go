package queue

import (
	"iter"
	"slices"
)

// KeyStatus describes a key that has events in a stage.
type KeyStatus[K comparable, E any] struct {
	Stage  int
	Key    K
	Events int
	// Head is the oldest event.
	Head E
	// Status is "ready", "running", "retrying", "paused" or "parked".
	Status   string
	Priority Priority
	// Attempts and Err are those of the head.
	Attempts int
	Err      error
}

// StageStatus describes a stage.
type StageStatus struct {
	// Handled counts the events committed since Open.
	Handled     int64
	Backlog     int
	BreakerOpen bool
}

// backlog needs the shard's lock.
func (s *shard[K, E, S]) backlog() int {
	s.inbox.mu.Lock()
	defer s.inbox.mu.Unlock()
	return int(s.held.Load()) - s.inbox.room - s.freed
}

// waiting yields the segments that have events. It needs the shard's lock.
func (s *shard[K, E, S]) waiting() iter.Seq[*segment[K, E, S]] {
	return func(yield func(*segment[K, E, S]) bool) {
		if s.backlog() == 0 {
			return
		}
		for g := range s.index.all() {
			if g.count > 0 && !yield(g) {
				return
			}
		}
	}
}

// Stages describes each stage.
func (q *Queue[K, E, S]) Stages() []StageStatus {
	stages := make([]StageStatus, q.options.Stages)
	for i := range q.shards {
		s := &q.shards[i]
		stage := &stages[s.stage]
		s.mu.Lock()
		stage.Handled += s.handled
		stage.Backlog += s.backlog()
		s.mu.Unlock()
		stage.BreakerOpen = q.breakers[s.stage].open.Load()
	}
	return stages
}

// Backlog lists the keys that have events, in no particular order.
func (q *Queue[K, E, S]) Backlog() (keys []KeyStatus[K, E]) {
	q.VisitBacklog(func(key KeyStatus[K, E]) { keys = append(keys, key) })
	return keys
}

// VisitBacklog is Backlog without the list. visit must not use the queue.
func (q *Queue[K, E, S]) VisitBacklog(visit func(KeyStatus[K, E])) {
	for i := range q.shards {
		s := &q.shards[i]
		s.enter()
		for g := range s.waiting() {
			status := KeyStatus[K, E]{Stage: s.stage, Key: g.key, Events: int(g.count), Head: *g.at(0), Status: g.status(), Priority: g.priority}
			if g.trouble != nil {
				status.Attempts, status.Err = g.trouble.attempts, g.trouble.err
			}
			visit(status)
		}
		s.leave()
	}
}

func (g *segment[K, E, S]) status() string {
	switch {
	case g.phase == running:
		return "running"
	case g.parked:
		return "parked"
	case g.paused:
		return "paused"
	case g.phase == backingOff:
		return "retrying"
	}
	return "ready"
}

// Pending calls visit for each event that is not yet handled, in order for each key. visit must not use the queue.
func (q *Queue[K, E, S]) Pending(visit func(stage int, key K, event *E)) {
	for i := range q.shards {
		s := &q.shards[i]
		s.enter()
		for g := range s.waiting() {
			for j := range int(g.count) {
				visit(s.stage, g.key, g.at(j))
			}
		}
		s.leave()
	}
}

// State returns a key's committed state, and whether it has one. What it points to must not be changed, and with
// InPlace is safe to read only while the key has no events: use View otherwise.
func (q *Queue[K, E, S]) State(stage int, key K) (state S, found bool) {
	if stage < 0 || stage >= q.options.Stages {
		return state, false
	}
	hash := q.hash(key)
	s := q.shardOf(stage, hash)
	s.mu.Lock()
	defer s.mu.Unlock()
	if g := s.index.find(hash, key); g != nil && !isZero(&g.state) {
		return g.state, true
	}
	return state, false
}

// View calls visit for every committed state. With InPlace it waits for the running turns and starts none meanwhile,
// so a handler must not call it. visit must not use the queue.
func (q *Queue[K, E, S]) View(visit func(stage int, key K, state *S)) {
	q.turns.Lock()
	defer q.turns.Unlock()
	q.eachState(visit)
}

func (q *Queue[K, E, S]) eachState(visit func(stage int, key K, state *S)) {
	for i := range q.shards {
		s := &q.shards[i]
		func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			for g := range s.index.all() {
				if !isZero(&g.state) {
					visit(s.stage, g.key, &g.state)
				}
			}
		}()
	}
}

// DeadLetters returns the events that were set aside, oldest first.
func (q *Queue[K, E, S]) DeadLetters() []Failure[K, E] {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.dead)
}

// ClearDeadLetters forgets the oldest n dead letters, and returns them.
func (q *Queue[K, E, S]) ClearDeadLetters(n int) (cleared []Failure[K, E]) {
	if q.journal != nil {
		q.journal.begin(nil)
		defer q.journal.end()
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	n = min(max(n, 0), len(q.dead))
	cleared, q.dead = q.dead[:n], slices.Clone(q.dead[n:])
	q.journal.noteClear(n)
	return cleared
}
