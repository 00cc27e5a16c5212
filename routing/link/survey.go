package link

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
	"deephavengo/routing/config"
	"deephavengo/routing/store"
)

// Survey is a table's locations at one moment.
type Survey struct {
	Statuses []store.Status `json:"statuses"`
	// Ahead names the import servers that may have rows which the statuses leave out.
	Ahead []string `json:"ahead"`
}

// Surveyor is a holder that knows whether it may lack rows.
type Surveyor interface {
	Survey(ctx context.Context, namespace, table string) (Survey, error)
}

// Snapshot returns a table's locations in order, and fails rather than leave out a row that was acknowledged.
func (s *Sources) Snapshot(ctx context.Context, namespace, table string) ([]store.Status, error) {
	for start := time.Now(); ; {
		survey, err := s.Survey(ctx, namespace, table)
		if err != nil || len(survey.Ahead) == 0 {
			return survey.Statuses, err
		}
		// A server seems to lack rows that are on their way from their writer.
		if time.Since(start) > stragglerTime || !waits.Sleep(ctx, retryPause) {
			return nil, fault.Input("a snapshot of %s.%s could miss rows: the servers that are up have not caught up with %s. "+
				"Start that, or remove it from the routing; a refreshing table shows the rows that there are",
				namespace, table, strings.Join(survey.Ahead, " and "))
		}
	}
}

// Survey implements Surveyor. A server that does not answer is ahead, unless each route has one that vouches otherwise.
func (s *Sources) Survey(ctx context.Context, namespace, table string) (Survey, error) {
	v, release := s.view(tableKey{namespace, table}, true)
	defer release()
	if _, err := v.list(ctx); err != nil {
		return Survey{}, err
	}
	v.mutex.Lock()
	routes, answered := v.routes, map[string]bool{}
	for name, r := range v.reports {
		answered[name] = r.statuses != nil
	}
	v.mutex.Unlock()
	var ahead []string
	for _, route := range routes {
		if route.Proxy != nil || slices.Contains(slices.Collect(maps.Values(answered)), false) {
			ahead = append(ahead, v.aheadOf(ctx, route, answered)...)
		}
	}
	ahead = slices.DeleteFunc(ahead, func(name string) bool { return answered[name] })
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return Survey{store.InOrder(v.served()), slices.Compact(slices.Sorted(slices.Values(ahead)))}, ctx.Err()
}

// aheadOf returns the servers that none of a route's members has caught up with, and learns what those have.
func (v *view) aheadOf(ctx context.Context, route config.Route, answered map[string]bool) (ahead []string) {
	ctx, cancel := context.WithTimeout(ctx, 2*readPatience) // a proxy may need all of its own
	defer cancel()
	ahead, first := slices.Collect(maps.Keys(answered)), true
	for _, name := range membersOf(route) {
		if !answered[name] {
			continue
		}
		survey, err := v.sources.network.Server(name).Survey(ctx, v.key.namespace, v.key.table)
		switch {
		case err != nil:
			answered[name] = false
			continue
		case first:
			ahead, first = survey.Ahead, false
		default:
			ahead = slices.DeleteFunc(ahead, func(other string) bool { return !slices.Contains(survey.Ahead, other) })
		}
		v.mutex.Lock()
		for _, status := range survey.Statuses {
			v.learn(status)
		}
		v.mutex.Unlock()
	}
	return ahead
}
