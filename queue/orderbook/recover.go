package orderbook

import (
	"context"
	"path/filepath"
	"slices"

	"deephavengo/connect/wal"
	"deephavengo/engine/fault"
)

// The queue keeps the books, and a log of its own keeps their fills. A crash can fall between the two: the fills that
// the log lacks are then in the queue's snapshot, or are made again from its orders, and their numbers tell which.

func (e *Engine) storeFills(ctx context.Context, outcomes []*Outcome) error {
	if e.record = appendOutcomes(e.record[:0], outcomes); len(e.record) == 1 {
		return nil
	}
	_, err := e.fills.Commit(ctx, e.record)
	return err
}

func (e *Engine) recover(ctx context.Context, options Options) error {
	restore := options.Restore
	if restore == nil {
		restore = func([]*Outcome) error { return nil }
	}
	stored := map[string]int64{}
	err := wal.Replay(ctx, filepath.Join(options.Path, "fills"), 0, func(record []byte, _ wal.Position) error {
		outcomes, err := decodeOutcomes(record)
		if err != nil {
			return err
		}
		for _, o := range outcomes {
			stored[o.Symbol] += int64(len(o.Fills))
		}
		return restore(outcomes)
	})
	if err == nil {
		err = e.queue.Join(ctx)
	}
	if err != nil {
		return err
	}
	clear(e.touched)
	var outcomes []*Outcome
	agree := true
	e.queue.View(func(_ int, symbol string, state **market) {
		m, count := *state, stored[symbol]
		missing := slices.DeleteFunc(slices.Clone(m.Fills), func(f Fill) bool { return f.Number <= count })
		outcomes = append(outcomes, &Outcome{symbol, Report{Fills: missing, Levels: m.Depth()}})
		agree = agree && count+int64(len(missing)) == m.fills
		delete(stored, symbol)
	})
	if !agree || len(stored) > 0 {
		return fault.Input("%w: the fills in %s are not those of its orders", wal.ErrDamaged, options.Path)
	}
	if err := e.storeFills(ctx, outcomes); err != nil {
		return err
	}
	return restore(outcomes)
}
