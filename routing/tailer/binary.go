package tailer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"

	"deephavengo/connect/wal"
	"deephavengo/engine/fault"
	"deephavengo/routing/block"
)

var errCutShort = fault.Input("the import servers had a part of an append, which is now left out")

// binaryPosition is what the import servers store of a binary log.
type binaryPosition struct {
	Log string       `json:"log"`
	End wal.Position `json:"end"`
}

func (s *session) sendBinary(ctx context.Context, resume []byte) error {
	reader, err := s.openBinary(ctx, resume)
	if errors.Is(err, fs.ErrNotExist) {
		return io.EOF // its writer is only starting
	} else if err != nil {
		return err
	}
	defer reader.Close() //nolint:errcheck // only read
	for id := reader.ID(); ; {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			record, err = s.awaitRecord(ctx, reader)
		}
		if err != nil {
			return err
		}
		b, err := block.Parse(record)
		if err != nil {
			return err
		}
		position, _ := json.Marshal(binaryPosition{id, reader.Position()}) // plain fields
		if err := s.append(ctx, b.Project(nil), position); err != nil {
			return err
		}
	}
}

func (s *session) openBinary(ctx context.Context, resume []byte) (*wal.Reader, error) {
	var at binaryPosition
	if resume != nil && (json.Unmarshal(resume, &at) != nil || at.Log == "") {
		return nil, errOtherSource
	}
	oldest, err := wal.OpenReader(s.path(), wal.Oldest)
	if err != nil {
		return nil, err
	}
	_ = oldest.Close()
	if oldest.ID() != at.Log { // a new log in place of an old one continues the location
		if closed, err := s.writer.DropUnfinished(ctx); closed || err != nil {
			return nil, cmp.Or(err, errCutShort)
		}
		at.End = 0
	}
	reader, err := wal.OpenReader(s.path(), at.End)
	if errors.Is(err, wal.ErrDropped) {
		err = fault.Input("the import servers that are up lack rows that were trimmed from the log: %w", err)
	}
	return reader, err
}

func (s *session) awaitRecord(ctx context.Context, reader *wal.Reader) ([]byte, error) {
	for {
		limited, cancel := context.WithTimeout(ctx, tendEvery)
		record, err := reader.Follow(limited)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			return record, err
		}
		if err := s.tend(ctx); err != nil {
			return nil, err
		}
	}
}

// trim deletes the segments whose rows are acknowledged.
func (s *session) trim() error {
	var at binaryPosition
	if _, source := s.writer.Acknowledged(); json.Unmarshal(source, &at) != nil || at.Log == "" {
		return nil // nothing of a binary log is acknowledged
	}
	oldest, err := wal.OpenReader(s.path(), wal.Oldest)
	if err != nil {
		return err
	}
	defer oldest.Close() //nolint:errcheck // only read
	if oldest.ID() != at.Log {
		return nil
	}
	return wal.Drop(s.path(), at.End)
}
