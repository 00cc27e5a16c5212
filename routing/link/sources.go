package link

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
	"deephavengo/routing/config"
	"deephavengo/routing/store"
)

const (
	// readPatience is how long a listing, or a read with an end, waits for a server to come back.
	readPatience = 10 * time.Second
	// lingerTime keeps a view for the next read.
	lingerTime = 5 * time.Second
	// stallChecks without a row, while another server has it, make a read move there.
	stallChecks = 3
)

type tableKey struct{ namespace, table string }

// Sources is a Holder of all that some routes lead to. A read moves between servers as they fail and as the routing
// changes, and goes on at the row where it was.
type Sources struct {
	network *Network
	routes  func(*config.Config, config.TableKey) []config.Route

	mutex sync.Mutex
	views map[tableKey]*view
}

// Sources reads as a worker of a table data service does. "" names the default one.
func (n *Network) Sources(service string) *Sources {
	return n.sources(func(c *config.Config, t config.TableKey) []config.Route { return c.Routes(service, t, true) })
}

// Upstreams reads as a proxy does.
func (n *Network) Upstreams(proxy string) *Sources {
	return n.sources(func(c *config.Config, t config.TableKey) []config.Route { return c.Upstreams(proxy, t) })
}

func (n *Network) sources(routes func(*config.Config, config.TableKey) []config.Route) *Sources {
	return &Sources{network: n, routes: routes, views: map[tableKey]*view{}}
}

// view shares the newest view of a table, unless the caller needs one that asks the servers now.
func (s *Sources) view(key tableKey, fresh bool) (_ *view, release func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	v := s.views[key]
	if v == nil || fresh {
		v = &view{sources: s, key: key, reports: map[string]*report{}, known: map[store.Location]store.Status{}}
		var life context.Context
		life, v.end = context.WithCancel(s.network.life)
		if old := s.views[key]; old != nil && old.users == 0 {
			old.end()
		}
		s.views[key] = v
		go v.run(life)
	}
	v.users++
	return v, func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if v.users--; v.users == 0 && s.views[key] != v {
			v.end()
		} else if v.users == 0 {
			time.AfterFunc(lingerTime, func() { s.expire(v) })
		}
	}
}

func (s *Sources) expire(v *view) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if v.users == 0 && s.views[v.key] == v {
		delete(s.views, v.key)
		v.end()
	}
}

// Watch implements store.Holder, for one table. It fails only before its first call of each.
func (s *Sources) Watch(ctx context.Context, namespace, table string, each func([]store.Status) error) error {
	if namespace == "" {
		return fault.Input("only an import server lists the locations of all tables")
	}
	v, release := s.view(tableKey{namespace, table}, true)
	defer release()
	return v.changes.Watch(ctx, namespace, table, func() ([]store.Status, error) { return v.list(ctx) }, each)
}

var errListed = errors.New("listed")

// List returns a holder's locations of a table, in order.
func List(ctx context.Context, holder store.Holder, namespace, table string) (all []store.Status, err error) {
	err = holder.Watch(ctx, namespace, table, func(statuses []store.Status) error {
		all = store.InOrder(statuses)
		return errListed
	})
	if errors.Is(err, errListed) {
		return all, nil
	}
	return nil, err
}

// Read implements store.Holder. To follow a location it waits for any length of time, unless all its holders refuse.
func (s *Sources) Read(ctx context.Context, r store.Range, each func(block.Block) error) error {
	v, release := s.view(tableKey{r.Namespace, r.Table}, false)
	defer release()
	// failures has what went wrong at each server since the last row.
	failures, tries, progressedAt := map[string]error{}, 0, time.Now()
	for r.From < r.To {
		v.mutex.Lock()
		names, _ := v.holders(r.Location, r.From)
		known, changed := v.known[r.Location], v.changed.Next()
		v.mutex.Unlock()
		refused := len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return mayMend(failures[name]) })
		switch waited := time.Since(progressedAt); {
		case r.To == store.Follow && known.State >= store.Closed && r.From >= known.Final.Rows:
			return nil
		case known.State == store.Dropped:
			return fault.Input("%w: %v was merged or deleted before its row %d was read", store.ErrGone, r.Location, r.From)
		case refused && (tries > 2*len(names) && r.To != store.Follow || waited > readPatience):
			return failures[names[0]]
		case r.To != store.Follow && waited > readPatience:
			return fault.Input("%w a server that has row %d of %v", ErrUnreachable, r.From, r.Location)
		case len(names) == 0:
			if err := cmp.Or(awaitChange(ctx, changed), s.network.life.Err()); err != nil {
				return err
			}
			continue
		}
		name, from := names[tries%len(names)], r.From
		var own error
		err := v.readFrom(ctx, name, r, func(b block.Block) error {
			r.From, own = b.End(), each(b)
			return own
		})
		if err := cmp.Or(own, ctx.Err()); err != nil {
			return err
		}
		if r.From > from {
			failures, tries, progressedAt = map[string]error{}, 0, time.Now()
		} else if failures[name], tries = err, tries+1; tries >= len(names) {
			waits.Sleep(ctx, retryPause/2)
		}
	}
	return nil
}

func mayMend(err error) bool {
	return err == nil || errors.Is(err, ErrUnreachable) || errors.Is(err, context.Canceled)
}

// readFrom reads from one server until it fails, or another serves the location better.
func (v *view) readFrom(ctx context.Context, name string, r store.Range, each func(block.Block) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var at atomic.Int64
	var busy atomic.Bool
	at.Store(r.From)
	go func() {
		for before, stalls := r.From, 0; waits.Sleep(ctx, checkEvery); {
			now := at.Load()
			v.mutex.Lock()
			names, routed := v.holders(r.Location, before)
			listed, named := v.reports[name] != nil, slices.Contains(v.routed(r.Location), name)
			v.mutex.Unlock()
			if stalls++; now > before || busy.Load() || !slices.ContainsFunc(names, func(other string) bool { return other != name }) {
				stalls = 0
			}
			if before = now; !listed || stalls >= stallChecks || !named && routed > 0 && r.To == store.Follow {
				cancel()
			}
		}
	}()
	return v.sources.network.Server(name).Read(ctx, r, func(b block.Block) error {
		at.Store(b.End())
		busy.Store(true)
		defer busy.Store(false)
		return each(b)
	})
}
