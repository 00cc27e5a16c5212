package store

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"deephavengo/connect/disk"
	"deephavengo/connect/files"
	"deephavengo/connect/wal"
	"deephavengo/engine/fault"
	"deephavengo/routing/block"
)

// mostBufferedLogs keep their buffers, of up to 16 MB, between appends.
const mostBufferedLogs = 16

// mostOpenLogs have three files each. To open one again takes several syncs, so writers should seldom meet this limit.
var mostOpenLogs = sync.OnceValue(func() int {
	var files syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files)
	return int(min(max(files.Cur/16, 16), 2048))
})

var errClosed = fault.Input("the storage is closed")

// Store is the locations in one directory, which it locks. It is a Holder and an Acceptor.
type Store struct {
	dir     string
	lock    io.Closer
	changes Changes
	tell    func(Status)
	// reserved is set while the reserve is on disk, or being written.
	reserved atomic.Bool

	mutex  sync.Mutex
	copies map[Location]*held
	// writing has the copies whose logs are open, the oldest first.
	writing []*held
	closed  bool
}

// Open makes the directory if need be. A location that is damaged fails only its own table.
func Open(dir string) (*Store, error) {
	lock, err := wal.Lock(dir)
	if err != nil {
		return nil, err
	}
	locations, err := locationsIn(dir)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	s := &Store{dir: dir, lock: lock, copies: map[Location]*held{}}
	for _, l := range locations {
		h := s.add(l)
		h.shown, h.damage = loadCheckpoint(h.dir, l)
		if h.shown.State == Dropped {
			_ = os.RemoveAll(h.logDir()) // left by a crash
		}
	}
	return s, nil
}

// Dir is the store's directory.
func (s *Store) Dir() string { return s.dir }

func (s *Store) add(l Location) *held {
	h := &held{store: s, dir: filepath.Join(s.dir, l.path())}
	h.shown.Location, s.copies[l] = l, h
	return h
}

func (s *Store) find(l Location) *held {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.copies[l]
}

// write runs change as the only writer of a location.
func (s *Store) write(l Location, change func(*held) error) (Status, error) {
	if err := l.Check(); err != nil {
		return Status{}, err
	}
	s.mutex.Lock()
	h := s.copies[l]
	if h == nil {
		h = s.add(l)
	}
	s.mutex.Unlock()
	h.writer.Lock()
	defer h.writer.Unlock()
	err := h.damage
	if s.isClosed() || s.find(l) != h {
		err = errClosed
	}
	if err == nil {
		err = change(h)
	}
	return h.shown.Status, err
}

func (s *Store) isClosed() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.closed
}

// Status returns a location's status, and whether the store holds it.
func (s *Store) Status(l Location) (Status, bool) {
	if h := s.find(l); h != nil {
		c, _ := h.look()
		return c.Status, true
	}
	return Status{Location: l}, false
}

// Append implements Acceptor.
func (s *Store) Append(_ context.Context, l Location, blocks []block.Block) (Status, error) {
	if status, found := s.Status(l); !found && (len(blocks) == 0 || blocks[0].First() > 0) {
		return status, l.Check()
	}
	s.keepReserve()
	return s.write(l, func(h *held) error { return h.append(blocks) })
}

// Settle implements Acceptor.
func (s *Store) Settle(_ context.Context, to Status) (Status, error) {
	if to.State > Dropped {
		return to, fault.Input("a location has no state %d", to.State)
	}
	return s.write(to.Location, func(h *held) error { return s.withReserve(func() error { return h.settle(to) }) })
}

// Remove deletes all trace of a location, once it has been copied elsewhere.
func (s *Store) Remove(l Location) error {
	_, err := s.write(l, func(h *held) error {
		_ = h.rest()
		s.mutex.Lock()
		delete(s.copies, l)
		s.mutex.Unlock()
		h.show(h.shown)
		return files.Blame(disk.Remove(h.dir))
	})
	return err
}

// List returns the locations of a table, or of all if the namespace is empty. Only the former fails on damage.
func (s *Store) List(namespace, table string) ([]Status, error) {
	s.mutex.Lock()
	copies := maps.Clone(s.copies)
	s.mutex.Unlock()
	var all []Status
	for l, h := range copies {
		if !l.in(namespace, table) {
			continue
		}
		if c, _ := h.look(); h.damage == nil {
			all = append(all, c.Status)
		} else if namespace != "" {
			return nil, h.damage
		}
	}
	return all, nil
}

// Locations lists all locations, the damaged ones too.
func (s *Store) Locations() []Location {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Collect(maps.Keys(s.copies))
}

// Damage says why a location could not be opened, or is nil.
func (s *Store) Damage(l Location) error {
	if h := s.find(l); h != nil {
		return h.damage
	}
	return nil
}

// OnChange sets a function that is told of each change, and does not block. Call it before the store is used.
func (s *Store) OnChange(tell func(Status)) { s.tell = tell }

// Watch implements Holder.
func (s *Store) Watch(ctx context.Context, namespace, table string, each func([]Status) error) error {
	return s.changes.Watch(ctx, namespace, table, func() ([]Status, error) { return s.List(namespace, table) }, each)
}

// opened notes an open log, and closes the oldest one past the limit.
func (s *Store) opened(h *held) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.writing = append(s.writing, h); len(s.writing) > mostOpenLogs() {
		go s.writing[0].restIdle()
		s.writing = s.writing[1:]
	}
}

// buffered reports whether an open log is among the few that keep their buffers.
func (s *Store) buffered(h *held) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Contains(s.writing[:min(len(s.writing), mostBufferedLogs)], h)
}

func (s *Store) rested(h *held) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.writing = slices.DeleteFunc(s.writing, func(other *held) bool { return other == h })
}

// Close ends all writing and unlocks the directory. The rows stay readable.
func (s *Store) Close() (err error) {
	s.mutex.Lock()
	closed, copies := s.closed, slices.Collect(maps.Values(s.copies))
	s.closed = true
	s.mutex.Unlock()
	if closed {
		return nil
	}
	for _, h := range copies {
		h.writer.Lock()
		err = errors.Join(err, h.rest())
		h.writer.Unlock()
	}
	return errors.Join(err, s.lock.Close())
}
