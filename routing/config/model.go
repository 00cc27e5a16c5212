// Package config is the routing configuration: for every location, which servers accept its rows, which serve them
// and where they are stored. A Config has passed validation and never changes; a Source hands out new ones.
package config

import (
	"cmp"
	"net"
	"regexp"
	"strconv"
	"sync"

	"deephavengo/engine/fault"
)

const (
	// InternalNamespace holds the workers' own logs. It is always a System namespace.
	InternalNamespace = "DbInternal"
	// DefaultService is the table data service of workers that name none.
	DefaultService = "default"
	// AllImportServers, as a source, stands for every import server that is not a monitoring copy.
	AllImportServers = "dataImportServers"
)

// TableKey names a table. Make it with Config.Key, which knows the System namespaces.
type TableKey struct {
	Namespace, Table string
	System           bool
}

func (k TableKey) String() string { return k.Namespace + "." + k.Table }

// Location is the unit of routing and of order.
type Location struct {
	TableKey
	// Internal tells writers apart, and Partition is the value of the partition column.
	Internal, Partition string
	// Online is true of intraday data and false of history.
	Online bool
}

func (l Location) String() string { return l.TableKey.String() + "/" + l.Internal + "/" + l.Partition }

// Port is one of a server's two ports. Aggregators and proxies have one, which both name.
type Port int

// The ports of an import server.
const (
	TailerPort Port = iota
	TableDataPort
)

// Endpoint is where a service listens.
type Endpoint struct {
	Host          string `json:"host"`
	TailerPort    int    `json:"tailerPort,omitempty"`
	TableDataPort int    `json:"tableDataPort,omitempty"`
	Port          int    `json:"port,omitempty"`
	// Registered means that the service says at run time where it listens.
	Registered bool `json:"-"`
	TLS        bool `json:"tls,omitempty"`
}

// Number returns a port's number, or 0 if the service picks it.
func (e Endpoint) Number(port Port) int {
	if port == TailerPort {
		return cmp.Or(e.TailerPort, e.Port)
	}
	return cmp.Or(e.TableDataPort, e.Port)
}

// Storage is a named folder.
type Storage struct{ Name, Root string }

// ImportServer stores rows and serves them live.
type ImportServer struct {
	Name string
	// Endpoint is nil for a server that runs inside the worker.
	Endpoint      *Endpoint
	Storage       Storage
	FailoverGroup string
	// Monitor marks a copy: it takes what its filters pass, whoever claims it, and only a source that names it reads it.
	Monitor bool
	Kafka   []KafkaSource

	filters filters
	claims  []claim
	at      position
}

// KafkaSource is a topic that an import server ingests.
type KafkaSource struct {
	Namespace, Table, Topic string
	Properties              map[string]string
	Options                 map[string]any
}

// claim has no table if it is for a whole namespace.
type claim struct {
	namespace, table string
	at               position
}

// Aggregator turns many writers' rows into one log per location.
type Aggregator struct {
	Name     string
	Endpoint *Endpoint
	filters  filters
	at       position
}

// Service is a table data service: history in a storage, or a composition of sources. With an endpoint it is a proxy.
type Service struct {
	Name     string
	Endpoint *Endpoint
	Storage  *Storage
	Sources  []string
	filters  filters
	at       position
	sourceAt []position
}

// Group is servers that hold the same data, in the order in which readers try them. A lone server is a group of one.
type Group struct {
	Name    string
	Members []*ImportServer
}

// Config is safe for concurrent use.
type Config struct {
	// Revision grows with each change of the documents that this process has seen. Registrations leave it alone.
	Revision      int64
	Storages      []Storage
	ImportServers []*ImportServer
	Aggregators   []*Aggregator
	Services      []*Service

	system     map[string]bool
	claimants  map[[2]string][]*ImportServer
	endpoints  map[string]*Endpoint
	registered map[string]Endpoint
}

// Key returns the key of a table.
func (c *Config) Key(namespace, table string) TableKey {
	return TableKey{namespace, table, c.system[namespace]}
}

// ImportServer returns nil if there is none of that name.
func (c *Config) ImportServer(name string) *ImportServer {
	return find(c.ImportServers, func(s *ImportServer) bool { return s.Name == name })
}

// Service returns nil if there is none of that name.
func (c *Config) Service(name string) *Service {
	return find(c.Services, func(s *Service) bool { return s.Name == name })
}

func find[T any](items []*T, wanted func(*T) bool) *T {
	for _, item := range items {
		if wanted(item) {
			return item
		}
	}
	return nil
}

// Endpoint returns where the import server, aggregator or proxy of that name can be reached now.
func (c *Config) Endpoint(name string) (_ Endpoint, ok bool) {
	declared := c.endpoints[name]
	if declared == nil {
		return Endpoint{}, false
	}
	if declared.Registered {
		registered, ok := c.registered[name]
		return registered, ok
	}
	return *declared, true
}

// Address is Endpoint as host:port. It reports false while a server that registers itself is down.
func (c *Config) Address(name string, port Port) (address string, ok bool) {
	e, ok := c.Endpoint(name)
	if !ok {
		return "", false
	}
	return net.JoinHostPort(e.Host, strconv.Itoa(e.Number(port))), true
}

var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`) })

// CheckName refuses a name that could not be a folder's. kind, such as "namespace", is for the message.
func CheckName(kind, name string) error {
	if !namePattern().MatchString(name) {
		return fault.Input("%.140q cannot name a %s: use up to 64 letters, digits, _ and -, starting with a letter or _", name, kind)
	}
	return nil
}
