package plot

import (
	"testing"
	"time"
)

func TestOneSlowFrameIsForgivenAndManyAreNot(t *testing.T) {
	const work = 40 * time.Millisecond
	now := time.Now()
	p := pacer{owedUntil: now.Add(-time.Hour)}
	for i, want := range []time.Duration{leastRest, time.Second - leastRest, work * restFactor, work * restFactor} {
		rest := p.restAfter(work, now)
		if rest != want {
			t.Fatalf("rest %d is %v, not %v", i, rest, want)
		}
		now = now.Add(rest)
	}
}
