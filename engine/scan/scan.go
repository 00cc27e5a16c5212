// Package scan walks a sequence of rows chunk by chunk. Each chunk gets a clean scratch, and the walk stops at the
// first failure or when the caller is interrupted.
package scan

import (
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

const (
	// fewestParallelChunks is the least work that repays waking another thread.
	fewestParallelChunks = 4
	// mostChunksPerTask keeps a worker on one stretch of memory for long enough to be prefetched.
	mostChunksPerTask = 32
	tasksPerWorker    = 8
)

// Chunk is a stretch of the sequence. Start is a multiple of the context's ChunkRows.
type Chunk struct {
	Keys  rowset.Keys
	Start int
	// Worker is below the context's Workers. No two chunks are visited at once with the same one.
	Worker int
}

// End is the position after the chunk's last.
func (c Chunk) End() int { return c.Start + c.Keys.Len() }

// Visitor handles one chunk. It may report failure by its result or through the scratch.
type Visitor func(s *vec.Scratch, c Chunk) error

// Walker is Serial or Parallel.
type Walker func(ctx *exec.Context, rows rowset.Sequence, visit Visitor) error

// Serial visits the chunks in order, on the calling goroutine.
func Serial(ctx *exec.Context, rows rowset.Sequence, visit Visitor) error {
	return Range(ctx, rows, 0, rows.Len(), 0, visit)
}

// Parallel visits the chunks on all workers. Each worker sees its chunks in order.
func Parallel(ctx *exec.Context, rows rowset.Sequence, visit Visitor) error {
	n := rows.Len()
	chunks := (n-1)/ctx.ChunkRows + 1
	if chunks < fewestParallelChunks {
		return Serial(ctx, rows, visit)
	}
	taskRows := ctx.ChunkRows * min(max(chunks/(ctx.Workers*tasksPerWorker), 1), mostChunksPerTask)
	return exec.For(ctx, (n-1)/taskRows+1, func(ctx *exec.Context, worker, task int) error {
		return Range(ctx, rows, task*taskRows, min(n, (task+1)*taskRows), worker, visit)
	})
}

// Widened returns a context with longer chunks if n rows still make enough of them. Work that runs at the speed of
// memory keeps little in the cache, and loses a third to the pauses between ordinary chunks.
func Widened(ctx *exec.Context, n int) *exec.Context {
	const fewestChunks = 16
	for _, factor := range []int{16, 4} {
		if n >= ctx.ChunkRows*factor*fewestChunks {
			return ctx.WithChunkRows(ctx.ChunkRows * factor)
		}
	}
	return ctx
}

// Widest returns a context with chunks as long as still keeps all workers busy, for work that has a high cost per chunk
// and looks after its own cache.
func Widest(ctx *exec.Context, n int) *exec.Context {
	const mostFactor = 32
	return ctx.WithChunkRows(ctx.ChunkRows * min(n/(ctx.ChunkRows*ctx.Workers*fewestParallelChunks)+1, mostFactor))
}

// Range visits the positions from lo up to hi in order, as the given worker.
func Range(ctx *exec.Context, rows rowset.Sequence, lo, hi, worker int, visit Visitor) error {
	if lo >= hi {
		return nil
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	for start := lo; start < hi; start += ctx.ChunkRows {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := visit(s, Chunk{rows.Chunk(s, start, min(start+ctx.ChunkRows, hi)), start, worker})
		if s.Err() != nil {
			return s.Err()
		}
		if err != nil {
			return err
		}
		s.Reset()
	}
	return nil
}

// Keys copies the keys at the positions from lo up to hi to Go's heap.
func Keys(ctx *exec.Context, rows rowset.Sequence, lo, hi int) ([]int64, error) {
	if err := mem.Check(hi-lo, 8); err != nil {
		return nil, err
	}
	keys := make([]int64, 0, hi-lo)
	err := Range(ctx, rows, lo, hi, 0, func(_ *vec.Scratch, c Chunk) error {
		keys = c.Keys.AppendTo(keys)
		return nil
	})
	return keys, err
}
