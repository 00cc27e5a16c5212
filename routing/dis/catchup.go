package dis

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
	"deephavengo/routing/config"
	"deephavengo/routing/link"
	"deephavengo/routing/store"
)

const (
	// compareEvery is also how long rows that another server has get to arrive from their writer.
	compareEvery = 100 * time.Millisecond
	// fetchBytes of blocks share one sync.
	fetchBytes = 4 << 20
)

func (s *Server) keepPeers(ctx context.Context, c *config.Config, peers *link.Crew[string]) {
	var names []string
	for _, other := range c.ImportServers {
		if other.Name != s.name {
			names = append(names, other.Name)
		}
	}
	peers.Keep(ctx, names, func(name string) func(context.Context) {
		return func(ctx context.Context) {
			for ctx.Err() == nil {
				s.trail(ctx, name)
				waits.Sleep(ctx, 2*compareEvery)
			}
		}
	})
}

// trail fetches what another server has and this one should, for as long as that server answers.
func (s *Server) trail(ctx context.Context, name string) {
	var listening sync.WaitGroup
	defer listening.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	heard := s.hearsayOf(name)
	listening.Go(func() {
		defer stop()
		for heard.pulse() && waits.Sleep(ctx, compareEvery) {
			continue
		}
	})
	var mutex sync.Mutex
	peer, news := s.network.Server(name), map[store.Location]store.Status{}
	listening.Go(func() {
		defer stop()
		defer heard.hangUp()
		_ = peer.Watch(ctx, "", "", func(statuses []store.Status) error { // a server that is down is no news
			heard.hear(statuses)
			mutex.Lock()
			defer mutex.Unlock()
			for _, status := range statuses {
				news[status.Location] = status
			}
			return nil
		})
	})
	all, due := map[store.Location]store.Status{}, map[store.Location]store.Status{}
	revision, warned := int64(0), false
	for waits.Sleep(ctx, compareEvery) {
		for l, theirs := range due {
			if err := s.match(ctx, peer, theirs); err == nil {
				delete(due, l)
			} else if !warned && ctx.Err() == nil {
				warned = true
				s.network.Log.Warn("cannot catch up; trying again", "from", name, "location", l.String(), "error", err)
			}
		}
		if len(due) > 0 {
			waits.Sleep(ctx, retryEvery)
		}
		mutex.Lock()
		maps.Copy(all, news)
		maps.Copy(due, news)
		clear(news)
		mutex.Unlock()
		if now := s.network.Source.Current().Revision; now != revision {
			revision = now
			maps.Copy(due, all)
		}
	}
}

// match brings the own copy of a location as far as another server's.
func (s *Server) match(ctx context.Context, peer store.Holder, theirs store.Status) (err error) {
	defer fault.Recover(&err)
	l := theirs.Location
	_, own, held := s.fullest(l)
	accepted := s.accepts(l)
	if theirs.State >= store.Closed && theirs.State > own.State && (held || accepted) {
		if own, err = s.Settle(ctx, theirs); err != nil {
			return err
		}
	}
	if own.State == store.Closed {
		theirs.Rows = min(theirs.Rows, own.Final.Rows)
	}
	if !accepted || own.State == store.Sealed || own.State == store.Dropped {
		return nil
	}
	return fetch(ctx, peer, store.Range{Location: l, From: own.Rows, To: theirs.Rows}, func(blocks []block.Block) (store.Status, error) {
		return s.store(ctx, l, blocks, &s.rowsCaughtUp)
	})
}

var errRefused = errors.New("the location was closed meanwhile")

// fetch reads a range, and hands it to keep in groups.
func fetch(ctx context.Context, from store.Holder, r store.Range, keep func([]block.Block) (store.Status, error)) error {
	if r.From >= r.To {
		return nil
	}
	var group []block.Block
	bytes := 0
	return from.Read(ctx, r, func(b block.Block) error {
		if group, bytes = append(group, b), bytes+len(b); bytes < fetchBytes && b.End() < r.To {
			return nil
		}
		status, err := keep(group)
		if group, bytes = nil, 0; err == nil && status.Rows < b.End() {
			return errRefused
		}
		return err
	})
}
