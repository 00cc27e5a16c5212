package orderbook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync/atomic"

	"deephavengo/connect/wal"
	"deephavengo/engine/fault"
	"deephavengo/queue"
)

const (
	// mostWorkers is far more than can be busy.
	mostWorkers = 1024
	// putOrders go into the queue at a time, so that the workers match them while the next wait for the disk.
	putOrders = 16 << 10
)

// Item is an order with its symbol.
type Item = queue.Item[string, Order]

// Outcome is what one symbol's orders did in one Match.
type Outcome struct {
	Symbol string
	Report
}

// Options configure an engine. The zero value is fine.
type Options struct {
	// Workers is the number of books that are matched at once. The default is one for each core.
	Workers int `json:"workers"`
	// Path is a directory in which the books and their fills survive a crash.
	Path string `json:"path"`
	// Restore, if set, is shown what the directory holds during Open: the fills, Match by Match, and then the levels.
	Restore func([]*Outcome) error `json:"-"`
}

// Engine matches many symbols' orders in parallel, each symbol's in order. It is for one goroutine at a time.
type Engine struct {
	queue *queue.Queue[string, Order, *market]
	// round counts the calls of Match, from 1 for recovery. The fills of earlier rounds are stored.
	round    atomic.Int64
	touched  [][]*Outcome // by worker, in this round
	outcomes []*Outcome
	fills    *wal.Log // nil in memory
	record   []byte
	failure  error
}

// market is a symbol's state. Its outcome is that of the last round in which it had orders.
type market struct {
	Book
	Outcome
	round int64
}

// Open starts an engine, with the books that its directory holds.
func Open(ctx context.Context, options Options) (*Engine, error) {
	if options.Workers < 0 || options.Workers > mostWorkers {
		return nil, fault.Input("an order book has from 1 to %d workers, not %d", mostWorkers, options.Workers)
	}
	e := &Engine{touched: make([][]*Outcome, cmp.Or(options.Workers, runtime.GOMAXPROCS(0)))}
	e.round.Store(1)
	settings := queue.Options[string, Order, *market]{
		Capacity: 1 << 17, KeyCapacity: 1 << 17, Batch: 1 << 14, InPlace: true, Retry: queue.Retry{Attempts: 1},
		Events: queue.Codec[Order]{Append: appendOrder, Decode: decodeOrder},
		States: queue.Codec[*market]{Append: e.appendMarket, Decode: decodeMarket},
	}
	var err error
	if options.Path != "" {
		settings.Path = filepath.Join(options.Path, "orders")
		if e.fills, err = wal.Open(filepath.Join(options.Path, "fills"), wal.Options{}); err != nil {
			return nil, err
		}
	}
	if e.queue, err = queue.Open(settings); err == nil {
		err = e.queue.Consume(len(e.touched), e.handle)
	}
	if err == nil && e.fills != nil {
		err = e.recover(ctx, options)
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Engine) handle(tx *queue.Tx[string, Order, *market], orders []Order) error {
	if tx.State == nil {
		tx.State = new(market)
	}
	m := tx.State
	if round := e.round.Load(); m.round != round {
		m.Reset()
		m.round, m.Symbol, e.touched[tx.Worker] = round, tx.Key, append(e.touched[tx.Worker], &m.Outcome)
	}
	const ahead = 64
	for i := range orders {
		if i%ahead == 0 {
			m.byID.warm(orders[i:min(i+ahead, len(orders))])
		}
		if tx.Key == "" {
			m.reject(&orders[i], orders[i].Size, BadSymbol)
		} else {
			m.Apply(&orders[i], &m.Report)
		}
	}
	return nil
}

// Match carries out a batch of orders, and returns an outcome for each symbol, valid until the next call. It sets each
// order's Tag to its position. With a Path, the orders and their fills are then on disk. After an error the engine
// must be closed; when it is opened again, each symbol has had some first part of its orders.
func (e *Engine) Match(ctx context.Context, orders []Item) ([]*Outcome, error) {
	if e.failure != nil {
		return nil, fmt.Errorf("the order book has stopped: %w", e.failure)
	}
	e.round.Add(1)
	e.outcomes = e.outcomes[:0]
	for lo := 0; lo < len(orders) && e.failure == nil; lo += putOrders {
		part := orders[lo:min(lo+putOrders, len(orders))]
		for i := range part {
			part[i].Event.Tag = int64(lo + i)
		}
		e.failure = e.queue.PutBatch(ctx, part)
	}
	if e.failure == nil {
		e.failure = e.queue.Join(ctx)
	}
	if e.failure != nil {
		return nil, e.failure
	}
	for worker, touched := range e.touched {
		e.outcomes, e.touched[worker] = append(e.outcomes, touched...), touched[:0]
	}
	if e.fills != nil {
		e.failure = e.storeFills(ctx, e.outcomes)
	}
	return e.outcomes, e.failure
}

// Close stops the workers and frees the directory.
func (e *Engine) Close() (err error) {
	if e.queue != nil {
		err = e.queue.Close()
	}
	if e.fills != nil {
		err = errors.Join(err, e.fills.Close())
	}
	return err
}
