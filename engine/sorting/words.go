package sorting

import (
	"math/bits"

	"deephavengo/engine/vec"
)

const (
	insertionWords = 24
	// More words than fit the L2 cache with their counts are first cut into pieces that fit the L1 cache.
	cachedBits, pieceBits = 14, 10
)

// sortWords sorts words into dst, and spoils src. It spreads them over more buckets than there are
// words, which leaves little for an insertion sort to do.
func sortWords(s *vec.Scratch, dst, src []uint64) {
	if len(src) <= insertionWords {
		copy(dst, src)
		insertionSort(dst)
		return
	}
	low, high, descents := src[0], src[0], uint64(0)
	for _, word := range src {
		_, below := bits.Sub64(word, high, 0)
		low, high, descents = min(low, word), max(high, word), descents|below
	}
	if descents == 0 {
		copy(dst, src)
		return
	}
	mark := s.Mark()
	radixBits := bits.Len(uint(len(src)))
	if radixBits > cachedBits {
		radixBits -= pieceBits
	}
	shift := max(0, bits.Len64(high-low)-radixBits-1) & 63
	ends := vec.Take[uint32](s, int((high-low)>>shift)+1)
	if largest := spread(dst, src, ends, low, shift); largest > insertionWords {
		start := uint32(0)
		for _, end := range ends {
			if end-start > insertionWords {
				copy(src[start:end], dst[start:end])
				sortWords(s, dst[start:end], src[start:end])
			}
			start = end
		}
	}
	s.Rewind(mark)
	bubble(dst)
	insertionSort(dst)
}

// spread is a counting sort by (word-low)>>shift. It leaves the end of each bucket, and returns the size of the largest.
func spread(dst, src []uint64, ends []uint32, low uint64, shift int) (largest uint32) {
	clear(ends)
	for _, word := range src {
		ends[(word-low)>>(shift&63)]++
	}
	start := uint32(0)
	for i, count := range ends {
		ends[i], start, largest = start, start+count, max(largest, count)
	}
	for _, word := range src {
		at := &ends[(word-low)>>(shift&63)]
		dst[*at] = word
		*at++
	}
	return largest
}

// bubble settles the buckets of two without a branch, each of which the insertion sort would mispredict.
func bubble(words []uint64) {
	carried := words[0]
	for i, word := range words[1:] {
		words[i], carried = min(carried, word), max(carried, word)
	}
	words[len(words)-1] = carried
}

func insertionSort(words []uint64) {
	for i := 1; i < len(words); i++ {
		word := words[i]
		if word >= words[i-1] {
			continue
		}
		j := i
		for ; j > 0 && word < words[j-1]; j-- {
			words[j] = words[j-1]
		}
		words[j] = word
	}
}
