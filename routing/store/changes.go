package store

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"deephavengo/engine/waits"
)

// watchPause is the least time between two calls of a watcher. Rows do not wait for it: Read follows them.
const watchPause = 20 * time.Millisecond

// Changes hands the latest status of each location to watchers. Its zero value is ready.
type Changes struct {
	mutex    sync.Mutex
	watchers map[*watcher]bool
}

type watcher struct {
	namespace, table string
	changed          map[Location]Status
	wake             chan struct{}
}

func (l Location) in(namespace, table string) bool {
	return namespace == "" || l.Namespace == namespace && l.Table == table
}

// Tell never blocks.
func (c *Changes) Tell(status Status) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for w := range c.watchers {
		if status.in(w.namespace, w.table) {
			w.changed[status.Location] = status
			select {
			case w.wake <- struct{}{}:
			default:
			}
		}
	}
}

// Watch is Holder.Watch, where list gives the first call's locations.
func (c *Changes) Watch(ctx context.Context, namespace, table string, list func() ([]Status, error), each func([]Status) error) error {
	w := &watcher{namespace, table, map[Location]Status{}, make(chan struct{}, 1)}
	c.mutex.Lock()
	if c.watchers == nil {
		c.watchers = map[*watcher]bool{}
	}
	c.watchers[w] = true
	c.mutex.Unlock()
	defer func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		delete(c.watchers, w)
	}()
	statuses, err := list()
	if err == nil {
		err = each(statuses)
	}
	for err == nil {
		select {
		case <-w.wake:
		case <-ctx.Done():
			return ctx.Err()
		}
		c.mutex.Lock()
		statuses = slices.Collect(maps.Values(w.changed))
		clear(w.changed)
		c.mutex.Unlock()
		if err = each(statuses); err == nil && !waits.Sleep(ctx, watchPause) {
			return ctx.Err()
		}
	}
	return err
}
