package wal

import (
	"errors"
	"io"

	"deephavengo/engine/mem"
)

const readAhead = 256 << 10

// scanner reads the records of one segment.
type scanner struct {
	*segment
	at     Position
	ahead  []byte // the bytes from at on, inside buffer
	buffer []byte
}

// fill tries to have n bytes ahead. It reads nothing past limit, where the writer may still be at work.
func (s *scanner) fill(n int, limit Position) (bool, error) {
	if len(s.ahead) >= n {
		return true, nil
	}
	want := int(min(Position(max(n, readAhead)), limit-s.at))
	if want < n {
		return false, nil
	}
	if want > len(s.buffer) {
		if info, err := s.file.Stat(); err != nil || info.Size()-s.offset(s.at) < int64(n) {
			return false, err
		}
		if err := mem.Check(want, 1); err != nil {
			return false, err
		}
		s.buffer = make([]byte, want)
	}
	kept := copy(s.buffer, s.ahead)
	read, err := s.file.ReadAt(s.buffer[kept:want], s.offset(s.at)+int64(kept))
	s.ahead = s.buffer[:kept+read]
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return len(s.ahead) >= n, err
}

func (s *scanner) skip(n int) { s.ahead, s.at = s.ahead[n:], s.at+Position(n) }

// next returns the next record with its header, or nil when no valid one is there.
func (s *scanner) next(limit Position) (header, error) {
	if ok, err := s.fill(headerBytes, limit); !ok || !header(s.ahead).valid(s.log, s.at) {
		return nil, err
	}
	size := header(s.ahead).size()
	if ok, err := s.fill(size, limit); !ok || checksum(s.ahead[headerBytes:size]) != header(s.ahead).payloadSum() {
		return nil, err
	}
	record := s.ahead[:size:size]
	s.skip(size)
	return record, nil
}

// survey finds where the valid records of a log's last segment end. What follows is a torn tail, unless the mark
// or a later record shows that it had reached the disk: then it is damage.
func survey(seg *segment, from, mark Position) (Position, error) {
	for {
		end, err := validUntil(seg, from)
		if err != nil {
			return 0, err
		}
		if end < mark {
			return 0, badRecord(seg, end)
		}
		if mark, err = laterMark(seg, end); err != nil || mark <= end {
			return end, err
		}
		from = end // look again: a live writer may have filled the gap meanwhile
	}
}

func validUntil(seg *segment, from Position) (Position, error) {
	for s := (scanner{segment: seg, at: from}); ; {
		if record, err := s.next(Oldest); record == nil {
			return s.at, err
		}
	}
}

// laterMark looks for a record that was written when more than end was on disk, and returns how much was.
func laterMark(seg *segment, end Position) (Position, error) {
	for s := (scanner{segment: seg, at: end}); ; {
		if ok, err := s.fill(headerBytes, Oldest); !ok {
			return 0, err
		}
		if little.Uint64(s.ahead) == 0 {
			s.skip(5) // no header starts with four zeros
			continue
		}
		at := s.at
		switch record, err := s.next(Oldest); {
		case err != nil:
			return 0, err
		case record == nil:
			s.skip(1)
		case at-end > record.unsynced():
			return at - record.unsynced(), nil
		}
	}
}

func badRecord(seg *segment, at Position) error {
	return damaged(seg.file.Name(), "the record at byte %d (position %d) had been stored, and is now wrong or missing",
		seg.offset(at), at)
}
