package reduce

import (
	"maps"
	"math"
	"slices"
)

// candlePixels is the least room of a candle, with the space beside it.
const candlePixels = 3

// Candles reduces the columns x, open, high, low and close. Where they would not fit, neighbours become one candle.
type Candles struct {
	shown  Range
	most   int
	series []candles
}

// NewCandles returns a reducer that has seen no rows.
func NewCandles(view View) *Candles {
	return &Candles{shown: view.X.orEverything(), most: max(view.Width/candlePixels, 16)}
}

type candle struct{ start, end, open, high, low, close float64 }

type candles struct {
	// at has the candles by x while width is 0, and then by the middle of their cells.
	at    map[float64]*candle
	width float64
	// The last candle that was written to spares most rows the map.
	latest      *candle
	latestPlace float64
}

// Add implements Reducer. A row with a missing value is left out.
func (r *Candles) Add(series []int32, columns [][]float64) {
	r.series = grown(r.series, series, func() candles { return candles{at: map[float64]*candle{}} })
	xs, opens, highs, lows, closes := columns[0], columns[1], columns[2], columns[3], columns[4]
	for i, number := range series {
		c := candle{xs[i], xs[i], opens[i], highs[i], lows[i], closes[i]}
		if !r.shown.has(c.start) || math.IsNaN(c.open) || math.IsNaN(c.high) || math.IsNaN(c.low) || math.IsNaN(c.close) {
			continue
		}
		s := &r.series[number]
		for s.add(&c); len(s.at) > r.most; {
			s.coarsen(r.most)
		}
	}
}

func (s *candles) add(c *candle) {
	place := c.start
	if s.width > 0 {
		place = (math.Floor(place/s.width) + 0.5) * s.width
	}
	if s.latest == nil || place != s.latestPlace {
		if s.latest, s.latestPlace = s.at[place], place; s.latest == nil {
			s.latest = new(*c)
			s.at[place] = s.latest
			return
		}
	}
	into := s.latest
	if c.high > into.high {
		into.high = c.high
	}
	if c.low < into.low {
		into.low = c.low
	}
	if c.start < into.start {
		into.start, into.open = c.start, c.open
	}
	if c.end >= into.end {
		into.end, into.close = c.end, c.close
	}
}

func (s *candles) coarsen(most int) {
	span, old := nothing, s.at
	for _, c := range old {
		span = span.with(c.start).with(c.end)
	}
	*s = candles{at: map[float64]*candle{}, width: max(2*s.width, span.cellWidth(most))}
	for _, c := range old {
		s.add(c)
	}
}

// Series implements Reducer.
func (r *Candles) Series(number int) [][]float64 {
	columns := make([][]float64, 5)
	if number >= len(r.series) {
		return columns
	}
	at := r.series[number].at
	for _, place := range slices.Sorted(maps.Keys(at)) {
		c := at[place]
		for i, value := range []float64{place, c.open, c.high, c.low, c.close} {
			columns[i] = append(columns[i], value)
		}
	}
	return columns
}
