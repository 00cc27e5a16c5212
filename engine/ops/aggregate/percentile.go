package aggregate

import (
	"math"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

func planPercentile(g *groups, a Aggregation, in input) (output, error) {
	t := in.Type()
	if !isOrdered(t) {
		return output{}, unsuitable(a, in)
	}
	if !(a.Percentile >= 0 && a.Percentile <= 1) {
		return output{}, fault.Input("a percentile is between 0 and 1, and %v is not", a.Percentile)
	}
	averages := a.Average && (t == dtype.Int || t == dtype.Long || t.IsFloating())
	if averages && !t.IsFloating() {
		t = dtype.Double
	}
	choose := func(count int) (lower, upper int) {
		rank := float64(count-1) * a.Percentile
		if !averages {
			return int(math.Round(rank)), int(math.Round(rank))
		}
		if lower = int(rank); 2*(lower+1) == count {
			return lower, lower + 1
		}
		return lower, lower
	}
	if g.parent.Live() {
		return g.rankedValues(in, t, choose), nil
	}
	if g.isOneGroup() && t.Kind.Fixed() {
		return output{typ: t, build: func(ctx *exec.Context) (column.Column, error) {
			return percentileOfAll(ctx, g.parent.Rows, in, t, choose)
		}}, nil
	}
	l, build := g.laidOut(), staticPercentile
	if !t.Kind.Fixed() {
		build = staticObjectPercentile
	}
	return output{typ: t, build: func(ctx *exec.Context) (column.Column, error) { return build(ctx, l, in, t, choose) }}, nil
}

// selector says which two of count values, in order, make a result. They are the same unless it is their mean.
type selector func(count int) (lower, upper int)

// rankedValues is an order statistic of the values that are not null. It is NaN for a group that has a NaN.
func (g *groups) rankedValues(in input, t *dtype.Type, choose selector) output {
	r, p := g.ranking(in, false)
	floating := in.Type().IsFloating()
	return output{typ: t, from: p, read: func(s *vec.Scratch, slots []int32) vec.Vector {
		lowers, uppers, objects := vec.Take[int64](s, len(slots)), vec.Take[int64](s, len(slots)), vec.Take[any](s, len(slots))
		for i, slot := range slots {
			tree := &r.trees.Values[slot]
			size, nulls := tree.Len(), tree.CountBelow(unsigned(nullCode+1))
			switch {
			case size == nulls:
				lowers[i], uppers[i], objects[i] = nullCode, nullCode, nil
			case floating && tree.Entry(size-1).Code == unsigned(nanCode):
				lowers[i], uppers[i] = nanCode, nanCode
			default:
				lower, upper := choose(size - nulls)
				low := tree.Entry(nulls + lower)
				lowers[i], uppers[i] = int64(low.Code^1<<63), int64(tree.Entry(nulls+upper).Code^1<<63)
				if r.objects != nil {
					objects[i] = r.objects.Get(low.Key)
				}
			}
		}
		if r.objects != nil {
			return unboxed(s, t, objects)
		}
		return between(s, in.Type(), t, lowers, uppers)
	}}
}

// between returns, as the type to, the mean of each two values of the type from, which are given by their codes.
func between(s *vec.Scratch, from, to *dtype.Type, lowers, uppers []int64) vec.Vector {
	if from == to && slices.Equal(lowers, uppers) {
		return decode(s, from, lowers, false)
	}
	means := widen[float64](s, decode(s, from, lowers, false))
	for i, upper := range widen[float64](s, decode(s, from, uppers, false)) {
		if mean := (means[i] + upper) / 2; math.IsInf(mean, 0) {
			means[i] = means[i]/2 + upper/2
		} else {
			means[i] = mean
		}
	}
	return narrow(s, to, means)
}

// collectGroups stores a value per group, computing on all workers. A task has about as many rows as a few chunks.
func collectGroups(ctx *exec.Context, l *layout, t *dtype.Type, compute func(*vec.Scratch, scan.Chunk) vec.Vector) (column.Column, error) {
	slots := len(l.starts.Values) - 1
	perChunk := min(max(slots*ctx.ChunkRows/max(l.rows.Len(), 1), 1), ctx.ChunkRows)
	packed, err := column.Collect(ctx.WithChunkRows(perChunk), t, rowset.Run(0, slots), scan.Parallel, func(s *vec.Scratch, c scan.Chunk) vec.Vector {
		if s.Ctx.ChunkRows != ctx.ChunkRows { // the loops inside a large group go by rows
			s.Ctx = s.Ctx.WithChunkRows(ctx.ChunkRows)
		}
		return compute(s, c)
	})
	if err != nil {
		return nil, err
	}
	return packed, nil
}

func (in input) codes(s *vec.Scratch, rows rowset.Keys) []int64 {
	if v := in.Read(s, rows, column.Current); s.Err() == nil {
		return encode(s, v, false)
	}
	return nil
}

func percentileOfAll(ctx *exec.Context, rows rowset.Set, in input, t *dtype.Type, choose selector) (column.Column, error) {
	lower, upper, err := selection{choose, in.Type().IsFloating()}.amongMany(ctx, rows, in.codes)
	if err != nil {
		return nil, err
	}
	return oneValue(ctx, t, func(s *vec.Scratch) vec.Vector { return between(s, in.Type(), t, []int64{lower}, []int64{upper}) })
}

func staticPercentile(ctx *exec.Context, l *layout, in input, t *dtype.Type, choose selector) (column.Column, error) {
	all, free, err := l.scatter(ctx, dtype.Long, func(s *vec.Scratch, c scan.Chunk) vec.Vector {
		return vec.Of(dtype.Long, in.codes(s, c.Keys))
	})
	if err != nil {
		return nil, err
	}
	defer free()
	sel, placed := selection{choose, in.Type().IsFloating()}, column.Wrap(all, nil)
	defer placed.Release()
	read := func(s *vec.Scratch, places rowset.Keys) []int64 {
		return vec.Values[int64](placed.Read(s, places, column.Current))
	}
	return collectGroups(ctx, l, t, func(s *vec.Scratch, c scan.Chunk) vec.Vector {
		lowers, uppers := vec.Take[int64](s, c.Keys.Len()), vec.Take[int64](s, c.Keys.Len())
		for i := 0; i < len(lowers) && s.Err() == nil; i++ {
			if lo, hi := l.bounds(c.Start + i); hi-lo <= ctx.ChunkRows {
				lowers[i], uppers[i] = sel.among(vec.Values[int64](all)[lo:hi])
			} else {
				var err error
				lowers[i], uppers[i], err = sel.amongMany(s.Ctx, rowset.Run(int64(lo), hi-lo), read)
				s.Fail(err)
			}
		}
		return between(s, in.Type(), t, lowers, uppers)
	})
}

func staticObjectPercentile(ctx *exec.Context, l *layout, in input, t *dtype.Type, choose selector) (column.Column, error) {
	all, err := l.arrange(ctx, in.Column)
	if err != nil {
		return nil, err
	}
	defer all.Release()
	return collectGroups(ctx, l, t, func(s *vec.Scratch, c scan.Chunk) vec.Vector {
		results := s.Nulls(t, c.Keys.Len())
		for i := range results.Len() {
			mark := s.Mark()
			values := sorted(s, all.Vector().Slice(l.bounds(c.Start+i)))
			if nulls, _ := slices.BinarySearch(encode(s, values, false), nullCode+1); nulls < values.Len() {
				rank, _ := choose(values.Len() - nulls)
				vec.Copy(results.Slice(i, i+1), values.Slice(nulls+rank, nulls+rank+1))
			}
			s.Rewind(mark)
		}
		return results
	})
}
