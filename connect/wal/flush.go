package wal

import (
	"context"

	"deephavengo/engine/fault"
)

// A sync is quicker when it overwrites blocks than when it must also record new ones, so small groups write zeros
// ahead of themselves. For large groups that would cost more than it saves.
const smallGroup = 16 << 10

var zeros [256 << 10]byte

// Wait returns when the log is on disk up to a position. After an error, which is never ErrFull, those records may
// still get there.
func (l *Log) Wait(ctx context.Context, p Position) error {
	if l.Durable() >= p {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if p > l.end {
		return fault.Input("position %d is past the end of the log, %d", p, l.end)
	}
	for l.Durable() < p {
		if l.broken != nil {
			return l.broken
		}
		if !l.flushing {
			if err := l.flush(); err != nil {
				return uncertain(err)
			}
		} else if l.awaitFlush(ctx.Done()); ctx.Err() != nil && l.Durable() < p {
			return context.Cause(ctx)
		}
	}
	return nil
}

// uncertain hides the cause from errors.Is, since ErrFull promises that a record is not in the log.
func uncertain(err error) error { return fault.Input("cannot write the log: %s", err.Error()) }

func (l *Log) drain() error { return l.Wait(context.Background(), l.End()) }

// awaitFlush releases mu until the running flush ends.
func (l *Log) awaitFlush(cancel <-chan struct{}) {
	if l.flushed == nil {
		l.flushed = make(chan struct{})
	}
	flushed := l.flushed
	l.mu.Unlock()
	defer l.mu.Lock()
	select {
	case <-flushed:
	case <-cancel:
	}
}

func (l *Log) wake() {
	select {
	case l.kick <- struct{}{}:
	default:
	}
}

func (l *Log) flushInBackground() {
	for {
		select {
		case <-l.stop:
			return
		case <-l.kick:
		}
		l.mu.Lock()
		if !l.flushing && len(l.pending) > 0 && l.broken == nil {
			_ = l.flush() // the next Wait or Append meets the error again
		}
		l.mu.Unlock()
	}
}

// flush writes and syncs the pending records as one group. It releases mu meanwhile, so the next group can gather.
func (l *Log) flush() error {
	group, seg, reserved, from := l.pending, l.segment, l.reserved, l.Durable()
	end := from + Position(len(group))
	l.pending, l.spare, l.flushing = l.spare[:0], nil, true
	l.mu.Unlock()

	seal(group, l.id, from)
	_, err := seg.file.WriteAt(group, seg.offset(from))
	written := err == nil
	if written {
		if len(group) < smallGroup && end > l.zeroed {
			l.zeroed = min(reserved, end+Position(len(zeros)))
			_, _ = seg.file.WriteAt(zeros[:l.zeroed-end], seg.offset(end)) // only for speed
		}
		err = syncData(seg.file)
	}
	if err == nil {
		_ = writeMark(l.mark, l.id, end) // a mark that is behind is still true
	}

	l.mu.Lock()
	l.flushing, l.stalled = false, !written
	if l.flushed != nil {
		close(l.flushed)
		l.flushed = nil
	}
	switch {
	case !written:
		l.pending = append(group, l.pending...)
	case err != nil:
		// A failed sync may have discarded the pages, and a second one would then report success.
		l.broken = uncertain(err)
	default:
		l.durable.Store(uint64(end))
		if cap(group) <= 4*mostPending {
			l.spare = group
		}
		if len(l.pending) > 0 {
			l.wake()
		}
	}
	return blame(err)
}
