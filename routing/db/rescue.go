package db

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
	"deephavengo/routing/store"
)

// allOpeners is the weight of DB.opening that leaves no room for a table.
const allOpeners = math.MaxInt32

// holdDrops keeps the process from dropping locations, while a table is between listing them and being known to rescue.
func (d *DB) holdDrops(ctx *exec.Context) (release func(), err error) {
	held := d.opening.TryAcquire(1)
	if !held {
		err = waits.Join(ctx, func(call context.Context) error {
			err := d.opening.Acquire(call, 1)
			held = err == nil
			return err
		})
	}
	if err != nil && held {
		d.opening.Release(1)
	}
	return func() { d.opening.Release(1) }, err
}

// drop deletes closed locations without failing any of the process's tables.
func (d *DB) drop(ctx context.Context, c *closure) error {
	if err := d.opening.Acquire(ctx, allOpeners); err != nil {
		return err
	}
	defer d.opening.Release(allOpeners)
	d.rescue(ctx, c.closed)
	return c.drop(ctx)
}

// rescue lets the process's own tables take what they may need of locations that are about to be dropped.
func (d *DB) rescue(ctx context.Context, closed []store.Status) {
	d.mutex.Lock()
	readers := slices.Collect(maps.Keys(d.readers))
	d.mutex.Unlock()
	fetched := map[[2]int64]*[]block.Block{}
	for _, status := range closed {
		clear(fetched)
		for _, r := range readers {
			if r.key != (tableKey{status.Namespace, status.Table}) || status.State == store.Dropped {
				continue
			}
			if r.feed != nil {
				_ = r.feed.await(exec.From(ctx), status.Location, status.Final.Rows, 5*time.Second) // or else that table says what it missed
			}
			for _, s := range r.stretches {
				if span := [2]int64{s.From, s.To}; s.Location == status.Location && s.rescued.Load() == nil {
					if fetched[span] == nil {
						fetched[span] = d.fetch(ctx, s.Range)
					}
					s.rescued.Store(fetched[span])
				}
			}
		}
	}
}

// fetch returns nil if the rows cannot be had, or held.
func (d *DB) fetch(ctx context.Context, r store.Range) *[]block.Block {
	var blocks []block.Block
	err := d.sources.Read(ctx, r, func(b block.Block) error {
		blocks = append(blocks, b)
		return mem.CheckHeap()
	})
	if err != nil {
		return nil
	}
	return &blocks
}

// read gives each a stretch's blocks. The stretch may be rescued and dropped meanwhile.
func (d *DB) read(ctx context.Context, s *stretch, columns []string, each func(block.Block) error) (err error) {
	rest := s.Range
	if rest.Columns = columns; s.rescued.Load() == nil {
		var own error
		err = d.sources.Read(ctx, rest, func(b block.Block) error {
			rest.From, own = b.End(), each(b)
			return own
		})
		if err == nil || own != nil || s.rescued.Load() == nil {
			return err
		}
	}
	for _, b := range *s.rescued.Load() {
		if b.End() <= rest.From {
			continue
		}
		if b, err = b.Between(rest.From, rest.To); err == nil {
			err = each(b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
