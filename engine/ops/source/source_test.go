package source

import (
	"errors"
	"slices"
	"testing"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/ops/stream"
	"deephavengo/engine/table"
)

var (
	names = []string{"K", "V"}
	types = []*dtype.Type{dtype.String, dtype.Int}
)

func randomRows(w *enginetest.World) []enginetest.Row {
	rows := make([]enginetest.Row, w.Rand.IntN(9))
	for i := range rows {
		rows[i] = enginetest.Row{enginetest.Pick[any](w, nil, "", "a", "b", "c", "d", "e"), w.Rand.Int32N(100)}
	}
	return rows
}

func expect(w *enginetest.World, t *table.Table, rows []enginetest.Row) {
	w.T.Helper()
	w.Equal("the rows", t, w.Read(t), enginetest.Frame{Names: names, Rows: rows})
}

func TestKeyedInputKeepsTheLastRowOfEachKey(t *testing.T) {
	enginetest.Run(t, 40, func(w *enginetest.World) {
		var want []enginetest.Row
		write := func(rows []enginetest.Row, deletes bool) *table.Table {
			for _, row := range rows {
				at := slices.IndexFunc(want, func(old enginetest.Row) bool { return old[0] == row[0] })
				switch {
				case at >= 0 && deletes:
					want = slices.Delete(want, at, at+1)
				case at >= 0:
					want[at] = row
				case !deletes:
					want = append(want, row)
				}
			}
			return w.Table(names, types, rows...)
		}
		in, err := NewInputFrom(w.Ctx, w.Env.Graph, write(randomRows(w), false), []string{"K"})
		w.Must(err)
		w.Shadow(w.Keep(in.Table, nil))
		for range 15 {
			for range w.Rand.IntN(4) {
				if w.Rand.IntN(3) == 0 {
					w.Must(in.Delete(w.Ctx, write(randomRows(w), true)))
				} else {
					w.Must(in.Add(w.Ctx, write(randomRows(w), false)))
				}
			}
			w.Step(1)
			expect(w, in.Table, want)
		}
	})
}

func TestPublishedRowsBlinkAndReachKeepers(t *testing.T) {
	enginetest.Run(t, 30, func(w *enginetest.World) {
		p, err := NewPublisher(w.Env.Graph, "test", names, types)
		w.Must(err)
		in, err := NewInput(w.Ctx, w.Env.Graph, names, types, nil)
		w.Must(err)
		blink := w.Keep(p.Table, nil)
		kept, ring := w.Apply(stream.ToAppendOnly{}, blink), w.Apply(stream.Ring{Capacity: 5}, blink)
		for _, t := range []*table.Table{blink, kept, ring, w.Keep(in.Table, nil)} {
			w.Shadow(t)
		}
		var all []enginetest.Row
		for range 12 {
			before := len(all)
			for range w.Rand.IntN(3) {
				rows := randomRows(w)
				all = append(all, rows...)
				w.Must(p.Add(w.Ctx, w.Table(names, types, rows...)))
				w.Must(in.Add(w.Ctx, w.Table(names, types, rows...)))
			}
			w.Step(1)
			expect(w, blink, all[before:])
			expect(w, kept, all)
			expect(w, in.Table, all)
			expect(w, ring, all[max(0, len(all)-5):])
		}
	})
}

func TestFailureComesAfterQueuedRows(t *testing.T) {
	w := enginetest.NewWorld(t, 1)
	p, err := NewPublisher(w.Env.Graph, "test", names, types)
	w.Must(err)
	kept, cause, shutdowns := w.Apply(stream.ToAppendOnly{}, w.Keep(p.Table, nil)), errors.New("feed lost"), 0
	p.OnShutdown(func() { shutdowns++ })
	row := enginetest.Row{"a", int32(1)}
	w.Must(p.Add(w.Ctx, w.Table(names, types, row)))
	p.Fail(cause)
	w.Step(1)
	expect(w, kept, []enginetest.Row{row})
	w.Step(1)
	if err := kept.Node().Err(); !errors.Is(err, cause) || p.Alive() || shutdowns != 1 {
		t.Fatalf("error %v, alive %v, %d shutdowns", err, p.Alive(), shutdowns)
	}
}

func TestTimeTableStartsWithThePast(t *testing.T) {
	w := enginetest.NewWorld(t, 1)
	start := time.Now().Add(-150 * time.Minute).UnixNano()
	clock := w.Apply(Time{Period: time.Hour, Start: &start})
	want := []enginetest.Row{{start}, {start + int64(time.Hour)}, {start + int64(2*time.Hour)}}
	w.Equal("the rows", clock, w.Read(clock), enginetest.Frame{Names: []string{"Timestamp"}, Rows: want})
}
