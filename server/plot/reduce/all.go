package reduce

// All keeps every row, for callers that bound their number.
type All struct {
	columns int
	series  [][][]float64
}

// NewAll returns a reducer of that many columns that has seen no rows.
func NewAll(columns int) *All { return &All{columns: columns} }

// Add implements Reducer.
func (r *All) Add(series []int32, columns [][]float64) {
	r.series = grown(r.series, series, func() [][]float64 { return make([][]float64, r.columns) })
	for c, values := range columns {
		for i, number := range series {
			r.series[number][c] = append(r.series[number][c], values[i])
		}
	}
}

// Series implements Reducer.
func (r *All) Series(number int) [][]float64 {
	if number >= len(r.series) {
		return make([][]float64, r.columns)
	}
	return append([][]float64(nil), r.series[number]...)
}
