package tailer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"deephavengo/connect/csv"
	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
)

const (
	// mostRecordBytes is the limit on a record, and the most that is read at once.
	mostRecordBytes = 4 << 20
	// A quiet file is read again after pollEvery, and its folder is listed every listEvery.
	pollEvery = 5 * time.Millisecond
	listEvery = 100 * time.Millisecond
)

// csvReader sends one file after another.
type csvReader struct {
	*session
	file    *os.File
	at      csvPosition
	options csv.Options
	buffer  []byte
}

func (s *session) sendCSV(ctx context.Context, resume []byte) error {
	r := &csvReader{session: s, buffer: make([]byte, 64<<10)}
	if resume != nil && (json.Unmarshal(resume, &r.at) != nil || r.at.Offset == 0) {
		return errOtherSource
	}
	defer func() { _ = r.file.Close() }()
	for listed := (time.Time{}); ctx.Err() == nil; {
		_, err := r.drain(ctx)
		if err == nil && time.Since(listed) > listEvery {
			var moved bool
			if moved, err = r.moveOn(ctx); moved || errors.Is(err, errRotated) {
				continue
			}
			listed = time.Now()
		}
		if err == nil && time.Since(s.tended) > tendEvery {
			err = s.tend(ctx)
		}
		if err != nil {
			return err
		}
		waits.Sleep(ctx, pollEvery)
	}
	return ctx.Err()
}

// moveOn opens the file that is to be read next, if that is not the open one.
func (r *csvReader) moveOn(ctx context.Context) (moved bool, err error) {
	files, err := r.files()
	if err != nil {
		return false, err
	}
	// A later file shows that this one is finished, but only once it has been read again.
	rest, err := r.drain(ctx)
	if err != nil {
		return false, err
	}
	at := slices.IndexFunc(files, func(f csvFile) bool { return f.inode == r.at.Inode })
	if r.at.Offset > 0 && (r.file == nil || at < 0) {
		if at, err = r.at.find(files); err != nil {
			return false, err
		} else if at >= 0 {
			return true, r.open(files[at], r.at.Offset)
		}
	} else if r.file == nil {
		at = -1
	}
	later, err := r.at.unread(files, at)
	if err != nil {
		return false, err
	} else if len(later) == 0 {
		return false, r.checkOrder(files, at)
	}
	if r.file == nil && r.at.Offset > 0 {
		r.Log.Warn("the file that was being read is gone, with any lines after the offset", "log", r.path(), "offset", r.at.Offset)
	}
	if len(rest) > 0 {
		r.reject(rest, errors.New("the file was rotated in the middle of this line"))
	}
	return true, r.open(later[0], 0)
}

// checkOrder spots a writer that numbers its files upwards, whose new files would be taken for old ones.
func (r *csvReader) checkOrder(files []csvFile, at int) error {
	if at > 0 && files[at].suffix != "" && files[at-1].size > 0 && files[at-1].modified > files[at].modified+int64(time.Second) {
		return fault.Input("%s is newer than %s, but its name says that it is older: number new files as .0001, .0002", files[at-1].path, files[at].path)
	}
	return nil
}

func (r *csvReader) open(f csvFile, offset int64) error {
	file, err := f.open()
	if err != nil {
		return err
	}
	_ = r.file.Close()
	r.file, r.options.Names, r.at.Inode, r.at.Modified = file, nil, f.inode, f.modified
	if r.at.Offset = offset; offset == 0 {
		r.at.Sample, r.at.Head, r.at.HeadEnd = 0, 0, 0
	}
	return nil
}

// read returns the bytes at an offset: a whole record if there is one within the limit.
func (r *csvReader) read(offset int64) ([]byte, error) {
	for {
		n, err := r.file.ReadAt(r.buffer, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, fault.Input("%w", err)
		}
		if n < len(r.buffer) || n == mostRecordBytes {
			return r.buffer[:n], nil
		}
		r.buffer = make([]byte, min(8*n, mostRecordBytes))
	}
}

// drain sends the open file's whole records, and returns the rest. It closes a file that was truncated.
func (r *csvReader) drain(ctx context.Context) (rest []byte, err error) {
	for r.file != nil && ctx.Err() == nil {
		if r.options.Names == nil {
			if found, err := r.readHeader(ctx); !found {
				return nil, err
			}
		}
		text, err := r.read(r.at.Offset)
		if err != nil {
			return nil, err
		}
		end, next := recordsEnd(text), r.at
		overlong := end == 0 && len(text) == mostRecordBytes
		if overlong {
			if end = bytes.IndexByte(text, '\n') + 1; end == 0 {
				return nil, fault.Input("the line at offset %d of %s is longer than %d bytes", r.at.Offset, r.file.Name(), mostRecordBytes)
			}
		}
		if end > 0 {
			if next = r.positionAt(r.at.Offset + int64(end)); next.HeadEnd == 0 {
				next.HeadEnd = r.at.Offset + int64(recordEnd(text))
				next.Head, _ = sample(r.file, next.HeadEnd)
			}
		}
		if !r.at.isIn(r.file) { // checked last, so that all of the above was read from the same content
			_, r.file = r.file.Close(), nil
			return nil, nil
		}
		if end == 0 {
			return text, nil
		} else if overlong {
			r.reject(text[:end], errors.New("a quote is never closed"))
		} else if err := r.sendRecords(ctx, text[:end], next); err != nil {
			return nil, err
		}
		r.at = next
	}
	return nil, ctx.Err()
}

func (r *csvReader) positionAt(offset int64) csvPosition {
	at := r.at
	if info, err := r.file.Stat(); err == nil {
		at.Modified = info.ModTime().UnixNano()
	}
	at.Offset = offset
	at.Sample, _ = sample(r.file, offset)
	return at
}
