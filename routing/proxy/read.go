package proxy

import (
	"context"
	"fmt"
	"slices"
	"time"

	"deephavengo/engine/fault"
	"deephavengo/routing/block"
	"deephavengo/routing/store"
)

// reader is one call of Read.
type reader struct {
	*Cache
	store.Range
	stream *stream
	fetch  *fetch
	// started says that the fetch is this reader's own, so that its end is an answer to this reader.
	started bool
}

// Read implements store.Holder.
func (c *Cache) Read(ctx context.Context, wanted store.Range, each func(block.Block) error) error {
	key := streamKey{wanted.Location, fmt.Sprintf("%#v", wanted.Columns)}
	r := &reader{Cache: c, Range: wanted, stream: c.enter(key)}
	defer r.leave(key)
	for r.From < r.To {
		b, err := r.next(ctx)
		if b == nil {
			return err
		}
		if b, err = b.Between(r.From, r.To); err != nil {
			return err
		}
		r.From = b.End()
		c.Served.Add(int64(b.Rows()))
		if err := each(b); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) leave(key streamKey) {
	c, s := r.Cache, r.stream
	c.lock.Lock()
	defer c.lock.Unlock()
	r.use(nil)
	if s.readers--; s.readers > 0 {
		return
	}
	s.expiry = time.AfterFunc(keepTime, func() {
		c.lock.Lock()
		defer c.lock.Unlock()
		if s.readers == 0 && c.streams[key] == s {
			for len(s.entries) > 0 {
				c.evict(s.entries[0])
			}
			delete(c.streams, key)
		}
	})
}

// next returns a block that has the row From, or nil at the location's end.
func (r *reader) next(ctx context.Context) (block.Block, error) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for s := r.stream; ctx.Err() == nil; {
		if i := s.after(r.From); i < len(s.entries) && s.entries[i].First() <= r.From {
			r.ages.MoveToBack(s.entries[i].age)
			return s.entries[i].Block, nil
		}
		if f := r.fetch; f != nil && f.last != nil && f.last.First() <= r.From && r.From < f.at {
			return f.last, nil
		} else if f != nil && f.ended && r.started && f.at == r.From {
			return nil, f.err
		}
		// Readers that meet all take the oldest fetch, and the others end.
		if i := slices.IndexFunc(s.fetches, func(f *fetch) bool { return f.at == r.From && f.at < f.to }); i >= 0 {
			r.use(s.fetches[i])
		} else {
			r.start()
		}
		select {
		case r.fetch.wanted <- struct{}{}:
		default:
		}
		changed := s.changed.Next()
		r.lock.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		r.lock.Lock()
	}
	return nil, ctx.Err()
}

func (r *reader) use(f *fetch) {
	old := r.fetch
	if old == f {
		return
	}
	if r.fetch, r.started = f, false; f != nil {
		f.users++
	}
	if old != nil {
		if old.users--; old.users == 0 {
			r.stream.end(old, context.Canceled)
		}
	}
}

func (s *stream) end(f *fetch, err error) {
	f.cancel()
	f.ended, f.err = true, err
	s.fetches = slices.DeleteFunc(s.fetches, func(other *fetch) bool { return other == f })
	s.changed.Fire()
}

func (r *reader) start() {
	ctx, cancel := context.WithCancel(context.Background())
	c, s, rest := r.Cache, r.stream, r.Range
	f := &fetch{at: r.From, to: r.To, wanted: make(chan struct{}, 1), cancel: cancel}
	s.fetches = append(s.fetches, f)
	r.use(f)
	r.started = true
	go func() {
		var err error
		defer func() {
			c.lock.Lock()
			defer c.lock.Unlock()
			s.end(f, err)
		}()
		defer fault.Recover(&err)
		err = c.upstream.Read(ctx, rest, func(b block.Block) error {
			select {
			case <-f.wanted:
				c.keep(s, f, b)
			case <-ctx.Done():
			}
			return ctx.Err()
		})
	}()
}
