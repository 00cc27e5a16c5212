// Package disk replaces files in one step, and makes changes to folders survive a power cut.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// SyncFolder waits until the names in a folder are on the disk.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	if err = folder.Sync(); errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil // some network file systems cannot sync a folder
	}
	return errors.Join(err, folder.Close())
}

// CloseInto is deferred, to add the error of a Close to a function's own.
func CloseInto(err *error, c io.Closer) { *err = errors.Join(*err, c.Close()) }

// Remove deletes a folder. It gives it another name first, so that a crash leaves no half of it under its own.
func Remove(path string) error {
	removed := path + ".removed"
	if err := errors.Join(os.RemoveAll(removed), os.Rename(path, removed)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(removed)
}

// MakeFolder is os.MkdirAll that syncs each folder that it adds to.
func MakeFolder(path string) error {
	_, err := os.Stat(path)
	parent := filepath.Dir(filepath.Clean(path))
	if !errors.Is(err, fs.ErrNotExist) || parent == path {
		return err
	}
	if err := MakeFolder(parent); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return SyncFolder(parent)
}
