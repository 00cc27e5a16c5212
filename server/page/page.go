// Package page is the web page of a server: its published tables and plots, a console and the query graph. The server
// checks the key, the Host and the Origin of every request. All that a page shows travels over one WebSocket.
package page

import (
	"embed"
	"io/fs"
	"net/http"
	"sync"

	"deephavengo/engine/table"
	"deephavengo/engine/waits"
	"deephavengo/server"
	"deephavengo/server/plot"
	"deephavengo/server/view"
)

//go:embed assets
var embedded embed.FS

// The hash is that of the empty style element which plotly.js fills by script. It needs the images to save a picture.
const policy = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' blob: data:; " +
	"style-src 'self' 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Options are what the page gets from its host.
type Options struct {
	// Plotly is the path of plotly.min.js. Without it a plot says what to install.
	Plotly string
	// Console, if set, answers each request of the page's console. Both are JSON that only the two ends read.
	Console server.Console
}

// Item is a table or a plot.
type Item struct {
	Table  *table.Table
	Figure *plot.Figure
}

func (item Item) tables() []*table.Table {
	if item.Figure != nil {
		return item.Figure.Tables
	}
	if item.Table != nil {
		return []*table.Table{item.Table}
	}
	return nil
}

func (item Item) retained() Item {
	for _, t := range item.tables() {
		t.Retain()
	}
	return item
}

func (item Item) release() {
	for _, t := range item.tables() {
		t.Release()
	}
}

// Page shows its server's published tables, and items of its own. It ends with the server.
type Page struct {
	server  *server.Server
	options Options

	lock sync.Mutex
	// own is nil once the server has closed. changed fires when own changes.
	own     map[string]Item
	changed waits.Signal
}

// Mount serves the page at the server's root.
func Mount(s *server.Server, options Options) *Page {
	p := &Page{server: s, options: options, own: map[string]Item{}}
	assets, _ := fs.Sub(embedded, "assets") // fails only for a malformed name
	for pattern, handler := range map[string]http.Handler{
		"/":          http.FileServerFS(assets),
		"/grid/":     http.StripPrefix("/grid", http.FileServerFS(view.Assets)),
		"/plot/":     http.StripPrefix("/plot", http.FileServerFS(plot.Assets)),
		"/plotly.js": http.HandlerFunc(p.servePlotly),
		"/login":     http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }),
		"/socket":    http.HandlerFunc(p.serveSocket),
	} {
		s.Mount(pattern, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", policy)
			w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
			w.Header().Set("Cache-Control", "private, no-cache")
			handler.ServeHTTP(w, r)
		}))
	}
	s.OnClose(p.close)
	return p
}

func (p *Page) servePlotly(w http.ResponseWriter, r *http.Request) {
	if p.options.Plotly == "" {
		http.NotFound(w, r)
		return
	}
	http.ServeFile(w, r, p.options.Plotly)
}

// Show puts an item on the page alone, with references of its own. The zero Item takes the name back.
func (p *Page) Show(name string, item Item) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.own == nil || p.own[name] == item {
		return
	}
	defer p.own[name].release()
	if p.own[name] = item.retained(); item == (Item{}) {
		delete(p.own, name)
	}
	p.changed.Fire()
}

func (p *Page) close() {
	p.lock.Lock()
	defer p.lock.Unlock()
	for _, item := range p.own {
		item.release()
	}
	p.own = nil
}

// lookup returns an item for the caller to release, or the zero Item.
func (p *Page) lookup(name string) Item {
	p.lock.Lock()
	defer p.lock.Unlock()
	if item, ok := p.own[name]; ok {
		return item.retained()
	}
	entry, _ := p.server.Lookup(name)
	return Item{Table: entry.Table}
}

// catalog is all items at one moment. Either channel is closed when it is out of date.
type catalog struct {
	items                     map[string]Item
	ownChanged, serverChanged <-chan struct{}
}

// catalog returns items for the caller to release.
func (p *Page) catalog() catalog {
	names, changed := p.server.Names()
	p.lock.Lock()
	c := catalog{map[string]Item{}, p.changed.Next(), changed}
	for name := range p.own {
		names = append(names, name)
	}
	p.lock.Unlock()
	for _, name := range names {
		item := p.lookup(name)
		if c.items[name].release(); item != (Item{}) {
			c.items[name] = item
		} else {
			delete(c.items, name)
		}
	}
	return c
}

func (c catalog) release() {
	for _, item := range c.items {
		item.release()
	}
}
