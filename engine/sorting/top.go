package sorting

import (
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// Edge returns the first n rows of Sort, or the last n. It sorts only the rows beyond a value that a sample suggests,
// and returns nil if that saves little or leaves too few.
func Edge(ctx *exec.Context, by []Key, rows rowset.Keys, n int, last bool) ([]int64, error) {
	const worthwhile, margin = 8, 8
	size, samples := rows.Len(), 2*ctx.ChunkRows
	if size < largeRows(ctx) || n > size/worthwhile {
		return nil, nil
	}
	first := by[0]
	first.Descending = first.Descending != last
	c, err := newCoder(ctx, first, rows)
	if err != nil {
		return nil, err
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	sample, codes := vec.Take[int64](s, samples), vec.Take[uint64](s, samples)
	for i := range sample {
		sample[i] = rows.At(i * (size / samples))
	}
	unsorted := vec.Take[uint64](s, samples)
	c.codes(s, unsorted, rowset.List(sample), 0)
	sortWords(s, codes, unsorted)
	limit := codes[min(2*n/(size/samples)+margin, samples-1)]
	if s.Err() != nil || limit == codes[samples/2] {
		return nil, s.Err()
	}
	found := make([][]int64, (size-1)/ctx.ChunkRows+1)
	err = scan.Parallel(ctx, rows, func(s *vec.Scratch, chunk scan.Chunk) error {
		codes, kept := vec.Take[uint64](s, chunk.Keys.Len()), &found[chunk.Start/ctx.ChunkRows]
		c.codes(s, codes, chunk.Keys, 0)
		for i, code := range codes {
			if code <= limit {
				*kept = append(*kept, chunk.Keys.At(i))
			}
		}
		return nil
	})
	candidates := slices.Concat(found...)
	if err != nil || len(candidates) < n {
		return nil, err
	}
	if err := Arrange(ctx, by, candidates); err != nil {
		return nil, err
	}
	if last {
		return candidates[len(candidates)-n:], nil
	}
	return candidates[:n], nil
}

// Arrange is Sort in place.
func Arrange(ctx *exec.Context, by []Key, keys []int64) error {
	sorted, err := Sort(ctx, by, rowset.List(keys))
	copy(keys, sorted.Values)
	sorted.Free()
	return err
}
