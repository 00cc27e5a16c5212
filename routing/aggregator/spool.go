package aggregator

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"deephavengo/connect/disk"
	"deephavengo/connect/wal"
	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
	"deephavengo/routing/link"
	"deephavengo/routing/store"
)

const (
	// trimEvery is how often forwarded rows are deleted, and idleTime how long a quiet location keeps its log.
	trimEvery  = time.Second
	idleTime   = time.Minute
	retryEvery = 500 * time.Millisecond
	// patience is how long the import servers may take before the aggregator reports that it waits.
	patience = 2 * time.Second
)

// spool is one location's log. Each row before rows is in it, or on an import server's disk.
type spool struct {
	*Aggregator
	location store.Location
	dir      string
	grown    chan struct{}

	lock sync.Mutex
	log  *wal.Log
	rows int64
}

func (s *spool) open() error {
	if s.life.Err() != nil {
		return errClosed
	}
	log, err := wal.Open(s.dir, wal.Options{})
	if err != nil {
		return err
	}
	if err := wal.Replay(s.life, s.dir, wal.Oldest, func(record []byte, _ wal.Position) error {
		b, err := block.Parse(record)
		if err == nil {
			s.rows = max(s.rows, b.End())
		}
		return err
	}); err != nil {
		return errors.Join(err, log.Close())
	}
	s.log = log
	s.Logs.Add(1)
	s.running.Go(func() { s.forward(log) })
	return nil
}

// append may log rows twice after a failure. Their numbers tell.
func (s *spool) append(blocks []block.Block) (err error) {
	if s.log == nil && len(blocks) > 0 {
		if err := s.open(); err != nil {
			return err
		}
	}
	rows := s.rows
	for _, b := range blocks {
		if b.First() <= rows && rows < b.End() {
			if _, err := s.log.Append(b); err != nil {
				return err
			}
			rows = b.End()
		}
	}
	if rows == s.rows {
		return nil
	}
	if err := s.log.Wait(context.Background(), s.log.End()); err != nil {
		return err
	}
	s.Taken.Add(rows - s.rows)
	s.rows = rows
	select {
	case s.grown <- struct{}{}:
	default:
	}
	return nil
}

func (s *spool) forward(log *wal.Log) {
	defer s.Logs.Add(-1)
	for s.life.Err() == nil {
		err := s.send(log)
		if err == nil {
			return
		}
		s.fail(s.location, err)
		waits.Sleep(s.life, retryEvery)
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	_, s.log = log.Close(), nil // all that was acknowledged is on disk
}

// send starts with the oldest record, since the servers skip what they have. It returns nil once the log is deleted.
func (s *spool) send(log *wal.Log) (err error) {
	defer fault.Recover(&err)
	reader, err := wal.OpenReader(s.dir, wal.Oldest)
	if err != nil {
		return err
	}
	defer reader.Close() //nolint:errcheck // only read
	var writer *link.Writer
	if err := s.patiently(func() (err error) {
		writer, err = s.network.OpenWriter(s.life, s.location, link.WriterOptions{})
		return err
	}); err != nil {
		return err
	}
	defer writer.Close()
	trims, grew := time.NewTicker(trimEvery), time.Now()
	defer trims.Stop()
	for at := (place{sent: -1, wholeEnd: reader.Position()}); ; {
		record, err := reader.Next()
		wake := s.grown
		if err == nil {
			err = s.patiently(func() error { return s.sendRecord(writer, record, &at) })
			if at.unfinished == 0 {
				at.wholeEnd = reader.Position()
			}
			wake, grew = ready, time.Now()
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		select {
		case <-wake:
		case <-s.life.Done():
			return s.life.Err()
		case <-trims.C:
			if err := s.patiently(func() error { return writer.Flush(s.life) }); err != nil {
				return err
			}
			if time.Since(grew) > idleTime && s.retire(reader.Position(), at.unfinished > 0) {
				return nil
			}
			if err := log.Drop(at.wholeEnd); err != nil {
				return err
			}
		}
	}
}

var ready = func() chan struct{} {
	closed := make(chan struct{})
	close(closed)
	return closed
}()

// patiently reports a call that takes long as a problem, for as long as it lasts.
func (s *spool) patiently(call func() error) error {
	return link.Patiently(patience, func(err error) {
		if err == nil {
			s.heldUp.Delete(s.location)
			return
		}
		s.heldUp.Store(s.location, err)
		s.network.Log.Warn("rows wait in the log", "location", s.location.String(), "error", err)
	}, call)
}

// place is how far a log has been given to a writer.
type place struct {
	// The writer holds back the last unfinished of the sent rows.
	sent, unfinished int64
	// wholeEnd is the position before those.
	wholeEnd wal.Position
}

func (s *spool) sendRecord(writer *link.Writer, record []byte, at *place) error {
	b, err := block.Parse(record)
	if err != nil || b.End() <= at.sent {
		return err
	}
	if b.First() > at.sent {
		at.unfinished, err = 0, writer.SkipTo(s.life, b.First())
	} else {
		b, err = b.Between(at.sent, store.Follow)
	}
	if err != nil {
		return err
	}
	if at.sent, at.unfinished = b.End(), at.unfinished+int64(b.Rows()); !b.Unfinished() {
		at.unfinished = 0
	}
	s.Forwarded.Add(int64(b.Rows()))
	return writer.Append(s.life, b.Project(nil), nil)
}

// retire deletes the log, unless it has grown past what is forwarded. An unfinished append at its end is given up.
func (s *spool) retire(forwarded wal.Position, unfinished bool) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.log.End() != forwarded {
		return false
	}
	if err := errors.Join(s.log.Close(), disk.Remove(s.dir)); err != nil {
		s.fail(s.location, err)
	}
	if s.log = nil; unfinished {
		s.rows = 0 // the next append asks the import servers
	}
	return true
}
