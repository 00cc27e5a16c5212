package stream

import (
	"slices"
	"testing"
	"time"

	"deephavengo/engine/enginetest"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
)

type (
	frame = enginetest.Frame
	row   = enginetest.Row
)

// firstTime is that of the first row of a random source, whose times rise by a second every two rows.
const firstTime = int64(1_700_000_000e9)

func TestSnapshotsShowTheSourceAtTheLastTrigger(t *testing.T) {
	enginetest.Run(t, 40, func(w *enginetest.World) {
		source, trigger := w.AnySource(), w.Source(enginetest.AppendOnly)
		spec := SnapshotWhen{Stamps: []string{"Stamp = Id"}, Initial: w.Rand.IntN(2) == 0, Incremental: w.Rand.IntN(2) == 0}
		result := w.Apply(spec, source, trigger)
		w.Shadow(result)
		var want []row
		seen := trigger.Size()
		if spec.Initial {
			seen = -1
		}
		w.AfterEachStep(func() {
			if trigger.Size() != seen {
				want, seen = w.Read(source).Rows, trigger.Size()
			}
			got := w.Read(result)
			for i, r := range got.Rows {
				if stamp := r[len(r)-1]; !spec.Incremental && seen > 0 && stamp != int64(seen-1) {
					t.Fatalf("stamp %v after %d triggers", stamp, seen)
				}
				got.Rows[i] = r[:len(r)-1]
			}
			w.Equal("the snapshot", result, frame{Names: source.Names, Rows: got.Rows}, frame{Names: source.Names, Rows: want})
		})
		w.Step(12)
	})
}

func TestHistoryHasACopyPerTriggerRow(t *testing.T) {
	enginetest.Run(t, 4, func(w *enginetest.World) {
		source, trigger := w.AnySource(), w.Source(enginetest.AppendOnly)
		result := w.Apply(SnapshotWhen{Stamps: []string{"Stamp = Id"}, History: true}, source, trigger)
		want, seen := frame{Names: result.Names}, 0
		w.AfterEachStep(func() {
			for rows := w.Read(source).Rows; seen < trigger.Size(); seen++ {
				for _, r := range rows {
					want.Rows = append(want.Rows, slices.Concat(row{int64(seen)}, r))
				}
			}
			w.Equal("the history", result, w.Read(result), want)
		})
		w.Step(3)
	})
}

func TestRowsAge(t *testing.T) {
	defer func(real func() int64) { now = real }(now)
	enginetest.Run(t, 40, func(w *enginetest.World) {
		clock, age := firstTime, time.Duration(1+w.Rand.IntN(20))*time.Second
		now = func() int64 { return clock }
		source, blink := w.AnySource(), w.Source(enginetest.Blink)
		name := enginetest.Pick(w, "Time", "L")
		if name == "L" {
			clock = -1e11
		}
		results := []*table.Table{w.Apply(TimeWindow{name, age, "In"}, source), w.Apply(Retain{name, age}, source), w.Apply(Retain{name, age}, blink)}
		passed := w.Apply(ToAppendOnly{}, blink)
		young := func(f frame, r row) any {
			if nanos, ok := r[f.Index(name)].(int64); !ok {
				return nil
			} else if clock-nanos < int64(age) {
				return int8(1)
			}
			return int8(0)
		}
		retained := func(f frame) frame {
			return frame{Names: f.Names, Rows: slices.DeleteFunc(f.Rows, func(r row) bool { return young(f, r) == int8(0) })}
		}
		w.AfterEachStep(func() {
			flagged := w.Read(source)
			for i, r := range flagged.Rows {
				flagged.Rows[i] = append(r, young(flagged, r))
			}
			flagged.Names = append(flagged.Names, "In")
			for i, want := range []frame{flagged, retained(w.Read(source)), retained(w.Read(passed))} {
				w.Equal("the rows", results[i], w.Read(results[i]), want)
				results[i].Node().Wake()
			}
			clock += w.Rand.Int64N(20) * 1e9
		})
		for _, result := range results {
			w.Shadow(result)
		}
		w.Step(10)
	})
}

func TestGeneratedTableFollowsItsSource(t *testing.T) {
	enginetest.Run(t, 10, func(w *enginetest.World) {
		source := w.AnySource()
		generate := func(*exec.Context) (*table.Table, error) { return mem.Retained(source), nil }
		result := w.Keep(Generator{Generate: generate, Sources: []*table.Table{source}}.Table(w.Ctx, w.Env.Graph))
		w.Shadow(result)
		w.AfterEachStep(func() { w.Equal("the copy", result, w.Read(result), w.Read(source)) })
		w.Step(8)
	})
}

func TestReplayRunsFromStartToEnd(t *testing.T) {
	enginetest.Run(t, 6, func(w *enginetest.World) {
		history := w.Source(enginetest.Static)
		r, err := NewReplayer(w.Env.Graph, firstTime, firstTime+10e9, 1e12)
		w.Must(err)
		defer r.Release()
		result, all := w.Keep(r.Add(w.Ctx, history, "Time")), w.Read(history)
		w.Shadow(result)
		w.Step(1)
		w.Equal("before the start", result, w.Read(result), frame{Names: all.Names, Rows: all.Rows[:min(2, len(all.Rows))]})
		w.Must(r.Start())
		w.Step(1)
		w.Equal("at the end", result, w.Read(result), frame{Names: all.Names, Rows: all.Rows[:min(22, len(all.Rows))]})
	})
}
