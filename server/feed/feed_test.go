package feed

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/server/barrage"
	"deephavengo/server/wire"
)

func discard(*wire.Outgoing) error { return nil }

func TestWindowsThatLookAtDifferentTimesEachGetTheirVisibleRows(t *testing.T) {
	enginetest.Run(t, 20, func(w *enginetest.World) {
		source, hub := w.AnySource(), NewHub(3, 0)
		var checks []func()
		for range 3 {
			viewport := barrage.Viewport{Positions: barrage.Span(1, 9).With(12, 20), Reverse: w.Rand.IntN(2) == 0}
			window, err := hub.Window(w.Ctx, source, viewport)
			w.Must(err)
			defer window.Close()
			checks = append(checks, checkerOf(w, source, window, viewport))
		}
		for range 20 {
			for _, check := range checks {
				if w.Rand.IntN(2) == 0 {
					check()
				}
			}
			w.Step(1)
		}
	})
}

// checkerOf returns a function that may move the window, applies its next change and compares the rows.
func checkerOf(w *enginetest.World, source *table.Table, window *Window, viewport barrage.Viewport) func() {
	var shown []enginetest.Row
	return func() {
		if w.Rand.IntN(4) == 0 {
			viewport.Positions = barrage.Span(w.Rand.Int64N(10), 10+w.Rand.Int64N(20))
			window.Move(viewport)
		}
		all := w.Read(source)
		want := enginetest.Frame{Names: all.Names}
		for i, row := range all.Rows {
			if viewport.Reverse {
				i = len(all.Rows) - 1 - i
			}
			if len(viewport.Positions.Intersect(barrage.Span(int64(i), int64(i+1)))) > 0 {
				want.Rows = append(want.Rows, row)
			}
		}
		w.Must(window.Next(w.Ctx, func(c Change) error {
			for _, r := range slices.Backward(c.Removed) {
				shown = slices.Delete(shown, int(r.Lo), int(r.Hi))
			}
			for i := range c.Added.All {
				shown = slices.Insert(shown, int(i), slices.Clone(want.Rows[i]))
			}
			for i := range c.Modified.All {
				for column := range all.Names {
					if c.Columns.Has(column) {
						shown[i][column] = want.Rows[i][column]
					}
				}
			}
			return nil
		}))
		w.Equal("the window", source, enginetest.Frame{Names: all.Names, Rows: shown}, want)
	}
}

func TestSubscribersOfOneViewShareEncodedUpdates(t *testing.T) {
	enginetest.Run(t, 2, func(w *enginetest.World) {
		source, hub := w.Source(enginetest.Shuffled), NewHub(2, 0)
		var headers [2][]*byte
		var subscriptions [2]Subscription
		for i := range subscriptions {
			var err error
			subscriptions[i], err = hub.Subscribe(w.Ctx, source, barrage.Request{})
			w.Must(err)
			defer subscriptions[i].Close()
			w.Must(subscriptions[i].Send(w.Ctx, discard))
		}
		if _, err := hub.Subscribe(w.Ctx, source, barrage.Request{}); !errors.Is(err, ErrLimit) {
			w.T.Fatalf("a subscription past the limit gave %v", err)
		}
		w.Step(8)
		for i, s := range subscriptions {
			w.Must(s.Send(w.Ctx, func(frame *wire.Outgoing) error {
				headers[i] = append(headers[i], &frame.Header[0])
				return nil
			}))
		}
		if len(headers[0]) == 0 || !slices.Equal(headers[0], headers[1]) {
			w.T.Fatalf("the subscribers were sent %v", headers)
		}
	})
}

func TestAStalledSubscriberHoldsLittle(t *testing.T) {
	var pending edits
	for cycle := range int64(20_000) {
		moved := appendKeys(nil, rowset.Sorted([]int64{cycle * 7 % 50, 50 + cycle*13%50}))
		pending = pending.with(edit{removed: moved, added: barrage.Span(cycle%98, cycle%98+2)}, true)
		if len(pending) > 8 || pending[0].weight() > 100 {
			t.Fatalf("after %d cycles of a table of 100 rows it holds %+v", cycle, pending)
		}
	}
}

func TestAStalledBlinkSubscriberIsToldThatItMissedRows(t *testing.T) {
	enginetest.Run(t, 2, func(w *enginetest.World) {
		s, err := NewHub(1, 1).Subscribe(w.Ctx, w.Source(enginetest.Blink), barrage.Request{})
		w.Must(err)
		defer s.Close()
		w.Must(s.Send(w.Ctx, discard))
		w.Step(12)
		if err := s.Send(w.Ctx, discard); !errors.Is(err, ErrLimit) {
			w.T.Fatalf("got %v", err)
		}
	})
}

func TestAWholeSubscriptionChangesItsColumns(t *testing.T) {
	enginetest.Run(t, 30, func(w *enginetest.World) {
		source := w.AnySource()
		s, err := NewHub(1, 1<<20).Subscribe(w.Ctx, source, barrage.Request{})
		w.Must(err)
		defer s.Close()
		var keys barrage.Ranges
		var last *barrage.Update
		follow := func(frame *wire.Outgoing) (err error) {
			if frame.Metadata == nil {
				return nil
			}
			last, err = barrage.ReadUpdate(frame.Metadata, len(source.Names))
			w.Must(err)
			if len(last.Removed.Minus(keys)) > 0 || last.Snapshot && !slices.Equal(last.Removed, keys) {
				w.T.Fatalf("the subscriber has %v, and was sent %+v", keys, last)
			}
			if keys = keys.Minus(last.Removed).Union(last.Added); len(last.Shifts) > 0 {
				keys = barrage.Span(0, last.Size)
			}
			return nil
		}
		w.Must(s.Send(w.Ctx, follow))
		for columns := range byte(4) {
			w.Step(w.Rand.IntN(3))
			w.Must(s.Amend(barrage.Request{Columns: barrage.Columns{columns}}))
			w.Must(s.Send(w.Ctx, follow))
			if !last.Snapshot || last.Columns[0] != columns || !source.Blink && keys.Count() != int64(source.Size()) {
				w.T.Fatalf("asking for the columns %b gave %+v", columns, last)
			}
			w.Step(1)
			w.Must(s.Send(w.Ctx, follow))
		}
	})
}

func TestABacklogCountsArraysInFullAndADictionaryOnce(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	texts, err := column.FromVector(w.Ctx, vec.Of(dtype.String, []string{strings.Repeat("x", 10_000)}))
	w.Must(err)
	defer texts.Release()
	f := &feed{dictionaries: map[int]*vec.Dictionary{}}
	first := f.bytesOf([]column.Column{texts}, nil)
	if again := f.bytesOf([]column.Column{texts}, maps.Clone(f.dictionaries)); first < 10_000 || again > 1000 {
		t.Errorf("a dictionary counted %d bytes, and then %d", first, again)
	}
	if bytes := bytesIn(vec.Of(dtype.PyObject, []any{vec.Make(dtype.Long, 1000)})); bytes < 8000 {
		t.Errorf("an array counted %d bytes", bytes)
	}
}
