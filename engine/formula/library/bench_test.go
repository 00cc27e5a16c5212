package library_test

import (
	"slices"
	"strings"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/eval"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

const chunkRows = 4096

// benchmarkTexts are tried in turn for a function that reads its string.
var benchmarkTexts = []string{
	"2024-03-01", "12", "2024-03-01T09:30 ET", "09:30", "PT1m", "P1D", "ET", "RED", "USNYSE_EXAMPLE", "MONDAY", "MARCH", "yyyy-MM-dd",
}

var usuallyConstant = []string{"ZoneId", "ChronoUnit", "BusinessCalendar", "DateTimeFormatter", "MathContext", "RoundingMode", "BinSearchAlgo"}

// workload returns a plan and a chunk, or nil if they fail. With choice 0 the rows alternate between the ordinary
// samples; with 1 the later arguments are above the first; with 2 they are of another kind.
func workload(b *testing.B, o library.Overload, text string, choice int) (*eval.Plan, rows) {
	chunk, constants := rows{n: chunkRows}, map[int]vec.Vector{}
	for i, param := range o.Params {
		values, column := valuesOf(b, param), vec.Make(param, chunkRows)
		constant := len(o.Params) > 1 && slices.Contains(usuallyConstant, library.TypeName(param))
		for row := range chunkRows {
			switch {
			case param == dtype.String:
				column.Set(row, text)
			case choice == 0:
				column.Set(row, values.Get(row%2))
			case constant:
				column.Set(row, values.Get(2*(choice-1)))
			default:
				column.Set(row, values.Get(min(i, 1)))
			}
		}
		if column.NoNulls = true; constant || param == dtype.String && i > 0 {
			constants[i] = column.Slice(0, 1)
		}
		chunk.columns = append(chunk.columns, column)
	}
	p, _, err := plan(o, constants)
	if err != nil {
		return nil, chunk
	}
	s := vec.NewScratch(nil)
	defer s.Close()
	if p.Eval(s, chunk, vec.Vector{}); s.Err() != nil {
		return nil, chunk
	}
	return p, chunk
}

// BenchmarkSignatures times every overload on a chunk of ordinary values.
func BenchmarkSignatures(b *testing.B) {
	for _, o := range library.Overloads() {
		b.Run(strings.NewReplacer("/", "÷", " ", "").Replace(o.Text), func(b *testing.B) {
			var p *eval.Plan
			var chunk rows
			for attempt := 0; p == nil; attempt++ {
				if attempt == 3*len(benchmarkTexts) {
					b.Skip("no sample suits it")
				}
				p, chunk = workload(b, o, benchmarkTexts[attempt/3], attempt%3)
			}
			s := vec.NewScratch(nil)
			defer s.Close()
			for b.Loop() {
				p.Eval(s, chunk, vec.Vector{})
				s.Reset()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*chunkRows), "ns/row")
		})
	}
}

func BenchmarkTable(b *testing.B) {
	for b.Loop() {
		library.BuildTable()
	}
}
