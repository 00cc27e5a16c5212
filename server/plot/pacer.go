package plot

import "time"

const (
	// A session rests restFactor times as long as it worked, which leaves the graph 98% of its time.
	restFactor = 50
	leastRest  = 25 * time.Millisecond
	// mostSaved is how much earlier rest counts, so that one slow frame does not freeze a plot that is cheap otherwise.
	mostSaved = 3 * time.Second
)

// pacer spaces a session's frames.
type pacer struct{ owedUntil time.Time }

func (p *pacer) restAfter(work time.Duration, now time.Time) time.Duration {
	owed := max(p.owedUntil.Sub(now), -mostSaved) + work*restFactor
	p.owedUntil = now.Add(owed)
	return max(owed, leastRest)
}
