package aggregator

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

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
	writer, err := s.network.OpenWriter(s.life, s.location, link.WriterOptions{})
	if err != nil {
		return err
	}
	defer writer.Close()
	trims, grew := time.NewTicker(trimEvery), time.Now()
	defer trims.Stop()
	for sent := int64(-1); ; {
		record, err := reader.Next()
		wake := s.grown
		if err == nil {
			sent, err = s.sendRecord(writer, record, sent)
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
			if err := writer.Flush(s.life); err != nil {
				return err
			}
			if time.Since(grew) > idleTime && s.retire(reader.Position()) {
				return nil
			}
			if err := log.Drop(reader.Position()); err != nil {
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

func (s *spool) sendRecord(writer *link.Writer, record []byte, sent int64) (int64, error) {
	b, err := block.Parse(record)
	if err != nil || b.End() <= sent {
		return sent, err
	}
	if b.First() > sent {
		err = writer.SkipTo(s.life, b.First())
	} else {
		b, err = b.Between(sent, store.Follow)
	}
	if err != nil {
		return sent, err
	}
	s.Forwarded.Add(int64(b.Rows()))
	return b.End(), writer.Append(s.life, b.Project(nil), nil)
}

// retire deletes the log, unless it has grown past what is forwarded.
func (s *spool) retire(forwarded wal.Position) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.log.End() != forwarded {
		return false
	}
	// A name that is no log's goes first, so that a crash leaves no half of one.
	removed := s.dir + ".removed"
	if err := errors.Join(s.log.Close(), os.RemoveAll(removed), os.Rename(s.dir, removed), os.RemoveAll(removed)); err != nil {
		s.fail(s.location, err)
	}
	s.log = nil
	return true
}
