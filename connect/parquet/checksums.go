package parquet

import (
	"cmp"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"deephavengo/engine/fault"
)

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// Checksum is the CRC-32C of a column chunk, which is the bytes from Start up to End.
type Checksum struct {
	Start int64  `json:"start"`
	End   int64  `json:"end"`
	Sum   uint32 `json:"sum"`
}

// checksums reads all chunks, and returns them in the order of the file.
func (src *source) checksums(stopped func() error) (all []Checksum, err error) {
	for _, g := range src.reader.MetaData().RowGroups {
		for _, leaf := range g.Columns {
			c := Checksum{Start: cmp.Or(leaf.MetaData.GetDictionaryPageOffset(), leaf.MetaData.DataPageOffset)}
			c.End = c.Start + leaf.MetaData.TotalCompressedSize
			if c.Sum, err = sumOf(src.held, c.Start, c.End); cmp.Or(err, stopped()) != nil {
				return nil, cmp.Or(err, stopped())
			}
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b Checksum) int { return cmp.Compare(a.Start, b.Start) })
	return all, nil
}

func sumOf(file io.ReaderAt, from, to int64) (uint32, error) {
	sum := crc32.New(castagnoli())
	_, err := io.Copy(sum, io.NewSectionReader(file, from, to-from))
	return sum.Sum32(), err
}

// verify fails the read that ends a damaged chunk. A chunk is read from front to back, so each read continues the sum
// of the one before while its bytes are in the cache.
func (src *source) verify(file io.ReaderAt, data []byte, at int64) (err error) {
	chunks := src.indexed.Checksums
	i, _ := slices.BinarySearchFunc(chunks, at+1, func(c Checksum, end int64) int { return cmp.Compare(c.End, end) })
	if i == len(chunks) || at < chunks[i].Start {
		return nil
	}
	chunk, sum := chunks[i], uint32(0)
	if before, found := src.sums.LoadAndDelete(at); found {
		sum = before.(uint32)
	} else if at > chunk.Start { // another reader of the chunk took it
		if sum, err = sumOf(file, chunk.Start, at); err != nil {
			return err
		}
	}
	data = data[:min(int64(len(data)), chunk.End-at)]
	if sum, at = crc32.Update(sum, castagnoli(), data), at+int64(len(data)); at < chunk.End {
		src.sums.Store(at, sum)
	} else if sum != chunk.Sum {
		return fault.Input("the file is damaged: the bytes from %d to %d do not match their checksum", chunk.Start, chunk.End)
	}
	return nil
}
