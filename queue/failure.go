package queue

import "time"

// Outcome is what follows a failure.
type Outcome uint8

// The outcomes.
const (
	// Retried: the event is tried again after its back-off.
	Retried Outcome = iota
	// Split: a batch failed as a whole. Half of it is tried next, to single out the event; no attempt is counted.
	Split
	Parked
	DeadLettered
)

func (o Outcome) String() string { return [...]string{"retried", "split", "parked", "dead"}[o] }

// Failure is one failed turn, or a dead letter.
type Failure[K comparable, E any] struct {
	Stage, Worker int
	Key           K
	// Event is the one that failed, or the first of a batch that is split.
	Event    E
	Err      error
	Attempts int
	Outcome  Outcome

	limit int
}

// blame decides what follows a failed turn of n events, whose first had failed attempts times before.
func (w *worker[K, E, S]) blame(s *shard[K, E, S], g *segment[K, E, S], n, attempts int, err error) *Failure[K, E] {
	q, tx := w.queue, &w.tx
	if tx.kept > 0 {
		attempts = 0
	}
	q.breakers[s.stage].failed(tx.Key)
	f := &Failure[K, E]{Stage: s.stage, Worker: tx.Worker, Key: tx.Key, Err: err, Attempts: attempts + 1, limit: 1}
	s.mu.Lock()
	f.Event = *g.at(tx.kept) // the handler may have changed its copy
	s.mu.Unlock()
	switch {
	case n > 1 && !tx.stepping:
		f.Outcome, f.Attempts, f.limit = Split, attempts, n/2
	case f.Attempts < q.options.Retry.Attempts:
		f.Outcome = Retried
	case q.options.Retry.DeadLetter:
		f.Outcome = DeadLettered
	default:
		f.Outcome = Parked
	}
	return f
}

func (w *worker[K, E, S]) report(f *Failure[K, E]) {
	options := &w.queue.options
	if options.OnFailure != nil {
		options.OnFailure(*f)
	}
	if options.OnCommit != nil && f.Outcome == DeadLettered {
		options.OnCommit(Commit[K, E, S]{Stage: f.Stage, Worker: w.tx.Worker, Key: f.Key, Events: []E{f.Event}, State: &w.tx.State, Dead: true})
	}
}

// fail carries out the outcome on a resting segment.
func (s *shard[K, E, S]) fail(g *segment[K, E, S], f *Failure[K, E]) {
	if f.Outcome != DeadLettered {
		g.trouble = &trouble{err: f.Err, attempts: f.Attempts, limit: f.limit}
	} else if g.count > 0 {
		g.trouble = &trouble{limit: 1} // if the next event is bad too, no whole batch is split to find it
	}
	if g.parked = f.Outcome == Parked; f.Outcome != Retried {
		s.settle(g)
		return
	}
	retry, t := s.queue.options.Retry, g.trouble
	wait := retry.Backoff
	for i := 1; i < f.Attempts && wait < retry.MaxBackoff; i++ {
		wait += min(wait, retry.MaxBackoff-wait)
	}
	g.phase = backingOff
	s.active++
	t.timer = time.AfterFunc(wait, func() {
		s.enter()
		defer s.leave()
		if t.timer != nil { // else someone ended the back-off as the timer fired
			s.rest(g)
			s.settle(g)
		}
	})
}

// recover notes a success. Turns grow back by doubling, so that singling out an event takes few of them.
func (g *segment[K, E, S]) recover(batch int) {
	if limit := 2 * g.trouble.limit; limit < batch && g.count > 0 {
		*g.trouble = trouble{limit: limit}
	} else {
		g.trouble = nil
	}
}

// bury moves a segment's first event to the dead letters.
func (s *shard[K, E, S]) bury(g *segment[K, E, S], f *Failure[K, E]) {
	q := s.queue
	s.consume(g, 1)
	g.trouble, g.parked = nil, false
	q.mu.Lock()
	defer q.mu.Unlock()
	q.dead = append(q.dead, *f)
}
