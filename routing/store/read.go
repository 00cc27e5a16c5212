package store

import (
	"context"
	"time"

	"deephavengo/connect/wal"
	"deephavengo/engine/fault"
	"deephavengo/routing/block"
)

// idleReadTime is how long a read that waits for rows keeps its file and its buffer.
const idleReadTime = time.Second

// Read implements Holder.
func (s *Store) Read(ctx context.Context, r Range, each func(block.Block) error) error {
	if r.From < 0 {
		return fault.Input("a location has no row %d", r.From)
	}
	h := s.find(r.Location)
	var reader *wal.Reader
	var reached wal.Position
	rest := func() {
		if reader != nil {
			_ = reader.Close() // only read
			reached, reader = reader.Position(), nil
		}
	}
	defer rest()
	for r.From < r.To && ctx.Err() == nil {
		if h == nil || s.find(r.Location) != h {
			return fault.Input("%w: %v is not held here", ErrGone, r.Location)
		}
		c, changed := h.look()
		switch {
		case h.damage != nil:
			return h.damage
		case r.From < c.Rows:
			var err error
			if reader == nil {
				if reader, err = wal.OpenReader(h.logDir(), max(reached, c.seek(r.From))); err != nil {
					return err
				}
			}
			if r.From, err = readNext(reader, r, each); err != nil {
				return err
			}
		case r.To == Follow && c.State >= Closed && r.From >= c.Final.Rows:
			return nil
		case r.To != Follow || c.State == Dropped:
			return fault.Input("%w: %v is %v and has %d rows here", ErrGone, r.Location, c.State, c.Rows)
		default:
			var idle <-chan time.Time
			if reader != nil {
				idle = time.After(idleReadTime)
			}
			select {
			case <-changed:
			case <-idle:
				rest()
			case <-ctx.Done():
			}
		}
	}
	if r.From < r.To {
		return ctx.Err()
	}
	return nil
}

// readNext hands on what the next record has of a range, and returns where the rest of the range starts.
func readNext(reader *wal.Reader, r Range, each func(block.Block) error) (int64, error) {
	record, err := reader.Next()
	if err != nil {
		return 0, fault.Input("cannot read row %d of %v: %w", r.From, r.Location, err)
	}
	b, err := block.Parse(record)
	if err != nil || b.End() <= r.From {
		return r.From, err
	}
	if b.First() > r.From {
		return 0, fault.Input("%w: the log of %v lacks row %d", wal.ErrDamaged, r.Location, r.From)
	}
	if b, err = b.Project(r.Columns).Between(r.From, r.To); err != nil {
		return 0, err
	}
	return b.End(), each(b)
}
