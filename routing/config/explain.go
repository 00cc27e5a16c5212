package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (f *filter) String() string {
	var parts []string
	add := func(key, value string) {
		if value != "" {
			parts = append(parts, key+": "+value)
		}
	}
	add("namespaceSet", f.set)
	add("namespace", f.namespace)
	add("tableName", f.table)
	if f.online != nil {
		add("online", fmt.Sprint(*f.online))
	}
	if f.ofTable != nil {
		add("whereTableKey", f.ofTable.text)
	}
	if f.ofLocation != nil {
		add("whereLocationKey", f.ofLocation.text)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// Claims lists the server's claims as NS or NS.Table.
func (s *ImportServer) Claims() (claims []string) {
	for _, c := range s.claims {
		claims = append(claims, c.String())
	}
	return claims
}

// explainer speaks of one location if it has both partitions, and else of the whole table.
type explainer struct {
	strings.Builder
	*Config
	l    Location
	pass func(filters, Location) bool
}

// Explain says where a table is written and where a worker that uses the service reads it, and why. With both of its
// partitions given, it speaks of that location alone.
func (c *Config) Explain(service string, l Location) string {
	l.Online = true
	e := &explainer{Config: c, l: l, pass: filters.mayPass}
	if l.Internal != "" && l.Partition != "" {
		e.pass = filters.pass
	}
	fmt.Fprintf(e, "%s is a %s table.\n\nLog aggregator\n", l.TableKey, l.set())
	e.aggregators()
	e.WriteString("\nWritten to\n")
	e.acceptors()
	e.WriteString("\nLive data is read from\n")
	e.routes(c.Routes(service, l.TableKey, true), "  ")
	e.WriteString("\nHistory is read from\n")
	e.l.Online = false
	e.routes(c.Routes(service, l.TableKey, false), "  ")
	return e.String()
}

func (e *explainer) why(all filters) string {
	var reasons []string
	for _, f := range all {
		if e.pass(filters{f}, e.l) {
			reasons = append(reasons, fmt.Sprintf("the filter %s at %s", f, f.at))
		}
	}
	if len(all) == 0 {
		return "it has no filters"
	}
	return cmp.Or(strings.Join(reasons, " or "), "none of its filters passes")
}

func (e *explainer) place(name string, port Port) string {
	if e.endpoints[name] == nil {
		return name + " (in the worker)"
	}
	address, _ := e.Address(name, port)
	return fmt.Sprintf("%s (%s)", name, cmp.Or(address, "not registered now"))
}

func (e *explainer) aggregators() {
	for _, a := range e.Aggregators {
		if !e.pass(a.filters, e.l) {
			continue
		}
		fmt.Fprintf(e, "  %s: %s\n", e.place(a.Name, TailerPort), e.why(a.filters))
		if len(a.filters) == 0 || slices.ContainsFunc(a.filters, func(f *filter) bool { return f.ofLocation == nil && f.mayPass(e.l) }) {
			return
		}
	}
	e.WriteString("  otherwise none: workers write straight to the import servers\n")
}

func (e *explainer) acceptors() {
	var taking, others strings.Builder
	claimants := e.claimantsOf(e.l.TableKey)
	for _, s := range e.ImportServers {
		reason := e.why(s.filters)
		if len(claimants) > 0 && !s.Monitor {
			reason = "claimed by " + claimants[0].group()
			for _, c := range s.claims {
				if slices.Contains(claimants, s) && c.namespace == e.l.Namespace && (c.table == "" || c.table == e.l.Table) {
					reason = fmt.Sprintf("it claims %s at %s", c, c.at)
				}
			}
		} else if len(s.claims) > 0 {
			reason = "it claims only " + strings.Join(s.Claims(), ", ")
		}
		if !e.accepts(s, e.l, e.pass) {
			fmt.Fprintf(&others, "  not %s: %s\n", s.Name, reason)
			continue
		}
		if s.Monitor {
			reason = "a monitoring copy; " + reason
		}
		fmt.Fprintf(&taking, "  %s, stored in %s: %s\n", e.place(s.Name, TailerPort), s.Storage.Root, reason)
	}
	e.WriteString(cmp.Or(taking.String(), "  no import server\n") + others.String())
}

func (e *explainer) routes(routes []Route, indent string) {
	routes = slices.DeleteFunc(slices.Clone(routes), func(r Route) bool { return !r.serves(e.l, e.pass) })
	if len(routes) == 0 {
		e.WriteString(indent + "nowhere\n")
	}
	for _, r := range routes {
		var places, ways []string
		switch {
		case r.Group != nil:
			for _, member := range r.Group.Members {
				places = append(places, e.place(member.Name, TableDataPort))
			}
		case r.Proxy != nil:
			places = []string{"the proxy " + e.place(r.Proxy.Name, TableDataPort)}
		default:
			places = []string{fmt.Sprintf("the storage %s (%s)", r.Storage.Name, r.Storage.Root)}
		}
		for _, s := range r.through {
			if len(s.filters) > 0 {
				ways = append(ways, fmt.Sprintf(", through %s by %s", s.Name, e.why(s.filters)))
			} else if s.Name != "" {
				ways = append(ways, ", through "+s.Name)
			}
		}
		e.WriteString(indent + strings.Join(places, ", or else ") + strings.Join(ways, "") + "\n")
		if r.Proxy != nil {
			e.routes(r.behind, indent+"  ")
		}
	}
}
