package sorting

import "deephavengo/engine/vec"

// ties is the runs of some words whose order is still open. Short runs are read together, so that their cache misses
// overlap.
type ties struct {
	*sorter
	words []uint64
	runs  []run
}

// run is two or more words, in ascending order of position, whose rows tie before the digit.
type run struct {
	start, end uint32
	digit
}

func (r run) len() int { return int(r.end - r.start) }

func (st *sorter) noTies(s *vec.Scratch, words []uint64) ties {
	return ties{st, words, vec.Take[run](s, len(words)/2)[:0]}
}

func (t *ties) push(start, end int, d digit) {
	if d.key < len(t.coders) {
		t.runs = append(t.runs, run{uint32(start), uint32(end), d})
	}
}

// find pushes the runs among sorted words that were made at a digit.
func (t *ties) find(lo, hi int, d digit, w window) {
	if w.shift == 0 && d.key == len(t.coders)-1 && !t.coders[d.key].text {
		return
	}
	words, mask := t.words[:hi], t.positionMask
	for end := lo + 1; end < len(words); end++ {
		if words[end]^words[end-1] > mask {
			continue
		}
		start := end - 1
		for end < len(words) && words[end]^words[start] <= mask {
			end++
		}
		t.push(start, end, t.tied(d, w, words[start]))
	}
}

func (t *ties) sort(s *vec.Scratch) {
	// The strings of this many rows are still in the L1 or L2 cache for their next digit.
	const batchRows = 512
	for mark := s.Mark(); len(t.runs) > 0 && s.Err() == nil; s.Rewind(mark) {
		first := len(t.runs) - 1
		d, rows := t.runs[first].digit, t.runs[first].len()
		for first > 0 && t.runs[first-1].digit == d && rows+t.runs[first-1].len() <= batchRows {
			first, rows = first-1, rows+t.runs[first-1].len()
		}
		batch := vec.Take[run](s, len(t.runs)-first)
		copy(batch, t.runs[first:])
		t.runs = t.runs[:first]
		for codes := t.read(s, batch, rows); len(batch) > 0 && s.Err() == nil; batch = batch[1:] {
			t.sortRun(s, batch[0], codes[:batch[0].len()])
			codes = codes[batch[0].len():]
		}
	}
}

// read returns the codes of runs that have one digit.
func (t *ties) read(s *vec.Scratch, runs []run, rows int) []uint64 {
	codes, d := vec.Take[uint64](s, rows)[:0], runs[0].digit
	for _, r := range runs {
		codes = append(codes, t.words[r.start:r.end]...)
	}
	for lo, mark := 0, s.Mark(); lo < rows && s.Err() == nil; lo += s.Ctx.ChunkRows {
		some := codes[lo:min(lo+s.Ctx.ChunkRows, rows)]
		t.coders[d.key].codes(s, some, t.keysOf(s, some), d.skip)
		s.Fail(s.Ctx.Err())
		s.Rewind(mark)
	}
	return codes
}

func (t *ties) sortRun(s *vec.Scratch, r run, codes []uint64) {
	found, words := noSpan, t.words[r.start:r.end]
	if found.add(codes); found.least == found.most {
		t.push(int(r.start), int(r.end), t.after(r.digit, found.least))
		return
	}
	w := found.window(64 - t.positionBits)
	for i, code := range codes {
		codes[i] = w.pack(code)<<(t.positionBits&63) | words[i]&t.positionMask
	}
	sortWords(s, words, codes)
	t.find(int(r.start), int(r.end), r.digit, w)
}
