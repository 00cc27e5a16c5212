package wal

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"deephavengo/connect/disk"
	"deephavengo/engine/fault"
)

// Options tune a log. The zero value is fine.
type Options struct {
	// SegmentBytes is the size past which a new file is started. The default is 64 MB.
	SegmentBytes int64
}

// Open locks a directory and opens its log for appending. It creates both if need be, and cuts off a torn tail.
// It checks the last segment; damage in earlier ones is reported when they are read.
func Open(dir string, options Options) (*Log, error) {
	if options.SegmentBytes < 0 {
		return nil, fault.Input("a segment cannot have %d bytes", options.SegmentBytes)
	}
	lock, err := Lock(dir)
	if err != nil {
		return nil, err
	}
	l := &Log{
		dir: dir, lock: lock, segmentBytes: Position(cmp.Or(options.SegmentBytes, 64<<20)),
		kick: make(chan struct{}, 1), stop: make(chan struct{}),
	}
	if err := l.recover(); err != nil {
		return nil, blame(errors.Join(err, l.closeFiles()))
	}
	go l.flushInBackground()
	return l, nil
}

func (l *Log) recover() error {
	bases, err := listSegments(l.dir)
	if err != nil {
		return err
	}
	log, mark, marked := readMark(l.dir)
	switch {
	case len(bases) > 0:
		l.segment, err = openSegment(l.dir, bases[len(bases)-1], os.O_RDWR)
	case marked:
		err = damaged(l.dir, "the log's segments are missing")
	default:
		_, _ = rand.Read(log[:])
		l.segment, err = createSegment(l.dir, log, 0)
	}
	if err != nil {
		return err
	}
	if l.id = l.segment.log; marked && log != l.id {
		return damaged(l.segment.file.Name(), "it belongs to another log")
	}
	if l.end, err = survey(l.segment, l.segment.base, mark); err != nil {
		return err
	}
	l.durable.Store(uint64(l.end))
	// The tail goes for good, or a whole record inside it could return behind new ones.
	if err := errors.Join(l.trim(), l.segment.file.Sync(), disk.SyncFolder(l.dir)); err != nil {
		return err
	}
	if l.mark, err = os.OpenFile(filepath.Join(l.dir, markName), os.O_WRONLY|os.O_CREATE, 0o666); err != nil {
		return err
	}
	return errors.Join(writeMark(l.mark, l.id, l.end), l.mark.Truncate(markBytes))
}

// Close syncs what was appended, and unlocks the directory. A second call does nothing.
func (l *Log) Close() error {
	l.appending.Lock()
	defer l.appending.Unlock()
	if l.closed {
		return nil
	}
	l.closed = true
	close(l.stop)
	err := l.drain()
	l.mu.Lock()
	for l.flushing {
		l.awaitFlush(nil)
	}
	l.broken = cmp.Or(err, l.closedError())
	l.pending, l.spare = nil, nil
	l.mu.Unlock()
	if err == nil {
		err = errors.Join(l.trim(), syncData(l.mark))
	}
	return blame(errors.Join(err, l.closeFiles()))
}

func (l *Log) closedError() error { return fault.Input("%w: %s", ErrClosed, l.dir) }

func (l *Log) closeFiles() (err error) {
	if l.segment != nil {
		err = l.segment.file.Close()
	}
	if l.mark != nil {
		err = errors.Join(err, l.mark.Close())
	}
	return errors.Join(err, l.lock.Close())
}
