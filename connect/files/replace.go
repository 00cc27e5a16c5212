package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"deephavengo/connect/disk"
	"deephavengo/engine/fault"
)

// Batch writes files under hidden names, and gives them their own only when all are complete. Defer Discard.
type Batch struct {
	// Durable waits for the disk, so that a committed file also survives a power cut.
	Durable bool
	staged  []staged
}

type staged struct{ hidden, path string }

// Replace is a batch of one file.
func Replace(path string, fill func(io.Writer) error) error {
	var b Batch
	defer b.Discard()
	if err := b.Stage(path, fill); err != nil {
		return err
	}
	return b.Commit()
}

// Stage writes one file. A file that it replaces keeps its permissions, and a link keeps pointing at it.
func (b *Batch) Stage(path string, fill func(io.Writer) error) error {
	err := Blame(b.stage(path, fill))
	if errors.Is(err, fault.ErrInput) {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return err
}

func (b *Batch) stage(path string, fill func(io.Writer) error) (err error) {
	old, missing := os.Stat(path)
	name, flags := path, os.O_WRONLY // a pipe or a device is written in place, and a folder refused
	if missing != nil || old.Mode().IsRegular() {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		name, flags = filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL
		b.staged = append(b.staged, staged{name, path})
	}
	file, err := os.OpenFile(name, flags, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if missing == nil && name != path {
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := fill(file); err != nil || !b.Durable {
		return err
	}
	return file.Sync()
}

// Commit renames the files.
func (b *Batch) Commit() error {
	for ; len(b.staged) > 0; b.staged = b.staged[1:] {
		err := os.Rename(b.staged[0].hidden, b.staged[0].path)
		if err == nil && b.Durable {
			err = disk.SyncFolder(filepath.Dir(b.staged[0].path))
		}
		if err != nil {
			return Blame(err)
		}
	}
	return nil
}

// Discard removes the files that were not committed.
func (b *Batch) Discard() {
	for _, s := range b.staged {
		_ = os.Remove(s.hidden)
	}
	b.staged = nil
}
