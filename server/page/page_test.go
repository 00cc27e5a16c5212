package page

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/table"
	"deephavengo/server"
	"deephavengo/server/plot"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T) (*server.Server, *Page, string) {
	s := must(server.Start(graph.New(), server.Config{Key: "key"}))
	t.Cleanup(s.Close)
	return s, Mount(s, Options{}), fmt.Sprintf("127.0.0.1:%d", s.Port())
}

func TestEveryAddressNeedsTheKeyAndHasThePolicy(t *testing.T) {
	_, _, address := start(t)
	for _, path := range []string{"/", "/main.js", "/grid/grid.js", "/plot/plot.js", "/plotly.js", "/login", "/socket"} {
		for query, admitted := range map[string]bool{"": false, "?psk=wrong": false, "?psk=key": true} {
			response := must(http.Get("http://" + address + path + query)) //nolint:bodyclose // on the next line
			_ = response.Body.Close()
			if (response.StatusCode != http.StatusUnauthorized) != admitted || admitted && response.Header.Get("Content-Security-Policy") != policy {
				t.Errorf("%s%s gave %s, %v", path, query, response.Status, response.Header)
			}
		}
	}
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {"http://other.test"}}}
	if _, _, err := websocket.Dial(t.Context(), "ws://"+address+"/socket?psk=key", options); err == nil { //nolint:bodyclose // Dial does
		t.Error("another site opened the socket")
	}
}

func TestASocketShowsWhatIsPublishedAndLetsGoOfIt(t *testing.T) {
	s, p, address := start(t)
	clock := func(period time.Duration) *table.Table {
		return must(source.Time{Period: period}.Apply(exec.New(nil), ops.Env{Graph: s.Graph()}))
	}
	shown, secret := clock(time.Millisecond), clock(77*time.Hour)
	conn, _, err := websocket.Dial(t.Context(), "ws://"+address+"/socket?psk=key", nil) //nolint:bodyclose // Dial does
	if err != nil {
		t.Fatal(err)
	}
	conn.SetReadLimit(-1)
	await := func(request, wanted string) string {
		if request != "" {
			_ = conn.Write(t.Context(), websocket.MessageText, []byte(request))
		}
		for {
			if _, message, err := conn.Read(t.Context()); err != nil || !json.Valid(message) {
				t.Fatalf("waiting for %s: %s, %v", wanted, message, err)
			} else if strings.Contains(string(message), wanted) {
				return string(message)
			}
		}
	}
	await("", `"items":[]`)
	p.Show("line", Item{Figure: &plot.Figure{Traces: []plot.Trace{{Kind: plot.Histogram, Columns: []string{"Timestamp"}}}, Tables: []*table.Table{shown}}})
	await("", `"name":"line","kind":"plot","live":true`)
	await(`{"type":"open","id":1,"name":"other"}`, "nothing is published as other")
	await(`{"type":"console","id":2,"message":{}}`, "runs no scripts")
	if report := await(`{"type":"graph","id":3}`, "nodes"); !strings.Contains(report, "1ms") || strings.Contains(report, "77h") {
		t.Errorf("the graph is %s", report)
	}
	_ = conn.Write(t.Context(), websocket.MessageText, []byte(`{"type":"open","id":4,"name":"line"}`))
	await(`{"type":"view","id":4,"message":{"type":"open","frames":1}}`, "layout")
	await(`{"type":"view","id":4,"message":{"type":"look","views":[{}]}}`, "frame")

	shown.Release()
	secret.Release()
	s.Close()
	for nodes, deadline := 1, time.Now().Add(time.Minute); nodes > 0; time.Sleep(time.Millisecond) {
		leave := must(s.Graph().Enter(exec.New(nil)))
		nodes = len(s.Graph().Nodes())
		if leave(); time.Now().After(deadline) {
			t.Fatalf("%d nodes outlive the server", nodes)
		}
	}
}
