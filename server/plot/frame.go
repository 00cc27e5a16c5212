package plot

import (
	"encoding/binary"
	"math"
	"slices"
)

// traceFrame is what changed in one trace.
type traceFrame struct {
	Index int    `json:"index"`
	Rows  int    `json:"rows"`
	Error string `json:"error,omitempty"`
	// Categories, unless absent, replaces the labels for which the first column has numbers.
	Categories []string      `json:"categories,omitempty"`
	Series     []seriesFrame `json:"series"`
}

// seriesFrame keeps the first points that were last sent at its place in the list, and goes on with little-endian doubles.
type seriesFrame struct {
	Name    string   `json:"name"`
	Keep    int      `json:"keep"`
	Columns [][]byte `json:"columns"`
}

// sentTrace is what the browser has.
type sentTrace struct {
	categories []string
	series     [][][]float64
}

func (f *follower) frame(index int, failure error) traceFrame {
	frame, before := traceFrame{Index: index, Series: []seriesFrame{}}, f.sent
	if f.sent = (sentTrace{}); failure != nil {
		frame.Error = failure.Error()
		return frame
	}
	m := f.summary
	if frame.Rows, f.sent.categories = m.rows, m.categories.texts; !slices.Equal(before.categories, m.categories.texts) {
		frame.Categories = m.categories.texts
	}
	for number, name := range m.series.texts {
		columns, series := m.reducer.Series(number), seriesFrame{Name: name}
		for c, values := range columns {
			if c < len(m.logarithmic) && m.logarithmic[c] {
				for i := range values {
					values[i] = math.Pow(10, values[i])
				}
			}
		}
		if number < len(before.series) {
			series.Keep = commonPoints(before.series[number], columns)
		}
		for _, values := range columns {
			bytes, _ := binary.Append([]byte{}, binary.LittleEndian, values[series.Keep:]) // fails only for other types
			series.Columns = append(series.Columns, bytes)
		}
		frame.Series, f.sent.series = append(frame.Series, series), append(f.sent.series, columns)
	}
	return frame
}

func commonPoints(a, b [][]float64) int {
	common := min(len(a[0]), len(b[0]))
	for c := range a {
		for i := range common {
			if math.Float64bits(a[c][i]) != math.Float64bits(b[c][i]) {
				common = i
				break
			}
		}
	}
	return common
}
