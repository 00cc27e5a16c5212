package rowset

import (
	"math/bits"
	"slices"
	"sort"
	"sync"
	"unsafe"

	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

const wordsPerCount = 8 // one cache line

// mask is a static set that is dense enough for one bit per key. Unlike a roaring bitmap it finds a rank in constant
// time, which reading a packed column and splitting a scan both need.
type mask struct {
	base   int64
	words  []uint64
	before []int // the keys before each group of words; the last entry is the total
}

// FromMask returns the static set that has base+i for each set bit i. It does not keep the words.
func FromMask(base int64, words []uint64) Set {
	if list, ok := sparseList(base, words); ok {
		return Sorted(list)
	}
	m := &mask{base: base, words: words, before: make([]int, 0, len(words)/wordsPerCount+2)}
	count := 0
	for group := range slices.Chunk(words, wordsPerCount) {
		m.before = append(m.before, count)
		for _, word := range group {
			count += bits.OnesCount64(word)
		}
	}
	m.before = append(m.before, count)
	if m.At(count-1)-m.At(0) == int64(count-1) {
		return Run(m.At(0), count)
	}
	m.words = slices.Clone(words)
	return m
}

// sparseList lists the keys if there are so few that walking the list beats skipping empty words.
func sparseList(base int64, words []uint64) (list []int64, ok bool) {
	const wordsPerKey = 4
	used := make([]uint64, kernel.Words(len(words)))
	kernel.Compare(kernel.Eq, used, unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(words))), len(words)), []int64{0})
	kernel.MaskNot(used, used, len(words))
	most, least := len(words)/wordsPerKey, kernel.Count(used)
	if least > most {
		return nil, false
	}
	list = make([]int64, 0, least+least/8)
	for group, rest := range used {
		for ; rest != 0 && len(list) <= most; rest &= rest - 1 {
			i := group*64 + bits.TrailingZeros64(rest)
			for word := words[i]; word != 0; word &= word - 1 {
				list = append(list, base+int64(i*64+bits.TrailingZeros64(word)))
			}
		}
	}
	return list, len(list) <= most
}

// Bits returns the words of a set that has a bit for each key from base on. They must not be written to.
func Bits(rows Sequence) (base int64, words []uint64, ok bool) {
	m, ok := rows.(*mask)
	if !ok {
		return 0, nil, false
	}
	return m.base, m.words, true
}

