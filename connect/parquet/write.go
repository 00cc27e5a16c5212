package parquet

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"deephavengo/connect/files"
	"deephavengo/engine/arrowio"
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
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
	// Coded has columns that get a dictionary. Strings, and integers of a narrow range, get one anyway if they have at most DictionaryKeys values.
	Coded           []string `json:"coded"`
	DictionaryKeys  int      `json:"dictionary_keys"`
	DictionaryBytes int64    `json:"dictionary_bytes"`
	PageBytes       int64    `json:"page_bytes"`
	// GroupRows or MostGroups sizes the row groups.
	GroupRows  int `json:"group_rows"`
	MostGroups int `json:"most_groups"`
	// GroupBy also starts a row group wherever one of these columns changes.
	GroupBy []string `json:"group_by"`
	// Summarize adds the files _metadata and _common_metadata, which describe this write's files.
	Summarize bool `json:"summarize"`
	summary   *summary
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
	if options.Summarize && len(paths) > 0 {
		options.summary = &summary{root: filepath.Dir(paths[0])}
	}
	for i, t := range tables {
		if err := stage(ctx, &batch, t, paths[i], options, nil); err != nil {
			return err
		}
	}
	return options.summary.commit(&batch)
}

func stage(ctx *exec.Context, batch *files.Batch, t *table.Table, path string, options WriteOptions, notes map[string]string) (err error) {
	e := &encoder{WriteOptions: options, notes: notes}
	if e.codec, err = codecNamed(options.Codec); err != nil {
		return err
	}
	if min(e.GroupRows, e.MostGroups, e.DictionaryKeys, int(e.PageBytes), int(e.DictionaryBytes)) < 0 {
		return fault.Input("the sizes of row groups, pages and dictionaries cannot be negative")
	}
	names, columns, rows, err := arrowio.Snapshot(ctx, t, e.Columns)
	if err != nil {
		return err
	}
	e.packed, e.arrays = table.Flat(rows, names, columns, new(table.Plan)), make([]arrow.Array, len(names))
	defer e.packed.Release()
	defer mem.ReleaseAll(e.arrays)
	if err := cmp.Or(e.describeColumns(ctx), e.cutGroups(ctx, e.packed)); err != nil {
		return err
	}
	e.Progress.Expect(int64(rows * len(names)))
	return batch.Stage(path, func(out io.Writer) error {
		footer, err := e.emptyFooter()
		if err == nil {
			err = e.encode(ctx, out, footer)
		}
		if err != nil {
			return err
		}
		return e.summary.add(path, e.fields, footer)
	})
}

func (e *encoder) describeColumns(ctx *exec.Context) error {
	taken := map[string]bool{}
	for c, name := range e.packed.Names {
		source, stored := e.packed.Columns[c].(*column.Packed), cmp.Or(e.Stored[name], name)
		if taken[stored] {
			return fault.Input("two columns would be named %q in the file", stored)
		}
		dict, asked := source.Vector().Dict, slices.Contains(e.Coded, name)
		taken[stored], e.coded = true, append(e.coded, asked || dict != nil && dict.Distinct())
		flat := isFlat(source.Type()) && (!asked || dict != nil && dict.Distinct())
		if flat { // only its type is wanted
			source = column.Wrap(source.Vector().Slice(0, 0), nil)
		}
		exported, err := arrowio.ExportColumn(ctx, source, arrowio.ExportOptions{})
		if err != nil {
			return arrowio.InColumn(name, err)
		}
		if e.fields = append(e.fields, arrow.Field{Name: stored, Type: exported.DataType(), Nullable: true}); flat {
			exported.Release()
		} else {
			e.arrays[c] = exported
		}
	}
	if len(e.fields) == 0 {
		return fault.Input("a Parquet file needs at least one column")
	}
	return nil
}

// usualGroupRows is fewer where strings are long, so that workers share such a column and little of it waits in memory.
func usualGroupRows(t *table.Table) int {
	const mostChunkBytes = 8 << 20
	longest := 1
	for _, c := range t.Columns {
		longest = max(longest, files.StringBytes(c))
	}
	return min(defaultGroupRows, max(mostChunkBytes/longest, t.Size()/(MostPartitions/2)+1))
}

func (e *encoder) cutGroups(ctx *exec.Context, t *table.Table) error {
	groupRows := cmp.Or(e.GroupRows, usualGroupRows(t))
	if e.MostGroups > 0 {
		groupRows = max(0, t.Size()-1)/e.MostGroups + 1
	}
	if len(e.GroupBy) == 0 && t.Size()/groupRows < MostPartitions {
		for row := 0; row < t.Size(); row += groupRows {
			e.starts = append(e.starts, row)
		}
		e.starts = append(e.starts, t.Size())
		return nil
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
