package queue

import (
	"fmt"
	"runtime/debug"
	"slices"
)

// A Handler gets the next events of one key, which are valid until it returns. If it returns an error or panics,
// nothing that it did through tx takes effect, except what it has kept.
type Handler[K comparable, E, S any] func(tx *Tx[K, E, S], events []E) error

// Each makes a Handler that commits each event on its own.
func Each[K comparable, E, S any](handle func(tx *Tx[K, E, S], event *E) error) Handler[K, E, S] {
	return func(tx *Tx[K, E, S], events []E) error {
		for i := range events {
			tx.Keep(i)
			if err := handle(tx, &events[i]); err != nil {
				return err
			}
		}
		return nil
	}
}

// Tx is the transaction of one turn. A handler may change State, and only read the other fields.
type Tx[K comparable, E, S any] struct {
	Key   K
	State S
	Stage int
	// Worker counts from 0, for handlers that keep a buffer for each.
	Worker int

	clone         func(S) S
	emitted, puts []Item[K, E]
	undo          []func()

	// What Keep has secured.
	kept                  int
	keptState             S
	keptEmitted, keptPuts int
	stepping              bool // Keep was called, so a failure is that of the next event
}

// Commit describes a turn that took effect. Its slices and State are valid only during OnCommit.
type Commit[K comparable, E, S any] struct {
	Stage, Worker int
	Key           K
	Events        []E
	State         *S
	Emitted       []Item[K, E]
	// Dead says that the one event was not handled but became a dead letter.
	Dead bool
}

// Emit sends an event to the next stage when the turn commits. What the last stage emits reaches only OnCommit.
// It never waits: a full queue takes the event, and holds back producers for longer.
func (tx *Tx[K, E, S]) Emit(key K, event E) { tx.emitted = append(tx.emitted, sent(key, event)) }

// Put is Emit to the first stage.
func (tx *Tx[K, E, S]) Put(key K, event E) { tx.puts = append(tx.puts, sent(key, event)) }

func sent[K comparable, E any](key K, event E) Item[K, E] {
	if isUnequal(key) {
		panic(errUnequal) // fails the turn
	}
	return Item[K, E]{key, event}
}

// OnRollback has undo called if the handler fails before its next Keep. The last one given runs first.
func (tx *Tx[K, E, S]) OnRollback(undo func()) { tx.undo = append(tx.undo, undo) }

// Keep says that the turn's first n events are done. If the handler fails later, they commit with all that it did up to
// now, and the failure is that of the next event.
func (tx *Tx[K, E, S]) Keep(n int) {
	if tx.stepping = true; n > tx.kept {
		tx.kept = n
		tx.save()
	}
}

func (tx *Tx[K, E, S]) save() {
	tx.keptState, tx.keptEmitted, tx.keptPuts = tx.State, len(tx.emitted), len(tx.puts)
	if len(tx.undo) > 0 {
		tx.undo = cut(tx.undo, 0)
	}
	if tx.clone != nil {
		tx.State = tx.clone(tx.State)
	}
}

// run calls the handler, and leaves in tx what is to be committed.
func (tx *Tx[K, E, S]) run(handle Handler[K, E, S], events []E) (err error) {
	tx.kept, tx.stepping = 0, false
	succeeded := false
	defer func() {
		if succeeded {
			tx.kept = len(events)
		} else if tx.rollBack(recover(), &err); tx.kept >= len(events) {
			tx.kept, err = len(events), nil // it has kept every event, and has none left to fail
		}
	}()
	tx.save()
	err = handle(tx, events)
	succeeded = err == nil
	return err
}

func (tx *Tx[K, E, S]) rollBack(panicked any, err *error) {
	if panicked != nil {
		*err = fmt.Errorf("the handler panicked: %v\n%s", panicked, debug.Stack())
	}
	for _, undo := range slices.Backward(tx.undo) {
		undo()
	}
	tx.State, tx.emitted, tx.puts = tx.keptState, cut(tx.emitted, tx.keptEmitted), cut(tx.puts, tx.keptPuts)
}

// cut shortens a slice and lets go of the rest.
func cut[T any](items []T, n int) []T {
	clear(items[n:])
	return items[:n]
}
