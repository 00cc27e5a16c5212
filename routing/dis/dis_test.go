package dis_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/routing/block"
	"deephavengo/routing/link"
	rt "deephavengo/routing/routingtest"
	"deephavengo/routing/schema"
	"deephavengo/routing/store"
)

var (
	here    = store.Location{Namespace: "N", Table: "T", Partition: "today", Internal: "w"}
	columns = []block.Column{{Name: "N", Type: dtype.Long}}
	pair    = []string{"a: storage: one, failoverGroup: g", "b: storage: one, failoverGroup: g"}
)

// openWriter returns the number that the source goes on with, which is also its position.
func openWriter(c *rt.Cluster) (*link.Writer, int64) {
	w := rt.Must(c.Network.OpenWriter(c.T.Context(), here, link.WriterOptions{}))(c.T)
	next, _ := strconv.ParseInt(string(w.Resume()), 10, 64)
	return w, next
}

func write(t *testing.T, w *link.Writer, lo, hi, step int64) {
	t.Helper()
	for ; lo < hi; lo += step {
		end := min(lo+step, hi)
		rt.Check(t, block.Encode(exec.New(nil), rt.Numbers(t, lo, end), func(b block.Block) error {
			return w.Append(t.Context(), b, strconv.AppendInt(nil, end, 10))
		}))
	}
	rt.Check(t, w.Flush(t.Context()))
}

// follow reads a location in the background. The result waits until exactly some numbers have come.
func follow(c *rt.Cluster, from store.Holder, l store.Location) (expect func(lo, hi int64)) {
	var mutex sync.Mutex
	var seen []int64
	var failure error
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		err := from.Read(ctx, store.Range{Location: l, To: store.Follow}, func(b block.Block) error {
			numbers, err := rt.NumbersIn(b)
			mutex.Lock()
			defer mutex.Unlock()
			seen = append(seen, numbers...)
			return err
		})
		mutex.Lock()
		defer mutex.Unlock()
		failure = err
	})
	c.T.Cleanup(func() { stop(); running.Wait() })
	return func(lo, hi int64) {
		c.T.Helper()
		rt.Eventually(c.T, "the reader has all rows", func() bool {
			mutex.Lock()
			defer mutex.Unlock()
			rt.Check(c.T, failure)
			if len(seen) >= int(hi-lo) && !slices.Equal(seen, rt.Between(lo, hi)) {
				c.T.Fatalf("read %v, and wanted %d up to %d", seen, lo, hi)
			}
			return len(seen) == int(hi-lo)
		})
	}
}

func awaitCopy(c *rt.Cluster, server string, l store.Location, lo, hi int64) {
	c.T.Helper()
	rt.Eventually(c.T, server+" has all rows", func() bool {
		return slices.ContainsFunc(rt.Must(link.List(c.T.Context(), c.Servers[server], "N", "T"))(c.T), func(s store.Status) bool {
			return s.Location == l && s.Rows >= hi-lo
		})
	})
	follow(c, c.Servers[server], l)(lo, hi)
}

func TestAReaderFailsOverAndAMemberCatchesUp(t *testing.T) {
	c := rt.New(t, pair...)
	c.Start("a", "b")
	expect := follow(c, c.Network.Sources(""), here)
	w, _ := openWriter(c)
	write(t, w, 0, 100, 7)
	expect(0, 100)
	awaitCopy(c, "b", here, 0, 100)
	c.Stop("a")
	write(t, w, 100, 200, 9)
	expect(0, 200)

	w.Close() // so that only b can give a the rows
	c.Start("a")
	awaitCopy(c, "a", here, 0, 200)
	c.Stop("b")
	w, next := openWriter(c)
	write(t, w, next, 300, 11)
	expect(0, 300)
}

func TestAReplayInOtherBatchesDoublesNothing(t *testing.T) {
	c := rt.New(t, pair...)
	c.Start("a")
	w, _ := openWriter(c)
	write(t, w, 0, 50, 7)
	w.Close()
	c.Stop("a")

	c.Start("b")
	w, next := openWriter(c)
	if next != 0 {
		t.Fatalf("b resumes at %d", next)
	}
	write(t, w, 0, 20, 20)
	c.Start("a")
	write(t, w, 20, 90, 13)
	awaitCopy(c, "a", here, 0, 90)
	awaitCopy(c, "b", here, 0, 90)
}

func TestALocationFollowsTheRouting(t *testing.T) {
	c := rt.New(t, "a: storage: one, claims: [{namespace: N}]", "b: storage: one")
	c.Start("a", "b")
	expect := follow(c, c.Network.Sources(""), here)
	w, _ := openWriter(c)
	write(t, w, 0, 100, 10)
	c.Route("a: storage: one, claims: [{namespace: Other}]", "b: storage: one")
	write(t, w, 100, 200, 10)
	expect(0, 200)
	awaitCopy(c, "b", here, 0, 200)

	c.Route("b: storage: two")
	write(t, w, 200, 300, 10)
	rt.Eventually(t, "the old storage is empty", func() bool {
		_, err := os.Stat(filepath.Join(store.Dir(filepath.Join(c.Dir, "one"), "b"), "N/T/today/w.0"))
		return errors.Is(err, os.ErrNotExist)
	})
	c.Stop("a")
	write(t, w, 300, 400, 10)
	expect(0, 400)

	c.Stop("b")
	c.Route("b: storage: one")
	c.Start("b")
	write(t, w, 400, 500, 10)
	expect(0, 500)
	awaitCopy(c, "b", here, 0, 500)
}

