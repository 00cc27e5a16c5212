package config

import (
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"deephavengo/engine/fault"
)

// mostPaths bounds the ways from a service to its sources, which double with each level that names two services.
const mostPaths = 4096

func (p *parser) checkReferences() {
	known := map[string]bool{AllImportServers: true}
	for _, s := range p.config.ImportServers {
		if first, taken := p.declared[s.FailoverGroup]; taken {
			p.failAt(s.at, "the failover group's name %s is already used at %s", s.FailoverGroup, first)
		} else if s.FailoverGroup == AllImportServers {
			p.failAt(s.at, "the name %s is reserved", AllImportServers)
		}
		known[s.Name], known[s.group()] = true, true
	}
	for _, s := range p.config.Services {
		known[s.Name] = true
	}
	for _, s := range p.config.Services {
		for i, source := range s.Sources {
			if !known[source] && len(p.problems) < mostProblems {
				p.failAt(s.sourceAt[i], "there is no import server, failover group or table data service named %.*q.%s",
					longestQuoted, source, fault.DidYouMean(source, slices.Sorted(maps.Keys(known))))
			}
		}
	}
}

func (p *parser) checkCycles() {
	paths := map[*Service]int{}
	var count func(s *Service, trail []string) int
	count = func(s *Service, trail []string) int {
		if paths[s] > 0 {
			return paths[s]
		}
		trail = append(trail, s.Name)
		total := 1
		for i, source := range s.Sources {
			if first := slices.Index(trail, source); first >= 0 {
				p.failAt(s.sourceAt[i], "sources form a cycle: %s -> %s", strings.Join(trail[first:], " -> "), source)
			} else if inner := p.config.Service(source); inner != nil {
				total += count(inner, trail)
			}
		}
		if total > mostPaths {
			p.failAt(s.at, "%s reaches its sources in more than %d ways", s.Name, mostPaths)
			total = 1
		}
		paths[s] = total
		return total
	}
	for _, s := range p.config.Services {
		count(s, nil)
	}
}

func (c claim) String() string { return strings.TrimSuffix(c.namespace+"."+c.table, ".") }

func (p *parser) checkServers() {
	c, leaders := p.config, map[string]*ImportServer{}
	for _, s := range c.ImportServers {
		for _, claim := range s.claims {
			id := [2]string{claim.namespace, claim.table}
			if rivals := c.claimants[id]; len(rivals) > 0 && rivals[0].group() != s.group() {
				p.failAt(claim.at, "%s is already claimed by %s (%s). Only members of one failover group share a claim", claim, rivals[0].Name, rivals[0].at)
			}
			c.claimants[id] = append(c.claimants[id], s)
		}
		if leader := leaders[s.group()]; leader == nil {
			leaders[s.group()] = s
		} else if !slices.Equal(leader.rules(), s.rules()) {
			p.failAt(s.at, "%s and %s are in the failover group %s, so they need the same filters or claims", leader.Name, s.Name, s.group())
		}
	}
	owners := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(c.endpoints)) {
		for _, port := range []Port{TailerPort, TableDataPort} {
			e := c.endpoints[name]
			address := net.JoinHostPort(e.Host, strconv.Itoa(e.Number(port)))
			if other := owners[address]; e.Number(port) != 0 && other != "" && other != name {
				p.failAt(p.declared[name], "%s and %s (%s) both listen on %s", name, other, p.declared[other], address)
			}
			owners[address] = name
		}
	}
}

// rules is the server's claims and filters in a form that can be compared.
func (s *ImportServer) rules() (rules []string) {
	for _, c := range s.claims {
		rules = append(rules, "claim "+c.String())
	}
	for _, f := range s.filters {
		rules = append(rules, f.String())
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}
