package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"deephavengo/engine/fault"
)

// MainDocument is how messages name the main document, and a folder's file of it.
const MainDocument = "routing.yaml"

// Documents is a configuration as it is written.
type Documents struct {
	Routing string `json:"routing"`
	// ImportServers has, by name, the entries that are kept apart from the main document.
	ImportServers map[string]string `json:"dis"`
}

// Equal reports whether both have the same text.
func (d Documents) Equal(other Documents) bool {
	return d.Routing == other.Routing && maps.Equal(d.ImportServers, other.ImportServers)
}

// Clone returns a copy, whose map can be written to.
func (d Documents) Clone() Documents {
	servers := map[string]string{}
	maps.Copy(servers, d.ImportServers)
	return Documents{d.Routing, servers}
}

type parser struct {
	reader
	config *Config
	folder string
	// declared has where each server, service or failover group got its name. They share one set of names.
	declared   map[string]position
	conditions map[[2]string]*condition
}

// Parse validates the documents. Its error has a line for each problem. Storage roots may be relative only to a folder.
func Parse(documents Documents, folder string) (_ *Config, err error) {
	defer fault.Recover(&err)
	c := &Config{
		system: map[string]bool{InternalNamespace: true}, claimants: map[[2]string][]*ImportServer{}, endpoints: map[string]*Endpoint{},
	}
	p := &parser{config: c, folder: folder, declared: map[string]position{}, conditions: map[[2]string]*condition{}}
	if root := p.open(MainDocument, documents.Routing); root != nil {
		top := p.fields(root, "routing", "anchors")
		if p.need(root, top, "routing"); top["routing"] != nil {
			p.routing(top["routing"])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(documents.ImportServers)) {
		if root := p.open("dis/"+name+".yaml", documents.ImportServers[name]); root != nil {
			p.importServer(entry{name, &yaml.Node{Line: 1}, root})
		}
	}
	// Each stage relies on those before it.
	for _, check := range []func(){p.checkReferences, p.checkCycles, p.checkServers, p.checkOverlaps} {
		if len(p.problems) == 0 {
			check()
		}
	}
	if err := p.err(); err != nil {
		return nil, err
	}
	return c, nil
}

func (p *parser) routing(n *yaml.Node) {
	f := p.fields(n, "version", "anchors", "systemNamespaces", "storage", "dataImportServers", "logAggregatorServers", "tableDataServices")
	if version := p.text(f["version"]); f["version"] != nil && version != "1" {
		p.problems = nil // they may be keys of that version
		p.fail(f["version"], "this release reads version 1 of the configuration, not %.20q", version)
		return
	}
	for _, item := range p.list(f["systemNamespaces"]) {
		p.config.system[p.name(item, "namespace")] = true
	}
	for _, item := range p.list(f["storage"]) {
		p.storage(item)
	}
	if len(p.config.Storages) == 0 {
		p.fail(n, "storage needs at least one entry")
	}
	for _, e := range p.entries(f["dataImportServers"]) {
		p.importServer(e)
	}
	for _, e := range p.entries(f["logAggregatorServers"]) {
		f := p.fields(e.value, "endpoint", "filters")
		p.need(e.key, f, "endpoint")
		a := &Aggregator{p.declare(e, "log aggregator"), p.endpoint(e.name, f["endpoint"]), p.filters(f["filters"]), p.at(e.key)}
		p.config.Aggregators = append(p.config.Aggregators, a)
	}
	for _, e := range p.entries(f["tableDataServices"]) {
		p.service(e)
	}
}

func (p *parser) declare(e entry, kind string) string {
	if err := CheckName(kind, e.name); err != nil {
		p.fail(e.key, "%v", err)
	} else if first, taken := p.declared[e.name]; taken {
		p.fail(e.key, "the name %s is already used at %s", e.name, first)
	} else if e.name == AllImportServers {
		p.fail(e.key, "the name %s is reserved", e.name)
	}
	p.declared[e.name] = p.at(e.key)
	return e.name
}

func (p *parser) storage(n *yaml.Node) {
	f := p.fields(n, "name", "dbRoot")
	p.need(n, f, "name", "dbRoot")
	s := Storage{p.name(f["name"], "storage"), filepath.Clean(p.text(f["dbRoot"]))}
	if !filepath.IsAbs(s.Root) {
		if s.Root = filepath.Join(p.folder, s.Root); p.folder == "" && f["dbRoot"] != nil {
			p.fail(f["dbRoot"], "dbRoot must be an absolute path, unless the configuration is kept in a folder")
		}
	}
	if slices.ContainsFunc(p.config.Storages, func(other Storage) bool { return other.Name == s.Name }) {
		p.fail(n, "there are two storages named %s", s.Name)
	}
	p.config.Storages = append(p.config.Storages, s)
}

// storageNamed gives the first storage for nil.
func (p *parser) storageNamed(n *yaml.Node) Storage {
	name, names := p.text(n), []string{}
	for _, s := range p.config.Storages {
		if n == nil || s.Name == name {
			return s
		}
		names = append(names, s.Name)
	}
	if len(names) > 0 && len(p.problems) < mostProblems {
		p.fail(n, "there is no storage named %.*q.%s", longestQuoted, name, fault.DidYouMean(name, names))
	}
	return Storage{}
}

// endpoint takes the keys of the ports that may stand in place of `port`.
func (p *parser) endpoint(owner string, n *yaml.Node, ports ...string) *Endpoint {
	if n == nil {
		return nil
	}
	f := p.fields(n, append([]string{"host", "port", "serviceRegistry", "tls"}, ports...)...)
	e := &Endpoint{
		Host: cmp.Or(p.text(f["host"]), "127.0.0.1"), TLS: p.flag(f["tls"]),
		Port: p.port(f["port"]), TailerPort: p.port(f["tailerPort"]), TableDataPort: p.port(f["tableDataPort"]),
	}
	switch registry := p.text(f["serviceRegistry"]); {
	case registry == "registry":
		e.Registered = true
	case registry != "" && registry != "none":
		p.fail(f["serviceRegistry"], "serviceRegistry is either registry or none")
	case e.Number(TailerPort) == 0 || e.Number(TableDataPort) == 0:
		p.fail(n, "the endpoint needs its ports, or `serviceRegistry: registry`")
	}
	p.config.endpoints[owner] = e
	return e
}

func (p *parser) importServer(e entry) {
	f := p.fields(e.value, "endpoint", "storage", "filters", "claims", "failoverGroup", "monitor", "kafka")
	s := &ImportServer{
		Name: p.declare(e, "import server"), Endpoint: p.endpoint(e.name, f["endpoint"], "tailerPort", "tableDataPort"),
		Storage: p.storageNamed(f["storage"]), FailoverGroup: p.name(f["failoverGroup"], "failover group"), Monitor: p.flag(f["monitor"]),
		filters: p.filters(f["filters"]), at: p.at(e.key),
	}
	for _, item := range p.list(f["claims"]) {
		f := p.fields(item, "namespace", "tableName")
		p.need(item, f, "namespace")
		s.claims = append(s.claims, claim{p.name(f["namespace"], "namespace"), p.name(f["tableName"], "table"), p.at(item)})
	}
	switch {
	case f["claims"] != nil && len(s.claims) == 0:
		p.fail(f["claims"], "claims is empty, so the server would accept every table: leave it out if you mean that")
	case f["claims"] != nil && f["filters"] != nil:
		p.fail(e.key, "%s has both filters and claims: keep one", e.name)
	case s.Monitor && (f["claims"] != nil || s.FailoverGroup != ""):
		p.fail(e.key, "a monitoring copy has neither claims nor a failover group")
	}
	for _, item := range p.list(f["kafka"]) {
		s.Kafka = append(s.Kafka, p.kafka(item))
	}
	p.config.ImportServers = append(p.config.ImportServers, s)
}

func (p *parser) service(e entry) {
	f := p.fields(e.value, "endpoint", "storage", "sources", "filters")
	s := &Service{
		Name: p.declare(e, "table data service"), Endpoint: p.endpoint(e.name, f["endpoint"]), filters: p.filters(f["filters"]), at: p.at(e.key),
	}
	for _, item := range p.list(f["sources"]) {
		s.Sources, s.sourceAt = append(s.Sources, p.text(item)), append(s.sourceAt, p.at(item))
	}
	if f["storage"] != nil {
		s.Storage = new(p.storageNamed(f["storage"]))
	}
	if (s.Storage == nil) == (len(s.Sources) == 0) {
		p.fail(e.key, "%s needs either storage or sources", e.name)
	} else if s.Storage != nil && s.Endpoint != nil {
		p.fail(e.key, "%s needs no endpoint: workers read history straight from its storage", e.name)
	}
	p.config.Services = append(p.config.Services, s)
}

func (p *parser) filters(n *yaml.Node) (all filters) {
	items := []*yaml.Node{n}
	if n == nil || cmp.Or(n.Alias, n).Kind != yaml.MappingNode { // one filter needs no list around it
		items = p.list(n)
	}
	for _, item := range items {
		f := p.fields(item, "namespaceSet", "namespace", "tableName", "online", "whereTableKey", "whereLocationKey")
		one := &filter{
			set: p.text(f["namespaceSet"]), namespace: p.name(f["namespace"], "namespace"), table: p.name(f["tableName"], "table"),
			ofTable: p.condition(f, "whereTableKey", tableVariables), ofLocation: p.condition(f, "whereLocationKey", locationVariables),
			at: p.at(item),
		}
		if f["namespaceSet"] != nil && one.set != "System" && one.set != "User" {
			p.fail(f["namespaceSet"], "namespaceSet is either System or User")
		}
		if f["online"] != nil {
			one.online = new(p.flag(f["online"]))
		}
		all = append(all, one)
	}
	return all
}

func (p *parser) condition(f map[string]*yaml.Node, key string, names variables) *condition {
	if f[key] == nil || len(p.problems) == mostProblems {
		return nil
	}
	id := [2]string{key, p.text(f[key])}
	if p.conditions[id] == nil {
		var err error
		if p.conditions[id], err = compile(id[1], names); err != nil {
			p.fail(f[key], "%s: %v", key, err)
		}
	}
	return p.conditions[id]
}
