package db

import (
	"context"
	"slices"

	"deephavengo/connect/disk"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/table"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
	"deephavengo/routing/history"
	"deephavengo/routing/link"
	"deephavengo/routing/schema"
	"deephavengo/routing/store"
)

// MergeSpec names an intraday partition to copy into history.
type MergeSpec struct {
	Namespace, Table, Partition string
	// SortBy is empty for the order of the writers, and of each one's rows.
	SortBy []string
	// Keep leaves the intraday copy.
	Keep bool
}

// Merge closes a partition's locations, writes those that history lacks as one more file, and drops them. It returns
// the number of rows written. It can be run again, after a failure or for rows that came later.
func Merge(ctx *exec.Context, n *link.Network, spec MergeSpec) (rows int64, err error) {
	return merge(ctx, n, spec, func(call context.Context, c *closure) error { return c.drop(call) })
}

// Merge is the function Merge, after which the database's own tables can still read the dropped rows.
func (d *DB) Merge(ctx *exec.Context, spec MergeSpec) (int64, error) {
	return merge(ctx, d.network, spec, d.drop)
}

func merge(ctx *exec.Context, n *link.Network, spec MergeSpec, drop func(context.Context, *closure) error) (rows int64, err error) {
	err = waits.Join(ctx, func(call context.Context) (err error) {
		defined, err := schema.Get(call, n.Source, spec.Namespace, spec.Table)
		if err != nil {
			return err
		} else if defined.Kind != schema.Partitioned {
			return fault.Input("%s.%s is not partitioned, so it has nothing to merge", spec.Namespace, spec.Table)
		}
		for _, name := range spec.SortBy {
			if names := block.Names(defined.Columns); !slices.Contains(names, name) {
				return fault.Input("there is no column %q to sort by.%s", name, fault.DidYouMean(name, names))
			}
		}
		folder, err := folderFor(n.Source.Current(), spec.Namespace, spec.Table, defined, spec.Partition)
		if err != nil {
			return err
		}
		lock, err := folder.Lock(exec.From(call))
		if err != nil {
			return err
		}
		defer disk.CloseInto(&err, lock)
		c, err := closeLocations(call, n, spec.Namespace, spec.Table, spec.Partition)
		if err != nil {
			return err
		}
		if rows, err = copyToHistory(call, c, folder, spec); err != nil || spec.Keep {
			return err
		}
		return drop(call, c)
	})
	return rows, err
}

func copyToHistory(call context.Context, c *closure, folder history.Folder, spec MergeSpec) (int64, error) {
	files, err := folder.Files(spec.Partition)
	if err != nil {
		return 0, err
	}
	var merged, fresh []store.Location
	for _, file := range files {
		entry, err := file.Entry()
		if merged = append(merged, entry.Merged...); err != nil {
			return 0, err
		}
	}
	unmerged := slices.DeleteFunc(c.withRows(), func(s store.Status) bool { return slices.Contains(merged, s.Location) })
	if len(unmerged) == 0 {
		return 0, nil
	}
	for _, status := range unmerged {
		fresh = append(fresh, status.Location)
	}
	ctx := exec.From(call)
	rows, err := c.load(call, &reader{columns: folder.Schema.Columns}, unmerged)
	if err != nil {
		return 0, err
	}
	defer func() { rows.Release() }()
	if len(spec.SortBy) > 0 {
		sorted, err := sortedCopy(ctx, rows, spec.SortBy)
		if err != nil {
			return 0, err
		}
		rows.Release()
		rows = sorted
	}
	return int64(rows.Size()), folder.Add(ctx, spec.Partition, rows, fresh)
}

func sortedCopy(ctx *exec.Context, rows *table.Table, by []string) (*table.Table, error) {
	sorted, err := ops.Run(ctx, ops.Env{}, ordering.Sort{By: by}, rows)
	if err != nil {
		return nil, err
	}
	defer sorted.Release()
	return sorted.Snapshot(ctx)
}

// dropIntraday deletes a partition's intraday rows, or those of all partitions, and reports whether there were any.
func (d *DB) dropIntraday(ctx *exec.Context, namespace, name, partition string) (found bool, err error) {
	err = waits.Join(ctx, func(call context.Context) error {
		c, err := closeLocations(call, d.network, namespace, name, partition)
		if err != nil {
			return err
		}
		found = slices.ContainsFunc(c.closed, func(s store.Status) bool { return s.State == store.Closed })
		return d.drop(call, c)
	})
	return found, err
}
