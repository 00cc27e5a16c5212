package service

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"

	"deephavengo/engine/exec"
	"deephavengo/routing/config"
	"deephavengo/routing/link"
	rt "deephavengo/routing/routingtest"
	"deephavengo/routing/store"
)

var (
	here  = store.Location{Namespace: "NS", Table: "T", Internal: "w", Partition: "day"}
	quiet = slog.New(slog.DiscardHandler)
)

const dynamic = "{endpoint: {serviceRegistry: registry}"

func route(c *rt.Cluster, sections string) {
	rt.Check(c.T, c.Source.Edit(c.T.Context(), func(d *config.Documents) error {
		d.Routing = "routing:\n  storage: [{name: one, dbRoot: one}]\n  dataImportServers: {a: " + dynamic + "}}\n  " + sections
		return nil
	}))
}

func start(c *rt.Cluster, o Options) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	o.Config = c.Dir
	running.Go(func() {
		if err := Run(ctx, o, quiet); err != nil {
			c.T.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	c.T.Cleanup(stop)
	rt.Eventually(c.T, o.Name+" is registered", func() bool { _, up := c.Source.Current().Endpoint(o.Name); return up })
	return stop
}

func TestAWriterMovesToAnAggregatorAndBack(t *testing.T) {
	c := rt.New(t)
	aggregator := Options{Kind: "log-aggregator", Name: "las", Folders: []string{t.TempDir()}}
	send := func(namespace string) {
		route(c, "logAggregatorServers: {las: "+dynamic+", filters: {namespace: "+namespace+"}}}")
	}
	send("Other")
	c.Start("a")
	stop := start(c, aggregator)
	w := rt.Must(c.Network.OpenWriter(t.Context(), here, link.WriterOptions{ViaAggregator: true, Fresh: true}))(t)
	defer w.Close()
	rows := int64(0)
	write := func() {
		rt.Check(t, w.Queue(exec.New(nil), rt.Numbers(t, rows, rows+5)))
		rt.Check(t, w.Flush(t.Context()))
		rows += 5
	}
	for range 2 {
		send("Other")
		write()
		send("NS")
		rt.Eventually(t, "rows pass through the aggregator", func() bool {
			write()
			return !strings.Contains(page(c, "las", "/metrics", true), "rows_ingested_total{service=\"log-aggregator\",name=\"las\"} 0")
		})
		rt.ExpectNumbers(t, c.Servers["a"], here, rows)
		write()
		c.Stop("a")
		write() // acknowledged by the aggregator alone
		stop()
		stop = start(c, aggregator)
		c.Start("a")
		rt.ExpectNumbers(t, c.Servers["a"], here, rows)
	}
}

func TestAnAggregatorFailsWhileNoServerTakesItsRows(t *testing.T) {
	c := rt.New(t)
	route(c, "logAggregatorServers: {las: "+dynamic+"}}")
	start(c, Options{Kind: "log-aggregator", Name: "las", Folders: []string{t.TempDir()}})
	w := rt.Must(c.Network.OpenWriter(t.Context(), here, link.WriterOptions{ViaAggregator: true, Fresh: true}))(t)
	defer w.Close()
	const severalBlocks = 300_000
	rt.Check(t, w.Queue(exec.New(nil), rt.Numbers(t, 0, severalBlocks)))
	rt.Check(t, w.Flush(t.Context()))
	rt.Eventually(t, "it says so", func() bool {
		return strings.Contains(page(c, "las", "/health", true), "no import server takes the rows")
	})
	c.Start("a")
	rt.ExpectNumbers(t, c.Servers["a"], here, severalBlocks)
	rt.Eventually(t, "it is well", func() bool { return strings.HasPrefix(page(c, "las", "/health", true), "200") })
}

func page(c *rt.Cluster, name, path string, withKey bool) string {
	address, up := c.Source.Current().Address(name, config.TableDataPort)
	if !up {
		return "down"
	}
	request := rt.Must(http.NewRequest(http.MethodGet, "http://"+address+path, nil))(c.T)
	if request.Close = true; withKey {
		request.Header.Set("Authorization", "Bearer "+rt.Must(config.ClusterKey())(c.T))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close() //nolint:errcheck // only read
	return fmt.Sprintf("%d %s", response.StatusCode, rt.Must(io.ReadAll(response.Body))(c.T))
}

func TestAProxyServesAndFollowsItsEndpoint(t *testing.T) {
	c := rt.New(t)
	serve := func(host string) {
		route(c, "tableDataServices: {default: {endpoint: {serviceRegistry: registry, host: "+host+"}, sources: [a]}}")
	}
	serve("127.0.0.1")
	start(c, Options{Kind: "dis", Name: "a"})
	start(c, Options{Kind: "proxy", Name: "default", CacheMB: 1})
	w := rt.Must(c.Network.OpenWriter(t.Context(), here, link.WriterOptions{}))(t)
	defer w.Close()
	rt.Check(t, w.Queue(exec.New(nil), rt.Numbers(t, 0, 5)))
	rt.Check(t, w.Flush(t.Context()))
	rt.ExpectNumbers(t, c.Network.Sources(""), here, 5)
	if statuses := rt.Must(c.Network.Sources("").Snapshot(t.Context(), "NS", "T"))(t); len(statuses) != 1 || statuses[0].Rows != 5 {
		t.Error(statuses)
	}
	for _, got := range [][2]string{
		{page(c, "default", "/metrics", true), `deephaven_rows_served_total{service="proxy",name="default"} 5`},
		{page(c, "a", "/health", true), `"status":"ok"`}, {page(c, "a", "/health", false), "401 "},
	} {
		if !strings.Contains(got[0], got[1]) {
			t.Errorf("no %s in %s", got[1], got[0])
		}
	}
	serve("127.0.0.2")
	rt.Eventually(t, "the proxy has moved", func() bool { e, _ := c.Source.Current().Endpoint("default"); return e.Host == "127.0.0.2" })
	rt.ExpectNumbers(t, c.Network.Sources(""), here, 5)
}

func TestAServiceRefusesToStartWrongly(t *testing.T) {
	c := rt.New(t)
	route(c, "tableDataServices: {secure: {endpoint: {serviceRegistry: registry, tls: true}, sources: [a]}}")
	for want, o := range map[string]Options{
		`no proxy named "secur". Did you mean "secure"?`: {Kind: "proxy", Name: "secur", Config: c.Dir},
		"needs --tls-cert":         {Kind: "proxy", Name: "secure", Config: c.Dir},
		"no routing configuration": {Kind: "dis", Name: "a", Config: t.TempDir()},
		"there is no folder":       {Kind: "tailer", Config: c.Dir, Folders: []string{c.Dir + "/absent"}},
	} {
		if err := Run(t.Context(), o, quiet); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
