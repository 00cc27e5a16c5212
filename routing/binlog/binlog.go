// Package binlog names the logs that a tailer follows, and writes the binary ones: durable logs whose records are blocks.
package binlog

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	"deephavengo/connect/wal"
	"deephavengo/engine/exec"
	"deephavengo/engine/table"
	"deephavengo/routing/block"
	"deephavengo/routing/store"
)

// The endings of logs' names.
const (
	Binary = "bin"
	CSV    = "csv"
)

// Name is NAMESPACE.TABLE.WRITER.PARTITION.FORMAT, with each part escaped as in a URL.
func Name(l store.Location, format string) string {
	return strings.Join([]string{store.Escape(l.Namespace), store.Escape(l.Table), store.Escape(l.Internal), store.Escape(l.Partition), format}, ".")
}

// ParseName is the reverse of Name. The name of a CSV file may go on with a dot or a dash, and the suffix of a rotation.
func ParseName(name string) (l store.Location, format, suffix string, ok bool) {
	parts := strings.SplitN(name, ".", 5)
	if len(parts) < 5 {
		return l, "", "", false
	}
	for i, field := range []*string{&l.Namespace, &l.Table, &l.Internal, &l.Partition} {
		*field, _ = url.PathUnescape(parts[i]) // Check refuses what is left empty
	}
	format = parts[4]
	if rest, isCSV := strings.CutPrefix(format, CSV); isCSV && len(rest) > 1 && (rest[0] == '.' || rest[0] == '-') {
		format, suffix = CSV, rest[1:]
	}
	return l, format, suffix, l.Check() == nil && (format == Binary || format == CSV)
}

// Writer appends to one location's log, which it locks. It is safe for concurrent use.
type Writer struct {
	// appending keeps the blocks of one table together.
	appending sync.Mutex
	log       *wal.Log
}

// Open continues the location's log in a folder, or starts it.
func Open(folder string, l store.Location) (*Writer, error) {
	if err := l.Check(); err != nil {
		return nil, err
	}
	log, err := wal.Open(filepath.Join(folder, Name(l, Binary)), wal.Options{})
	if err != nil {
		return nil, err
	}
	return &Writer{log: log}, nil
}

// Append logs t's rows now. With wait, it returns when they are on disk. A tailer sends all of them or none.
func (w *Writer) Append(ctx *exec.Context, t *table.Table, wait bool) error {
	t, err := t.Snapshot(ctx) // before the lock, since it may wait for a cycle whose listener appends
	if err != nil {
		return err
	}
	defer t.Release()
	w.appending.Lock()
	defer w.appending.Unlock()
	return block.EncodeWhole(ctx, t, func(b block.Block) (err error) {
		if wait && !b.Unfinished() {
			_, err = w.log.Commit(context.Background(), b)
		} else {
			_, err = w.log.Append(b)
		}
		return err
	})
}

// Flush returns when all that was appended is on disk.
func (w *Writer) Flush() error { return w.log.Wait(context.Background(), w.log.End()) }

// Close flushes, and unlocks the log.
func (w *Writer) Close() error { return w.log.Close() }
