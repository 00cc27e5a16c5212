package store

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"deephavengo/connect/wal"
)

// A location is dropped by writing its checkpoint. The reserve is a file that makes room for that on a full disk.
const reserveName, reserveBytes = "reserve", 256 << 10

// keepReserve comes before an append, so that rows never take the reserve's room.
func (s *Store) keepReserve() {
	if s.isClosed() || s.reserved.Swap(true) {
		return
	}
	path := filepath.Join(s.dir, reserveName)
	if info, err := os.Stat(path); err == nil && info.Size() == reserveBytes {
		return
	}
	filling := make([]byte, reserveBytes)
	_, _ = rand.Read(filling) // a file system may compress zeros to nothing
	if os.WriteFile(path, filling, 0o666) != nil {
		s.reserved.Store(false)
	}
}

// withReserve runs change again, with the reserve's room, if it finds the disk full.
func (s *Store) withReserve(change func() error) error {
	err := change()
	if errors.Is(err, wal.ErrFull) && os.Remove(filepath.Join(s.dir, reserveName)) == nil {
		s.reserved.Store(false)
		return change()
	}
	return err
}
