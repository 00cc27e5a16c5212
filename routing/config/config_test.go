package config

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"deephavengo/engine/fault"
)

func fixture(t testing.TB) Documents {
	t.Helper()
	documents, err := Folder("testdata/v1").Read(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

func names[T any](items []T, name func(T) string) string {
	var all []string
	for _, item := range items {
		all = append(all, name(item))
	}
	return strings.Join(all, " ")
}

func TestKafkaOptionsAreChecked(t *testing.T) {
	_, err := Parse(Documents{Routing: `routing:
  storage: [{name: s, dbRoot: /db}]
  dataImportServers:
    a:
      kafka:
        - {namespace: N, tableName: T, topic: t, properties: {}, options: {format: xml, timezone: UTC}}`}, "")
	for _, want := range []string{"routing.yaml:6: format is either", `unknown key "timezone"`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRoutesOfVersion1(t *testing.T) {
	c, err := Parse(fixture(t), "")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []struct{ namespace, table, internal, partition, written, read, aggregator, history string }{
		{"Market", "Quotes", "w", "2026-01-02", "a b watch", "pair", "", "/recent"},
		{"Market", "Quotes", "w", "2019-01-02", "a b watch", "pair", "", "/archive"},
		{"Market", "Trades", "w", "2026-01-02", "watch trades", "trades", "", "/recent"},
		{"Orders", "New", "east1", "2026-01-02", "east", "east", "users", "/recent"},
		{"Orders", "New", "west1", "2026-01-02", "rest", "rest", "users", "/recent"},
		{"DbInternal", "Log", "w", "2026-01-02", "", "", "internal", "/recent"},
	} {
		l := Location{c.Key(want.namespace, want.table), want.internal, want.partition, true}
		got := want
		got.written = names(c.Acceptors(l), func(s *ImportServer) string { return s.Name })
		got.read = names(slices.DeleteFunc(c.Upstreams("proxy", l.TableKey), func(r Route) bool { return !r.Serves(l) }), Route.Name)
		got.aggregator = ""
		if a := c.Aggregator(l); a != nil {
			got.aggregator = a.Name
		}
		storage, _ := c.HistoryRoot(l)
		if got.history = storage.Root; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		if routes := c.Routes("", l.TableKey, true); (want.read != "") != (len(routes) == 1 && routes[0].Proxy != nil && routes[0].Serves(l)) {
			t.Errorf("%s: workers read from %s", l, names(routes, Route.Name))
		}
	}
	if address, _ := c.Address("b", TableDataPort); address != "10.0.0.2:22015" {
		t.Errorf("a merged endpoint gave %s", address)
	}
	explained := c.Explain("", Location{TableKey: c.Key("Market", "Quotes")})
	for _, part := range []string{"it claims Market at routing.yaml:14", "not east: claimed by pair", "a (10.0.0.1:22015), or else b", "not registered now"} {
		if !strings.Contains(explained, part) {
			t.Errorf("no %q in\n%s", part, explained)
		}
	}
}

func TestProblemsNameTheirLines(t *testing.T) {
	const head = "routing:\n  storage: [{name: s, dbRoot: /s}]\n"
	const servers, services = head + "  dataImportServers:\n", head + "  tableDataServices:\n"
	bomb := "anchors:\n- &m0 {x: 1}\n"
	for i := range 25 {
		bomb += fmt.Sprintf("- &m%d {<<: [*m%d, *m%d]}\n", i+1, i, i)
	}
	for text, want := range map[string]string{
		"":                                  ":1: the document is empty",
		head + "  storage: []":              `:3: the key "storage" appears twice`,
		head + "  version: 2\n  novelty: 1": ":3: this release reads version 1",
		head + "---\nrouting:":              "a second YAML document",
		head + "\t x: [":                    ":3: found character",
		"routing: {storage: [{name: s, dbRoot: s}]}": "absolute",
		bomb + "routing: *m25":                       "more than 200000 values",
		"routing: &r {<<: *r}":                       "includes itself",

		servers + "    a: {storge: s}":                                                            `:4: unknown key "storge". Did you mean "storage"?`,
		servers + "    a: {storage: t}":                                                           `:4: there is no storage named "t"`,
		servers + "    ../a: {}":                                                                  ":4: \"../a\" cannot name",
		servers + "    a: {endpoint: {tailerPort: 1}}":                                            ":4: the endpoint needs its ports",
		servers + "    a: {endpoint: {port: 70000}}":                                              ":4: expected a port",
		servers + "    a: {claims: []}":                                                           ":4: claims is empty",
		servers + "    a: {filters: {whereTableKey: ColumnPartition == `x`}}":                     ":4: whereTableKey:",
		servers + "    a: {filters: {whereLocationKey: ColumnPartition == today()}}":              "same answer",
		servers + "    a: {filters: {whereTableKey: random() > 0.5}}":                             "same answer",
		servers + "    a: {filters: {whereTableKey: ii > 0}}":                                     "no rows",
		servers + "    a: {claims: [{namespace: N}]}\n    b: {claims: [{namespace: N}]}":          ":5: N is already claimed by a (routing.yaml:4)",
		servers + "    a: {}\n    b: {filters: {tableName: T}}":                                   ":5: a and b both serve AnyNamespace.T",
		servers + "    a: {failoverGroup: g}\n    b: {failoverGroup: g, filters: {tableName: T}}": ":5: a and b are in the failover group g",
		servers + "    a: {endpoint: {port: 1}}\n    b: {endpoint: {port: 1}, monitor: true}":     ":5: b and a (routing.yaml:4) both listen on",
		servers + "    a: {filters: {whereLocationKey: ColumnPartition <= `m`}}\n    b: {filters: {whereLocationKey: ColumnPartition >= `m`}}": "column partition m)",

		services + "    x: {sources: [y]}":                        `:4: there is no import server, failover group or table data service named "y"`,
		services + "    x: {sources: [y]}\n    y: {sources: [x]}": ":5: sources form a cycle: x -> y -> x",
		services + "    x: {storage: s}\n    y: {storage: s}":     ":5: x and y both serve",
	} {
		if _, err := Parse(Documents{Routing: text}, ""); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s\ngave %v\nwant %s", text, err, want)
		}
	}
}

func TestFolderFollowsChangesAndKeepsTheLastGood(t *testing.T) {
	folder, ctx := t.TempDir(), t.Context()
	source, err := OpenFolder(folder, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = source.Close() }()
	configs := source.Watch(ctx)
	await := func(wanted func(*Config) bool) {
		for !wanted(<-configs) {
			continue
		}
	}
	var editors sync.WaitGroup
	for i := range 8 {
		editors.Go(func() {
			if err := Folder(folder).Edit(ctx, func(d *Documents) error {
				d.ImportServers[fmt.Sprint("n", len(d.ImportServers))] = fmt.Sprintf("{endpoint: {serviceRegistry: registry}, claims: [{namespace: N%d}]}", i)
				return nil
			}); err != nil {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	await(func(c *Config) bool { return len(c.ImportServers) == 9 })

	if err := os.WriteFile(filepath.Join(folder, MainDocument), []byte("routing: 5"), 0o600); err != nil {
		t.Fatal(err)
	}
	lease, lapse := context.WithCancel(ctx)
	if err := source.Register(lease, "n0", Endpoint{Host: "h", Port: 7}); err != nil {
		t.Fatal(err)
	}
	if address, _ := source.Current().Address("n0", TailerPort); address != "h:7" || source.Problem() == nil {
		t.Errorf("n0 is at %q, and the problem is %v", address, source.Problem())
	}
	lapse()
	await(func(c *Config) bool { _, up := c.Endpoint("n0"); return !up })

	if err := os.RemoveAll(folder); err != nil {
		t.Fatal(err)
	}
	if err := source.(*fileSource).refresh(ctx, false); !strings.Contains(fmt.Sprint(source.Problem()), "has been deleted or moved") {
		t.Errorf("the problem is %v, after %v", source.Problem(), err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fixture(f).Routing, fixture(f).ImportServers["trades"])
	f.Add(Default, "{monitor: true}")
	f.Fuzz(func(t *testing.T, routing, server string) {
		c, err := Parse(Documents{routing, map[string]string{"trades": server}}, "/folder")
		if err == nil {
			c.Explain("", Location{c.Key("Market", "Quotes"), "w", "2026-01-02", true})
		} else if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), ".yaml:") {
			t.Fatal(err)
		}
	})
}
