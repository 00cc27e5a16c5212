package feed

import (
	"errors"
	"slices"
	"testing"

	"deephavengo/engine/enginetest"
	"deephavengo/engine/rowset"
	"deephavengo/server/barrage"
	"deephavengo/server/wire"
)

func discard(*wire.Outgoing) error { return nil }

func TestAWindowsChangesLeadToTheVisibleRows(t *testing.T) {
	enginetest.Run(t, 20, func(w *enginetest.World) {
		source := w.AnySource()
		viewport := barrage.Viewport{Positions: barrage.Span(1, 9).With(12, 20), Reverse: w.Rand.IntN(2) == 0}
		window, err := NewHub(1, 0).Window(w.Ctx, source, viewport)
		w.Must(err)
		defer window.Close()
		var shown []enginetest.Row
		for range 12 {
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
			w.Step(1 + w.Rand.IntN(2))
		}
	})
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
