package db

import (
	"cmp"
	"errors"
	"slices"

	"deephavengo/connect/disk"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/routing/block"
	"deephavengo/routing/config"
	"deephavengo/routing/history"
	"deephavengo/routing/schema"
	"deephavengo/routing/store"
)

// HistoricalTable returns a table's history, by partition. Its rows load when first used.
func (d *DB) HistoricalTable(ctx *exec.Context, namespace, name string) (*table.Table, error) {
	defined, err := d.Schema(ctx, namespace, name, "")
	if err != nil {
		return nil, err
	} else if defined.Kind == schema.Input {
		return nil, fault.Input("%s.%s is an input table, which has no history; use input_table or live_table", namespace, name)
	}
	c := d.source.Current()
	key := c.Key(namespace, name)
	routes := c.Routes(d.key.service, key, false)
	var served []history.File
	for i, route := range routes {
		files, err := history.In(route.Storage.Root, namespace, name, defined).Files("")
		if err != nil {
			return nil, err
		}
		served = append(served, slices.DeleteFunc(files, func(f history.File) bool {
			return i != slices.IndexFunc(routes, func(r config.Route) bool { return r.Serves(config.Location{TableKey: key, Partition: f.Partition}) })
		})...)
	}
	slices.SortFunc(served, history.File.Compare)
	return history.Read(ctx, served, defined.All(), table.Describe("db.historical_table", namespace, name))
}

// folderFor returns where a partition's history is written.
func folderFor(c *config.Config, namespace, name string, defined *schema.Schema, partition string) (history.Folder, error) {
	storage, found := c.HistoryRoot(config.Location{TableKey: c.Key(namespace, name), Partition: partition})
	if !found {
		return history.Folder{}, fault.Input("the routing has no storage for the history of %s.%s", namespace, name)
	}
	return history.In(storage.Root, namespace, name, defined), cmp.Or(store.CheckName("partition", partition), schema.CheckNames(namespace, name))
}

// AddPartition writes a partition of history that does not exist yet.
func (d *DB) AddPartition(ctx *exec.Context, namespace, name, partition string, rows *table.Table) error {
	defined, err := d.Schema(ctx, namespace, name, schema.Partitioned)
	if err == nil {
		err = d.admit(ctx, tableKey{namespace, name}, rows)
	}
	if err != nil {
		return err
	}
	return d.writeHistory(ctx, namespace, name, defined, partition, rows, func(folder history.Folder, rows *table.Table) error {
		if files, err := folder.Files(partition); err != nil || len(files) > 0 {
			return cmp.Or(err, fault.Input("%s.%s has a partition %q already; delete it first", namespace, name, partition))
		}
		return folder.Add(ctx, partition, rows, nil)
	})
}

// AddUnpartitioned stores a new table. Its schema comes last, so nobody sees it without its rows.
func (d *DB) AddUnpartitioned(ctx *exec.Context, namespace, name string, rows *table.Table) error {
	columns, err := block.ColumnsOf(rows)
	if err != nil || len(columns) == 0 {
		return cmp.Or(err, fault.Input("a stored table needs a column"))
	}
	defined := schema.Schema{Kind: schema.Unpartitioned}
	return d.writeHistory(ctx, namespace, name, &defined, history.Whole, rows, func(folder history.Folder, rows *table.Table) error {
		if _, err := d.Schema(ctx, namespace, name, ""); !errors.Is(err, schema.ErrUnknown) {
			return cmp.Or(err, fault.Input("there is a table %s.%s already; delete it first", namespace, name))
		}
		_, err := folder.Clear(history.Whole)
		if err == nil {
			err = folder.Add(ctx, history.Whole, rows, nil)
		}
		if err == nil {
			_, err = d.Define(ctx, namespace, name, defined, rows, false)
		}
		return err
	})
}

// writeHistory calls write with the locked folder and a snapshot of the rows.
func (d *DB) writeHistory(ctx *exec.Context, namespace, name string, defined *schema.Schema, partition string, rows *table.Table,
	write func(history.Folder, *table.Table) error,
) (err error) {
	folder, err := folderFor(d.source.Current(), namespace, name, defined, partition)
	if err != nil {
		return err
	}
	if rows, err = rows.Snapshot(ctx); err != nil {
		return err
	}
	defer rows.Release()
	lock, err := folder.Lock(ctx)
	if err != nil {
		return err
	}
	defer disk.CloseInto(&err, lock)
	return write(folder, rows)
}

// DeletePartition removes a partition of history, or its intraday rows, and reports whether there were any.
func (d *DB) DeletePartition(ctx *exec.Context, namespace, name, partition string, intraday bool) (bool, error) {
	defined, err := d.Schema(ctx, namespace, name, schema.Partitioned)
	if err = cmp.Or(err, store.CheckName("partition", partition)); err != nil {
		return false, err
	}
	if intraday {
		return d.dropIntraday(ctx, namespace, name, partition)
	}
	return d.deleteHistory(ctx, namespace, name, defined, partition)
}

func (d *DB) deleteHistory(ctx *exec.Context, namespace, name string, defined *schema.Schema, partition string) (found bool, _ error) {
	for _, storage := range d.source.Current().Storages {
		deleted, err := history.In(storage.Root, namespace, name, defined).Delete(ctx, partition)
		if found = found || deleted; err != nil {
			return found, err
		}
	}
	return found, nil
}
