package wal

import (
	"errors"
	"io"
	"os"
	"syscall"

	"deephavengo/connect/disk"
	"deephavengo/engine/fault"
)

type lock struct{ file *os.File }

// Lock creates a directory if need be, and keeps out everybody else who asks, until Close or the end of the process.
func Lock(dir string) (io.Closer, error) {
	if err := disk.MakeFolder(dir); err != nil {
		return nil, blame(err)
	}
	file, err := os.Open(dir)
	if err != nil {
		return nil, blame(err)
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, fault.Input("%w: %s is already open, in this process or another", ErrLocked, dir)
		}
		return nil, fault.Input("cannot lock %s: %w", dir, err)
	}
	return lock{file}, nil
}

// Close unlocks by name, because a forked child may share the open file.
func (l lock) Close() error {
	return errors.Join(syscall.Flock(int(l.file.Fd()), syscall.LOCK_UN), l.file.Close())
}
