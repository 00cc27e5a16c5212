package queue

import (
	"context"
	"hash/maphash"
	"slices"
	"unsafe"
)

// piece is how many events of a batch are sorted by shard at a time, on the stack.
const piece = 1024

// PutBatch is Put for many events. After an error, each key has got some first part of its events.
func (q *Queue[K, E, S]) PutBatch(ctx context.Context, items []Item[K, E]) error {
	if q.closed.Load() {
		return ErrClosed
	}
	if q.mayBeUnequal && slices.ContainsFunc(items, func(item Item[K, E]) bool { return isUnequal(item.Key) }) {
		return errUnequal
	}
	if q.journal != nil {
		return q.journal.put(ctx, items)
	}
	for part := range slices.Chunk(items, piece) {
		err := q.putPiece(part, func(s *shard[K, E, S], hash uint64, item *Item[K, E]) error {
			if s.offer(hash, item.Key, &item.Event) {
				return nil
			}
			return s.insist(ctx, hash, item.Key, item.Event)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// forceAll is force into the first stage, for many events.
func (q *Queue[K, E, S]) forceAll(items []Item[K, E]) {
	if len(items) == 1 {
		q.force(0, &items[0])
		return
	}
	for part := range slices.Chunk(items, piece) {
		_ = q.putPiece(part, func(_ *shard[K, E, S], _ uint64, item *Item[K, E]) error {
			q.force(0, item)
			return nil
		})
	}
}

// putPiece leaves to squeeze the items for which there is not plainly room.
func (q *Queue[K, E, S]) putPiece(items []Item[K, E], squeeze func(*shard[K, E, S], uint64, *Item[K, E]) error) error {
	var (
		hashes       [piece]uint64
		order        [piece]uint16
		starts, ends [maxShards]uint16
	)
	shift, shards := 64-q.shardBits, q.shards[:1<<q.shardBits]
	for i := range shards {
		prefetchForWrite(uintptr(unsafe.Pointer(&shards[i].inbox)), unsafe.Sizeof(shards[i].inbox))
	}
	q.hashAll(items, &hashes)
	for _, hash := range hashes[:len(items)] {
		ends[hash>>shift%maxShards]++
	}
	var total uint16
	for i := range shards {
		starts[i], ends[i], total = total, total, total+ends[i]
	}
	for i, hash := range hashes[:len(items)] {
		order[ends[hash>>shift]] = uint16(i)
		ends[hash>>shift]++
	}
	// No shard is waited for until all have had what they can take.
	for i := range shards {
		starts[i] += shards[i].offerAll(items, &hashes, order[starts[i]:ends[i]])
	}
	for i := range shards {
		for rest := order[starts[i]:ends[i]]; len(rest) > 0; {
			s := &shards[i]
			if err := squeeze(s, hashes[rest[0]], &items[rest[0]]); err != nil {
				return err
			}
			rest = rest[1+s.offerAll(items, &hashes, rest[1:]):]
		}
	}
	return nil
}

// hashAll is hash with the choice of function made once.
func (q *Queue[K, E, S]) hashAll(items []Item[K, E], hashes *[piece]uint64) {
	if unsafe.Sizeof(items[0].Key) == 8 && q.salt != 0 {
		for i := range items {
			hashes[i] = mix(*as[uint64](&items[i].Key) ^ q.salt)
		}
		return
	}
	for i := range items {
		hashes[i] = maphash.Comparable(q.seed, items[i].Key)
	}
}

// offerAll adds the chosen items for as long as there is plainly room, and returns how many.
func (s *shard[K, E, S]) offerAll(items []Item[K, E], hashes *[piece]uint64, chosen []uint16) uint16 {
	if len(chosen) == 0 {
		return 0
	}
	in := &s.inbox
	in.mu.Lock()
	for in.room < len(chosen) && s.refill() {
	}
	chosen = chosen[:min(len(chosen), in.room)]
	added := in.extend(len(chosen))
	prefetchForWrite(uintptr(unsafe.Pointer(unsafe.SliceData(added))), uintptr(len(added))*unsafe.Sizeof(added[0]))
	for i, at := range chosen {
		to := &added[i]
		to.hash = hashes[at%piece]
		to.Item = items[at]
	}
	s.flag(in.flagged || len(chosen) > 0)
	in.mu.Unlock()
	return uint16(len(chosen))
}
