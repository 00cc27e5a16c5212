package plot

import (
	"cmp"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/server/plot/reduce"
)

// viewport is what the browser shows of one trace. On a logarithmic axis the range is of the logarithms.
type viewport struct {
	reduce.View
	LogX bool `json:"log_x"`
	LogY bool `json:"log_y"`
}

// summary is a trace's reduction of the first rows of its table.
type summary struct {
	trace   Trace
	columns []column.Column
	// logarithmic says of each column whether the reducer has its logarithms.
	logarithmic        []bool
	reducer            reduce.Reducer
	series, categories *labels
	rows               int
}

// newSummary returns the summary of no rows. Even bins lie over the trace's range, or else over the one given.
func newSummary(trace Trace, t *table.Table, view viewport, over *reduce.Range) *summary {
	positions, _ := t.Find(trace.Columns...) // the figure has been checked
	by, _ := t.Find(trace.By...)
	m := &summary{trace: trace, columns: t.At(positions), logarithmic: make([]bool, len(positions))}
	m.series = &labels{columns: t.At(by), most: MostSeries, what: "series"}
	m.categories = &labels{columns: m.columns[:1], most: MostCategories, what: "categories"}
	switch trace.Kind {
	case Line:
		m.reducer, m.logarithmic[0] = reduce.NewLines(view.View), view.LogX
	case Scatter:
		m.reducer, m.logarithmic = reduce.NewScatter(view.View), []bool{view.LogX, view.LogY}
	case Category:
		m.reducer = reduce.NewAll(2)
	case OHLC:
		m.reducer = reduce.NewCandles(view.View)
	case Histogram:
		if t := m.columns[0].Type(); trace.Bins > 0 {
			m.reducer = reduce.NewEvenBins(trace.Bins, cmp.Or(trace.Over, over))
		} else {
			m.reducer = reduce.NewRoundBins(reduce.View{X: cmp.Or(trace.Over, view.X)}, t.IsIntegral() || t == dtype.Bool)
		}
	}
	return m
}

// add takes in the next rows.
func (m *summary) add(ctx *exec.Context, rows rowset.Sequence) error {
	return m.read(ctx, rows, func(_ int, series []int32, values [][]float64) { m.reducer.Add(series, values) })
}

// addLater copies the next rows, which takes a fraction of the time of add. finish then takes them in, while the table
// may change. It is nil after an error.
func (m *summary) addLater(ctx *exec.Context, rows rowset.Sequence) (finish func(), err error) {
	n := rows.Len()
	allSeries, err := mem.Make[int32](n)
	if err != nil {
		return nil, err
	}
	all, err := mem.Make[float64](n * len(m.columns))
	if err == nil {
		err = m.read(ctx, rows, func(start int, series []int32, values [][]float64) {
			copy(allSeries.Values[start:], series)
			for i, column := range values {
				copy(all.Values[i*n+start:], column)
			}
		})
	}
	free := func() { allSeries.Free(); all.Free() }
	if err != nil {
		free()
		return nil, err
	}
	return func() {
		defer free()
		values := make([][]float64, len(m.columns))
		for start := 0; start < n; start += ctx.ChunkRows {
			end := min(n, start+ctx.ChunkRows)
			for i := range values {
				values[i] = all.Values[i*n:][start:end]
			}
			m.reducer.Add(allSeries.Values[start:end], values)
		}
	}, nil
}

// read counts the next rows, and passes on each chunk's position among them, its series and its values by column.
func (m *summary) read(ctx *exec.Context, rows rowset.Sequence, take func(start int, series []int32, values [][]float64)) error {
	if m.rows += rows.Len(); m.trace.Kind == Category && m.rows > 4*MostCategories {
		return fault.Input("a plot by category takes at most %d rows; aggregate or filter the table", 4*MostCategories)
	}
	values := make([][]float64, len(m.columns))
	return scan.Serial(ctx, rows, func(s *vec.Scratch, chunk scan.Chunk) error {
		for i, c := range m.columns {
			if i > 0 || m.trace.Kind != Category {
				values[i] = numbersOf(s, c.Read(s, chunk.Keys, column.Current), m.logarithmic[i])
				continue
			}
			values[i] = vec.Take[float64](s, chunk.Keys.Len())
			for row, number := range m.categories.number(s, chunk.Keys) {
				values[i][row] = float64(number)
			}
		}
		if series := m.series.number(s, chunk.Keys); s.Err() == nil {
			take(chunk.Start, series, values)
		}
		return nil
	})
}

func (m *summary) free() {
	m.series.free()
	m.categories.free()
}

// labels numbers the distinct keys of some columns from 0, and spells them.
type labels struct {
	columns []column.Column
	most    int
	what    string
	slots   *keys.Table
	texts   []string
}

func (l *labels) number(s *vec.Scratch, rows rowset.Keys) []int32 {
	if len(l.columns) == 0 {
		numbers := vec.Take[int32](s, rows.Len())
		clear(numbers)
		l.texts = []string{""}
		return numbers
	}
	if l.slots == nil {
		var err error
		if l.slots, err = keys.For(l.columns); err != nil {
			s.Fail(err)
			return nil
		}
	}
	key := column.ReadAll(s, l.columns, rows, column.Current)
	numbers := l.slots.Insert(s, key, rows.Len())
	if s.Err() == nil && l.slots.Len() > l.most {
		s.Fail(fault.Input("a plot shows at most %d %s; aggregate or filter the table", l.most, l.what))
	}
	for s.Err() == nil && len(l.texts) < l.slots.Len() {
		l.texts = append(l.texts, labelOf(key, slices.Index(numbers, int32(len(l.texts)))))
	}
	return numbers
}

func (l *labels) free() {
	if l.slots != nil {
		l.slots.Free()
	}
}
