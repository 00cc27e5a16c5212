package db

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/native"
	"deephavengo/engine/table"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
	"deephavengo/routing/schema"
)

// schemaTime is how long appends rely on a schema without asking for it again.
const schemaTime = time.Second

type recent struct {
	*schema.Schema
	at time.Time
}

// Schema returns a table's schema. A kind that is not empty refuses other kinds.
func (d *DB) Schema(ctx *exec.Context, namespace, name, kind string) (defined *schema.Schema, err error) {
	err = waits.Join(ctx, func(call context.Context) (err error) {
		if defined, err = schema.Get(call, d.source, namespace, name); errors.Is(err, schema.ErrUnknown) {
			names, _ := schema.Names(call, d.source)
			var known []string
			for _, pair := range names {
				known = append(known, pair[0]+"."+pair[1])
			}
			return fmt.Errorf("%w.%s", err, fault.DidYouMean(namespace+"."+name, known))
		}
		return err
	})
	if err == nil && kind != "" && defined.Kind != kind {
		return nil, fault.Input("%s.%s is a table of the kind %s, and this needs the kind %s", namespace, name, defined.Kind, kind)
	}
	return defined, err
}

// admit refuses rows that do not fit a partitioned table.
func (d *DB) admit(ctx *exec.Context, key tableKey, rows *table.Table) error {
	columns, err := block.ColumnsOf(rows)
	if err != nil {
		return err
	} else if len(columns) == 0 {
		return fault.Input("the rows have no column")
	}
	d.mutex.Lock()
	last := d.schemas[key]
	d.mutex.Unlock()
	if time.Since(last.at) < schemaTime && last.Admit(columns) == nil {
		return nil
	}
	defined, err := d.Schema(ctx, key.namespace, key.name, schema.Partitioned)
	if err != nil {
		return err
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.schemas[key] = recent{defined, time.Now()}
	return defined.Admit(columns)
}

// Define gives a table the columns of a prototype, and reports whether that changed anything. With grow the table
// must exist, and may gain columns. A prototype may have the partition column, as a String.
func (d *DB) Define(ctx *exec.Context, namespace, name string, defined schema.Schema, prototype *table.Table, grow bool) (changed bool, err error) {
	columns, err := block.ColumnsOf(prototype)
	if err != nil {
		return false, err
	}
	if grow {
		old, err := d.Schema(ctx, namespace, name, defined.Kind)
		if err != nil {
			return false, err
		}
		defined.PartitionColumn, defined.Keys = old.PartitionColumn, old.Keys
	}
	for _, c := range columns {
		if defined.Kind == schema.Input && slices.Contains(editNames, c.Name) {
			return false, fault.Input("an input table cannot have a column %s", c.Name)
		}
		if defined.PartitionColumn == "" || c != defined.All()[0] {
			defined.Columns = append(defined.Columns, c)
		}
	}
	err = waits.Join(ctx, func(call context.Context) (err error) {
		changed, err = schema.Define(call, d.source, namespace, name, &defined, grow)
		return err
	})
	return changed, err
}

// Catalog returns a row for each table: its Namespace, TableName, NamespaceSet and Kind.
func (d *DB) Catalog(ctx *exec.Context) (*table.Table, error) {
	var namespaces, names, sets, kinds []string
	err := waits.Join(ctx, func(call context.Context) error {
		all, err := schema.Names(call, d.source)
		for _, pair := range all {
			defined, err := schema.Get(call, d.source, pair[0], pair[1])
			if errors.Is(err, schema.ErrUnknown) {
				continue
			} else if err != nil {
				return err
			}
			set := "User"
			if d.source.Current().Key(pair[0], pair[1]).System {
				set = "System"
			}
			namespaces, names, sets, kinds = append(namespaces, pair[0]), append(names, pair[1]), append(sets, set), append(kinds, defined.Kind)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return native.NewTable(ctx, native.Col("Namespace", namespaces...), native.Col("TableName", names...),
		native.Col("NamespaceSet", sets...), native.Col("Kind", kinds...))
}

// Names returns the namespace and name of each table, in order.
func (d *DB) Names(ctx *exec.Context) (names [][2]string, err error) {
	err = waits.Join(ctx, func(call context.Context) (err error) {
		names, err = schema.Names(call, d.source)
		return err
	})
	return names, err
}

// Definition returns a table with a stored table's columns and no rows, and its partition column if it has one.
func (d *DB) Definition(ctx *exec.Context, namespace, name string) (_ *table.Table, partitionColumn string, _ error) {
	defined, err := d.Schema(ctx, namespace, name, "")
	if err != nil {
		return nil, "", err
	}
	t, err := block.Table(ctx, defined.All())
	return t, defined.PartitionColumn, err
}

// DeleteTable removes a table of a kind with all its rows, and reports whether there was one.
func (d *DB) DeleteTable(ctx *exec.Context, namespace, name, kind string) (bool, error) {
	defined, err := d.Schema(ctx, namespace, name, kind)
	if errors.Is(err, schema.ErrUnknown) {
		return false, nil
	}
	if err == nil && kind != schema.Unpartitioned {
		_, err = d.dropIntraday(ctx, namespace, name, "")
	}
	if err == nil {
		_, err = d.deleteHistory(ctx, namespace, name, defined, "")
	}
	if err != nil {
		return false, err
	}
	d.mutex.Lock()
	delete(d.schemas, tableKey{namespace, name})
	d.mutex.Unlock()
	return true, waits.Join(ctx, func(call context.Context) error { return schema.Delete(call, d.source, namespace, name) })
}
