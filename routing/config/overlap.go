package config

import (
	"slices"
	"strings"

	"deephavengo/engine/formula/syntax"
)

// Whether two formulas can both hold is not decidable, so overlaps are looked for among likely locations: those made
// of the names and strings that the configuration mentions, and of some that it does not. Every report has a witness.
const (
	mostWitnessTables = 4096
	mostWitnessWords  = 12
	// mostTrials keeps validation under a second, however large the configuration.
	mostTrials = 1_000_000
)

func (p *parser) checkOverlaps() {
	c := p.config
	tables, partitions := c.witnesses()
	trials := 0
	for _, s := range append([]*Service{c.entrance("")}, c.Services...) {
		for _, online := range []bool{true, false} {
			if routes := c.expand(s, online, nil); len(routes) > 1 {
				p.checkDisjoint(s, routes, online, tables, partitions, &trials)
			}
		}
	}
}

func (p *parser) checkDisjoint(s *Service, routes []Route, online bool, tables []TableKey, partitions [][2]string, trials *int) {
	for _, key := range tables {
		l := Location{TableKey: key, Online: online}
		candidates := slices.DeleteFunc(slices.Clone(routes), func(r Route) bool { return !r.mayServe(l) })
		if *trials += len(routes); *trials > mostTrials {
			return
		}
		for i := 0; len(candidates) > 1 && i < len(partitions); i++ {
			l.Internal, l.Partition = partitions[i][0], partitions[i][1]
			*trials += 10 * len(candidates)
			serving := slices.DeleteFunc(slices.Clone(candidates), func(r Route) bool { return !r.Serves(l) })
			if len(serving) < 2 {
				continue
			}
			example, advice := key.String(), "Give them disjoint filters"
			if len(partitions) > 1 {
				example += " (internal partition " + l.Internal + ", column partition " + l.Partition + ")"
			}
			if online {
				advice += " or claims, put them in one failoverGroup, or mark a copy with `monitor: true`"
			}
			where := s.at
			if where.line == 0 {
				where = serving[1].at
			}
			p.failAt(where, "%s and %s both serve %s, so readers would see its rows twice. %s", serving[0].Name(), serving[1].Name(), example, advice)
			return
		}
	}
}

func (c *Config) witnesses() (tables []TableKey, partitions [][2]string) {
	namespaces, names, words := []string{"AnyNamespace", InternalNamespace}, []string{"AnyTable"}, []string(nil)
	var all filters
	for _, s := range c.ImportServers {
		all = append(all, s.filters...)
		for _, claim := range s.claims {
			all = append(all, &filter{namespace: claim.namespace, table: claim.table})
		}
	}
	for _, s := range c.Services {
		all = append(all, s.filters...)
	}
	seen, byLocation := map[*condition]bool{nil: true}, false
	for _, f := range all {
		switch {
		case f.namespace != "" && f.table != "":
			tables = append(tables, c.Key(f.namespace, f.table))
		case f.namespace != "":
			namespaces = append(namespaces, f.namespace)
		case f.table != "":
			names = append(names, f.table)
		}
		if !seen[f.ofTable] {
			mentioned := literals(f.ofTable.text)
			namespaces, names = append(namespaces, mentioned...), append(names, mentioned...)
		}
		if !seen[f.ofLocation] {
			words, byLocation = append(words, literals(f.ofLocation.text)...), true
		}
		seen[f.ofTable], seen[f.ofLocation] = true, true
	}
	namespaces = distinct(namespaces)
	for _, name := range distinct(names) {
		for _, namespace := range namespaces[:min(len(namespaces), max(mostWitnessTables-len(tables), 0))] {
			tables = append(tables, c.Key(namespace, name))
		}
	}
	if !byLocation {
		return tables, [][2]string{{}}
	}
	words = distinct(words)
	words = append(words[:min(len(words), mostWitnessWords)], "2001-01-01", "2099-12-30", "0", "1", "a", "z")
	for _, internal := range words {
		for _, partition := range words {
			partitions = append(partitions, [2]string{internal, partition})
		}
	}
	return tables, partitions
}

func distinct(words []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(words, func(word string) bool {
		known := seen[word]
		seen[word] = true
		return known || word == ""
	})
}

// walk visits the nodes of a formula that has compiled.
func walk(text string, visit func(*syntax.Node)) {
	var descend func(*syntax.Node)
	descend = func(n *syntax.Node) {
		visit(n)
		for _, argument := range n.Args {
			descend(argument)
		}
	}
	if tree, err := syntax.ParseFilter(text); err == nil {
		descend(tree)
	}
}

func literals(text string) (found []string) {
	walk(text, func(n *syntax.Node) {
		if word, isString := n.Value.(string); isString {
			found = append(found, word)
		} else if n.Kind == syntax.Time {
			found = append(found, n.Text)
		}
	})
	return found
}

// readsClock spots the functions of the time of day, which a query may fold into a constant.
func readsClock(text string) (found bool) {
	walk(text, func(n *syntax.Node) {
		if n.Kind == syntax.Call {
			name := n.Args[0].Text
			found = found || strings.HasPrefix(name, "now") || strings.HasPrefix(name, "today") || strings.HasPrefix(name, "current")
		}
	})
	return found
}
