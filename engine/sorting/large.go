package sorting

import (
	"math/bits"

	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

const (
	// binBits is enough to split the commonest exponent of normally distributed doubles 16 ways.
	binBits = 16
	// mostBuckets bounds the places that a worker writes to at once, which must stay in its cache.
	mostBuckets = 1024
)

// largeRows is the size from which rows are first split into buckets that fit the cache.
func largeRows(ctx *exec.Context) int { return 16 * ctx.ChunkRows }

// bucket is the words from start up to end. If it has one bin that holds one code, all its rows tie.
type bucket struct{ start, end, bins int }

// sortLarge orders, on all workers, the words of rows that tie before the digit, and finishes them.
// When fresh, the words stand for all rows and are not set.
func (st *sorter) sortLarge(ctx *exec.Context, words, spare []uint64, d digit, fresh bool) error {
	for d.key < len(st.coders) {
		found, err := st.readCodes(ctx, words, spare, d, fresh)
		if err != nil {
			return err
		}
		if found.least != found.most {
			return st.split(ctx, words, spare, d, fresh, found.window(64-st.positionBits))
		}
		d = st.after(d, found.least)
	}
	return scan.Parallel(ctx, rowset.Run(0, len(words)), func(_ *vec.Scratch, c scan.Chunk) error {
		for i := c.Start; fresh && i < c.End(); i++ {
			words[i] = uint64(i)
		}
		st.finish(words[c.Start:c.End()])
		return nil
	})
}

func (st *sorter) readCodes(ctx *exec.Context, words, codes []uint64, d digit, fresh bool) (span, error) {
	spans := make([]span, ctx.Workers)
	for i := range spans {
		spans[i] = noSpan
	}
	err := scan.Parallel(ctx, rowset.Run(0, len(words)), func(s *vec.Scratch, c scan.Chunk) error {
		var keys rowset.Keys
		if fresh {
			keys = st.rows.Slice(c.Start, c.End())
		} else {
			keys = st.keysOf(s, words[c.Start:c.End()])
		}
		st.coders[d.key].codes(s, codes[c.Start:c.End()], keys, d.skip)
		spans[c.Worker].add(codes[c.Start:c.End()])
		return nil
	})
	for _, other := range spans[1:] {
		spans[0].merge(other)
	}
	return spans[0], err
}

// inParts cuts n positions into one stretch per worker, and visits each in chunks.
func inParts(ctx *exec.Context, n int, visit func(part, lo, hi int)) error {
	parts := ctx.Workers
	return exec.For(ctx, parts, func(ctx *exec.Context, _, part int) error {
		return scan.Range(ctx, rowset.Run(0, n), n*part/parts, n*(part+1)/parts, 0, func(_ *vec.Scratch, c scan.Chunk) error {
			visit(part, c.Start, c.End())
			return nil
		})
	})
}

// split makes words of the codes in spare, deals them into buckets of about equal size, and sorts each.
func (st *sorter) split(ctx *exec.Context, words, spare []uint64, d digit, fresh bool, w window) error {
	n, top := len(words), w.pack(w.high)
	binShift := max(0, bits.Len64(top)-binBits)
	bins, shift := int(top>>binShift)+1, (binShift+st.positionBits)&63
	counts := make([]uint32, bins*ctx.Workers)
	err := inParts(ctx, n, func(part, lo, hi int) {
		st.pack(words[lo:hi], spare[lo:hi], w, lo, fresh)
		count(counts[part*bins:][:bins], words[lo:hi], shift)
	})
	if err != nil {
		return err
	}
	buckets, bucketOf, next := plan(counts, bins, max(n/mostBuckets, ctx.ChunkRows))
	err = inParts(ctx, n, func(part, lo, hi int) { deal(spare, words[lo:hi], bucketOf, next[part], shift) })
	if err != nil {
		return err
	}
	large := min(max(largeRows(ctx), n/(2*ctx.Workers)), 16*largeRows(ctx))
	err = exec.For(ctx, len(buckets), func(ctx *exec.Context, _, i int) error {
		b := buckets[i]
		dst, src := words[b.start:b.end], spare[b.start:b.end]
		if len(src) >= large {
			return scan.Serial(ctx, rowset.Run(0, len(src)), func(_ *vec.Scratch, c scan.Chunk) error {
				copy(dst[c.Start:], src[c.Start:c.End()])
				return nil
			})
		}
		s := vec.NewScratch(ctx)
		defer s.Close()
		sortWords(s, dst, src)
		t := st.noTies(s, dst)
		t.find(0, len(dst), d, w)
		t.sort(s)
		st.finish(dst)
		return s.Err()
	})
	for _, b := range buckets {
		if err == nil && b.end-b.start >= large {
			rest := d
			if b.bins == 1 && binShift == 0 {
				rest = st.tied(d, w, words[b.start])
			}
			err = st.sortLarge(ctx, words[b.start:b.end], spare[b.start:b.end], rest, false)
		}
	}
	return err
}

func (st *sorter) pack(words, codes []uint64, w window, first int, fresh bool) {
	positionBits, mask := st.positionBits&63, st.positionMask
	codes = codes[:len(words)]
	if fresh {
		for i, code := range codes {
			words[i] = w.pack(code)<<positionBits | uint64(first+i)
		}
		return
	}
	for i, code := range codes {
		words[i] = w.pack(code)<<positionBits | words[i]&mask
	}
}

func count(counts []uint32, words []uint64, shift int) {
	for _, word := range words {
		counts[word>>(shift&63)]++
	}
}

func deal(dst, words []uint64, bucketOf []uint16, next []int, shift int) {
	for _, word := range words {
		at := &next[bucketOf[word>>(shift&63)]]
		dst[*at] = word
		*at++
	}
}

// plan joins neighbouring bins into buckets of at most size words; a larger bin is a bucket by itself. counts has the
// bins of each part in turn, and next is where each part starts to write in each bucket.
func plan(counts []uint32, bins, size int) (buckets []bucket, bucketOf []uint16, next [][]int) {
	bucketOf, next, buckets = make([]uint16, bins), make([][]int, len(counts)/bins), []bucket{{}}
	for bin := range bins {
		total := 0
		for part := range next {
			total += int(counts[part*bins+bin])
		}
		if total == 0 {
			continue
		}
		if last := buckets[len(buckets)-1]; last.bins > 0 && last.end-last.start+total > size {
			buckets = append(buckets, bucket{start: last.end, end: last.end})
		}
		last := &buckets[len(buckets)-1]
		last.end, last.bins, bucketOf[bin] = last.end+total, last.bins+1, uint16(len(buckets)-1)
	}
	at := make([]int, len(buckets))
	for i, b := range buckets {
		at[i] = b.start
	}
	for part := range next {
		next[part] = append([]int(nil), at...)
		for bin, count := range counts[part*bins:][:bins] {
			at[bucketOf[bin]] += int(count)
		}
	}
	return buckets, bucketOf, next
}
