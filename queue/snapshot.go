package queue

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"math"
	"path/filepath"

	"deephavengo/connect/wal"
)

func openJournal[K comparable, E, S any](q *Queue[K, E, S]) error {
	o := &q.options
	if err := cmp.Or(o.Keys.complete("keys"), o.Events.complete("events"), o.States.complete("states")); err != nil {
		return err
	}
	path, err := filepath.Abs(o.Path)
	if err != nil {
		return err
	}
	o.Path = path
	log, err := wal.Open(o.Path, wal.Options{})
	if err != nil {
		return err
	}
	j := &journal[K, E, S]{
		format: format[K, E, S]{o}, queue: q, log: log,
		requests: make(chan *request[K, E]), pending: make(chan struct{}, 1),
		stop: make(chan struct{}), stopped: make(chan struct{}),
	}
	if err := j.recover(); err != nil {
		return errors.Join(fmt.Errorf("cannot open the queue in %s: %w", o.Path, err), log.Close())
	}
	q.journal = j
	go j.run()
	return nil
}

// recover loads the snapshot and replays the log after it. Without a snapshot the log must be whole.
func (j *journal[K, E, S]) recover() error {
	c := &recovery[K, E, S]{queue: j.queue}
	var from wal.Position
	image, _, err := wal.ReadFile(filepath.Join(j.Path, snapshotName), snapshotKind, formatVersion)
	if err == nil {
		r := reader{rest: image}
		from = wal.Position(r.number())
		if id := r.bytes(); r.err != nil || string(id) != j.log.ID() || from > j.log.End() {
			return fmt.Errorf("%w: the log that belongs to the snapshot is missing", wal.ErrDamaged)
		}
		err = c.replay(r.rest)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	j.planSnapshot(from, len(image))
	err = wal.Replay(context.Background(), j.Path, from, func(record []byte, _ wal.Position) error {
		if len(record) == 0 || record[0] != formatVersion {
			return fmt.Errorf("%w: the log is not a queue's, or a later release wrote it", wal.ErrVersion)
		}
		return c.replay(record[1:])
	})
	if len(c.waiting) > 0 {
		c.publish()
		j.steps = append(j.steps, stepPublish)
	}
	return err
}

func (j *journal[K, E, S]) planSnapshot(last wal.Position, size int) {
	j.nextSnapshot.Store(uint64(last) + uint64(max(j.SnapshotBytes, int64(size))))
}

// snapshotSoon captures the queue, and stores that in the background. A failure loses nothing: the log just grows.
func (j *journal[K, E, S]) snapshotSoon() {
	j.nextSnapshot.Store(math.MaxUint64)
	image, at, err := j.capture()
	j.snapshots.Go(func() {
		if err == nil {
			err = j.store(image, at)
		}
		if err != nil {
			slog.Warn("a queue's snapshot failed", "path", j.Path, "cause", err)
		}
		j.planSnapshot(at, len(image))
	})
}

// capture encodes the committed contents, and starts a log segment for what follows them. Only the writer calls it.
func (j *journal[K, E, S]) capture() (image []byte, at wal.Position, err error) {
	q := j.queue
	q.turns.Lock()
	j.mu.Lock()
	j.takeSteps()
	var key K // one for all calls, since what a codec is given escapes
	q.eachState(func(stage int, k K, state *S) {
		key = k
		image = j.state(image, stage, &key, state)
	})
	q.Pending(func(stage int, k K, event *E) {
		key = k
		image = j.event(image, stage, &key, event)
	})
	for _, letter := range q.DeadLetters() {
		image = j.dead(image, &letter)
	}
	j.mu.Unlock()
	q.turns.Unlock()
	if err = j.flush(nil); err == nil {
		_, err = j.log.Roll()
	}
	return image, j.log.End(), err
}

func (j *journal[K, E, S]) store(image []byte, at wal.Position) error {
	id := j.log.ID()
	header := append(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(at)), uint64(len(id))), id...)
	err := wal.WriteFile(filepath.Join(j.Path, snapshotName), snapshotKind, formatVersion, func(w io.Writer) error {
		_, err := w.Write(header)
		if err == nil {
			_, err = w.Write(image)
		}
		return err
	})
	if err != nil {
		return err
	}
	return j.log.Drop(at)
}
