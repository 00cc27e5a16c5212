package parquet

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"

	"deephavengo/connect/files"
	"deephavengo/engine/arrowio"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
)

const (
	// Files within eagerBytes and eagerCells load in a few hundredths of a second, so that waiting gains nothing.
	eagerBytes, eagerCells = 16 << 20, 4 << 20
	// mostHeld bounds the files that a table keeps open.
	mostHeld = 16
)

// ReadOptions says what to read. Its zero value reads all columns of a static table.
type ReadOptions struct {
	// Columns, unless nil, are the table's. One that has a type and that no file has is null.
	Columns []Column
	// Changes renames or retypes columns without choosing them.
	Changes []Column
	// Lazy, if set, says whether columns load when first used, instead of leaving that to the size of the files.
	Lazy *bool
	// Layout, if set, is the name of one of Python's ParquetFileLayouts.
	Layout string
	// Graph, if set, makes a live table that gains the rows of new files.
	Graph    *graph.Graph
	Progress *files.Progress
}

// dataset is the files of one table. Each of its deferred columns holds a reference.
type dataset struct {
	mem.Ref
	sources []*source
	targets []arrowio.Target
	layout  string
	lazy    bool
	// summarized has the types that the folder's summary gives.
	summarized map[string]*dtype.Type
}

var (
	// Loading follows the lazy columns that are being loaded whole, or else the row group that a scan has reached.
	Loading files.Progress
	// Lazy counts the data sets whose columns may still load.
	Lazy atomic.Int64
)

func (d *dataset) list(ctx *exec.Context, path string) ([]listed, error) {
	found, err := list(ctx, path, nil, 0)
	if err != nil {
		return nil, err
	}
	return keepLayout(found, path, d.layout)
}

// Read returns the table in a file or in a folder, whose key=value folders become its first columns.
func Read(ctx *exec.Context, path string, options ReadOptions) (*table.Table, error) {
	d := &dataset{layout: options.Layout, summarized: summaryTypes(path)}
	d.OnFree(func() {
		for _, src := range d.sources {
			src.close()
		}
		if d.lazy {
			Lazy.Add(-1)
		}
	})
	defer d.Release()
	found, err := d.list(ctx, path)
	if err != nil {
		return nil, err
	}
	if d.sources, err = openSources(ctx, found, options.Graph != nil); err != nil {
		return nil, err
	}
	if len(d.sources) > 0 {
		err = d.sortSources(ctx)
	} else if options.Columns == nil {
		err = fault.Input("%s has no .parquet files; pass table_definition to start with none", path)
	}
	if err != nil {
		return nil, err
	}
	names, err := d.chooseColumns(ctx, options)
	if err != nil {
		return nil, err
	}
	rows, plan := rowsOf(d.sources), table.Describe("parquet.read", path)
	lazy := options.Graph != nil || *cmp.Or(options.Lazy, new(d.isLarge(rows)))
	zones, err := d.zones(ctx, lazy)
	if err != nil {
		return nil, err
	}
	if !lazy {
		columns, err := load(ctx, d.targets, zones, options.Progress)
		if err != nil {
			return nil, err
		}
		return table.Flat(rows, names, columns, plan), nil
	}
	Lazy.Add(1)
	d.lazy = true
	plan.Notes = []string{"row groups load when first used"}
	if options.Graph != nil {
		return d.watch(options.Graph, path, names, d.deferAll(zones), plan), nil
	}
	return table.Flat(rows, names, d.deferAll(zones), plan), nil
}

// openSources leaves out, for a live table, the files that are still being written.
func openSources(ctx *exec.Context, found []listed, live bool) (sources []*source, err error) {
	opened := make([]*source, len(found))
	err = exec.For(ctx, len(found), func(_ *exec.Context, _, i int) error {
		src, err := openSource(found[i].path, len(found) <= mostHeld && !live)
		if err == nil {
			opened[i], src.folders = src, found[i].folders
		} else if live && errors.Is(err, errUnfinished) {
			return nil
		}
		return err
	})
	return slices.DeleteFunc(opened, func(src *source) bool { return src == nil }), err
}

func rowsOf(sources []*source) (rows int) {
	for _, src := range sources {
		for _, meta := range src.reader.MetaData().RowGroups {
			rows += int(meta.GetNumRows())
		}
	}
	return rows
}

// isLarge also counts cells, since runs of equal values take almost no bytes.
func (d *dataset) isLarge(rows int) bool {
	size := int64(0)
	for _, src := range d.sources {
		size += src.info.Size()
	}
	return size > eagerBytes || rows > eagerCells/max(1, len(d.targets))
}

// zones describes each column, and widens those whose bounds show that they hold their type's sentinel.
func (d *dataset) zones(ctx *exec.Context, withBounds bool) ([][]column.Zone, error) {
	zones := make([][]column.Zone, len(d.targets))
	return zones, exec.For(ctx, len(zones), func(ctx *exec.Context, _, c int) (err error) {
		for target := &d.targets[c]; ; target.Type = arrowio.Wider(target.Type) {
			if zones[c], err = zonesOf(ctx, d.sources, *target, withBounds); !errors.Is(err, arrowio.ErrSentinel) {
				target.Fixed = target.Fixed || withBounds
				return err
			}
		}
	})
}

func (d *dataset) deferAll(zones [][]column.Zone) []column.Column {
	columns := make([]column.Column, len(zones))
	for c := range columns {
		deferred := column.Defer(d.targets[c].Type, d, c)
		deferred.Append(zones[c]...)
		columns[c] = deferred
	}
	return columns
}

// Load implements column.Loader.
func (d *dataset) Load(ctx *exec.Context, columns []int, zones [][]column.Zone) ([]column.Column, error) {
	targets := make([]arrowio.Target, len(columns))
	for i, c := range columns {
		targets[i] = d.targets[c]
	}
	if len(zones[0]) == 1 {
		Loading.Reach(zones[0][0].Source.(chunk).reach)
		return load(ctx, targets, zones, nil)
	}
	defer Loading.Begin()()
	return load(ctx, targets, zones, &Loading)
}

// load decodes the zones of each column, which have equally many rows.
func load(ctx *exec.Context, targets []arrowio.Target, zones [][]column.Zone, progress *files.Progress) ([]column.Column, error) {
	var pieces []arrowio.Piece
	targets, rows := slices.Clone(targets), 0
	for c := range targets {
		rows = 0
		for _, zone := range zones[c] {
			targets[c].Long = targets[c].Long || !zone.Constant && zone.Source.(chunk).hasLongValues()
			pieces = append(pieces, arrowio.Piece{Column: c, Start: rows, Rows: zone.Rows, Produce: func(sink *arrowio.Sink) error {
				defer progress.Advance(int64(zone.Rows))
				if zone.Constant {
					return sink.Repeat(zone.Bounds)
				}
				return zone.Source.(chunk).decode(sink)
			}})
			rows += zone.Rows
		}
		progress.Expect(int64(rows))
	}
	return arrowio.Assemble(ctx, targets, rows, pieces)
}
