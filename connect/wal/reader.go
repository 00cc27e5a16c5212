package wal

import (
	"context"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"deephavengo/engine/fault"
)

// Reader reads the records that are on disk, also while another process writes. It is for one goroutine.
type Reader struct {
	dir      string
	scan     scanner
	limit    Position // the log is known to be on disk this far
	surveyed bool
	changes  *watcher
	mark     *os.File // nil until it could be opened
}

// OpenReader starts reading at 0, at the end of a record, or at Oldest.
func OpenReader(dir string, from Position) (*Reader, error) {
	for {
		bases, err := listSegments(dir)
		if err != nil {
			return nil, blame(err)
		}
		if len(bases) == 0 {
			return nil, fault.Input("no log in %s: %w", dir, fs.ErrNotExist)
		}
		at := from
		if from == Oldest {
			at = bases[0]
		}
		after, _ := slices.BinarySearch(bases, at+1)
		if after == 0 {
			return nil, fault.Input("%w: the log in %s starts at position %d, after %d", ErrDropped, dir, bases[0], at)
		}
		seg, err := openSegment(dir, bases[after-1], os.O_RDONLY)
		if errors.Is(err, fs.ErrNotExist) && after < len(bases) {
			if _, err := os.Lstat(segmentPath(dir, bases[after-1])); err != nil {
				continue // dropped since the listing
			}
		}
		if err != nil {
			return nil, blame(err)
		}
		return &Reader{dir: dir, scan: scanner{segment: seg, at: at}}, nil
	}
}

// Replay calls each for every record after a position. The record's bytes are valid during the call.
func Replay(ctx context.Context, dir string, from Position, each func(record []byte, end Position) error) error {
	r, err := OpenReader(dir, from)
	if err != nil {
		return err
	}
	defer r.Close() //nolint:errcheck // only read
	for ctx.Err() == nil {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = each(record, r.Position())
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// Position is where the last record that was returned ends.
func (r *Reader) Position() Position { return r.scan.at }

// ID is the log's ID.
func (r *Reader) ID() string { return hex.EncodeToString(r.scan.log[:]) }

// Next returns a record, valid until the next call, or io.EOF when there is none yet.
func (r *Reader) Next() ([]byte, error) {
	for {
		if r.scan.at >= r.limit {
			if err := r.extend(); err != nil {
				return nil, blame(err)
			}
			if r.scan.at == r.limit {
				return nil, io.EOF
			}
		}
		record, err := r.scan.next(r.limit)
		if record != nil {
			return record[headerBytes:], nil
		}
		if err == nil {
			err = r.nextSegment()
		}
		if err != nil {
			return nil, blame(err)
		}
	}
}

// Follow is Next that waits for a record.
func (r *Reader) Follow(ctx context.Context) ([]byte, error) {
	for ctx.Err() == nil {
		if record, err := r.Next(); !errors.Is(err, io.EOF) {
			return record, err
		}
		if r.changes == nil {
			r.changes = watch(r.dir) // and look again, in case a record came just before
		} else {
			r.changes.wait(ctx)
		}
	}
	return nil, context.Cause(ctx)
}

// markAhead spares a reader that keeps up with the writer the opening of a file for each record.
func (r *Reader) markAhead() bool {
	if r.mark == nil {
		r.mark, _ = os.Open(filepath.Join(r.dir, markName))
	}
	var data [markBytes]byte
	n, _ := r.mark.ReadAt(data[:], 0)
	if log, mark, marked := parseMark(data[:n]); marked && log == r.scan.log {
		r.limit = max(r.limit, mark)
	}
	return r.limit > r.scan.at
}

// extend learns how far the log is on disk.
func (r *Reader) extend() error {
	if r.markAhead() {
		return nil
	}
	log, mark, marked := readMark(r.dir)
	if marked && log != r.scan.log {
		return fault.Input("%w: another log has taken the place of the one in %s", ErrDropped, r.dir)
	}
	r.limit = max(r.limit, mark)
	if r.limit > r.scan.at || r.surveyed && marked {
		return nil
	}
	// After a power cut the mark may be behind, and the writer may never return.
	end, err := r.surveyLast()
	if err != nil {
		return err
	}
	if r.limit = max(r.limit, end); r.limit < r.scan.at {
		return damaged(r.dir, "the log ends at position %d, before %d", r.limit, r.scan.at)
	}
	r.surveyed = true
	return nil
}

func (r *Reader) surveyLast() (Position, error) {
	bases, err := listSegments(r.dir)
	if len(bases) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return 0, fault.Input("%w: the log in %s was deleted", ErrDropped, r.dir)
	}
	if err != nil {
		return 0, err
	}
	seg, err := openSegment(r.dir, bases[len(bases)-1], os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return bases[len(bases)-1], nil // rolled and dropped since the listing, so the mark is being kept
	}
	if err != nil {
		return 0, err
	}
	defer seg.file.Close() //nolint:errcheck // only read
	from := max(r.limit, seg.base)
	end, err := survey(seg, from, 0)
	if err == nil && end > from {
		err = syncData(seg.file) // valid and synced, these records will outlast any crash
	}
	return end, err
}

// nextSegment moves on from a place where no valid record is, which must be the end of a segment.
func (r *Reader) nextSegment() error {
	old, at := r.scan.segment, r.scan.at
	seg, err := openSegment(r.dir, at, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		if bases, _ := listSegments(r.dir); len(bases) == 0 || bases[0] > at {
			return fault.Input("%w: the log in %s was dropped past position %d", ErrDropped, r.dir, at)
		}
		return badRecord(old, at)
	}
	if err != nil {
		return err
	}
	if seg.log != old.log {
		return errors.Join(damaged(seg.file.Name(), "it belongs to another log"), seg.file.Close())
	}
	if at == old.base {
		return errors.Join(badRecord(old, at), seg.file.Close())
	}
	r.scan.segment, r.scan.ahead = seg, nil
	return old.file.Close()
}

// Close frees the reader's files.
func (r *Reader) Close() error {
	if r.changes != nil {
		r.changes.close()
	}
	_ = r.mark.Close() // only read
	return r.scan.file.Close()
}
