// Package routingtest runs import servers on loopback, inside a test.
package routingtest

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/native"
	"deephavengo/engine/table"
	"deephavengo/routing/config"
	"deephavengo/routing/dis"
	"deephavengo/routing/link"
	"deephavengo/server"
)

// Cluster is a configuration in a folder, and the servers that were started on it.
type Cluster struct {
	T      *testing.T
	Dir    string
	Source config.Source
	// Network is a worker's.
	Network *link.Network
	Servers map[string]*dis.Server
	stops   map[string]func()
}

var quiet = slog.New(slog.DiscardHandler)

// New routes to the import servers, as Route does, and starts none.
func New(t *testing.T, servers ...string) *Cluster {
	t.Setenv("DH_ROUTING_KEY", "a key for tests")
	c := &Cluster{T: t, Dir: t.TempDir(), Servers: map[string]*dis.Server{}, stops: map[string]func(){}}
	c.Source = Must(config.OpenFolder(c.Dir, quiet))(t)
	c.Network = link.NewNetwork(c.Source, quiet)
	t.Cleanup(func() {
		c.Network.Close()
		for name := range c.stops {
			c.Stop(name)
		}
		Check(t, c.Source.Close())
	})
	c.Route(servers...)
	return c
}

// Route replaces the import servers, each given as `name: storage: one, ...`. The storages are one and two.
func (c *Cluster) Route(servers ...string) {
	text := "routing:\n  version: 1\n  storage: [{name: one, dbRoot: one}, {name: two, dbRoot: two}]\n  dataImportServers:\n"
	for _, s := range servers {
		name, fields, _ := strings.Cut(s, ": ")
		text += "    " + name + ": {endpoint: {serviceRegistry: registry}, " + fields + "}\n"
	}
	Check(c.T, c.Source.Edit(c.T.Context(), func(d *config.Documents) error { d.Routing = text; return nil }))
}

// Start runs import servers, each on a new port.
func (c *Cluster) Start(names ...string) {
	for _, name := range names {
		network := link.NewNetwork(c.Source, quiet)
		importer := Must(dis.Start(name, network))(c.T)
		port := Must(server.Start(graph.New(), server.Config{Key: Must(config.ClusterKey())(c.T)}))(c.T)
		link.ServeReads(port, importer, importer)
		link.ServeWrites(port, importer)
		registered, leave := context.WithCancel(context.Background())
		Check(c.T, c.Source.Register(registered, name, config.Endpoint{Host: "127.0.0.1", Port: port.Port()}))
		c.Servers[name], c.stops[name] = importer, func() {
			port.Close()
			leave()
			network.Close()
			Check(c.T, importer.Close())
		}
	}
}

// Stop drops a server's connections and closes it.
func (c *Cluster) Stop(name string) {
	c.stops[name]()
	delete(c.stops, name)
}

// Numbers returns a table whose column N runs from lo up to hi. It lasts as long as the test.
func Numbers(t *testing.T, lo, hi int64) *table.Table {
	rows := Must(native.NewTable(exec.New(nil), native.Col("N", Between(lo, hi)...)))(t)
	t.Cleanup(rows.Release)
	return rows
}

// Between lists the numbers from lo up to hi.
func Between(lo, hi int64) (numbers []int64) {
	for n := lo; n < hi; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

// Eventually waits for a condition.
func Eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must is Check for a call with a result.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Check(t, err)
		return value
	}
}
