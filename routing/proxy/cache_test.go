package proxy

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"deephavengo/engine/exec"
	"deephavengo/routing/block"
	rt "deephavengo/routing/routingtest"
	"deephavengo/routing/store"
)

var here = store.Location{Namespace: "NS", Table: "T", Internal: "w", Partition: "day"}

func newStore(t *testing.T) (*store.Store, func(lo, hi int64)) {
	s := rt.Must(store.Open(t.TempDir()))(t)
	t.Cleanup(func() { rt.Check(t, s.Close()) })
	return s, func(lo, hi int64) {
		rt.Check(t, block.Encode(exec.New(nil), rt.Numbers(t, lo, hi), func(b block.Block) error {
			_, err := s.Append(t.Context(), here, []block.Block{b.Stamp(lo, nil)})
			return err
		}))
	}
}

func expect(t *testing.T, c *Cache, from, to, end int64) {
	var found []int64
	err := c.Read(t.Context(), store.Range{Location: here, From: from, To: to}, func(b block.Block) error {
		numbers, err := rt.NumbersIn(b)
		found = append(found, numbers...)
		return err
	})
	if err != nil || !slices.Equal(found, rt.Between(from, end)) {
		t.Errorf("rows %d to %d gave %v, %v", from, to, found, err)
	}
}

func TestReadersGetTheirRowsWhateverTheCacheHolds(t *testing.T) {
	for _, limit := range []int64{0, 3000, 1 << 20} {
		s, add := newStore(t)
		for lo := int64(0); lo < 200; lo += 10 {
			add(lo, lo+10)
		}
		c, random := New(s, limit), rand.New(rand.NewPCG(1, uint64(limit)))
		var readers sync.WaitGroup
		for range 20 {
			from, to := random.Int64N(200), random.Int64N(201)
			readers.Go(func() { expect(t, c, from, to, to) })
			readers.Go(func() { expect(t, c, to, store.Follow, 400) })
		}
		for lo := int64(200); lo < 400; lo += 10 {
			add(lo, lo+10)
		}
		rt.Must(s.Settle(t.Context(), store.Status{Location: here, State: store.Closed, Final: store.Ending{Progress: store.Progress{Rows: 400}}}))(t)
		if readers.Wait(); c.Bytes.Load() > limit {
			t.Errorf("the cache has %d bytes, and the limit is %d", c.Bytes.Load(), limit)
		}
		err := c.Read(t.Context(), store.Range{Location: here, From: 390, To: 401}, func(block.Block) error { return nil })
		if !errors.Is(err, store.ErrGone) {
			t.Errorf("rows past the end gave %v", err)
		}
	}
}

func TestRowsAreFetchedOnceAndAStuckReaderHoldsNobodyUp(t *testing.T) {
	s, add := newStore(t)
	c := New(s, 1<<20)
	add(0, 10)
	stuck, release := context.WithCancel(t.Context())
	var readers, stragglers sync.WaitGroup
	stragglers.Go(func() {
		_ = c.Read(stuck, store.Range{Location: here, To: store.Follow}, func(block.Block) error { <-stuck.Done(); return stuck.Err() })
	})
	for range 5 {
		readers.Go(func() { expect(t, c, 0, store.Follow, 100) })
	}
	for lo := int64(10); lo < 100; lo += 10 {
		add(lo, lo+10)
	}
	rt.Must(s.Settle(t.Context(), store.Status{Location: here, State: store.Closed, Final: store.Ending{Progress: store.Progress{Rows: 100}}}))(t)
	readers.Wait()
	release()
	stragglers.Wait()
	rt.ExpectNumbers(t, c, here, 100)
	if fetched := c.Fetched.Load(); fetched != 100 {
		t.Errorf("fetched %d rows", fetched)
	}
}
