package aggregate

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/formula/stats"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// selection finds the two codes that a selector chooses among those that are not null. Both are null if all codes are,
// and NaN if any is.
type selection struct {
	choose   selector
	floating bool
}

// among shuffles the codes.
func (sel selection) among(codes []int64) (lower, upper int64) {
	nulls, highest := 0, nullCode
	for _, code := range codes {
		if highest = max(highest, code); code == nullCode {
			nulls++
		}
	}
	if highest == nullCode || sel.floating && highest == nanCode {
		return highest, highest
	}
	low, high := sel.choose(len(codes) - nulls)
	stats.Select(codes, nulls+low)
	if low == high {
		return codes[nulls+low], codes[nulls+low]
	}
	return codes[nulls+low], slices.Min(codes[nulls+high:])
}

// codeReader returns the codes of some rows, which must not be written to.
type codeReader func(s *vec.Scratch, rows rowset.Keys) []int64

// amongMany reads the rows on all workers, and copies only the codes between two that a sample suggests.
func (sel selection) amongMany(ctx *exec.Context, rows rowset.Set, read codeReader) (lower, upper int64, err error) {
	// A margin of three standard deviations misses once in 400 times. A wide enough one takes in all codes.
	samples := min(math.Pow(float64(rows.Len()), 2.0/3), 1<<16)
	for margin, found := int(1.5*math.Sqrt(samples))+1, false; !found && err == nil; margin *= 2 {
		var b bracket
		if b, err = sel.sample(ctx, rows, read, int(samples), margin); err == nil {
			lower, upper, found, err = sel.within(ctx, rows, read, b)
		}
	}
	return lower, upper, err
}

// bracket is two codes, the lower first.
type bracket [2]int64

func (sel selection) sample(ctx *exec.Context, rows rowset.Set, read codeReader, n, margin int) (bracket, error) {
	s := vec.NewScratch(ctx)
	defer s.Close()
	codes, stride, random := vec.Take[int64](s, n)[:0], rows.Len()/n, rand.NewPCG(uint64(n), uint64(margin))
	err := scan.Serial(ctx, rowset.Run(0, n), func(s *vec.Scratch, c scan.Chunk) error {
		keys := vec.Take[int64](s, c.Keys.Len())
		for i := range keys {
			jitter, _ := bits.Mul64(random.Uint64(), uint64(stride))
			keys[i] = rows.At((c.Start+i)*stride + int(jitter))
		}
		codes = append(codes, read(s, rowset.Sorted(keys))...)
		return nil
	})
	codes = slices.DeleteFunc(codes, func(code int64) bool { return code == nullCode })
	b := bracket{nullCode, math.MaxInt64}
	rank, _ := sel.choose(max(len(codes), 1))
	if rank+margin < len(codes) {
		b[1], codes = stats.Select(codes, rank+margin), codes[:rank+margin]
	}
	if rank >= margin {
		b[0] = stats.Select(codes, rank-margin)
	}
	return b, err
}

// census is what a worker learns of the codes. Those that equal an end of the bracket are only counted, since they may
// be most.
type census struct {
	nulls, nans int
	// below is the number before the bracket, until the number up to its end, and lowest the number at its start.
	below, until, lowest int
	inside               mem.Array[int64]
}

func (c *census) take(s *vec.Scratch, codes []int64, b *bracket, floating bool) {
	mask, lower := vec.Take[uint64](s, kernel.Words(len(codes))), vec.Take[uint64](s, kernel.Words(len(codes)))
	count := func(into []uint64, test kernel.Cmp, code int64) int {
		kernel.Compare(test, into, codes, []int64{code})
		return kernel.Count(into[:kernel.Words(len(codes))])
	}
	if c.nulls += count(mask, kernel.Eq, nullCode); floating {
		c.nans += count(mask, kernel.Eq, nanCode)
	}
	below := count(lower, kernel.Lt, b[0])
	c.below, c.until = c.below+below, c.until+count(mask, kernel.Le, b[1])
	kernel.MaskAndNot(mask, mask, lower)
	within := vec.Take[int64](s, len(codes))
	codes = within[:kernel.Compress(within, mask, codes)]
	if s.Fail(c.inside.Reserve(len(within))); s.Err() != nil || len(codes) == 0 {
		return
	}
	c.lowest += count(lower, kernel.Eq, b[0])
	count(mask, kernel.Lt, b[1])
	kernel.MaskAndNot(mask, mask, lower)
	inside := c.inside.Values
	c.inside.Values = inside[:len(inside)+kernel.Compress(inside[len(inside):cap(inside)], mask, codes)]
}

func (c *census) absorb(other *census) error {
	c.nulls, c.nans = c.nulls+other.nulls, c.nans+other.nans
	c.below, c.until, c.lowest = c.below+other.below, c.until+other.until, c.lowest+other.lowest
	return c.inside.Append(other.inside.Values...)
}

// within reports whether the chosen codes lie in the bracket.
func (sel selection) within(ctx *exec.Context, rows rowset.Set, read codeReader, b bracket) (lower, upper int64, found bool, err error) {
	workers := make([]census, ctx.Workers)
	for i := range workers {
		defer workers[i].inside.Free()
	}
	err = scan.Parallel(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		if codes := read(s, c.Keys); s.Err() == nil {
			workers[c.Worker].take(s, codes, &b, sel.floating)
		}
		return nil
	})
	all := &workers[0]
	for i := 1; i < len(workers) && err == nil; i++ {
		err = all.absorb(&workers[i])
	}
	switch {
	case err != nil || all.nulls == rows.Len():
		return nullCode, nullCode, true, err
	case all.nans > 0:
		return nanCode, nanCode, true, nil
	}
	low, high := sel.choose(rows.Len() - all.nulls)
	if low, high = all.nulls+low, all.nulls+high; low < all.below || high >= all.until {
		return 0, 0, false, nil
	}
	inside, first := all.inside.Values, all.below+all.lowest
	switch lower = b[0]; {
	case low >= first+len(inside):
		lower = b[1]
	case low >= first:
		lower = stats.Select(inside, low-first)
	}
	switch upper = b[0]; {
	case high >= first+len(inside):
		upper = b[1]
	case high >= first:
		upper = slices.Min(inside[high-first:]) // none lower lies after the code just selected
	}
	return lower, upper, true, nil
}
