package tailer

import (
	"cmp"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"deephavengo/engine/fault"
	"deephavengo/routing/binlog"
	"deephavengo/routing/store"
)

// sampleBytes is how much of a file's beginning, and of the bytes before a position, tell that it is the same file.
const sampleBytes = 1024

// csvPosition is what the import servers store of a CSV log. Rotation renames files, so it knows one by its content.
type csvPosition struct {
	Offset   int64  `json:"offset"`
	Sample   uint32 `json:"sample"`
	Inode    uint64 `json:"inode"`
	Modified int64  `json:"modified"`
	// Head is the sample at HeadEnd, the end of the first record.
	Head    uint32 `json:"head,omitempty"`
	HeadEnd int64  `json:"head_end,omitempty"`
}

// csvFile is one file of a log, as it was listed.
type csvFile struct {
	path, suffix   string
	inode          uint64
	size, modified int64
}

func describe(path string, info fs.FileInfo) csvFile {
	return csvFile{path: path, inode: info.Sys().(*syscall.Stat_t).Ino, size: info.Size(), modified: info.ModTime().UnixNano()}
}

// logNamed passes over compressed rotations and files that are still being copied.
func logNamed(name string) (l store.Location, format, suffix string, ok bool) {
	l, format, suffix, ok = binlog.ParseName(name)
	return l, format, suffix, ok && !slices.Contains([]string{".gz", ".bz2", ".xz", ".zst", ".zip", ".tmp", ".part", ".swp"}, filepath.Ext(name))
}

// age orders a log's files from the oldest: .2, .1, then other suffixes as text, then the file without one.
func (f csvFile) age() int {
	if n, err := strconv.Atoi(f.suffix); err == nil && n > 0 && n < 1000 && f.suffix[0] != '0' {
		return -n
	} else if f.suffix == "" {
		return 1
	}
	return 0
}

// files lists the log until two listings agree, so that none is missed in the middle of a rotation.
func (l log) files() (files []csvFile, err error) {
	for first := true; ; first = false {
		entries, err := os.ReadDir(l.folder)
		if err != nil {
			return nil, fault.Input("%w", err)
		}
		var found []csvFile
		for _, entry := range entries {
			if location, format, suffix, ok := logNamed(entry.Name()); ok && location == l.Location && format == binlog.CSV {
				path := filepath.Join(l.folder, entry.Name())
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					found = append(found, describe(path, info))
					found[len(found)-1].suffix = suffix
				}
			}
		}
		slices.SortFunc(found, func(a, b csvFile) int { return cmp.Or(cmp.Compare(a.age(), b.age()), cmp.Compare(a.suffix, b.suffix)) })
		if !first && slices.EqualFunc(files, found, func(a, b csvFile) bool { return a.path == b.path && a.inode == b.inode }) {
			return found, nil
		}
		files = found
	}
}

// errRotated asks for another listing.
var errRotated = errors.New("the log was rotated while it was being opened")

func (f csvFile) open() (*os.File, error) {
	file, err := os.Open(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errRotated
	} else if err != nil {
		return nil, fault.Input("%w", err)
	}
	if info, err := file.Stat(); err != nil || describe(f.path, info).inode != f.inode {
		_ = file.Close()
		return nil, errRotated
	}
	return file, nil
}

// sample reports false if the file is shorter than the offset.
func sample(file io.ReaderAt, offset int64) (sum uint32, ok bool) {
	bytes := make([]byte, min(offset, sampleBytes))
	for _, start := range []int64{0, offset - int64(len(bytes))} {
		if n, _ := file.ReadAt(bytes, start); n < len(bytes) {
			return 0, false
		}
		sum = crc32.Update(sum, crc32.IEEETable, bytes)
	}
	return sum, true
}

func (p csvPosition) isIn(file io.ReaderAt) bool {
	sum, ok := sample(file, p.Offset)
	return ok && sum == p.Sample
}

// find returns the index of the position's file, or of a copy of it, or -1.
func (p csvPosition) find(files []csvFile) (found int, err error) {
	found = -1
	for i, f := range files {
		if f.size < p.Offset || found >= 0 && f.inode != p.Inode {
			continue
		}
		file, err := f.open()
		if err != nil {
			return -1, err
		}
		if p.isIn(file) {
			found = i
		}
		_ = file.Close()
	}
	return found, nil
}

// isShortCopy spots the copy of the position's file that was made before the last lines were added and it was truncated.
func (p csvPosition) isShortCopy(f csvFile, files []csvFile) (bool, error) {
	truncated := slices.ContainsFunc(files, func(other csvFile) bool { return other.inode == p.Inode && other.suffix == "" })
	if !truncated || p.HeadEnd == 0 || f.suffix == "" || f.size >= p.Offset {
		return false, nil
	}
	file, err := f.open()
	if err != nil {
		return false, err
	}
	defer file.Close() //nolint:errcheck // only read
	return csvPosition{Offset: p.HeadEnd, Sample: p.Head}.isIn(file), nil
}

// unread returns the files that follow the position's, which has the index at, or is gone if that is -1.
func (p csvPosition) unread(files []csvFile, at int) ([]csvFile, error) {
	later := slices.DeleteFunc(slices.Clone(files[at+1:]), func(f csvFile) bool { return f.size == 0 || at < 0 && f.modified < p.Modified })
	for i := 0; at < 0 && i < len(later); i++ {
		if read, err := p.isShortCopy(later[i], files); read || err != nil {
			return later[i+1:], err
		}
	}
	return later, nil
}
