package config

import (
	"cmp"
	"slices"
)

func (s *ImportServer) group() string { return cmp.Or(s.FailoverGroup, s.Name) }

// claimantsOf prefers a table's claim to its namespace's.
func (c *Config) claimantsOf(t TableKey) []*ImportServer {
	if servers := c.claimants[[2]string{t.Namespace, t.Table}]; servers != nil {
		return servers
	}
	return c.claimants[[2]string{t.Namespace, ""}]
}

// accepts takes filters.pass, or filters.mayPass to ask about any location of the table.
func (c *Config) accepts(s *ImportServer, l Location, pass func(filters, Location) bool) bool {
	l.Online = true
	if claimants := c.claimantsOf(l.TableKey); len(claimants) > 0 && !s.Monitor {
		return slices.Contains(claimants, s)
	}
	return len(s.claims) == 0 && pass(s.filters, l)
}

// Accepts reports whether the import server of that name takes the location's rows.
func (c *Config) Accepts(server string, l Location) bool {
	s := c.ImportServer(server)
	return s != nil && c.accepts(s, l, filters.pass)
}

// Acceptors returns every import server that must get the location's rows.
func (c *Config) Acceptors(l Location) []*ImportServer {
	return slices.DeleteFunc(slices.Clone(c.ImportServers), func(s *ImportServer) bool { return !c.accepts(s, l, filters.pass) })
}

// Aggregator returns the first one that takes the location's rows, or nil.
func (c *Config) Aggregator(l Location) *Aggregator {
	l.Online = true
	return find(c.Aggregators, func(a *Aggregator) bool { return a.filters.pass(l) })
}

// Route is one place to read from. Exactly one of Group, Proxy and Storage is set.
type Route struct {
	Group   *Group
	Proxy   *Service
	Storage *Storage

	config *Config
	// through is the services on the way, whose filters all apply, and behind is a proxy's own routes.
	through []*Service
	behind  []Route
	at      position
}

// Name is that of the group, the proxy, or the service that has the storage.
func (r Route) Name() string {
	switch {
	case r.Group != nil:
		return r.Group.Name
	case r.Proxy != nil:
		return r.Proxy.Name
	}
	return cmp.Or(r.through[len(r.through)-1].Name, r.Storage.Name)
}

// Serves reports whether a reader should take the location from here.
func (r Route) Serves(l Location) bool { return r.serves(l, filters.pass) }

func (r Route) mayServe(l Location) bool { return r.serves(l, filters.mayPass) }

func (r Route) serves(l Location, pass func(filters, Location) bool) bool {
	switch {
	case l.Online == (r.Storage != nil) || slices.ContainsFunc(r.through, func(s *Service) bool { return !pass(s.filters, l) }):
		return false
	case r.Group != nil:
		return r.config.accepts(r.Group.Members[0], l, pass)
	case r.Proxy != nil:
		return slices.ContainsFunc(r.behind, func(inner Route) bool { return inner.serves(l, pass) })
	}
	return true
}

// Routes returns the places where a worker that uses the service may find the table. "" names the default service. An
// unknown service has none. Should two routes serve one location, the first has it.
func (c *Config) Routes(service string, t TableKey, online bool) []Route {
	s := c.entrance(service)
	if s == nil {
		return nil
	}
	routes := c.reach(s, online, nil)
	if !online && len(routes) == 0 {
		routes = c.reach(c.everything(), false, nil)
	}
	return narrow(routes, t, online)
}

// Upstreams is Routes as the proxy of that name sees them.
func (c *Config) Upstreams(proxy string, t TableKey) []Route {
	s := c.Service(proxy)
	if s == nil {
		return nil
	}
	return narrow(c.expand(s, true, nil), t, true)
}

func narrow(routes []Route, t TableKey, online bool) []Route {
	return slices.DeleteFunc(routes, func(r Route) bool { return !r.mayServe(Location{TableKey: t, Online: online}) })
}

// HistoryRoot returns where the location's history is written.
func (c *Config) HistoryRoot(l Location) (_ Storage, ok bool) {
	l.Online = false
	for _, r := range append(c.Routes("", l.TableKey, false), c.reach(c.everything(), false, nil)...) {
		if r.Serves(l) {
			return *r.Storage, true
		}
	}
	return Storage{}, false
}

func (c *Config) entrance(service string) *Service {
	s := c.Service(cmp.Or(service, DefaultService))
	if s == nil && (service == "" || service == DefaultService) {
		return c.everything()
	}
	return s
}

// everything composes all import servers and all history, which is in the first storage unless services say otherwise.
func (c *Config) everything() *Service {
	all := &Service{Sources: []string{AllImportServers}}
	for _, s := range c.Services {
		if s.Storage != nil {
			all.Sources = append(all.Sources, s.Name)
		}
	}
	if len(all.Sources) == 1 {
		all.Storage = &c.Storages[0]
	}
	return all
}

// reach stops at a proxy, unless it looks for history.
func (c *Config) reach(s *Service, online bool, through []*Service) []Route {
	if s.Endpoint != nil && online {
		return []Route{{Proxy: s, config: c, through: through, behind: c.expand(s, true, nil), at: s.at}}
	}
	return c.expand(s, online, through)
}

func (c *Config) expand(s *Service, online bool, through []*Service) (routes []Route) {
	through = append(slices.Clip(through), s)
	if s.Storage != nil && !online {
		return []Route{{Storage: s.Storage, config: c, through: through, at: s.at}}
	}
	groups := map[string]*Group{}
	for _, source := range s.Sources {
		if inner := c.Service(source); inner != nil {
			routes = append(routes, c.reach(inner, online, through)...)
			continue
		}
		for _, server := range c.ImportServers {
			if !online || source != server.Name && source != server.group() && (source != AllImportServers || server.Monitor) {
				continue
			}
			group := groups[server.group()]
			if group == nil {
				group = &Group{Name: server.group()}
				groups[group.Name] = group
				routes = append(routes, Route{Group: group, config: c, through: through, at: server.at})
			}
			if !slices.Contains(group.Members, server) {
				group.Members = append(group.Members, server)
			}
		}
	}
	return routes
}
