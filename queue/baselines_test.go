package queue_test

import (
	"context"
	"hash/maphash"
	"sync"

	"deephavengo/queue"
)

// trade is the benchmarks' event of 48 bytes.
type trade struct {
	Key             uint64
	At, Size        int64
	Price, Bid, Ask float64
}

type keyedTrade = queue.Item[uint64, trade]

// A dispatcher hands trades to a handler, in order for each key. finish waits for all of them.
type dispatcher struct {
	put    func(*keyedTrade)
	finish func()
}

const baselineCapacity = 1 << 17

// channels hashes keys to a channel with one consumer each. With one channel it is the single queue.
func channels(count int, handle func(*trade)) dispatcher {
	seed, lanes := maphash.MakeSeed(), make([]chan trade, count)
	var consumers sync.WaitGroup
	for i := range lanes {
		lane := make(chan trade, baselineCapacity/count)
		lanes[i] = lane
		consumers.Go(func() {
			var t trade
			for t = range lane {
				handle(&t)
			}
		})
	}
	return dispatcher{
		put: func(t *keyedTrade) { lanes[maphash.Comparable(seed, t.Key)&uint64(count-1)] <- t.Event },
		finish: func() {
			for _, lane := range lanes {
				close(lane)
			}
			consumers.Wait()
		},
	}
}

// lockedMap is a queue for each key, all under one mutex. A worker takes all that a key has.
func lockedMap(workers int, handle func(*trade)) dispatcher {
	var (
		mu         sync.Mutex
		work, room = sync.NewCond(&mu), sync.NewCond(&mu)
		queues     = map[uint64][]trade{}
		ready      []uint64
		size       int
		closed     bool
		consumers  sync.WaitGroup
	)
	for range workers {
		consumers.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			for len(ready) > 0 || !closed {
				if len(ready) == 0 {
					work.Wait()
					continue
				}
				key := ready[0]
				taken := queues[key]
				ready, queues[key] = ready[1:], nil
				mu.Unlock()
				for i := range taken {
					handle(&taken[i])
				}
				mu.Lock()
				if size -= len(taken); len(queues[key]) > 0 {
					ready = append(ready, key)
				} else {
					delete(queues, key)
				}
				room.Signal()
			}
		})
	}
	return dispatcher{
		put: func(t *keyedTrade) {
			mu.Lock()
			defer mu.Unlock()
			for size >= baselineCapacity {
				room.Wait()
			}
			waiting, known := queues[t.Key]
			if queues[t.Key], size = append(waiting, t.Event), size+1; !known {
				ready = append(ready, t.Key)
				work.Signal()
			}
		},
		finish: func() {
			mu.Lock()
			closed = true
			mu.Unlock()
			work.Broadcast()
			consumers.Wait()
		},
	}
}

type tradeQueue = queue.Queue[uint64, trade, struct{}]

// virtual returns our queue as well, for batched puts.
func virtual(path string, workers int, handle func(*trade)) (*tradeQueue, dispatcher) {
	q, err := queue.Open(queue.Options[uint64, trade, struct{}]{Path: path})
	check(err == nil, "Open: %v", err)
	err = q.Consume(workers, queue.Each(func(_ *queue.Tx[uint64, trade, struct{}], t *trade) error {
		handle(t)
		return nil
	}))
	check(err == nil, "Consume: %v", err)
	ctx := context.Background()
	return q, dispatcher{
		put: func(t *keyedTrade) {
			if err := q.Put(ctx, t.Key, t.Event); err != nil {
				panic(err)
			}
		},
		finish: func() { check(q.Join(ctx) == nil && q.Close() == nil, "Join or Close failed") },
	}
}
