package history

import (
	"errors"
	"os"
	"path/filepath"

	"deephavengo/connect/disk"
	"deephavengo/connect/files"
	"deephavengo/connect/parquet"
	"deephavengo/connect/wal"
	"deephavengo/engine/exec"
	"deephavengo/engine/table"
	"deephavengo/routing/store"
)

// Add writes a static table as the next file of a partition, and reads it back before anybody can see it. The caller
// holds the lock. What a crash leaves behind is overwritten by the next call.
func (f Folder) Add(ctx *exec.Context, partition string, rows *table.Table, merged []store.Location) error {
	earlier, err := f.Files(partition)
	if err != nil {
		return err
	}
	file := File{Folder: f, Partition: partition}
	if len(earlier) > 0 {
		file.Number = earlier[len(earlier)-1].Number + 1
	}
	staging := filepath.Join(f.Dir, indexName, ".staging")
	defer os.RemoveAll(staging) //nolint:errcheck // the next call removes it too
	staged := filepath.Join(staging, "file")
	if err := parquet.Write(ctx, []*table.Table{rows}, []string{staged}, parquet.WriteOptions{Durable: true}); err != nil {
		return err
	}
	indexed, err := parquet.Index(ctx, staged)
	if err == nil {
		err = validate(ctx, indexed, rows)
	}
	if err == nil {
		err = wal.WriteJSON(file.pendingPath(), entryKind, entryVersion, Entry{indexed.Size, indexed.Footer, indexed.Checksums, merged})
	}
	if err == nil {
		err = publish(staged, file.path())
	}
	if err != nil {
		return err
	}
	return publish(file.pendingPath(), file.entryPath())
}

func publish(from, to string) error {
	err := disk.MakeFolder(filepath.Dir(to))
	if err == nil {
		err = os.Rename(from, to)
	}
	if err == nil {
		err = disk.SyncFolder(filepath.Dir(to))
	}
	return files.Blame(err)
}

// Delete removes a partition, or all if that is empty, and reports whether there was one.
func (f Folder) Delete(ctx *exec.Context, partition string) (found bool, err error) {
	if list, err := f.traces(partition); err != nil || len(list) == 0 {
		return false, err
	}
	lock, err := f.Lock(ctx)
	if err != nil {
		return false, err
	}
	defer lock.Close() //nolint:errcheck // it holds no data
	return f.Clear(partition)
}

// Clear is Delete for a caller that holds the lock.
func (f Folder) Clear(partition string) (found bool, err error) {
	list, err := f.traces(partition)
	if err != nil {
		return false, err
	}
	for _, file := range list {
		failure := os.Rename(file.entryPath(), file.pendingPath())
		found, err = found || failure == nil || file.isOrphan(), errors.Join(err, unlessGone(failure))
	}
	if err == nil {
		err = disk.SyncFolder(filepath.Join(f.Dir, indexName))
	}
	if err != nil {
		return false, files.Blame(err)
	}
	for _, file := range list {
		err = errors.Join(err, file.remove())
	}
	return found, files.Blame(err)
}

// remove takes the pending entry last, so that no crash leaves the file alone.
func (f File) remove() error {
	dir := f.partitionDir(f.Partition)
	if err := unlessGone(os.Remove(f.path())); err != nil {
		return err
	}
	if err := unlessGone(disk.SyncFolder(dir)); err != nil {
		return err
	}
	_ = os.Remove(dir) // only if it is empty now
	return unlessGone(os.Remove(f.pendingPath()))
}

func unlessGone(err error) error {
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}
