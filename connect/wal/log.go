package wal

import (
	"context"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"deephavengo/connect/disk"
	"deephavengo/engine/fault"
)

const (
	// mostPending is how many bytes may wait for the disk before Append blocks.
	mostPending = 8 << 20
	// Space is reserved in steps that double between these sizes, so that a small log stays small.
	leastStep, mostStep = 64 << 10, 8 << 20
)

// Log appends records. All its methods may be called from any goroutine.
type Log struct {
	dir          string
	id           identity
	segmentBytes Position
	lock         io.Closer
	mark         *os.File
	kick, stop   chan struct{}
	durable      atomic.Uint64

	appending sync.Mutex // held through an append, with any waiting that it does; taken before mu
	closed    bool

	mu       sync.Mutex // end and reserved change under both locks
	segment  *segment   // changes only when all is on disk
	end      Position
	reserved Position
	pending  []byte // the records that the next flush takes
	spare    []byte
	flushing bool
	flushed  chan struct{} // closed when the running flush ends; made by its first waiter
	stalled  bool          // the last write failed, and its records are pending again
	broken   error         // nothing more can be written
	zeroed   Position      // belongs to the running flush
}

// Append adds one record, the parts joined, and returns at once; Wait tells when it is on disk. It reserves the disk
// space, so an error means that the record is not in the log and that no other is affected.
func (l *Log) Append(parts ...[]byte) (Position, error) {
	end, err := l.add(parts)
	if err == nil {
		l.wake()
	}
	return end, err
}

// Commit is Append and Wait, with less delay.
func (l *Log) Commit(ctx context.Context, parts ...[]byte) (Position, error) {
	end, err := l.add(parts)
	if err != nil {
		return 0, err
	}
	return end, l.Wait(ctx, end)
}

func (l *Log) add(parts [][]byte) (Position, error) {
	size, sum := headerBytes, uint32(0)
	for _, part := range parts {
		if size += len(part); size-headerBytes > MaxRecord {
			return 0, fault.Input("a log record holds at most %d bytes", MaxRecord)
		}
		sum = crc32.Update(sum, castagnoli, part)
	}
	l.appending.Lock()
	defer l.appending.Unlock()
	if err := l.makeRoom(Position(size)); err != nil {
		return 0, blame(err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.broken == nil && (l.stalled || len(l.pending) >= mostPending) {
		if l.flushing {
			l.awaitFlush(nil)
		} else if err := l.flush(); err != nil {
			return 0, err
		}
	}
	if l.broken != nil {
		return 0, l.broken
	}
	l.pending = appendHeader(l.pending, size, sum)
	for _, part := range parts {
		l.pending = append(l.pending, part...)
	}
	l.end += Position(size)
	return l.end, nil
}

func (l *Log) makeRoom(size Position) error {
	if l.closed {
		return l.closedError()
	}
	if l.end-l.segment.base >= l.segmentBytes {
		if err := l.roll(); err != nil {
			return err
		}
	}
	need := l.end + size
	if need <= l.reserved {
		return nil
	}
	step := min(max(l.end, leastStep), mostStep)
	if l.reserve(max(need, min(need+step, l.segment.base+l.segmentBytes))) == nil {
		return nil
	}
	return l.reserve(need)
}

func (l *Log) reserve(until Position) error {
	seg := l.segment
	if err := allocate(seg.file, seg.offset(l.reserved), seg.offset(until)); err != nil {
		return errors.Join(err, seg.file.Truncate(seg.offset(l.reserved))) // a failed call may keep a part
	}
	l.mu.Lock()
	l.reserved = until
	l.mu.Unlock()
	return nil
}

// trim gives back the reserved space. All must be on disk.
func (l *Log) trim() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reserved, l.zeroed = l.end, l.end
	return l.segment.file.Truncate(l.segment.offset(l.end))
}

// Roll syncs and starts a new segment, and returns the position where that begins.
func (l *Log) Roll() (Position, error) {
	l.appending.Lock()
	defer l.appending.Unlock()
	if l.closed {
		return 0, l.closedError()
	}
	return l.end, blame(l.roll())
}

func (l *Log) roll() error {
	if l.end == l.segment.base {
		return nil
	}
	if err := l.drain(); err != nil {
		return err
	}
	if err := l.trim(); err != nil {
		return err
	}
	next, err := createSegment(l.dir, l.id, l.end)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		// If the new file stayed, recovery would take it for the last one and miss what the old one gets next.
		if undo := os.Remove(segmentPath(l.dir, l.end)); undo == nil {
			l.broken = blame(disk.SyncFolder(l.dir))
		} else if !errors.Is(undo, fs.ErrNotExist) {
			l.broken = blame(err)
		}
		return err
	}
	old := l.segment
	l.segment = next
	return old.file.Close()
}

// Drop deletes the segments that end at or before a position, except the last.
func (l *Log) Drop(before Position) error { return Drop(l.dir, before) }

// Shed frees the buffers that hold no record, for a log that is one of many.
func (l *Log) Shed() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.spare = nil; len(l.pending) == 0 {
		l.pending = nil
	}
}

// End is where the last appended record ends.
func (l *Log) End() Position {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.end
}

// Durable is how far the log is on disk.
func (l *Log) Durable() Position { return Position(l.durable.Load()) }

// ID is chosen at random when a log is created. It tells a log from a later one in the same directory.
func (l *Log) ID() string { return hex.EncodeToString(l.id[:]) }
