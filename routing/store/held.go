package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"deephavengo/connect/files"
	"deephavengo/connect/wal"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
)

const (
	// checkpointBytes bounds what a start after a crash reads again.
	checkpointBytes = 256 << 20
	// idleTime is how long an unused log stays open.
	idleTime = 30 * time.Second
)

// held is a store's copy of one location.
type held struct {
	store  *Store
	dir    string
	damage error

	writer sync.Mutex
	log    *wal.Log
	saved  wal.Position
	idle   *time.Timer

	// shown has only what is on disk. It changes under both locks.
	mutex   sync.Mutex
	shown   checkpoint
	changed waits.Signal
}

func (h *held) logDir() string { return filepath.Join(h.dir, logName) }

func (h *held) look() (checkpoint, <-chan struct{}) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.shown, h.changed.Next()
}

func (h *held) show(c checkpoint) {
	h.mutex.Lock()
	h.shown = c
	h.changed.Fire()
	h.mutex.Unlock()
	if h.store.changes.Tell(c.Status); h.store.tell != nil {
		h.store.tell(c.Status)
	}
}

func (h *held) openLog() (err error) {
	c := h.shown
	if c.Complete {
		c.Complete = false
		if err := c.save(h.dir); err != nil {
			return err
		}
		h.show(c)
	}
	log, err := wal.Open(h.logDir(), wal.Options{})
	if err != nil {
		return err
	}
	if log.End() != c.End { // a write that failed may have got there
		if err := c.replay(h.dir); err != nil {
			return errors.Join(err, log.Close())
		}
		h.show(c)
	}
	h.log, h.saved, h.idle = log, c.End, time.AfterFunc(idleTime, h.restIdle)
	h.store.opened(h)
	return nil
}

// wanted returns the blocks' rows that continue the copy.
func (h *held) wanted(blocks []block.Block) (kept []block.Block, err error) {
	at, end := h.shown.Rows, int64(Follow)
	switch h.shown.State {
	case Sealed, Dropped:
		end = at
	case Closed:
		end = h.shown.Final.Rows
	}
	for _, b := range blocks {
		if b.First() <= at && at < min(b.End(), end) {
			if b, err = b.Between(at, end); err != nil {
				return nil, err
			}
			kept, at = append(kept, b), b.End()
		}
	}
	return kept, nil
}

func (h *held) append(offered []block.Block) error {
	blocks, err := h.wanted(offered)
	if err != nil || len(blocks) == 0 {
		return err
	}
	if h.log == nil {
		if err := h.openLog(); err != nil {
			return err
		}
		return h.append(offered)
	}
	h.idle.Reset(idleTime)
	c := h.shown
	for i, b := range blocks {
		var end wal.Position
		if i < len(blocks)-1 {
			end, err = h.log.Append(b)
		} else {
			end, err = h.log.Commit(context.Background(), b)
		}
		if err != nil {
			break
		}
		c.advance(b, end)
	}
	if err != nil && (h.log.End() != c.End || h.log.Wait(context.Background(), c.End) != nil) {
		_ = h.closeLog() // opening it again finds what reached the disk
		return err
	}
	if !h.store.buffered(h) {
		h.log.Shed()
	}
	if h.show(c); c.End-h.saved >= checkpointBytes && c.save(h.dir) == nil {
		h.saved = c.End
	}
	return err
}

func (h *held) settle(to Status) error {
	if to.State <= h.shown.State {
		return nil
	}
	if h.log == nil && !h.shown.Complete {
		if err := h.openLog(); err != nil {
			return err
		}
	}
	if err := h.closeLog(); err != nil {
		return err
	}
	c := h.shown
	if c.State < Closed {
		c.Final = to.Final
	}
	if c.State, c.Complete = to.State, true; c.State == Dropped {
		c.Progress, c.End, c.Index = Progress{}, 0, nil
	}
	if err := c.save(h.dir); err != nil {
		return err
	}
	if h.show(c); c.State == Dropped {
		return files.Blame(os.RemoveAll(h.logDir()))
	}
	return nil
}

func (h *held) closeLog() error {
	if h.log == nil {
		return nil
	}
	log := h.log
	h.log = nil
	h.idle.Stop()
	h.store.rested(h)
	return log.Close()
}

// rest closes the log, and notes that the checkpoint has all of it.
func (h *held) rest() error {
	if h.log == nil {
		return nil
	}
	if err := h.closeLog(); err != nil {
		return err
	}
	c := h.shown
	c.Complete = true
	_ = c.save(h.dir) // without it the log is read again
	h.show(c)
	return nil
}

func (h *held) restIdle() {
	h.writer.Lock()
	defer h.writer.Unlock()
	_ = h.rest() // all that was acknowledged is on disk
}