func TestAWriterGoesOnAfterItsLocationIsDropped(t *testing.T) {
	c := rt.New(t, pair...)
	c.Start("a", "b")
	w, _ := openWriter(c)
	write(t, w, 0, 30, 10)
	awaitCopy(c, "a", here, 0, 30)
	sealed := rt.Must(c.Servers["a"].Settle(t.Context(), store.Status{Location: here, State: store.Sealed}))(t)
	rt.Must(c.Servers["a"].Settle(t.Context(), store.Status{Location: here, State: store.Dropped, Final: store.Ending{Progress: sealed.Progress}}))(t)
	rt.Eventually(t, "b has dropped it too", func() bool {
		return rt.Must(c.Servers["b"].Append(t.Context(), here, nil))(t).State == store.Dropped
	})
	again, next := openWriter(c)
	if again.Close(); next != 30 {
		t.Fatalf("a new writer resumes at %d", next)
	}
	write(t, w, 30, 50, 10)
	later := here
	later.Generation++
	awaitCopy(c, "b", later, 30, 50)
}

func TestASnapshotIsRefusedRatherThanShort(t *testing.T) {
	c := rt.New(t, pair...)
	c.Start("a")
	w, _ := openWriter(c)
	write(t, w, 0, 50, 50)
	w.Close()
	c.Stop("a")
	c.Start("b")
	if _, err := c.Network.Sources("").Snapshot(t.Context(), "N", "T"); err == nil || !strings.Contains(err.Error(), "not caught up with a") {
		t.Fatal(err)
	}
	c.Start("a")
	awaitCopy(c, "b", here, 0, 50)
	c.Stop("a")
	if statuses := rt.Must(c.Network.Sources("").Snapshot(t.Context(), "N", "T"))(t); len(statuses) != 1 || statuses[0].Rows != 50 {
		t.Fatal(statuses)
	}
}

func TestAServerKnowsOfRowsThatItCouldNotFetch(t *testing.T) {
	c := rt.New(t, "a: storage: one, claims: [{namespace: N}]", "b: storage: one")
	c.Start("a", "b")
	w, _ := openWriter(c)
	write(t, w, 0, 50, 50)
	w.Close()
	rt.Check(t, os.WriteFile(filepath.Join(store.Dir(filepath.Join(c.Dir, "one"), "b"), "N"), nil, 0o666)) // in the way of its folder
	c.Route("a: storage: one", "b: storage: one, claims: [{namespace: N}]")
	rt.Eventually(t, "b fails to catch up", func() bool { return c.Servers["b"].Healthy() != nil })
	c.Stop("a")
	if survey := rt.Must(c.Network.Sources("").Survey(t.Context(), "N", "T"))(t); !slices.Equal(survey.Ahead, []string{"a"}) {
		t.Fatal(survey)
	}
}

func TestAnAppendThatAMergeCutsGoesWhollyToTheNextGeneration(t *testing.T) {
	c := rt.New(t, "a: storage: one")
	c.Start("a")
	const n = 300_000
	rows, a := rt.Numbers(t, 0, n), c.Servers["a"]
	rt.Check(t, block.EncodeWhole(exec.New(nil), rows, func(b block.Block) (err error) {
		if b.Unfinished() {
			_, err = a.Append(t.Context(), here, []block.Block{b})
		}
		return err
	}))
	cut := rt.Must(a.Settle(t.Context(), store.Status{Location: here, State: store.Sealed}))(t)
	if cut.Rows == 0 || cut.Whole() != 0 {
		t.Fatal(cut)
	}
	w, _ := openWriter(c)
	rt.Check(t, w.Queue(exec.New(nil), rows))
	rt.Must(a.Settle(t.Context(), store.Status{Location: here, State: store.Closed, Final: store.Ending{Progress: cut.Finished()}}))(t)
	rt.Check(t, w.Flush(t.Context()))
	later := here
	later.Generation++
	rt.ExpectNumbers(t, a, later, n)
}

func TestAServerRefusesAnotherType(t *testing.T) {
	c := rt.New(t, "a: storage: one")
	c.Start("a")
	defined := &schema.Schema{Kind: schema.Partitioned, PartitionColumn: "Date", Columns: []block.Column{{Name: "N", Type: dtype.Int}}}
	rt.Check(t, schema.Add(t.Context(), c.Source, "N", "T", defined))
	err := block.Encode(exec.New(nil), rt.Numbers(t, 0, 1), func(b block.Block) error {
		_, err := c.Network.Server("a").Append(t.Context(), here, []block.Block{b})
		return err
	})
	if err == nil || err.Error() != "a: column N has the type long, but the schema of N.T has int" {
		t.Fatal(err)
	}
}
