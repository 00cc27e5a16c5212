package parquet

import (
	"os"
	"slices"
	"time"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
)

const (
	pollEvery = 250 * time.Millisecond
	// pollShare keeps the listing of a large folder to one part in so many of the graph's time.
	pollShare = 50
)

// watcher appends the rows of the files that appear below a path.
type watcher struct {
	*dataset
	path    string
	columns []column.Column
	known   map[string]*source
	rows    rowset.Live
	node    *graph.Node
}

func (d *dataset) watch(g *graph.Graph, path string, names []string, columns []column.Column, plan *table.Plan) *table.Table {
	w := &watcher{dataset: d, path: path, columns: columns, known: map[string]*source{}}
	w.add(d.sources)
	shape := table.Shape{Rows: &w.rows, Names: names, Columns: columns, Traits: table.Appending}
	t := table.Source(g, shape, plan, table.Operator{Update: w.update})
	w.node = t.Node()
	w.node.WakeIn(pollEvery)
	return t
}

func (w *watcher) add(sources []*source) rowset.Keys {
	for _, src := range sources {
		w.known[src.path] = src
	}
	added := rowset.Run(int64(w.rows.Len()), rowsOf(sources))
	w.rows.Insert(added)
	return added
}

func (w *watcher) update(ctx *exec.Context) (d table.Delta, err error) {
	start := time.Now()
	for path, src := range w.known {
		if now, err := os.Stat(path); err != nil || !src.unchanged(now) {
			return d, fault.Input("%s was changed or removed, and a refreshing read can only follow new files", path)
		}
	}
	found, err := w.list(ctx, w.path)
	if err != nil {
		return d, err
	}
	w.node.WakeIn(max(pollEvery, pollShare*time.Since(start)))
	sources, err := openSources(ctx, slices.DeleteFunc(found, func(l listed) bool { return w.known[l.path] != nil }), true)
	if err != nil || len(sources) == 0 {
		return d, err
	}
	for c, target := range w.targets {
		zones, err := zonesOf(ctx, sources, target, true)
		if err != nil {
			return d, err
		}
		w.columns[c].(*column.Deferred).Append(zones...)
	}
	return table.Delta{Added: w.add(sources)}, nil
}
