package files

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

// A part of a file has about partBytes of text, where a number takes cellBytes.
const partBytes, cellBytes = 512 << 10, 16

// StringBytes estimates the mean length of the strings in a packed column. It is 0 for other types.
func StringBytes(c column.Column) int {
	values := c.(*column.Packed).Vector()
	if values.Dict == nil || values.Len() == 0 {
		return 0
	}
	const samples = 64
	size, codes := 0, vec.Values[int32](values)
	for i := range samples {
		size += len(values.Dict.At(codes[len(codes)*i/samples]))
	}
	return size / samples
}

// Speller appends the text of the rows from lo up to hi. It is called for the first rows even if there are none.
type Speller func(s *vec.Scratch, text []byte, lo, hi int) []byte

// WriteRows replaces a file by the text of some rows, spelled on all workers and compressed as its name says.
func WriteRows(ctx *exec.Context, path string, rows int, columns []column.Column, progress *Progress, spell Speller) error {
	pack, err := packerFor(path)
	if err != nil {
		return err
	}
	progress.Expect(int64(rows))
	rowBytes := 0
	for _, c := range columns {
		rowBytes += max(cellBytes, StringBytes(c))
	}
	partRows := max(1, partBytes/max(rowBytes, cellBytes))
	return Replace(path, func(out io.Writer) error {
		return InOrder(ctx, max(rows-1, 0)/partRows+1, func(ctx *exec.Context, buffer *[]byte, part int) (func() error, error) {
			s := vec.NewScratch(ctx)
			defer s.Close()
			lo, hi := part*partRows, min(rows, (part+1)*partRows)
			if *buffer = spell(s, (*buffer)[:0], lo, hi); s.Err() != nil {
				return nil, s.Err()
			}
			packed, err := pack(*buffer)
			return func() error {
				progress.Advance(int64(hi - lo))
				_, err := out.Write(packed)
				return err
			}, err
		})
	})
}

var gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// packerFor compresses each part alone: readers of gzip and zstd take such pieces end to end as one.
func packerFor(path string) (func(text []byte) ([]byte, error), error) {
	switch extension := strings.ToLower(filepath.Ext(path)); extension {
	case ".gz":
		return func(text []byte) ([]byte, error) {
			var packed bytes.Buffer
			w := gzipWriters.Get().(*gzip.Writer)
			defer gzipWriters.Put(w)
			w.Reset(&packed)
			_, _ = w.Write(text) // a buffer does not fail
			err := w.Close()
			return packed.Bytes(), err
		}, nil
	case ".zst", ".zstd":
		encoder, err := zstd.NewWriter(nil)
		return func(text []byte) ([]byte, error) { return encoder.EncodeAll(text, nil), nil }, err
	case ".bz2", ".zip", ".xz":
		return nil, fault.Input("cannot compress as %s; use .gz or .zst, or pass a file object that compresses", extension)
	}
	return func(text []byte) ([]byte, error) { return text, nil }, nil
}
