// Package proxy shares one upstream among many readers: one watch of each table, and one read of each stretch of rows.
// Rows never change, so what is cached is never out of date.
package proxy

import (
	"container/list"
	"context"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"deephavengo/engine/waits"
	"deephavengo/routing/block"
	"deephavengo/routing/store"
)

const (
	// keepTime is how long rows stay after their last reader has left.
	keepTime = time.Minute
	// entryBytes is what the cache spends on a block besides its bytes.
	entryBytes = 128
)

// Cache is a store.Holder.
type Cache struct {
	upstream store.Holder
	limit    int64
	// Fetched and Served count rows, and Bytes is the cache's size.
	Fetched, Served, Bytes atomic.Int64

	lock    sync.Mutex
	tables  map[[2]string]*watched
	streams map[streamKey]*stream
	// ages has each *entry, the least recently used first.
	ages list.List
}

type streamKey struct {
	store.Location
	columns string
}

// stream is what the cache has, and is fetching, of some columns of a location.
type stream struct {
	// entries are in row order, and do not overlap.
	entries []*entry
	fetches []*fetch
	readers int
	expiry  *time.Timer
	changed waits.Signal
}

type entry struct {
	block.Block
	stream *stream
	age    *list.Element
}

// fetch is an upstream read. It takes a block only when a reader waits for it, so slow readers hold nobody up.
type fetch struct {
	at, to int64
	users  int
	wanted chan struct{}
	cancel context.CancelFunc
	// last is kept apart from the cache, which may be too small for it.
	last  block.Block
	ended bool
	err   error
}

// New returns a cache of at most that many bytes.
func New(upstream store.Holder, limit int64) *Cache {
	return &Cache{upstream: upstream, limit: limit, tables: map[[2]string]*watched{}, streams: map[streamKey]*stream{}}
}

func (c *Cache) enter(key streamKey) *stream {
	c.lock.Lock()
	defer c.lock.Unlock()
	s := c.streams[key]
	if s == nil {
		s = &stream{}
		c.streams[key] = s
	} else if s.expiry != nil {
		s.expiry.Stop()
	}
	s.readers++
	return s
}

// after returns the index of the first entry that ends after a row.
func (s *stream) after(row int64) int {
	return sort.Search(len(s.entries), func(i int) bool { return s.entries[i].End() > row })
}

func (c *Cache) keep(s *stream, f *fetch, b block.Block) {
	c.Fetched.Add(int64(b.Rows()))
	c.lock.Lock()
	defer c.lock.Unlock()
	f.at, f.last = b.End(), b
	s.changed.Fire()
	i := s.after(b.First())
	if f.ended || i < len(s.entries) && s.entries[i].First() < b.End() {
		return
	}
	e := &entry{Block: b, stream: s}
	e.age, s.entries = c.ages.PushBack(e), slices.Insert(s.entries, i, e)
	for c.Bytes.Add(int64(cap(b)) + entryBytes); c.Bytes.Load() > c.limit; {
		c.evict(c.ages.Front().Value.(*entry))
	}
}

func (c *Cache) evict(e *entry) {
	c.ages.Remove(e.age)
	c.Bytes.Add(-int64(cap(e.Block)) - entryBytes)
	if s, i := e.stream, e.stream.after(e.First()); i == 0 {
		s.entries[0], s.entries = nil, s.entries[1:]
	} else {
		s.entries = slices.Delete(s.entries, i, i+1)
	}
}
