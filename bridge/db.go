package main

import (
	"log/slog"
	"os"

	"deephavengo/engine/exec"
	"deephavengo/engine/table"
	"deephavengo/routing/db"
	"deephavengo/routing/schema"
)

// dbCall is the arguments of an entry that works on a stored table: the database, the namespace, the table's name,
// and then a text, a flag, some texts and perhaps a table, of which each entry uses those that it needs.
type dbCall struct {
	*db.DB
	ctx                   *exec.Context
	namespace, name, text string
	flag                  bool
	rows                  *table.Table
	texts                 []string
}

func init() {
	register("db_open", func(c *call) (any, error) {
		address, service := c.text(0), c.text(1)
		refreshEnvironment(routingVariables)
		return compute(c, func(ctx *exec.Context) (any, error) {
			h, err := db.Open(ctx, updateGraph, address, service, slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
			if err != nil {
				return nil, err
			}
			return handle{value: h, release: h.Release}, nil
		})
	})
	register("db_close", func(c *call) (any, error) {
		open := argument(c, 0, valueOf[interface{ Close(*exec.Context) error }])
		return nil, c.run(func(ctx *exec.Context) error { return open.Close(ctx) })
	})
	register("db_close_all", func(c *call) (any, error) { return nil, c.run(db.CloseAll) })

	registerDB("db_catalog", func(c dbCall) (any, error) { return c.Catalog(c.ctx) })
	registerDB("db_definition", func(c dbCall) (any, error) {
		t, partitionColumn, err := c.Definition(c.ctx, c.namespace, c.name)
		if err != nil {
			return nil, err
		}
		return tuple{t, partitionColumn}, nil
	})
	registerDB("db_live_table", func(c dbCall) (any, error) { return c.LiveTable(c.ctx, c.namespace, c.name, c.flag) })
	registerDB("db_historical_table", func(c dbCall) (any, error) { return c.HistoricalTable(c.ctx, c.namespace, c.name) })
	registerDB("db_partition_column", func(c dbCall) (any, error) {
		defined, err := c.Schema(c.ctx, c.namespace, c.name, schema.Partitioned)
		if err != nil {
			return nil, err
		}
		return defined.PartitionColumn, nil
	})
	registerDB("db_define_partitioned", func(c dbCall) (any, error) {
		return c.Define(c.ctx, c.namespace, c.name, schema.Schema{Kind: schema.Partitioned, PartitionColumn: c.text}, c.rows, c.flag)
	})
	registerDB("db_define_input", func(c dbCall) (any, error) {
		return c.Define(c.ctx, c.namespace, c.name, schema.Schema{Kind: schema.Input, Keys: c.texts}, c.rows, c.flag)
	})
	registerDB("db_append", func(c dbCall) (any, error) { return nil, c.Append(c.ctx, c.namespace, c.name, c.text, c.rows) })
	registerDB("db_log", func(c dbCall) (any, error) {
		logger, err := c.Log(c.ctx, c.namespace, c.name, c.text, c.rows)
		return handle{value: logger}, err
	})
	registerDB("db_add_partition", func(c dbCall) (any, error) { return nil, c.AddPartition(c.ctx, c.namespace, c.name, c.text, c.rows) })
	registerDB("db_add_unpartitioned", func(c dbCall) (any, error) { return nil, c.AddUnpartitioned(c.ctx, c.namespace, c.name, c.rows) })
	registerDB("db_delete_partition", func(c dbCall) (any, error) { return c.DeletePartition(c.ctx, c.namespace, c.name, c.text, c.flag) })
	registerDB("db_delete_table", func(c dbCall) (any, error) { return c.DeleteTable(c.ctx, c.namespace, c.name, c.text) })
	registerDB("db_merge", func(c dbCall) (any, error) {
		return c.Merge(c.ctx, db.MergeSpec{Namespace: c.namespace, Table: c.name, Partition: c.text, SortBy: c.texts, Keep: c.flag})
	})
	registerDB("db_input_table", func(c dbCall) (any, error) {
		in, err := c.InputTable(c.ctx, c.namespace, c.name)
		if err != nil {
			return nil, err
		}
		return tuple{tableHandle(in.Table), handle{value: in}, in.KeyColumns()}, nil
	})
}

func registerDB(name string, work func(dbCall) (any, error)) {
	register(name, func(c *call) (any, error) {
		h := argument(c, 0, valueOf[*db.Handle])
		given := dbCall{namespace: c.text(1), name: c.text(2), text: c.text(3), flag: c.flag(4), texts: c.texts(5)}
		if len(c.args) > 6 {
			given.rows = c.table(6)
		}
		return compute(c, func(ctx *exec.Context) (_ any, err error) {
			if given.DB, err = h.Use(); err != nil {
				return nil, err
			}
			defer given.Release()
			given.ctx = ctx
			return work(given)
		})
	})
}
