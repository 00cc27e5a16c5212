package disk

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Options says how a file is replaced. An existing one keeps its permissions, and a link keeps pointing at it.
type Options struct {
	// Mode is that of a new file, 0666 by default, less the umask.
	Mode fs.FileMode
	// Durable waits for the disk, so that the new file also survives a power cut.
	Durable bool
	// Sole promises that nobody else writes the file now. The draft then has a fixed name, so that the next attempt
	// overwrites what a crash leaves behind.
	Sole bool
}

// Draft is a complete file under a hidden name.
type Draft struct {
	hidden, path string
	durable      bool
}

// Replace gives a file what fill writes, in one step.
func Replace(path string, o Options, fill func(*os.File) error) error {
	draft, err := Stage(path, o, fill)
	if err != nil {
		return err
	}
	return draft.Commit()
}

// Stage writes a draft, for the caller to commit or discard.
func Stage(path string, o Options, fill func(*os.File) error) (Draft, error) {
	mode := cmp.Or(o.Mode, 0o666)
	old, missing := os.Stat(path)
	if missing == nil {
		target, _ := filepath.EvalSymlinks(path)
		path, mode = cmp.Or(target, path), old.Mode().Perm()
	}
	name, flags := rand.Text(), os.O_EXCL
	if o.Sole {
		name, flags = filepath.Base(path), os.O_TRUNC
	}
	d := Draft{filepath.Join(filepath.Dir(path), "."+name+".tmp"), path, o.Durable}
	file, err := os.OpenFile(d.hidden, os.O_WRONLY|os.O_CREATE|flags, mode)
	if err != nil {
		return Draft{}, err
	}
	complete := false
	defer func() {
		if !complete { // fill may also have panicked
			_ = file.Close()
			d.Discard()
		}
	}()
	if err = fill(file); err == nil && missing == nil {
		err = file.Chmod(mode)
	}
	if err == nil && o.Durable {
		err = file.Sync()
	}
	err = errors.Join(err, file.Close())
	complete = err == nil
	return d, err
}

// Commit gives the draft its name. If it cannot, the draft is discarded.
func (d Draft) Commit() error {
	if err := os.Rename(d.hidden, d.path); err != nil {
		d.Discard()
		return err
	}
	if !d.durable {
		return nil
	}
	return SyncFolder(filepath.Dir(d.path))
}

// Discard removes the draft.
func (d Draft) Discard() { _ = os.Remove(d.hidden) }
