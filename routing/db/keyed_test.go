package db

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"

	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/native"
	"deephavengo/routing/block"
	"deephavengo/routing/link"
	rt "deephavengo/routing/routingtest"
	"deephavengo/routing/schema"
	"deephavengo/routing/store"
)

// hooked is a server whose calls a test can hold up or fail.
type hooked struct {
	link.Server
	beforeRead   func(store.Range)
	beforeSettle func(store.Status) error
}

func (h *hooked) Read(ctx context.Context, r store.Range, each func(block.Block) error) error {
	h.beforeRead(r)
	return h.Server.Read(ctx, r, each)
}

func (h *hooked) Settle(ctx context.Context, to store.Status) (store.Status, error) {
	if err := h.beforeSettle(to); err != nil {
		return to, err
	}
	return h.Server.Settle(ctx, to)
}

// worker stands for a process that has a table with the key N open.
type worker struct {
	*Input
	*hooked
	t *testing.T
}

func newCluster(t *testing.T) *rt.Cluster {
	c := rt.New(t, "a: storage: one")
	c.Start("a")
	return c
}

func newWorker(c *rt.Cluster) worker {
	t, ctx := c.T, exec.New(nil)
	h := rt.Must(Open(ctx, graph.New(), c.Dir, "", slog.New(slog.DiscardHandler)))(t)
	server := &hooked{c.Servers["a"], func(store.Range) {}, func(store.Status) error { return nil }}
	h.db.network.Attach("a", server)
	rt.Must(h.db.Define(ctx, "NS", "T", schema.Schema{Kind: schema.Input, Keys: []string{"N"}}, rt.Numbers(t, 0, 0), false))(t)
	in := rt.Must(h.db.InputTable(ctx, "NS", "T"))(t)
	t.Cleanup(func() {
		in.Table.Release()
		rt.Check(t, h.Close(ctx))
	})
	return worker{in, server, t}
}

func (w worker) add(key int64) error { return w.Add(exec.New(nil), rt.Numbers(w.t, key, key+1)) }

func (w worker) expect(keys ...int64) {
	w.t.Helper()
	rt.Check(w.t, w.db.graph.Flush(exec.New(nil)))
	if found := rt.Must(native.Read[int64](exec.New(nil), w.Table, "N"))(w.t); !slices.Equal(found, keys) {
		w.t.Fatalf("expected %v, and found %v", keys, found)
	}
}

func TestAnEditThatIsCompactedBeforeItComesBackStillShows(t *testing.T) {
	c := newCluster(t)
	slow, quick := newWorker(c), newWorker(c)
	compact := sync.OnceValue(func() error { return quick.compact(t.Context()) })
	slow.beforeRead = func(store.Range) { _ = compact() }
	rt.Check(t, errors.Join(slow.add(7), compact()))
	slow.expect(7)
}

func TestACompactionThatIsOvertakenKeepsTheOrderOfKeys(t *testing.T) {
	c := newCluster(t)
	slow, killed := newWorker(c), newWorker(c)
	rt.Check(t, errors.Join(slow.add(2), slow.compact(t.Context()), slow.add(1)))
	errKilled := errors.New("killed halfway through its drops")
	killed.beforeSettle = func(to store.Status) error {
		if to.State == store.Dropped && to.Partition == editsPartition {
			return errKilled
		}
		return nil
	}
	overtake := sync.OnceValue(func() error { return killed.compact(t.Context()) })
	slow.beforeSettle = func(store.Status) error { _ = overtake(); return nil }
	if err := slow.compact(t.Context()); err != nil && !errors.Is(err, store.ErrGone) || !errors.Is(overtake(), errKilled) {
		t.Fatal(err, overtake())
	}
	newWorker(c).expect(2, 1)
	rt.Check(t, slow.compact(t.Context()))
	newWorker(c).expect(2, 1)
}