// Subset returns the static set of the keys of parent whose ranks are set in words. It does not keep the words.
func Subset(ctx *exec.Context, parent Set, words []uint64) (Set, error) {
	keys, isKeys := parent.(Keys)
	if first, isRun := keys.AsRun(); isKeys && isRun {
		return FromMask(first, words), nil
	}
	if m, isMask := parent.(*mask); isMask {
		return FromMask(m.base, m.deposit(words)), nil
	}
	ranks := FromMask(0, words)
	if err := mem.Check(ranks.Len(), 8); err != nil {
		return nil, err
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	kept := make([]int64, 0, ranks.Len())
	for lo := 0; lo < parent.Len(); lo += ctx.ChunkRows {
		hi := min(lo+ctx.ChunkRows, parent.Len())
		chunk := parent.Chunk(s, lo, hi)
		for _, rank := range ranks.Chunk(s, ranks.Rank(int64(lo)), ranks.Rank(int64(hi))).Values(s) {
			kept = append(kept, chunk.At(int(rank)-lo))
		}
		s.Reset()
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return Sorted(kept), nil
}

// deposit returns m's words with only the keys whose ranks are set in chosen.
func (m *mask) deposit(chosen []uint64) []uint64 {
	kept, rank, spread := make([]uint64, len(m.words)), uint(0), spreadBytes()
	for i, word := range m.words {
		if word == 0 {
			continue
		}
		picks := chosen[rank/64] >> (rank % 64)
		if next := int(rank/64) + 1; next < len(chosen) {
			picks |= chosen[next] << (64 - rank%64)
		}
		rank += uint(bits.OnesCount64(word))
		var result uint64
		for shift := 0; shift < 64; shift += 8 {
			places := uint8(word >> shift)
			result |= uint64(spread[places][uint8(picks)]) << shift
			picks >>= bits.OnesCount8(places) & 15
		}
		kept[i] = result
	}
	return kept
}

// spreadBytes has, for a byte of places and a byte of picks, the places whose ranks are picked.
var spreadBytes = sync.OnceValue(func() *[256][256]uint8 {
	spread := new([256][256]uint8)
	for places := 1; places < 256; places++ {
		for picks := range 256 {
			spread[places][picks] = uint8(places&-places&-(picks&1)) | spread[places&(places-1)][picks>>1]
		}
	}
	return spread
})

func (m *mask) Len() int { return m.before[len(m.before)-1] }

func (m *mask) Contains(key int64) bool {
	offset := uint64(key - m.base)
	return offset/64 < uint64(len(m.words)) && m.words[offset/64]>>(offset%64)&1 != 0
}

func (m *mask) Rank(key int64) int {
	offset := int(max(key-m.base, 0))
	last := offset / 64
	if last >= len(m.words) {
		return m.Len()
	}
	rank := m.before[last/wordsPerCount]
	for _, word := range m.words[last-last%wordsPerCount : last] {
		rank += bits.OnesCount64(word)
	}
	return rank + bits.OnesCount64(m.words[last]&(1<<(offset%64)-1))
}

// ranks is Ranks for ascending keys, which it counts up to from the key before when that is near.
func (m *mask) ranks(ranks, keys []int64) []int64 {
	at, before := 0, 0
	for i, key := range keys {
		offset := uint64(key - m.base)
		if ranks[i] = NoKey; !m.Contains(key) {
			continue
		}
		word := int(offset / 64)
		if word-at > wordsPerCount {
			at, before = word-word%wordsPerCount, m.before[word/wordsPerCount]
		}
		for ; at < word; at++ {
			before += bits.OnesCount64(m.words[at])
		}
		ranks[i] = int64(before + bits.OnesCount64(m.words[word]&(1<<(offset%64)-1)))
	}
	return ranks
}

func (m *mask) At(rank int) int64 {
	var key [1]int64
	return m.read(key[:], rank)[0]
}

func (m *mask) Chunk(s *vec.Scratch, lo, hi int) Keys {
	if lo == hi {
		return Keys{}
	}
	return Sorted(m.read(vec.Take[int64](s, hi-lo), lo))
}

// read fills keys, which is not empty, from the given rank on.
func (m *mask) read(keys []int64, rank int) []int64 {
	group := sort.SearchInts(m.before, rank+1) - 1
	at, skip := group*wordsPerCount, rank-m.before[group]
	for ; skip >= bits.OnesCount64(m.words[at]); at++ {
		skip -= bits.OnesCount64(m.words[at])
	}
	word := m.words[at]
	for range skip {
		word &= word - 1
	}
	// The words that the keys hold in full go at once; the first and the last go key by key.
	n := 0
	for ; word != 0 && n < len(keys); n++ {
		keys[n], word = lowest(m.base+int64(at)*64, word)
	}
	if whole := sort.SearchInts(m.before, rank+len(keys)+1) - 1; whole > group {
		end := min(whole*wordsPerCount, len(m.words))
		n, at = n+kernel.Indices(keys[n:], m.words[at+1:end], m.base+int64(at+1)*64), end-1
	}
	for ; n < len(keys); n++ {
		for word == 0 {
			at++
			word = m.words[at]
		}
		keys[n], word = lowest(m.base+int64(at)*64, word)
	}
	return keys
}

func lowest(base int64, word uint64) (key int64, rest uint64) {
	return base + int64(bits.TrailingZeros64(word)), word & (word - 1)
}
