package queue

import (
	"errors"
	"math/bits"
	"runtime"
	"time"
)

const (
	// A round of fewer events than this means that the workers have caught up with the producers.
	smallRound = 128
	pulseTurns = 16
	// visitTime is how long a visit may go on giving further turns to keys that had more than a batch. Their events are
	// in the cache now, and if they piled up they would take the room in which other keys' events form batches.
	visitTime = 400 * time.Microsecond
)

var epoch = time.Now()

type worker[K comparable, E, S any] struct {
	queue   *Queue[K, E, S]
	idle    func(wait func())
	tx      Tx[K, E, S]
	events  []E    // the turn's copy, so that producers can go on adding to the segment
	record  []byte // the turn's commit, for the log
	spares  spares[K, E, S]
	cursors [3]int            // by priority, the shard to look at first
	pulses  [maxShards]uint32 // as last seen
	steps   int
	backlog bool // a turn of this round left events behind
	_       cacheLine
}

// newWorker needs q.mu.
func (q *Queue[K, E, S]) newWorker(idle func(wait func())) *worker[K, E, S] {
	w := &worker[K, E, S]{queue: q, idle: idle}
	w.tx.Worker, w.tx.clone = int(q.pool.workers.Add(1))-1, q.options.Clone
	w.spares.clears = holdsPointers[E]()
	q.working.Add(1)
	return w
}

func (w *worker[K, E, S]) run() {
	q, wait := w.queue, w.wait
	defer q.working.Done()
	for !q.closed.Load() {
		w.backlog = false
		if q.ranked.Load() > 0 {
			if w.rankedStep() {
				continue
			}
		} else if w.round() >= smallRound || w.backlog {
			continue
		}
		w.idle(wait)
	}
}

func (w *worker[K, E, S]) wait() {
	q := w.queue
	if q.pool.work() == 0 {
		q.progress.notify()
	}
	runtime.Gosched() // under a steady trickle it never sleeps, and would keep handlers that wake from its processor
	if !q.pool.linger() && !q.pool.sleep(q.closing, time.After(trimDelay)) {
		w.spares.drop()
		q.trim()
		q.pool.sleep(q.closing, nil)
	}
	if q.pool.work() != 0 {
		q.pool.wake()
	}
}

// round gives each key that is ready one turn, and returns the number of events.
func (w *worker[K, E, S]) round() (events int) {
	q := w.queue
	for work := q.pool.work(); work != 0; work &= work - 1 {
		i := bits.TrailingZeros64(work)
		s := &q.shards[i]
		// Two workers in one shard fight for its lock, so one joins another only if that has made little headway.
		if pulse := s.pulse.Load(); s.visitors.Load() > 0 && pulse != w.pulses[i] {
			w.pulses[i] = pulse
			continue
		}
		events += w.visit(s, Normal, false)
		// A producer that has been given room needs a processor before the queue runs dry.
		if q.blocked.Load() > 0 && q.hasRoom() {
			runtime.Gosched()
		}
	}
	return events
}

// rankedStep gives one turn to the highest priority that is ready. So that none starves, Normal goes first in every
// 8th step and Low in every 64th.
func (w *worker[K, E, S]) rankedStep() bool {
	q, order := w.queue, [...]Priority{High, Normal, Low}
	if w.steps++; w.steps%64 == 0 {
		order = [...]Priority{Low, Normal, High}
	} else if w.steps%8 == 0 {
		order = [...]Priority{Normal, High, Low}
	}
	for _, priority := range order {
		cursor := &w.cursors[priority-Low]
		for work := bits.RotateLeft64(q.pool.work(), -*cursor); work != 0; work &= work - 1 {
			if i := (*cursor + bits.TrailingZeros64(work)) % maxShards; w.visit(&q.shards[i], priority, true) > 0 {
				*cursor = i + 1
				return true
			}
		}
	}
	return false
}

