package filter

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

const (
	// samples is how many stretches of rows are timed. The fastest counts, since the first fills the memos.
	samples = 4
	// rowsPerSampled keeps measuring at a few percent of the work.
	rowsPerSampled = 32
	// fewestSampled is a chunk's share, as one in so many, that is the least worth timing.
	fewestSampled = 16
	// longestBetween is the most chunks after which a live filter measures again, as its data may drift.
	longestBetween = 1024
)

type measurement struct {
	bind.Test
	nanosPerRow, passing float64
}

// costPerRejection orders independent tests at their best.
func (m measurement) costPerRejection() float64 { return m.nanosPerRow / (1.001 - m.passing) }

// measureIfDue orders the leading tests that are free to move. What follows a test with side effects stays behind
// it, and is not sampled, so the measuring is never seen.
func (v *sieve) measureIfDue(ctx *exec.Context, rows rowset.Sequence) {
	tests := v.condition.Tests
	movable := slices.IndexFunc(tests, func(test bind.Test) bool { return !test.Movable })
	if movable < 0 {
		movable = len(tests)
	}
	if slices.ContainsFunc(v.condition.Tests, func(test bind.Test) bool { return test.Exclude != nil }) {
		return // a sample would load parts of files that the filter skips
	}
	v.rowsSeen += rows.Len()
	size := min(ctx.ChunkRows, rows.Len()/samples, v.rowsSeen/samples/rowsPerSampled)
	if movable < 2 || v.rowsSeen < v.measureAt || size <= ctx.ChunkRows/fewestSampled || v.guarded.Load() {
		return
	}
	v.measureAt = v.rowsSeen + min(v.rowsSeen, longestBetween*ctx.ChunkRows)
	v.measured = v.measured[:0]
	for _, test := range tests[:movable] {
		v.measured = append(v.measured, measure(ctx, test, rows, size))
	}
	slices.SortStableFunc(v.measured, func(a, b measurement) int { return cmp.Compare(a.costPerRejection(), b.costPerRejection()) })
	v.fastest = make([]bind.Test, movable)
	for i, m := range v.measured {
		v.fastest[i] = m.Test
	}
}

// measure gives a test that fails on the sample an infinite cost, which leaves it behind its guards.
func measure(ctx *exec.Context, test bind.Test, rows rowset.Sequence, size int) measurement {
	s := vec.NewScratch(ctx)
	defer s.Close()
	m := measurement{Test: test, nanosPerRow: math.Inf(1)}
	for i := range samples {
		lo := (rows.Len() - size) / (samples - 1) * i
		keys, mask := rows.Chunk(s, lo, lo+size), vec.Take[uint64](s, kernel.Words(size))
		kernel.MaskAll(mask, size)
		start := time.Now()
		test.Narrow(s, keys, column.Current, mask)
		if s.Err() != nil {
			return measurement{Test: test, nanosPerRow: math.Inf(1)}
		}
		m.nanosPerRow = min(m.nanosPerRow, float64(time.Since(start))/float64(size))
		m.passing += float64(kernel.Count(mask)) / float64(size*samples)
		s.Reset()
	}
	return m
}

// explain lists the tests in the order in which they run.
func (v *sieve) explain() (lines []string) {
	measured, tests := v.measured, v.condition.Tests
	if v.guarded.Load() {
		measured = nil
	}
	for i := 0; i < len(tests) && len(tests) > 1; i++ {
		text := tests[i].Text
		if i < len(measured) {
			if text = measured[i].Text; !math.IsInf(measured[i].nanosPerRow, 1) {
				text += fmt.Sprintf(" (%.2g ns per row, %.3g%% pass)", measured[i].nanosPerRow, 100*measured[i].passing)
			}
		}
		lines = append(lines, fmt.Sprintf("filter %d: %s", i+1, text))
	}
	return lines
}
