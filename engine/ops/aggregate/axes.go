package aggregate

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// axisFinder may read the whole column. It gives the size 0 if the column is no axis after all.
type axisFinder func(ctx *exec.Context) (axis, error)

// probe looks at a chunk of a key column, and returns nil unless the column could be an axis of up to that size.
func (l *loader) probe(ctx *exec.Context, c column.Column, room int) axisFinder {
	if packed, ok := c.(*column.Packed); ok && c.Type() == dtype.String {
		if all := packed.Vector(); all.Dict.Distinct() && all.Dict.Len() < room {
			return func(*exec.Context) (axis, error) { return offsetAxis(c, 0, all.Dict.Len(), !all.NoNulls), nil }
		}
	}
	if !c.Type().Kind.Fixed() || c.Type().IsFloating() {
		return nil
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	middle := l.rows.Len() / 2
	v := c.Read(s, l.rows.Chunk(s, middle, middle+ctx.ChunkRows), column.Current)
	if s.Err() != nil {
		return nil
	}
	if len(appendRuns(s, nil, widen[int64](s, v), 0))*shortestAxisRun <= max(v.Len(), 2*shortestAxisRun) {
		return func(ctx *exec.Context) (axis, error) { return l.runAxis(ctx, c) }
	}
	if seen := noValues.with(s, v); uint64(seen.most-seen.least) < uint64(room) {
		return func(ctx *exec.Context) (axis, error) { return l.rangeAxis(ctx, c, room) }
	}
	return nil
}

// offsetAxis numbers size consecutive integers or dictionary codes, and then null.
func offsetAxis(c column.Column, least int64, size int, nullable bool) axis {
	a := axis{size: size, read: func(s *vec.Scratch, chunk scan.Chunk) []int32 {
		v := c.Read(s, chunk.Keys, column.Current)
		if s.Err() != nil {
			return vec.Take[int32](s, chunk.Keys.Len())
		}
		if v = promoted(s, v); v.Kind() != dtype.Int32 {
			offsets := vec.Take[int64](s, v.Len())
			kernel.Arith(kernel.Sub, offsets, vec.Values[int64](v), []int64{least}, nullable)
			return nullsAs(s, vec.Values[int32](narrow(s, dtype.Int, offsets)), int32(size), nullable)
		}
		offsets := vec.Values[int32](v)
		if least != 0 {
			offsets = vec.Take[int32](s, v.Len())
			kernel.Arith(kernel.Sub, offsets, vec.Values[int32](v), []int32{int32(least)}, nullable)
		}
		return nullsAs(s, offsets, int32(size), nullable)
	}}
	if nullable {
		a.size++
	}
	return a
}

func nullsAs[T int32 | int64](s *vec.Scratch, values []T, replacement T, nullable bool) []T {
	if !nullable {
		return values
	}
	mask, replaced := vec.Take[uint64](s, kernel.Words(len(values))), vec.Take[T](s, len(values))
	kernel.IsNull(mask, values)
	kernel.Blend(replaced, mask, []T{replacement}, values)
	return replaced
}

// valueRange bounds some integers.
type valueRange struct {
	least, most int64
	nullable    bool
}

var noValues = valueRange{least: math.MaxInt64, most: dtype.NullLong}

func (r valueRange) with(s *vec.Scratch, v vec.Vector) valueRange {
	nullable := column.HasNulls(v)
	if v = promoted(s, v); v.Kind() == dtype.Int32 {
		return widened(s, r, vec.Values[int32](v), math.MaxInt32, nullable)
	}
	return widened(s, r, vec.Values[int64](v), math.MaxInt64, nullable)
}

func widened[T int32 | int64](s *vec.Scratch, r valueRange, values []T, highest T, nullable bool) valueRange {
	r.nullable = r.nullable || nullable
	if most := reduced(s, kernel.Max, values); most != dtype.Null[T]() {
		r.least, r.most = min(r.least, int64(reduced(s, kernel.Min, nullsAs(s, values, highest, nullable)))), max(r.most, int64(most))
	}
	return r
}

// reduced takes the minimum or maximum by halving, so that the work is done on whole vectors.
func reduced[T int32 | int64](s *vec.Scratch, op kernel.Op, values []T) T {
	for len(values) > 1 {
		half := vec.Take[T](s, (len(values)+1)/2)
		kernel.Arith(op, half, values[:len(half)], values[len(values)-len(half):], false)
		values = half
	}
	return values[0]
}

func (l *loader) rangeAxis(ctx *exec.Context, c column.Column, room int) (axis, error) {
	ranges := slices.Repeat([]valueRange{noValues}, ctx.Workers)
	err := scan.Parallel(ctx, l.rows, func(s *vec.Scratch, chunk scan.Chunk) error {
		if v := c.Read(s, chunk.Keys, column.Current); s.Err() == nil {
			ranges[chunk.Worker] = ranges[chunk.Worker].with(s, v)
		}
		return nil
	})
	all := noValues
	for _, r := range ranges {
		all = valueRange{min(all.least, r.least), max(all.most, r.most), all.nullable || r.nullable}
	}
	if err != nil || all.least > all.most || uint64(all.most-all.least) >= uint64(room) {
		return axis{}, err
	}
	return offsetAxis(c, all.least, int(all.most-all.least)+1, all.nullable), nil
}

// shortestAxisRun is the mean length from which a column is remembered as its runs, as the bins of time are.
const shortestAxisRun = 64

type run struct {
	end   int
	value int64
}

// appendRuns appends the runs of values whose first has the given position.
func appendRuns(s *vec.Scratch, runs []run, values []int64, start int) []run {
	last := len(values) - 1
	mask := vec.Take[uint64](s, kernel.Words(last))
	if last > 1 {
		kernel.Compare(kernel.Ne, mask, values[:last], values[1:])
	} else if last == 1 {
		mask[0] = 1
	}
	ends := vec.Take[int32](s, len(values))
	for _, end := range ends[:kernel.Indices(ends, mask, 0)] {
		runs = append(runs, run{start + int(end) + 1, values[end]})
	}
	return append(runs, run{start + len(values), values[last]})
}

func (l *loader) runAxis(ctx *exec.Context, c column.Column) (axis, error) {
	found, budget := make([][]run, ctx.Workers), new(atomic.Int64)
	budget.Store(int64(l.rows.Len()/shortestAxisRun + 2*l.rows.Len()/ctx.ChunkRows))
	err := scan.Parallel(ctx, l.rows, func(s *vec.Scratch, chunk scan.Chunk) error {
		if budget.Load() < 0 {
			return nil
		}
		if v, runs := c.Read(s, chunk.Keys, column.Current), found[chunk.Worker]; s.Err() == nil {
			found[chunk.Worker] = appendRuns(s, runs, widen[int64](s, v), chunk.Start)
			budget.Add(int64(len(runs) - len(found[chunk.Worker])))
		}
		return nil
	})
	if err != nil || budget.Load() < 0 {
		return axis{}, err
	}
	runs := slices.Concat(found...)
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.end, b.end) })
	size, err := numberRuns(ctx, runs)
	return axis{size: size, runLength: l.rows.Len() / len(runs), read: func(s *vec.Scratch, chunk scan.Chunk) []int32 {
		numbers := vec.Take[int32](s, chunk.Keys.Len())
		i, _ := slices.BinarySearchFunc(runs, chunk.Start+1, func(r run, end int) int { return cmp.Compare(r.end, end) })
		for at := 0; at < len(numbers); i++ {
			end := min(runs[i].end-chunk.Start, len(numbers))
			mem.Fill(numbers[at:end], int32(runs[i].value))
			at = end
		}
		return numbers
	}}, err
}

// numberRuns replaces each value by a number, and returns how many there are.
func numberRuns(ctx *exec.Context, runs []run) (int, error) {
	numbers, err := keys.New([]*dtype.Type{dtype.Long})
	if err != nil {
		return 0, err
	}
	defer numbers.Free()
	err = eachChunk(ctx, len(runs), func(s *vec.Scratch, at []int32) {
		values := vec.Take[int64](s, len(at))
		for i, r := range at {
			values[i] = runs[r].value
		}
		for i, number := range numbers.Insert(s, []vec.Vector{vec.Of(dtype.Long, values)}, len(at)) {
			runs[at[i]].value = int64(number)
		}
	})
	return numbers.Len(), err
}
