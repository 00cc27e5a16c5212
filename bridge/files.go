package main

import (
	"deephavengo/connect/csv"
	"deephavengo/connect/feather"
	"deephavengo/connect/files"
	"deephavengo/connect/jsonl"
	"deephavengo/connect/parquet"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
)

// The first argument of each reader and writer is the handle of its progress.
func init() {
	register("new_progress", func(*call) (any, error) { return handle{value: new(files.Progress)}, nil })
	register("loading_progress", func(*call) (any, error) {
		if parquet.Lazy.Load() == 0 {
			return nil, nil
		}
		parquet.Loading.Reach(0)
		return handle{value: &parquet.Loading}, nil
	})
	register("progress_share", func(c *call) (any, error) {
		if progress := progressOf(c); progress != nil {
			return progress.Share(), nil
		}
		return nil, c.err
	})
	register("read_csv", readCSV)
	register("write_csv", func(c *call) (any, error) {
		t, path, options := c.table(1), c.text(2), csv.WriteOptions{Progress: progressOf(c)}
		c.decode(3, &options)
		return nil, c.run(func(ctx *exec.Context) error { return csv.Write(ctx, t, path, options) })
	})
	register("read_parquet", readParquet)
	register("write_parquet", func(c *call) (any, error) {
		tables, paths, options := c.tables(1), c.texts(2), parquet.WriteOptions{Progress: progressOf(c)}
		c.decode(3, &options)
		return nil, c.run(func(ctx *exec.Context) error { return parquet.Write(ctx, tables, paths, options) })
	})
	register("write_partitioned", func(c *call) (any, error) {
		t, root, by, name, options := c.table(1), c.text(2), c.texts(3), c.text(4), parquet.WriteOptions{Progress: progressOf(c)}
		c.decode(5, &options)
		return nil, c.run(func(ctx *exec.Context) error { return parquet.WritePartitioned(ctx, t, root, by, name, options) })
	})
	register("read_feather", func(c *call) (any, error) {
		progress, path, columns := progressOf(c), c.text(1), c.texts(2)
		return compute(c, func(ctx *exec.Context) (*table.Table, error) { return feather.Read(ctx, path, columns, progress) })
	})
	register("write_feather", func(c *call) (any, error) {
		progress, t, path, codec := progressOf(c), c.table(1), c.text(2), c.text(3)
		return nil, c.run(func(ctx *exec.Context) error { return feather.Write(ctx, t, path, codec, progress) })
	})
	register("read_jsonl", readJSONL)
	register("write_jsonl", func(c *call) (any, error) {
		progress, t, path, columns := progressOf(c), c.table(1), c.text(2), c.texts(3)
		return nil, c.run(func(ctx *exec.Context) error { return jsonl.Write(ctx, t, path, columns, progress) })
	})
}

func progressOf(c *call) *files.Progress { return argument(c, 0, valueOf[*files.Progress]) }

// namedColumn is a column as the readers' options name it. An empty type is left to the file.
type namedColumn struct{ Name, Stored, Type string }

func parseColumns(c *call, named []namedColumn) []parquet.Column {
	if named == nil {
		return nil
	}
	columns := make([]parquet.Column, len(named))
	for i, column := range named {
		t, known := dtype.Named(column.Type)
		if columns[i] = (parquet.Column{Name: column.Name, Stored: column.Stored, Type: t}); !known && column.Type != "" {
			c.err = fault.Input("column %q: a file cannot be read as %s", column.Name, column.Type)
		}
	}
	return columns
}

func readCSV(c *call) (any, error) {
	var options struct {
		csv.Options
		Header []namedColumn
	}
	path := c.text(1)
	c.decode(2, &options)
	options.Progress = progressOf(c)
	for _, column := range parseColumns(c, options.Header) {
		options.Names, options.Types = append(options.Names, column.Name), append(options.Types, column.Type)
	}
	return compute(c, func(ctx *exec.Context) (tuple, error) {
		t, warnings, err := csv.Read(ctx, path, options.Options)
		return tuple{t, warnings}, err
	})
}

func readJSONL(c *call) (any, error) {
	var given struct {
		Label   string
		Columns []namedColumn
	}
	path := c.text(1)
	c.decode(2, &given)
	options := jsonl.Options{Label: given.Label, Progress: progressOf(c)}
	for _, column := range parseColumns(c, given.Columns) {
		options.Names, options.Types = append(options.Names, column.Name), append(options.Types, column.Type)
	}
	return compute(c, func(ctx *exec.Context) (*table.Table, error) { return jsonl.Read(ctx, path, options) })
}

func readParquet(c *call) (any, error) {
	var given struct {
		Columns, Changes []namedColumn
		Lazy             *bool
		Layout           string
		Refreshing       bool
	}
	path := c.text(1)
	c.decode(2, &given)
	options := parquet.ReadOptions{Columns: parseColumns(c, given.Columns), Changes: parseColumns(c, given.Changes), Lazy: given.Lazy, Progress: progressOf(c)}
	if options.Layout = given.Layout; given.Refreshing {
		options.Graph = updateGraph
	}
	return compute(c, func(ctx *exec.Context) (*table.Table, error) { return parquet.Read(ctx, path, options) })
}
