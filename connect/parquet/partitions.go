package parquet

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"deephavengo/connect/cells"
	"deephavengo/connect/files"
	"deephavengo/engine/arrowio"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// MostPartitions is the limit on the folders of one write.
const MostPartitions = 100_000

type partition struct {
	// folders has a key=value name for each key.
	folders []string
	rows    []int64
}

// WritePartitioned saves the rows of each key below key=value folders. In the files' name {uuid} stands for random
// text, {i} for the partition's number and {partitions} for its folders.
func WritePartitioned(ctx *exec.Context, t *table.Table, root string, by []string, name string, options WriteOptions) error {
	if len(by) == 0 || name == "" || name != filepath.Base(name) || name[0] == '.' || name[0] == '_' {
		return fault.Input("a partitioned write needs key columns, and a plain file name that starts with neither . nor _")
	}
	t, err := t.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer t.Release()
	partitions, notes, err := partitionsOf(ctx, t, by)
	if err != nil {
		return err
	}
	if len(options.Columns) == 0 {
		options.Columns = t.Names
	}
	if options.Columns = slices.DeleteFunc(slices.Clone(options.Columns), func(c string) bool { return slices.Contains(by, c) }); len(options.Columns) == 0 {
		return fault.Input("a partitioned write needs a column besides its keys")
	}
	batch := files.Batch{Durable: options.Durable}
	defer batch.Discard()
	if options.Summarize {
		keyed, err := arrowio.Export(ctx, t, arrowio.ExportOptions{Columns: by})
		if err != nil {
			return err
		}
		options.summary = &summary{root: root, keys: keyed.Schema().Fields()}
		keyed.Release()
	}
	for i, p := range partitions {
		shape := t.Share()
		shape.Rows = rowset.Sorted(p.rows)
		part := table.Static(shape, new(table.Plan))
		own := strings.NewReplacer("{uuid}", strings.ToLower(rand.Text()), "{i}", strconv.Itoa(i), "{partitions}", strings.Join(p.folders, "_"))
		err := stage(ctx, &batch, part, filepath.Join(root, filepath.Join(p.folders...), own.Replace(name)+".parquet"), options, notes)
		if part.Release(); err != nil {
			return err
		}
	}
	return options.summary.commit(&batch)
}

// partitionsOf groups the rows of a snapshot, and returns the footer's notes on the keys.
func partitionsOf(ctx *exec.Context, t *table.Table, by []string) (partitions []partition, notes map[string]string, err error) {
	positions, err := t.Find(by...)
	if err = cmp.Or(err, table.CheckNames(by...), mem.Check(t.Size(), 16)); err != nil {
		return nil, nil, err
	}
	typeNames := map[string]string{}
	for k, key := range t.At(positions) {
		if typeNames[by[k]] = key.Type().Name; len(cells.Style{}.Declared(key.Type())) == 0 {
			return nil, nil, fault.Input("column %q cannot name folders: it is %s", by[k], key.Type())
		}
	}
	err = eachKey(ctx, t, by, func(first int, slots []int32, values []vec.Vector) error {
		for i, slot := range slots {
			if slot == MostPartitions {
				return fault.Input("the keys have more than %d values, the limit on folders", MostPartitions)
			} else if int(slot) == len(partitions) {
				partitions = append(partitions, partition{folders: folderNames(by, values, i)})
			}
			partitions[slot].rows = append(partitions[slot].rows, int64(first+i))
		}
		return nil
	})
	encoded, _ := json.Marshal(typeNames)
	return partitions, map[string]string{keyTypesKey: string(encoded)}, err
}

// eachKey visits the chunks of a flat table in order, with the keys' values and their numbers by first appearance.
func eachKey(ctx *exec.Context, t *table.Table, by []string, visit func(first int, slots []int32, values []vec.Vector) error) error {
	positions, err := t.Find(by...)
	if err != nil {
		return err
	}
	var types []*dtype.Type
	for _, key := range t.At(positions) {
		types = append(types, key.Type())
	}
	known, err := keys.New(types)
	if err != nil {
		return err
	}
	defer known.Free()
	return scan.Serial(ctx, t.Rows, func(s *vec.Scratch, c scan.Chunk) error {
		values := column.ReadAll(s, t.At(positions), c.Keys, column.Current)
		if slots := known.Insert(s, values, c.Keys.Len()); s.Err() == nil {
			return visit(c.Start, slots, values)
		}
		return nil
	})
}

func folderNames(by []string, values []vec.Vector, row int) (names []string) {
	for k, key := range by {
		value := nullFolder
		if values[k].Get(row) != nil {
			// A text that spells the null folder is kept apart from it by an escape.
			value = strings.NewReplacer("+", "%20", nullFolder, "%5F"+nullFolder[1:]).Replace(url.QueryEscape(library.Format(values[k], row)))
		}
		names = append(names, key+"="+value)
	}
	return names
}
