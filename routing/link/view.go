package link

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
	"deephavengo/routing/config"
	"deephavengo/routing/store"
)

// view is what the servers say of one table's locations.
type view struct {
	sources *Sources
	key     tableKey
	end     context.CancelFunc
	// users is under the mutex of sources.
	users   int
	changes store.Changes

	mutex   sync.Mutex
	changed waits.Signal
	config  *config.Config
	routes  []config.Route
	reports map[string]*report
	known   map[store.Location]store.Status
}

// report is what one server has said since it was last reached. It has no statuses while the server is down.
type report struct {
	statuses map[store.Location]store.Status
	problem  error
}

func membersOf(r config.Route) (names []string) {
	if r.Proxy != nil {
		return []string{r.Proxy.Name}
	}
	for _, member := range r.Group.Members {
		names = append(names, member.Name)
	}
	return names
}

func (v *view) run(ctx context.Context) {
	var listeners Crew[string]
	for c := range v.sources.network.Source.Watch(ctx) {
		v.mutex.Lock()
		v.config, v.routes = c, v.sources.routes(c, c.Key(v.key.namespace, v.key.table))
		var names []string
		for _, r := range v.routes {
			names = append(names, membersOf(r)...)
		}
		// After a change of the routing, the server that had a location is ahead of the one that has it now.
		if slices.ContainsFunc(v.routes, func(r config.Route) bool { return r.Group != nil }) {
			names = append(names, membersOf(config.Route{Group: &config.Group{Members: c.ImportServers}})...)
		}
		maps.DeleteFunc(v.reports, func(name string, _ *report) bool { return !slices.Contains(names, name) })
		listeners.Keep(ctx, names, func(name string) func(context.Context) {
			r := new(report)
			v.reports[name] = r
			return func(ctx context.Context) { v.listen(ctx, name, r) }
		})
		for _, status := range v.served() {
			v.changes.Tell(status)
		}
		v.changed.Fire()
		v.mutex.Unlock()
	}
}

func (v *view) listen(ctx context.Context, name string, r *report) {
	for ctx.Err() == nil {
		err := v.sources.network.Server(name).Watch(ctx, v.key.namespace, v.key.table, func(statuses []store.Status) error {
			v.mutex.Lock()
			defer v.mutex.Unlock()
			if r.statuses == nil {
				*r = report{statuses: map[store.Location]store.Status{}}
			}
			for _, status := range statuses {
				r.statuses[status.Location] = status
				v.learn(status)
			}
			v.changed.Fire()
			return nil
		})
		v.mutex.Lock()
		*r = report{problem: err}
		v.changed.Fire()
		v.mutex.Unlock()
		waits.Sleep(ctx, retryPause)
	}
}

func (v *view) learn(status store.Status) {
	joined := status.Join(v.known[status.Location])
	if v.known[status.Location] = joined; len(v.routed(status.Location)) > 0 {
		v.changes.Tell(joined)
	}
}

// routed returns the servers from which the configuration says to read a location, the preferred one first.
func (v *view) routed(l store.Location) []string {
	for _, r := range v.routes {
		if r.Serves(Locate(v.config, l)) {
			return membersOf(r)
		}
	}
	return nil
}

func (v *view) served() (statuses []store.Status) {
	for l, status := range v.known {
		if len(v.routed(l)) > 0 {
			statuses = append(statuses, status)
		}
	}
	return statuses
}

// unserved returns why some route has no server that is up, and whether waiting could help.
func (v *view) unserved() (mayMend bool, _ error) {
	if v.config == nil {
		return true, errors.New("the configuration is not known yet")
	}
	for _, route := range v.routes {
		var problems []error
		for _, name := range membersOf(route) {
			if r := v.reports[name]; r.statuses == nil {
				if problems = append(problems, r.problem); r.problem == nil {
					problems[len(problems)-1] = errors.New(name + " does not answer")
				}
				mayMend = mayMend || r.problem == nil || errors.Is(r.problem, ErrUnreachable)
			}
		}
		if len(problems) == len(membersOf(route)) {
			return mayMend, errors.Join(problems...)
		}
		mayMend = false
	}
	return false, nil
}

// list waits until every route has answered, so that no location is left out unnoticed.
func (v *view) list(ctx context.Context) ([]store.Status, error) {
	for start := time.Now(); ; {
		v.mutex.Lock()
		mayMend, err := v.unserved()
		silent := slices.ContainsFunc(slices.Collect(maps.Values(v.reports)), func(r *report) bool { return r.statuses == nil && r.problem == nil })
		if err == nil && (!silent || time.Since(start) > stragglerTime) {
			defer v.mutex.Unlock()
			return v.served(), nil
		}
		changed := v.changed.Next()
		v.mutex.Unlock()
		if err != nil && (!mayMend || time.Since(start) > readPatience) {
			return nil, fault.Input("cannot list %s.%s: %w", v.key.namespace, v.key.table, err)
		}
		if err := awaitChange(ctx, changed); err != nil {
			return nil, err
		}
	}
}

// awaitChange also returns now and then, for the caller to look at the clock.
func awaitChange(ctx context.Context, changed <-chan struct{}) error {
	select {
	case <-changed:
	case <-time.After(checkEvery):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// holders returns the servers that have a row of a location, those that the configuration names first.
func (v *view) holders(l store.Location, row int64) (names []string, routed int) {
	lacks := func(name string) bool { return v.reports[name].statuses[l].Rows <= row }
	names = slices.DeleteFunc(v.routed(l), lacks)
	routed = len(names)
	for _, name := range slices.Sorted(maps.Keys(v.reports)) {
		if !lacks(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, routed
}
