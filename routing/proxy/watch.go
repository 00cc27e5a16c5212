package proxy

import (
	"context"

	"deephavengo/engine/fault"
	"deephavengo/routing/link"
	"deephavengo/routing/store"
)

// watched is the one upstream watch of a table.
type watched struct {
	watchers int
	changes  store.Changes
	life     context.Context
	end      context.CancelCauseFunc
}

// Watch implements store.Holder. Its first listing is asked for afresh, so that a worker finds all that it has written.
func (c *Cache) Watch(ctx context.Context, namespace, table string, each func([]store.Status) error) error {
	key := [2]string{namespace, table}
	w := c.join(key)
	defer c.part(key, w)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(w.life, func() { cancel(context.Cause(w.life)) })()
	err := w.changes.Watch(ctx, namespace, table, func() ([]store.Status, error) { return link.List(ctx, c.upstream, namespace, table) }, each)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (c *Cache) join(key [2]string) *watched {
	c.lock.Lock()
	defer c.lock.Unlock()
	w := c.tables[key]
	if w == nil || w.life.Err() != nil {
		w = &watched{}
		w.life, w.end = context.WithCancelCause(context.Background())
		c.tables[key] = w
		go c.follow(key, w)
	}
	w.watchers++
	return w
}

func (c *Cache) part(key [2]string, w *watched) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if w.watchers--; w.watchers == 0 {
		if w.end(nil); c.tables[key] == w {
			delete(c.tables, key)
		}
	}
}

func (c *Cache) follow(key [2]string, w *watched) {
	var err error
	defer func() { w.end(err) }()
	defer fault.Recover(&err)
	err = c.upstream.Watch(w.life, key[0], key[1], func(statuses []store.Status) error {
		for _, status := range statuses {
			w.changes.Tell(status)
		}
		return nil
	})
}
