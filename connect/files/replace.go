package files

import (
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
	drafts  []disk.Draft
}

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
	if old, missing := os.Stat(path); missing == nil && !old.Mode().IsRegular() {
		return writeInPlace(path, fill)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	draft, err := disk.Stage(path, disk.Options{Durable: b.Durable}, func(file *os.File) error { return fill(file) })
	if err == nil {
		b.drafts = append(b.drafts, draft)
	}
	return err
}

// writeInPlace is for a pipe or a device. It refuses a folder.
func writeInPlace(path string, fill func(io.Writer) error) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer disk.CloseInto(&err, file)
	return fill(file)
}

// Commit renames the files.
func (b *Batch) Commit() error {
	for ; len(b.drafts) > 0; b.drafts = b.drafts[1:] {
		if err := b.drafts[0].Commit(); err != nil {
			return Blame(err)
		}
	}
	return nil
}

// Discard removes the files that were not committed.
func (b *Batch) Discard() {
	for _, draft := range b.drafts {
		draft.Discard()
	}
	b.drafts = nil
}
