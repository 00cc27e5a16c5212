package orderbook

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"deephavengo/connect/wal"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// batchOf is the same for the same number.
func batchOf(number, size int, symbols ...string) []Item {
	random, items := rand.New(rand.NewPCG(uint64(number), 1)), make([]Item, size)
	for i := range items {
		items[i] = Item{Key: symbols[random.IntN(len(symbols))], Event: randomOrder(random, int64(number*size+i), 8)}
	}
	return items
}

// history is all that an engine has shown.
type history struct {
	fills  []Keyed[Fill]
	depths map[string]depth
	sorter Sorter
}

func (h *history) add(outcomes []*Outcome) error {
	h.fills = append(h.fills, h.sorter.Fills(outcomes)...)
	for _, o := range outcomes {
		if h.depths[o.Symbol] == nil {
			h.depths[o.Symbol] = depth{}
		}
		h.depths[o.Symbol].update(o.Levels)
	}
	return nil
}

func openWithHistory(t testing.TB, path string) (*Engine, *history) {
	h := &history{depths: map[string]depth{}}
	e, err := Open(context.Background(), Options{Workers: 3, Path: path, Restore: h.add})
	check(t, err)
	t.Cleanup(func() { _ = e.Close() })
	return e, h
}

func TestEngineAgainstNaiveMatcher(t *testing.T) {
	for _, path := range []string{"", t.TempDir()} {
		e, h := openWithHistory(t, path)
		models := map[string]*naive{"A": {}, "B": {}, "C": {}, "D": {}}
		var want []Keyed[Fill]
		for number := range 12 {
			items := batchOf(number, 500, "A", "A", "B", "C", "D")
			outcomes, err := e.Match(t.Context(), items)
			check(t, errors.Join(err, h.add(outcomes)))
			for _, item := range items {
				model := models[item.Key]
				before := len(model.Fills)
				model.apply(item.Event)
				for _, fill := range model.Fills[before:] {
					want = append(want, Keyed[Fill]{item.Key, fill})
				}
			}
			if path != "" && number%4 == 3 {
				check(t, e.Close())
				e, h = openWithHistory(t, path)
			}
			equal(t, "fills", h.fills, want)
			for symbol, model := range models {
				equal(t, "depth", h.depths[symbol].update(nil), model.depth())
			}
		}
	}
}

// The orders are stored, and in a snapshot, but their fills never reach the log of fills.
func TestFillsSurviveAFailureToStoreThem(t *testing.T) {
	path := t.TempDir()
	e, _ := openWithHistory(t, path)
	check(t, e.fills.Close())
	if _, err := e.Match(t.Context(), []Item{{Key: "A", Event: limit(1, Buy, 5, 7)}, {Key: "A", Event: limit(2, Sell, 3, 7)}}); err == nil {
		t.Fatal("no error")
	}
	for range 2 {
		check(t, e.Close())
		var h *history
		e, h = openWithHistory(t, path)
		equal(t, "fills", h.fills, []Keyed[Fill]{{"A", Fill{1, 2, 1, 7, 3, 1, Sell}}})
	}
	check(t, errors.Join(e.Close(), os.RemoveAll(filepath.Join(path, "orders"))))
	if _, err := Open(t.Context(), Options{Path: path}); !errors.Is(err, wal.ErrDamaged) {
		t.Fatal(err)
	}
}

const killedBatch = 40

func TestKilled(t *testing.T) {
	if path := os.Getenv("BOOK_TO_KILL"); path != "" {
		e, _ := openWithHistory(t, path)
		for number := 0; ; number++ {
			_, err := e.Match(t.Context(), batchOf(number, killedBatch, "A"))
			check(t, err)
			_, err = fmt.Println(number)
			check(t, err)
		}
	}
	for run := range 8 {
		path := t.TempDir()
		child := exec.Command(os.Args[0], "-test.run=^TestKilled$")
		child.Env = append(os.Environ(), "BOOK_TO_KILL="+path)
		output, err := child.StdoutPipe()
		check(t, errors.Join(err, child.Start()))
		acknowledged := 0
		for lines := bufio.NewScanner(output); lines.Scan(); {
			if acknowledged++; acknowledged == 3 {
				time.AfterFunc(time.Duration(run)*300*time.Microsecond, func() { _ = child.Process.Kill() })
			}
		}
		_ = child.Wait()

		// What was recovered must be the result of all acknowledged orders, and some first part of the next batch.
		_, h := openWithHistory(t, path)
		var book Book
		var report Report
		found := false
		for n := 0; n <= (acknowledged+1)*killedBatch && !found; n++ {
			found = n >= acknowledged*killedBatch && slices.Equal(book.Depth(), h.depths["A"].update(nil)) &&
				slices.EqualFunc(h.fills, report.Fills, func(got Keyed[Fill], want Fill) bool { return got.Value == want })
			o := batchOf(n/killedBatch, killedBatch, "A")[n%killedBatch].Event
			o.Tag = int64(n % killedBatch)
			book.Apply(&o, &report)
		}
		if !found {
			t.Fatalf("after %d batches, %d fills and this depth: %v", acknowledged, len(h.fills), h.depths)
		}
	}
}

func TestVersionOneStillOpens(t *testing.T) {
	path := t.TempDir()
	check(t, os.CopyFS(path, os.DirFS("testdata/v1")))
	_, h := openWithHistory(t, path)
	equal(t, "fills", h.fills, []Keyed[Fill]{{"A", Fill{1, 2, 1, 7, 3, 1, Sell}}, {"A", Fill{2, 3, 1, 7, 1, 0, Sell}}})
	equal(t, "depth", h.depths["A"].update(nil), []Level{{7, 1, 1, Buy}})
	if _, err := decodeOrder([]byte{2}); !errors.Is(err, wal.ErrVersion) {
		t.Fatal(err)
	}
}

func FuzzDecode(f *testing.F) {
	m := new(market)
	m.Report = apply(&m.Book, limit(1, Buy, 5, 7), limit(2, Sell, 3, 7), limit(3, Sell, 1, 9))
	f.Add(new(Engine).appendMarket(nil, &m))
	f.Add(appendOutcomes(nil, []*Outcome{{"A", m.Report}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = decodeOrder(data)
		_, _ = decodeOutcomes(data)
		if m, err := decodeMarket(data); err == nil {
			again, err := decodeMarket(new(Engine).appendMarket(nil, &m))
			check(t, err)
			equal(t, "orders", slices.Collect(again.Resting()), slices.Collect(m.Resting()))
		}
	})
}
