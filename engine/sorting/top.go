package sorting

import (
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// Edge returns rows, in their given order, among which are the n that a sort by first puts first, or last, and all that
// tie with those. They lie beyond a value that a sample suggests. It returns nil if that saves little or leaves too few.
func Edge(ctx *exec.Context, first Key, rows rowset.Keys, n int, last bool) ([]int64, error) {
	const worthwhile, margin = 8, 8
	size, samples := rows.Len(), 2*ctx.ChunkRows
	if size < largeRows(ctx) || n > size/worthwhile {
		return nil, nil
	}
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
	return candidates, nil
}

// Arrange is Sort in place.
func Arrange(ctx *exec.Context, by []Key, keys []int64) error {
	sorted, err := Sort(ctx, by, rowset.List(keys))
	copy(keys, sorted.Values)
	sorted.Free()
	return err
}
