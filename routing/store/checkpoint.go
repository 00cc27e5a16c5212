package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"

	"deephavengo/connect/files"
	"deephavengo/connect/wal"
	"deephavengo/engine/fault"
	"deephavengo/routing/block"
)

const (
	checkpointName, checkpointKind, checkpointVersion = "checkpoint", "location checkpoint", 1
	logName                                           = "log"
	// indexBytes bounds what a read skips to find its first row.
	indexBytes = 2 << 20
)

// checkpoint sums up a location's log as far as End. Each record of the log carries its own row count and source
// position, so one sync makes rows and position durable together, and the file only spares reading them again.
type checkpoint struct {
	Status
	End   wal.Position `json:"end"`
	Index []entry      `json:"index,omitempty"`
	// Complete says that the log has nothing after End.
	Complete bool `json:"complete"`
}

// entry says where the block that starts with a row begins.
type entry struct {
	Row int64        `json:"row"`
	At  wal.Position `json:"at"`
}

func (c *checkpoint) advance(b block.Block, end wal.Position) {
	c.Progress.advance(b)
	if c.End = end; end-c.seek(c.Rows-1) >= indexBytes {
		c.Index = append(c.Index, entry{c.Rows, end})
	}
}

// seek returns a position in the log at or before a row.
func (c *checkpoint) seek(row int64) wal.Position {
	if row >= c.Rows {
		return c.End
	}
	if after := sort.Search(len(c.Index), func(i int) bool { return c.Index[i].Row > row }); after > 0 {
		return c.Index[after-1].At
	}
	return 0
}

func (c *checkpoint) save(dir string) error {
	return wal.WriteJSON(filepath.Join(dir, checkpointName), checkpointKind, checkpointVersion, c)
}

// loadCheckpoint reads a location's file, and the records after it. Without the file it reads them all.
func loadCheckpoint(dir string, l Location) (c checkpoint, err error) {
	err = wal.ReadJSON(filepath.Join(dir, checkpointName), checkpointKind, checkpointVersion, &c)
	if c.Location = l; err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	if c.Complete {
		return c, nil
	}
	return c, c.replay(dir)
}

func (c *checkpoint) replay(dir string) error {
	err := wal.Replay(context.Background(), filepath.Join(dir, logName), c.End, func(record []byte, end wal.Position) error {
		b, err := block.Parse(record)
		if err == nil && b.First() != c.Rows {
			err = fault.Input("%w: the log in %s goes from row %d to row %d", wal.ErrDamaged, dir, c.Rows, b.First())
		}
		if err == nil {
			c.advance(b, end)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) && c.End == 0 {
		return nil
	}
	return err
}

// locationsIn lists the locations that have a folder in a store's directory.
func locationsIn(dir string) (found []Location, err error) {
	var walk func(path string, depth int) error
	walk = func(path string, depth int) error {
		if depth == 0 {
			if l, ok := locationAt(path); ok {
				found = append(found, l)
			}
			return nil
		}
		entries, err := os.ReadDir(filepath.Join(dir, path))
		for _, entry := range entries {
			if err == nil && !entry.Type().IsRegular() {
				err = walk(filepath.Join(path, entry.Name()), depth-1)
			}
		}
		return err
	}
	err = walk("", 4)
	slices.SortFunc(found, Location.Compare)
	return found, files.Blame(err)
}

// Dir is where an import server keeps its locations.
func Dir(dbRoot, server string) string { return filepath.Join(dbRoot, "Intraday", Escape(server)) }

// Checkpoint describes a location on disk.
type Checkpoint struct {
	Server string
	Status
	Bytes int64
}

// Checkpoints lists the locations of all import servers in a storage, also while they run.
func Checkpoints(dbRoot string) (all []Checkpoint, err error) {
	servers, err := os.ReadDir(Dir(dbRoot, ""))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, files.Blame(err)
	}
	for _, server := range servers {
		dir := Dir(dbRoot, server.Name())
		locations, err := locationsIn(dir)
		if err != nil {
			return nil, err
		}
		for _, l := range locations {
			c, err := loadCheckpoint(filepath.Join(dir, l.path()), l)
			if err != nil {
				return nil, err
			}
			all = append(all, Checkpoint{server.Name(), c.Status, int64(c.End)})
		}
	}
	return all, nil
}
