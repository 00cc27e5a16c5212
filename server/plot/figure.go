// Package plot keeps the plots of a browser up to date, over any transport. It reads tables between cycles, reduces them
// to what the pixels can show, and sends what changed. The script in Assets draws that with plotly.js.
package plot

import (
	"embed"
	"encoding/json"
	"io/fs"

	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/server/plot/reduce"
)

//go:embed assets
var embedded embed.FS

// Assets has plot.js, its modules and its styles.
var Assets, _ = fs.Sub(embedded, "assets")

// What one trace may hold.
const (
	MostSeries     = 256
	MostCategories = 5000
	MostBins       = 10_000
)

// Figure is the traces of some charts.
type Figure struct {
	// Layout says how to draw them. Only the browser reads it.
	Layout json.RawMessage `json:"layout"`
	Traces []Trace         `json:"traces"`
	// Tables has the table of each trace.
	Tables []*table.Table `json:"-"`
}

// Retain adds a reference to each table.
func (f *Figure) Retain() {
	for _, t := range f.Tables {
		t.Retain()
	}
}

// Release undoes Retain.
func (f *Figure) Release() {
	for _, t := range f.Tables {
		t.Release()
	}
}

// Check finds what would keep the figure from being drawn, without reading a row.
func (f *Figure) Check() error {
	if len(f.Traces) != len(f.Tables) {
		return fault.Input("a figure needs a table for each of its traces")
	}
	for i, trace := range f.Traces {
		if _, err := trace.Scales(f.Tables[i]); err != nil {
			return err
		}
	}
	return nil
}

// Kind is how a trace is reduced.
type Kind string

// The kinds, with the columns that they take.
const (
	Line      Kind = "line"      // x, y
	Scatter   Kind = "scatter"   // x, y
	Category  Kind = "category"  // the category, y
	Histogram Kind = "histogram" // x
	OHLC      Kind = "ohlc"      // x, open, high, low, close
)

var columnCounts = map[Kind]int{Line: 2, Scatter: 2, Category: 2, Histogram: 1, OHLC: 5}

// Trace is columns of a table, as one series or as one for each key of By.
type Trace struct {
	Kind    Kind     `json:"kind"`
	Columns []string `json:"columns"`
	By      []string `json:"by"`
	// Bins and Over are a histogram's. Without Bins they are round, and without Over they cover all values.
	Bins int           `json:"bins"`
	Over *reduce.Range `json:"over"`
}

// Scales checks the trace against its table, and returns the scale of each of its columns.
func (trace Trace) Scales(t *table.Table) ([]Scale, error) {
	switch {
	case columnCounts[trace.Kind] == 0 || columnCounts[trace.Kind] != len(trace.Columns):
		return nil, fault.Input("there is no %q plot of %d columns", trace.Kind, len(trace.Columns))
	case trace.Bins < 0 || trace.Bins > MostBins:
		return nil, fault.Input("a histogram has from 1 to %d bins, not %d", MostBins, trace.Bins)
	case trace.Over != nil && trace.Over.Lo >= trace.Over.Hi:
		return nil, fault.Input("a histogram's range must rise, and this one goes from %v to %v", trace.Over.Lo, trace.Over.Hi)
	}
	if _, err := t.Find(trace.By...); err != nil {
		return nil, err
	}
	positions, err := t.Find(trace.Columns...)
	if err != nil {
		return nil, err
	}
	scales := make([]Scale, len(positions))
	for i, c := range t.At(positions) {
		if scales[i] = ScaleOf(c.Type()); i == 0 && trace.Kind == Category {
			scales[i] = Categories
		} else if scales[i] == Categories {
			return nil, fault.Input("cannot plot %s here: it is a %s, not a number or a time", trace.Columns[i], c.Type())
		}
	}
	return scales, nil
}
