package dis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"deephavengo/connect/wal"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
	"deephavengo/routing/config"
	"deephavengo/routing/store"
)

// The note in a server's directory lists its earlier directories, until their locations have moved.
const noteName, noteKind, noteVersion = "moving.note", "storage note", 1

// storage is a server's store, and those that it used before. A location is read where it is, and moves to the current
// store before it is written.
type storage struct {
	server  string
	changes store.Changes
	// moving is held while a location moves.
	moving      sync.Mutex
	moveProblem atomic.Pointer[problem]

	// mutex is shared by writes, so that none lands in a store that has been retired.
	mutex    sync.RWMutex
	current  *store.Store
	old      []*store.Store
	emptying bool
}

// openStorage also finds what the server left in other storages while it was down.
func openStorage(server, root string, others []config.Storage) (_ *storage, err error) {
	s := &storage{server: server}
	if s.current, err = s.open(store.Dir(root, server)); err != nil {
		return nil, err
	}
	var earlier []string
	if err = wal.ReadJSON(filepath.Join(s.current.Dir(), noteName), noteKind, noteVersion, &earlier); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, other := range others {
		earlier = append(earlier, store.Dir(other.Root, server))
	}
	for _, dir := range earlier {
		if _, missing := os.Stat(dir); err == nil && missing == nil && s.find(dir) == nil {
			var old *store.Store
			if old, err = s.open(dir); err == nil {
				s.old = append(s.old, old)
			}
		}
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *storage) open(dir string) (*store.Store, error) {
	opened, err := store.Open(dir)
	if err == nil {
		opened.OnChange(s.changes.Tell)
	}
	return opened, err
}

// find goes by the directory itself, which may have several names.
func (s *storage) find(dir string) *store.Store {
	wanted, _ := os.Stat(dir)
	for _, candidate := range s.stores() {
		if info, _ := os.Stat(candidate.Dir()); candidate.Dir() == dir || wanted != nil && info != nil && os.SameFile(wanted, info) {
			return candidate
		}
	}
	return nil
}

func (s *storage) stores() []*store.Store {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	return append(slices.Clone(s.old), s.current)
}

// moveTo makes a root's store the current one.
func (s *storage) moveTo(root string) (err error) {
	all, next := s.stores(), s.find(store.Dir(root, s.server))
	if next == all[len(all)-1] {
		return nil
	}
	if next == nil {
		if next, err = s.open(store.Dir(root, s.server)); err != nil {
			return err
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	old := slices.DeleteFunc(append(slices.Clone(s.old), s.current), func(other *store.Store) bool { return other == next })
	var dirs []string
	for _, other := range old {
		dirs = append(dirs, other.Dir())
	}
	err = wal.WriteJSON(filepath.Join(next.Dir(), noteName), noteKind, noteVersion, dirs)
	if err == nil {
		s.current, s.old = next, old
	} else if !slices.Contains(s.old, next) {
		_ = next.Close()
	}
	return err
}

// write calls change with the current store, once that has all of the location.
func (s *storage) write(ctx context.Context, l store.Location, change func(*store.Store) error) error {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	for _, old := range s.old {
		if _, found := old.Status(l); found {
			if err := s.move(ctx, old, l); err != nil {
				return err
			}
		}
	}
	return change(s.current)
}

func (s *storage) move(ctx context.Context, from *store.Store, l store.Location) error {
	s.moving.Lock()
	defer s.moving.Unlock()
	theirs, found := from.Status(l)
	if !found {
		return nil
	}
	if err := from.Damage(l); err != nil {
		return err
	}
	if own, _ := s.current.Status(l); own.State != store.Dropped {
		err := fetch(ctx, from, store.Range{Location: l, From: own.Rows, To: theirs.Rows}, func(blocks []block.Block) (store.Status, error) {
			return s.current.Append(ctx, l, blocks)
		})
		if err != nil {
			return err
		}
	}
	if _, err := s.current.Settle(ctx, theirs); err != nil {
		return err
	}
	return from.Remove(l)
}

// startEmptying reports whether the caller is to run emptyOld.
func (s *storage) startEmptying() bool {
	if len(s.stores()) == 1 {
		return false
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	start := !s.emptying
	s.emptying = true
	return start
}

// emptyOld moves all locations to the current store, and lets go of the others.
func (s *storage) emptyOld(ctx context.Context, log *slog.Logger) {
	for ctx.Err() == nil {
		all := s.stores()
		var err error
		for _, old := range all[:len(all)-1] {
			for _, l := range old.Locations() {
				err = cmp.Or(err, s.write(ctx, l, func(*store.Store) error { return nil }))
			}
		}
		if s.dropOld() {
			return
		}
		if err != nil && ctx.Err() == nil && s.moveProblem.Swap(&problem{cause: fmt.Errorf("cannot move rows to the new storage: %w", err)}) == nil {
			log.Error("cannot move all locations to the new storage; trying again", "error", err)
		}
		waits.Sleep(ctx, retryEvery)
	}
}

func (s *storage) dropOld() (done bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if slices.ContainsFunc(s.old, func(old *store.Store) bool { return len(old.Locations()) > 0 }) {
		return false
	}
	for _, old := range s.old {
		_ = old.Close() // it is empty
	}
	s.old, s.emptying = nil, false
	s.moveProblem.Store(nil)
	_ = os.Remove(filepath.Join(s.current.Dir(), noteName))
	return true
}

// fullest returns the store that has most of a location, and what all stores know of it.
func (s *storage) fullest(l store.Location) (best *store.Store, known store.Status, held bool) {
	known.Location = l
	for _, candidate := range s.stores() {
		status, found := candidate.Status(l)
		if status.Rows >= known.Rows {
			best = candidate
		}
		known, held = known.Join(status), held || found
	}
	return best, known, held
}

func (s *storage) list(namespace, table string) ([]store.Status, error) {
	joined := map[store.Location]store.Status{}
	for _, from := range s.stores() {
		statuses, err := from.List(namespace, table)
		if err != nil {
			return nil, err
		}
		for _, status := range statuses {
			joined[status.Location] = status.Join(joined[status.Location])
		}
	}
	return slices.Collect(maps.Values(joined)), nil
}

// Watch implements store.Holder.
func (s *storage) Watch(ctx context.Context, namespace, table string, each func([]store.Status) error) error {
	return s.changes.Watch(ctx, namespace, table, func() ([]store.Status, error) { return s.list(namespace, table) }, func(statuses []store.Status) error {
		for i := range statuses {
			_, statuses[i], _ = s.fullest(statuses[i].Location)
		}
		return each(statuses)
	})
}

// Read implements store.Holder.
func (s *storage) Read(ctx context.Context, r store.Range, each func(block.Block) error) error {
	for from, _, _ := s.fullest(r.Location); ; {
		var own error
		err := from.Read(ctx, r, func(b block.Block) error {
			r.From, own = b.End(), each(b)
			return own
		})
		moved, _, _ := s.fullest(r.Location)
		if err == nil || own != nil || moved == from {
			return err
		}
		from = moved
	}
}

func (s *storage) close() (err error) {
	for _, open := range s.stores() {
		err = errors.Join(err, open.Close())
	}
	return err
}
