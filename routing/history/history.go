// Package history keeps finished partitions as Parquet files in key=value folders. A file is never changed, and counts
// once the table's index has its entry.
package history

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"deephavengo/connect/parquet"
	"deephavengo/connect/wal"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/routing/block"
	"deephavengo/routing/schema"
	"deephavengo/routing/store"
)

const (
	indexName, entryKind, entryVersion = "_index", "history entry", 1
	// Whole is the partition of a table that has no partition column.
	Whole = "all"
)

// Folder is one table's history in one storage.
type Folder struct {
	Dir    string
	Schema *schema.Schema
}

// File is one of a partition's files, which are numbered from 0.
type File struct {
	Folder
	Partition string
	Number    int
}

// Entry is what the index has of a file.
type Entry struct {
	Size      int64              `json:"size"`
	Footer    []byte             `json:"footer"`
	Checksums []parquet.Checksum `json:"checksums,omitempty"`
	// Merged has the intraday locations whose rows the file holds.
	Merged []store.Location `json:"merged,omitempty"`
}

// In returns a table's folder below a storage's root.
func In(dbRoot, namespace, name string, defined *schema.Schema) Folder {
	return Folder{filepath.Join(dbRoot, "History", store.Escape(namespace), store.Escape(name)), defined}
}

func (f Folder) partitionDir(partition string) string {
	if f.Schema.PartitionColumn == "" {
		return f.Dir
	}
	// A value that readers take for null is kept apart from it by an escape.
	value := store.Escape(partition)
	if strings.EqualFold(value, "null") || value == "__HIVE_DEFAULT_PARTITION__" {
		value = fmt.Sprintf("%%%02X%s", value[0], value[1:])
	}
	return filepath.Join(f.Dir, f.Schema.PartitionColumn+"="+value)
}

func (f File) name() string { return fmt.Sprintf("%06d.parquet", f.Number) }

func (f File) path() string { return filepath.Join(f.partitionDir(f.Partition), f.name()) }

func (f File) entryPath() string {
	return filepath.Join(f.Dir, indexName, store.Escape(f.Partition)+"."+strconv.Itoa(f.Number))
}

// Entry reads the file's entry.
func (f File) Entry() (entry Entry, err error) {
	err = wal.ReadJSON(f.entryPath(), entryKind, entryVersion, &entry)
	return entry, err
}

// Compare orders by partition and number.
func (f File) Compare(other File) int {
	return cmp.Or(cmp.Compare(f.Partition, other.Partition), cmp.Compare(f.Number, other.Number))
}

// Lock waits until nobody else changes the folder, in any process.
func (f Folder) Lock(ctx *exec.Context) (io.Closer, error) {
	for {
		lock, err := wal.Lock(filepath.Join(f.Dir, indexName))
		if !errors.Is(err, wal.ErrLocked) {
			return lock, err
		}
		if time.Sleep(20 * time.Millisecond); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
}

// Read returns the files' rows, which load when first used. A column that a file lacks is null there.
func Read(ctx *exec.Context, list []File, columns []block.Column, plan *table.Plan) (*table.Table, error) {
	indexed := make([]parquet.Indexed, len(list))
	err := exec.For(ctx, len(list), func(_ *exec.Context, _, i int) error {
		entry, err := list[i].Entry()
		indexed[i] = parquet.Indexed{Path: list[i].path(), Size: entry.Size, Footer: entry.Footer, Checksums: entry.Checksums}
		if err == nil && int64(len(entry.Footer)) > entry.Size {
			err = fault.Input("%w: %s", wal.ErrDamaged, list[i].entryPath())
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return parquet.ReadIndexed(ctx, indexed, typed(columns), plan)
}

func typed(columns []block.Column) (wanted []parquet.Column) {
	for _, c := range columns {
		wanted = append(wanted, parquet.Column{Name: c.Name, Type: c.Type})
	}
	return wanted
}
