package history

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"deephavengo/connect/files"
	"deephavengo/engine/fault"
)

// pendingSuffix sets an entry aside while its file is added or removed. So a file with neither has lost its entry.
const pendingSuffix = ".pending"

func (f File) pendingPath() string { return f.entryPath() + pendingSuffix }

// Files lists the files of a partition, or of all if that is empty, in order. It fails if one has lost its entry.
func (f Folder) Files(partition string) ([]File, error) {
	entered, err := f.indexed(partition, "")
	if err != nil {
		return nil, err
	}
	present, err := f.present(partition)
	for _, file := range present {
		if _, found := slices.BinarySearchFunc(entered, file, File.Compare); !found && file.isOrphan() {
			return nil, fault.Input("%s is missing, so the rows of %s would be left out. Restore it; or move that file aside, "+
				"and add its rows again; or delete the partition", file.entryPath(), file.path())
		}
	}
	return entered, err
}

// isOrphan looks in an order that a change at the same time cannot fool.
func (f File) isOrphan() bool {
	exists := func(path string) bool { _, err := os.Lstat(path); return err == nil }
	return !exists(f.pendingPath()) && !exists(f.entryPath()) && !exists(f.pendingPath()) && exists(f.path())
}

// traces lists the files of which anything is left.
func (f Folder) traces(partition string) ([]File, error) {
	entered, err1 := f.indexed(partition, "")
	pending, err2 := f.indexed(partition, pendingSuffix)
	present, err3 := f.present(partition)
	return slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(entered, pending, present)), File.Compare)), cmp.Or(err1, err2, err3)
}

// indexed lists, in order, the files whose entries have a suffix.
func (f Folder) indexed(partition, suffix string) (found []File, err error) {
	entries, err := entriesOf(filepath.Join(f.Dir, indexName))
	for _, entry := range entries {
		name, number, _ := strings.Cut(strings.TrimSuffix(entry.Name(), suffix), ".")
		file := File{Folder: f}
		file.Partition, _ = url.PathUnescape(name)
		file.Number, _ = strconv.Atoi(number)
		if (partition == "" || partition == file.Partition) && filepath.Base(file.entryPath())+suffix == entry.Name() {
			found = append(found, file)
		}
	}
	slices.SortFunc(found, File.Compare)
	return found, err
}

// present lists the Parquet files themselves.
func (f Folder) present(partition string) (found []File, err error) {
	if f.Schema.PartitionColumn == "" {
		partition = Whole
	}
	if partition == "" {
		return f.presentInAll()
	}
	entries, err := entriesOf(f.partitionDir(partition))
	for _, entry := range entries {
		file := File{Folder: f, Partition: partition}
		if file.Number, _ = strconv.Atoi(strings.TrimSuffix(entry.Name(), ".parquet")); file.name() == entry.Name() {
			found = append(found, file)
		}
	}
	return found, err
}

func (f Folder) presentInAll() (found []File, err error) {
	entries, err := entriesOf(f.Dir)
	for _, entry := range entries {
		value, isPartition := strings.CutPrefix(entry.Name(), f.Schema.PartitionColumn+"=")
		if partition, _ := url.PathUnescape(value); isPartition && partition != "" && !entry.Type().IsRegular() {
			own, failure := f.present(partition)
			found, err = append(found, own...), cmp.Or(err, failure)
		}
	}
	return found, err
}

// entriesOf takes a missing folder for an empty one.
func entriesOf(dir string) ([]os.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, files.Blame(err)
}
