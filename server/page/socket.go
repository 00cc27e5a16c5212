package page

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/server/plot"
	"deephavengo/server/view"
)

// What one page may ask for.
const (
	mostViews        = 128
	mostCalls        = 8
	mostMessageBytes = 1 << 20
	// patience is how long a browser may take to accept a message, or to answer a ping.
	patience = time.Minute
)

// envelope is a message either way. "open", "view" and "close" are about the view with the ID. "graph" and "console"
// are calls, which are answered by a "reply" with the same ID. The server sends "catalog" unasked.
type envelope struct {
	Type    string          `json:"type"`
	ID      int             `json:"id"`
	Name    string          `json:"name,omitempty"`
	Message json.RawMessage `json:"message,omitempty"`
	Error   string          `json:"error,omitempty"`
}

// socket is one open page.
type socket struct {
	page  *Page
	conn  *websocket.Conn
	ctx   context.Context
	views map[int]view.Session
	// calls has a value for each running call.
	calls   chan struct{}
	closing sync.WaitGroup
}

func (p *Page) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil) // which refuses another origin, even with the key
	if err != nil {
		return
	}
	conn.SetReadLimit(mostMessageBytes)
	ctx, cancel := context.WithCancel(context.Background())
	s := &socket{page: p, conn: conn, ctx: ctx, views: map[int]view.Session{}, calls: make(chan struct{}, mostCalls)}
	defer p.server.OnClose(cancel)()
	defer func() {
		cancel()
		_ = conn.CloseNow()
		for id := range s.views {
			s.closeView(id)
		}
		s.closing.Wait()
	}()
	go func() { defer cancel(); s.guarded(s.announce) }()
	for {
		var e envelope
		if _, message, err := conn.Read(ctx); err != nil || json.Unmarshal(message, &e) != nil {
			return
		}
		s.handle(e)
	}
}

func (s *socket) guarded(work func()) {
	var err error
	defer func() {
		if err != nil {
			slog.Error("the web page failed", "cause", err)
		}
	}()
	defer fault.Recover(&err)
	work()
}

func (s *socket) write(message []byte) error {
	ctx, cancel := context.WithTimeout(s.ctx, patience)
	defer cancel()
	return s.conn.Write(ctx, websocket.MessageText, message)
}

// send leaves it to the reader to notice a broken connection.
func (s *socket) send(message any) {
	if encoded, err := json.Marshal(message); err == nil {
		_ = s.write(encoded)
	}
}

func (s *socket) handle(e envelope) {
	switch e.Type {
	case "open":
		s.closeView(e.ID)
		if err := s.openView(e.ID, e.Name); err != nil {
			s.send(envelope{Type: "view", ID: e.ID, Error: err.Error()})
		}
	case "view":
		if session := s.views[e.ID]; session != nil {
			session.Receive(e.Message)
		}
	case "close":
		s.closeView(e.ID)
	case "graph":
		s.call(e.ID, s.page.describeGraph)
	case "console":
		s.call(e.ID, func(ctx *exec.Context) ([]byte, error) {
			if s.page.options.Console == nil {
				return nil, fault.Input("this server runs no scripts; its owner can turn the console on")
			}
			reply, err := s.page.options.Console(ctx, string(e.Message))
			return []byte(reply), err
		})
	}
}

func (s *socket) openView(id int, name string) error {
	item := s.page.lookup(name)
	defer item.release()
	send := func(message []byte) error {
		return s.write(fmt.Appendf(nil, `{"type":"view","id":%d,"message":%s}`, id, message))
	}
	switch {
	case len(s.views) == mostViews:
		return fault.Input("a page shows at most %d tables and plots; close some", mostViews)
	case item.Figure != nil:
		s.views[id] = plot.Open(item.Figure, send)
	case item.Table != nil:
		s.views[id] = view.Open(s.page.server.Graph(), s.page.server.Feeds(), item.Table, send)
	default:
		return fault.Input("nothing is published as %s", name)
	}
	return nil
}

func (s *socket) closeView(id int) {
	if session := s.views[id]; session != nil {
		delete(s.views, id)
		s.closing.Go(session.Close) // it may wait for the graph, and the other views should not
	}
}

func (s *socket) call(id int, answer func(ctx *exec.Context) ([]byte, error)) {
	select {
	case s.calls <- struct{}{}:
	default:
		s.send(envelope{Type: "reply", ID: id, Error: "too many requests are running"})
		return
	}
	go s.guarded(func() {
		defer func() { <-s.calls }()
		message, err := answer(exec.From(s.ctx))
		if err != nil {
			s.send(envelope{Type: "reply", ID: id, Error: err.Error()})
			return
		}
		s.send(envelope{Type: "reply", ID: id, Message: message})
	})
}

type listing struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	Live bool   `json:"live"`
	// Version changes when the name is given to something else.
	Version int `json:"version"`
}

// announce sends the catalog whenever it changes, and returns when the browser has gone.
func (s *socket) announce() {
	known, versions := map[string]Item{}, map[string]int{}
	pings := time.NewTicker(patience / 2)
	defer pings.Stop()
	for round := 1; ; round++ {
		c, listings := s.page.catalog(), []listing{}
		maps.DeleteFunc(versions, func(name string, _ int) bool { return known[name] != c.items[name] })
		for _, name := range slices.Sorted(maps.Keys(c.items)) {
			item, kind := c.items[name], "table"
			if item.Figure != nil {
				kind = "plot"
			}
			if versions[name] == 0 {
				versions[name] = round
			}
			listings = append(listings, listing{name, kind, slices.ContainsFunc(item.tables(), (*table.Table).Live), versions[name]})
		}
		c.release()
		known = c.items // for comparing only
		s.send(map[string]any{"type": "catalog", "items": listings, "console": s.page.options.Console != nil})
		if !s.awaitChange(c, pings.C) {
			return
		}
	}
}

func (s *socket) awaitChange(c catalog, pings <-chan time.Time) (alive bool) {
	for {
		select {
		case <-c.ownChanged:
			return true
		case <-c.serverChanged:
			return true
		case <-s.ctx.Done():
			return false
		case <-pings:
			ctx, cancel := context.WithTimeout(s.ctx, patience)
			err := s.conn.Ping(ctx)
			if cancel(); err != nil {
				return false
			}
		}
	}
}
