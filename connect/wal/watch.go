package wal

import (
	"context"
	"os"
	"path/filepath"
	"time"
)

const (
	// recheck bounds the delay when a change raises no event, as on a network file system.
	recheck = 100 * time.Millisecond
	// poll is the delay when the system offers no events, or has none left to offer.
	poll = 2 * time.Millisecond
)

// watcher waits for a log's mark to change.
type watcher struct {
	events  *os.File // nil when polling
	discard [512]byte
}

func watch(dir string) *watcher { return &watcher{events: writeEvents(filepath.Join(dir, markName))} }

// wait may return early.
func (w *watcher) wait(ctx context.Context) {
	if w.events == nil || w.events.SetReadDeadline(time.Now().Add(recheck)) != nil {
		time.Sleep(poll)
		return
	}
	defer context.AfterFunc(ctx, func() { _ = w.events.SetReadDeadline(time.Now()) })()
	_, _ = w.events.Read(w.discard[:])
}

func (w *watcher) close() {
	if w.events != nil {
		_ = w.events.Close()
	}
}
