package parquet

import (
	"cmp"
	"io"
	"slices"

	"deephavengo/connect/files"
	"deephavengo/engine/arrowio"
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// WriteOptions says how to write. Its zero value gives Snappy.
type WriteOptions struct {
	Codec string `json:"codec"`
	// Columns picks the columns. None stands for all.
	Columns []string `json:"columns"`
	// Stored has the names in the file that differ from the table's.
	Stored map[string]string `json:"stored"`
	// Coded has columns that get a dictionary. Strings get one anyway, if they have at most DictionaryKeys values.
	Coded           []string `json:"coded"`
	DictionaryKeys  int      `json:"dictionary_keys"`
	DictionaryBytes int64    `json:"dictionary_bytes"`
	PageBytes       int64    `json:"page_bytes"`
	// GroupRows or MostGroups sizes the row groups.
	GroupRows  int `json:"group_rows"`
	MostGroups int `json:"most_groups"`
	// GroupBy also starts a row group wherever one of these columns changes.
	GroupBy []string `json:"group_by"`
	// Durable waits until the files are on the disk.
	Durable  bool            `json:"durable"`
	Progress *files.Progress `json:"-"`
}

// Write saves each table's rows now. No path changes until all files are complete.
func Write(ctx *exec.Context, tables []*table.Table, paths []string, options WriteOptions) error {
	if len(tables) != len(paths) {
		return fault.Input("there are %d tables and %d paths", len(tables), len(paths))
	}
	batch := files.Batch{Durable: options.Durable}
	defer batch.Discard()
	for i, t := range tables {
		if err := stage(ctx, &batch, t, paths[i], options, nil); err != nil {
			return err
		}
	}
	return batch.Commit()
}

func stage(ctx *exec.Context, batch *files.Batch, t *table.Table, path string, options WriteOptions, notes map[string]string) (err error) {
	e := &encoder{WriteOptions: options, notes: notes}
	if e.codec, err = codecNamed(options.Codec); err != nil {
		return err
	}
	if min(e.GroupRows, e.MostGroups, e.DictionaryKeys, int(e.PageBytes), int(e.DictionaryBytes)) < 0 {
		return fault.Input("the sizes of row groups, pages and dictionaries cannot be negative")
	}
	if err := e.export(ctx, t); err != nil {
		return err
	}
	defer e.batch.Release()
	e.Progress.Expect(e.batch.NumRows() * e.batch.NumCols())
	return batch.Stage(path, func(out io.Writer) error { return e.encode(ctx, out) })
}

func (e *encoder) export(ctx *exec.Context, t *table.Table) error {
	names, columns, rows, err := arrowio.Snapshot(ctx, t, e.Columns)
	if err != nil {
		return err
	}
	stored := make([]string, len(names))
	packed := table.Flat(rows, stored, columns, new(table.Plan))
	defer packed.Release()
	if len(names) == 0 {
		return fault.Input("a Parquet file needs at least one column")
	}
	for c, name := range names {
		dict := columns[c].(*column.Packed).Vector().Dict
		repeats := dict != nil && dict.Distinct() && dict.Len() <= cmp.Or(e.DictionaryKeys, dict.Len())
		stored[c], e.coded = cmp.Or(e.Stored[name], name), append(e.coded, repeats || slices.Contains(e.Coded, name))
	}
	if len(slices.Compact(slices.Sorted(slices.Values(stored)))) < len(stored) {
		return fault.Input("two columns would have the same name in the file")
	}
	if err := e.cutGroups(ctx, &table.Table{Shape: table.Shape{Rows: packed.Rows, Names: names, Columns: columns}}); err != nil {
		return err
	}
	e.batch, err = arrowio.Export(ctx, packed, arrowio.ExportOptions{})
	return err
}

func (e *encoder) cutGroups(ctx *exec.Context, t *table.Table) error {
	groupRows := cmp.Or(e.GroupRows, defaultGroupRows)
	if e.MostGroups > 0 {
		groupRows = (t.Size()-1)/e.MostGroups + 1
	}
	previous := int32(-1)
	err := eachKey(ctx, t, e.GroupBy, func(first int, slots []int32, _ []vec.Vector) error {
		for i, slot := range slots {
			if row := first + i; slot != previous || row-e.starts[len(e.starts)-1] == groupRows {
				e.starts, previous = append(e.starts, row), slot
			}
		}
		if len(e.starts) > MostPartitions {
			return fault.Input("the file would have more than %d row groups; sort the table, or allow larger groups", MostPartitions)
		}
		return nil
	})
	e.starts = append(e.starts, t.Size())
	return err
}
