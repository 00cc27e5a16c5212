// Package db is what a worker uses: stored tables to read and write, in one folder or on a cluster. Import servers
// without an endpoint run inside it.
package db

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/waits"
	"deephavengo/routing/config"
	"deephavengo/routing/config/sources"
	"deephavengo/routing/link"
)

// lastCycleTime keeps a listener that never returns from holding up the exit.
const lastCycleTime = 10 * time.Second

var (
	errClosed      = fault.Input("the database is closed")
	errNoLastCycle = fault.Input("the last rows of a live table were not appended, because no cycle ended within %v", lastCycleTime)
)

// DB lives until its handles and all its tables are released.
type DB struct {
	mem.Ref
	key      key
	graph    *graph.Graph
	source   config.Source
	network  *link.Network
	sources  *link.Sources
	embedded *embedded
	// opening is shared by the making of tables, and taken whole to drop locations.
	opening *semaphore.Weighted
	// shut is closed when nothing is written any more, and the storage is unlocked.
	shut    chan struct{}
	closing func() error
	// handles is under the mutex of opened.
	handles int

	mutex     sync.Mutex
	closed    bool
	appenders map[partitionKey]*appender
	schemas   map[tableKey]recent
	loggers   map[*Logger]bool
	readers   map[*reader]bool
}

type tableKey struct{ namespace, name string }

type key struct {
	graph            *graph.Graph
	address, service string
}

// opened lets all of a process's handles on a folder share it, since only one can lock it.
var opened = struct {
	sync.Mutex
	databases map[key]*DB
}{databases: map[key]*DB{}}

// Handle is one opening of a database.
type Handle struct {
	db   *DB
	done bool
}

// Open takes a folder or an etcd:// address, and the table data service to read from. Live tables tick in g.
func Open(ctx *exec.Context, g *graph.Graph, address, service string, log *slog.Logger) (*Handle, error) {
	if address == "" {
		return nil, fault.Input("give a folder, or the address of etcd")
	}
	var source config.Source
	err := waits.Join(ctx, func(call context.Context) (err error) {
		source, err = sources.Open(call, address, sources.Options{Log: log})
		return err
	})
	if err == nil && service != "" && service != config.DefaultService && source.Current().Service(service) == nil {
		err = fault.Input("the routing has no table data service %q", service)
	}
	if err == nil && sources.IsFolder(address) {
		address, _ = filepath.Abs(address)
		address, _ = filepath.EvalSymlinks(address)
	}
	var h *Handle
	if err == nil {
		h, err = share(key{g, address, service}, source, log)
	}
	if source != nil && (h == nil || h.db.source != source) {
		_ = source.Close()
	}
	return h, err
}

func share(k key, source config.Source, log *slog.Logger) (*Handle, error) {
	opened.Lock()
	defer opened.Unlock()
	if d := opened.databases[k]; d != nil && !d.isClosed() && d.TryRetain() {
		d.handles++
		return &Handle{db: d}, nil
	} else if d != nil {
		<-d.shut
	}
	d := &DB{
		key: k, graph: k.graph, source: source, network: link.NewNetwork(source, log), shut: make(chan struct{}), handles: 1,
		opening:   semaphore.NewWeighted(allOpeners),
		appenders: map[partitionKey]*appender{}, schemas: map[tableKey]recent{}, loggers: map[*Logger]bool{}, readers: map[*reader]bool{},
	}
	var err error
	if d.embedded, err = embed(d.network); err != nil {
		d.network.Close()
		return nil, err
	}
	d.sources, d.closing, opened.databases[k] = d.network.Sources(k.service), sync.OnceValue(d.shutDown), d
	d.OnFree(func() { go d.free() })
	return &Handle{db: d}, nil
}

func (d *DB) free() {
	if err := d.closing(); err != nil {
		d.network.Log.Error("cannot close a database", "error", err)
	}
	d.network.Close()
	_ = d.source.Close()
	opened.Lock()
	defer opened.Unlock()
	if opened.databases[d.key] == d {
		delete(opened.databases, d.key)
	}
}

func (d *DB) isClosed() bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.closed
}

// shutDown stores what is still on its way. The tables stay readable.
func (d *DB) shutDown() (err error) {
	defer close(d.shut)
	d.mutex.Lock()
	loggers, appenders := slices.Collect(maps.Keys(d.loggers)), slices.Collect(maps.Values(d.appenders))
	d.closed = true
	d.mutex.Unlock()
	for _, l := range loggers {
		err = errors.Join(err, l.stop(exec.New(nil)))
	}
	for _, a := range appenders {
		a.writer.Close()
	}
	return errors.Join(err, d.embedded.close())
}

// Use returns the database, for the caller to release.
func (h *Handle) Use() (*DB, error) {
	opened.Lock()
	defer opened.Unlock()
	if h.done {
		return nil, errClosed
	}
	return mem.Retained(h.db), nil
}

// leave ends the handle. If it closes and is the last, no later one shares the database.
func (h *Handle) leave(closes bool) (last bool, release func()) {
	opened.Lock()
	defer opened.Unlock()
	if h.done {
		return false, func() {}
	}
	h.done = true
	if h.db.handles--; closes && h.db.handles == 0 {
		h.db.mutex.Lock()
		defer h.db.mutex.Unlock()
		h.db.closed, last = true, true
	}
	return last, h.db.Release
}

// Release is for a handle that is forgotten: its tables go on, and those that can be written stay so.
func (h *Handle) Release() {
	_, release := h.leave(false)
	release()
}

// Close ends all writing and unlocks the folder, unless the database has another handle.
func (h *Handle) Close(ctx *exec.Context) error {
	unheard := h.db.flushLoggers(ctx)
	last, release := h.leave(true)
	if !last {
		release()
		return unheard
	}
	return cmp.Or(unheard, waits.Detach(ctx, func() error {
		defer release()
		return h.db.closing()
	}))
}

// CloseAll closes every database of the process, which is about to end.
func CloseAll(ctx *exec.Context) (err error) {
	opened.Lock()
	all := slices.Collect(maps.Values(opened.databases))
	opened.Unlock()
	deadline := time.Now().Add(lastCycleTime)
	bounded := exec.New(func() error {
		if time.Now().After(deadline) {
			return errNoLastCycle
		}
		return ctx.Err()
	})
	bounded.Locked = ctx.Locked
	for _, d := range all {
		err = errors.Join(err, d.flushLoggers(bounded), waits.Detach(ctx, d.closing))
	}
	return err
}