// visit serves the segments that are in one of a shard's lines now, or only the first, and returns the number of events.
// It claims one at a time, so other workers can serve the rest if a handler is slow.
func (w *worker[K, E, S]) visit(s *shard[K, E, S], priority Priority, onlyFirst bool) (events int) {
	q, line, breaker := w.queue, s.line(priority), &w.queue.breakers[s.stage]
	if q.options.InPlace {
		q.turns.RLock()
		defer q.turns.RUnlock()
	}
	defer s.visitors.Add(-1)
	if s.visitors.Add(1) == 1 || onlyFirst {
		s.pulse.Add(1)
		s.mu.Lock()
	} else if !s.mu.TryLock() {
		return 0
	}
	s.spares = &w.spares
	start := time.Since(epoch)
	s.update()
	for turns, due := 1, line.length; line.first != nil && !q.closed.Load() && breaker.admits(); turns++ {
		events += w.turn(s, line.first)
		if turns%pulseTurns == 0 {
			s.pulse.Add(1)
		}
		if onlyFirst || q.ranked.Load() > 0 || turns >= due && (line.first == nil || time.Since(epoch)-start > visitTime) {
			break
		}
	}
	w.backlog = w.backlog || events > 0 && line.first != nil
	s.leave()
	return events
}

// turn claims a segment, handles its first events and commits. The shard is locked before and after, but not between.
func (w *worker[K, E, S]) turn(s *shard[K, E, S], g *segment[K, E, S]) int {
	q, tx, batch := w.queue, &w.tx, w.queue.batches[s.stage]
	s.line(g.priority).remove(g)
	g.phase = running
	n, attempts := min(int(g.count), batch), 0
	if g.trouble != nil {
		n, attempts = min(n, g.trouble.limit), g.trouble.attempts
	}
	if n > cap(w.events) {
		w.events = make([]E, min(2*n, batch))
	}
	events := w.events[:n]
	g.read(events)
	tx.Key, tx.Stage, tx.State = g.key, s.stage, g.state
	s.unlock()

	var failure *Failure[K, E]
	err := tx.run(q.handlers[s.stage], events)
	if b := &q.breakers[s.stage]; b.worried.Load() && tx.kept > 0 {
		b.succeeded()
	}
	if err != nil && !errors.Is(err, ErrYield) {
		failure = w.blame(s, g, n, attempts, err)
	}
	w.commit(s, g, events[:tx.kept], failure)

	g.phase = resting
	s.active--
	if failure != nil {
		s.fail(g, failure)
	} else {
		if g.trouble != nil && tx.kept > 0 {
			g.recover(batch)
		}
		s.settle(g)
	}
	if w.spares.clears {
		clear(events)
	}
	return n
}

// commit publishes what a turn kept, and locks the shard. Emitted events arrive before their cause leaves, so Join
// never sees a gap; with a journal, its lock makes the two one step for the log and for snapshots.
func (w *worker[K, E, S]) commit(s *shard[K, E, S], g *segment[K, E, S], kept []E, failure *Failure[K, E]) {
	q, tx := w.queue, &w.tx
	if q.options.OnCommit != nil && len(kept) > 0 {
		q.options.OnCommit(Commit[K, E, S]{Stage: tx.Stage, Worker: tx.Worker, Key: tx.Key, Events: kept, State: &tx.State, Emitted: tx.emitted})
	}
	if failure != nil {
		w.report(failure)
	}
	if q.journal != nil {
		w.record = q.journal.encodeTurn(w.record[:0], tx, failure)
		q.journal.begin(w.record)
	}
	if len(tx.emitted)+len(tx.puts) > 0 {
		w.forward()
	}
	s.mu.Lock()
	s.spares = &w.spares
	g.state = tx.State
	s.handled += int64(len(kept))
	s.consume(g, len(kept))
	if failure != nil && failure.Outcome == DeadLettered {
		s.bury(g, failure)
	}
	if q.journal != nil {
		q.journal.end()
	}
}

func (w *worker[K, E, S]) forward() {
	q, tx := w.queue, &w.tx
	if tx.Stage+1 < q.options.Stages {
		for i := range tx.emitted {
			q.force(tx.Stage+1, &tx.emitted[i])
		}
	}
	for i := range tx.puts {
		q.force(0, &tx.puts[i])
	}
	tx.emitted, tx.puts, w.backlog = cut(tx.emitted, 0), cut(tx.puts, 0), true
}
