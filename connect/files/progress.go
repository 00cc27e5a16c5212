package files

import (
	"os"
	"sync/atomic"
)

// Progress counts a job's work for another thread to watch. A nil one counts nothing.
type Progress struct{ done, total, jobs atomic.Int64 }

// Expect adds work that is still to do.
func (p *Progress) Expect(work int64) {
	if p != nil {
		p.total.Add(work)
	}
}

// Advance notes work that is done.
func (p *Progress) Advance(work int64) {
	if p != nil {
		p.done.Add(work)
	}
}

// Begin starts one of a series of jobs, and forgets those that have ended. Call the result when this one has.
func (p *Progress) Begin() (end func()) {
	if p.jobs.Add(1) == 1 {
		p.done.Store(0)
		p.total.Store(0)
	}
	return func() {
		if p.jobs.Add(-1) == 0 {
			p.done.Store(0)
		}
	}
}

// Reach sets the share outright, unless a job is running.
func (p *Progress) Reach(share float64) {
	const whole = 1 << 20
	if p.jobs.Load() == 0 {
		p.total.Store(whole)
		p.done.Store(int64(share * whole))
	}
}

// Share is the part of the expected work that is done, from 0 to 1.
func (p *Progress) Share() float64 {
	return min(1, float64(p.done.Load())/float64(max(1, p.total.Load())))
}

type countingReader struct {
	*os.File
	read     atomic.Int64
	progress *Progress
}

func (c *countingReader) count(n int, err error) (int, error) {
	c.read.Add(int64(n))
	c.progress.Advance(int64(n))
	return n, err
}

func (c *countingReader) Read(into []byte) (int, error) { return c.count(c.File.Read(into)) }

func (c *countingReader) ReadAt(into []byte, at int64) (int, error) {
	return c.count(c.File.ReadAt(into, at))
}
