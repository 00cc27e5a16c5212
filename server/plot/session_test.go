package plot

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/server/plot/reduce"
)

var (
	screen = viewport{View: reduce.View{Width: 64, Height: 64}}
	traces = []Trace{
		{Kind: Line, Columns: []string{"Time", "D"}},
		{Kind: Line, Columns: []string{"X", "Key"}, By: []string{"Sym"}},
		{Kind: Scatter, Columns: []string{"X", "F"}, By: []string{"Sym", "Flag"}},
		{Kind: Category, Columns: []string{"Text", "B"}},
		{Kind: Histogram, Columns: []string{"X"}, Bins: 7, By: []string{"Flag"}},
		{Kind: Histogram, Columns: []string{"Key"}},
		{Kind: OHLC, Columns: []string{"Id", "X", "X", "X", "X"}},
	}
)

// browser is what frames add up to.
type browser struct {
	categories, names []string
	series            [][][]float64
}

func (b *browser) apply(frame traceFrame) {
	old := b.series
	if b.names, b.series = nil, nil; frame.Categories != nil || frame.Rows == 0 {
		b.categories = frame.Categories
	}
	for s, series := range frame.Series {
		columns := make([][]float64, len(series.Columns))
		for c, bytes := range series.Columns {
			if series.Keep > 0 {
				columns[c] = old[s][c][:series.Keep]
			}
			for ; len(bytes) > 0; bytes = bytes[8:] {
				columns[c] = append(columns[c], math.Float64frombits(binary.LittleEndian.Uint64(bytes)))
			}
		}
		b.names, b.series = append(b.names, series.Name), append(b.series, columns)
	}
}

func TestATickingPlotEqualsANewOne(t *testing.T) {
	enginetest.Run(t, 12, func(w *enginetest.World) {
		source := w.Source(enginetest.Kind(w.Rand.IntN(int(enginetest.Blink) + 1)))
		for _, trace := range traces {
			ticking, got := newFollower(trace, source, func() {}), new(browser)
			defer ticking.close()
			ticking.look(screen)
			w.AfterEachStep(func() {
				if w.Rand.IntN(3) == 0 { // as a resting session skips cycles
					return
				}
				if ticking.due.Load() {
					got.apply(ticking.frame(0, ticking.catchUp(w.Ctx)))
				}
				fresh, want := newFollower(trace, source, func() {}), new(browser)
				defer fresh.close()
				fresh.look(screen)
				w.Must(fresh.catchUp(w.Ctx))
				if want.apply(fresh.frame(0, nil)); fmt.Sprint(got) != fmt.Sprint(want) {
					w.T.Fatalf("%+v:\n got %v\nwant %v", trace, got, want)
				}
			})
		}
		w.Step(15)
	})
}

// counted counts the values that are read of a column.
type counted struct {
	column.Column
	values *int
}

func (c counted) Read(s *vec.Scratch, keys rowset.Keys, when column.When) vec.Vector {
	*c.values += keys.Len()
	return c.Column.Read(s, keys, when)
}

func TestAnAppendReadsOnlyTheNewRows(t *testing.T) {
	enginetest.Run(t, 4, func(w *enginetest.World) {
		source, read := w.Source(enginetest.AppendOnly), 0
		shape := source.Share()
		shape.Columns[0] = counted{shape.Columns[0], &read}
		if w.Rand.IntN(2) == 0 {
			shape.Traits = table.Traits{} // it appends without having promised to
		}
		followed := w.Keep(table.Follow(shape, table.Describe("counted"), source, nil), nil)
		f := newFollower(Trace{Kind: Line, Columns: []string{"Id", "X"}}, followed, func() {})
		defer f.close()
		f.look(screen)
		w.AfterEachStep(func() { w.Must(f.catchUp(w.Ctx)) })
		if w.Step(10); read != source.Size() {
			w.T.Errorf("read %d values of %d rows", read, source.Size())
		}
	})
}

func TestASessionAnswersEachLookAndReportsLimits(t *testing.T) {
	enginetest.Run(t, 1, func(w *enginetest.World) {
		var rows []enginetest.Row
		for i := range MostSeries + 1 {
			rows = append(rows, enginetest.Row{int32(i)})
		}
		numbers := w.Table([]string{"X"}, []*dtype.Type{dtype.Int}, rows...)
		line := Trace{Kind: Line, Columns: []string{"X", "X"}}
		crowd := Trace{Kind: Line, Columns: line.Columns, By: []string{"X"}}
		messages := make(chan []byte, 8)
		s := Open(&Figure{Traces: []Trace{line, crowd}, Tables: []*table.Table{numbers, numbers}}, func(m []byte) error { messages <- m; return nil })
		defer s.Close()
		exchange := func(request string) (reply struct{ Traces []traceFrame }) {
			s.Receive([]byte(request))
			select {
			case message := <-messages:
				w.Must(json.Unmarshal(message, &reply))
			case <-time.After(time.Minute):
				w.T.Fatalf("no answer to %s", request)
			}
			return reply
		}
		s.Receive([]byte(`{"type": "look", "views": [{}]} and more`))
		exchange(`{"type": "open", "frames": 2}`)
		if first := exchange(`{"type": "look", "views": [{"width": -5}, {}]}`).Traces; !strings.Contains(first[1].Error, "at most 256 series") {
			w.T.Errorf("got %+v", first)
		}
		zoomed := new(browser)
		zoomed.apply(exchange(`{"type": "look", "views": [{"x": [10, 12]}, {}]}`).Traces[0])
		if got := fmt.Sprint(zoomed.series[0][0]); got != "[9 10 11 12 13]" {
			w.T.Errorf("zoomed in on %s", got)
		}
	})
}
