// Package feather reads and writes Arrow's IPC files, which are Feather version 2, and reads its IPC streams.
package feather

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"deephavengo/connect/files"
	"deephavengo/engine/arrowio"
	"deephavengo/engine/arrowio/framing"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
)

const (
	batchRows = 64 << 10
	// MostNesting is the limit on how deep a file's types may nest.
	MostNesting = 200
)

// Read loads the named columns, or all if none is named, into a static table.
func Read(ctx *exec.Context, path string, columns []string, progress *files.Progress) (t *table.Table, err error) {
	err = arrowio.Guarded(func() error {
		opened, err := os.Open(path)
		if err != nil {
			return err
		}
		defer opened.Close() //nolint:errcheck // only read
		schema, batches, err := readBatches(ctx, opened, progress)
		defer mem.ReleaseAll(batches)
		if err != nil {
			return err
		}
		stream, err := array.NewRecordReader(schema, batches)
		if err != nil {
			return err
		}
		defer stream.Release()
		t, err = arrowio.ImportStream(ctx, stream, columns, arrowio.Copy)
		return err
	})
	if errors.Is(err, fault.ErrInput) {
		err = fmt.Errorf("cannot read %s as Feather: %w", path, err)
	}
	return t, err
}

func readBatches(ctx *exec.Context, opened *os.File, progress *files.Progress) (*arrow.Schema, []arrow.RecordBatch, error) {
	buffered := bufio.NewReader(opened)
	switch magic, _ := buffered.Peek(4); string(magic) {
	case "ARRO":
		return readFile(ctx, opened, progress)
	case "\xFF\xFF\xFF\xFF":
		return readStream(ctx, buffered)
	}
	return nil, nil, errors.New("it is neither Feather version 2 nor an Arrow stream")
}

func readFile(ctx *exec.Context, opened *os.File, progress *files.Progress) (*arrow.Schema, []arrow.RecordBatch, error) {
	info, err := opened.Stat()
	if err != nil {
		return nil, nil, err
	}
	if err := framing.CheckFile(opened, info.Size(), MostNesting); err != nil {
		return nil, nil, err
	}
	reader, err := ipc.NewFileReader(opened, ipc.WithAllocator(arrowio.Allocator{}))
	if err != nil {
		return nil, nil, err
	}
	batches := make([]arrow.RecordBatch, reader.NumRecords())
	progress.Expect(int64(len(batches)))
	var held atomic.Int64
	read := func(i int) error {
		defer progress.Advance(1)
		return arrowio.Guarded(func() (err error) {
			if batches[i], err = reader.RecordBatchAt(i); err != nil {
				return err
			}
			return admit(batches[i], &held)
		})
	}
	if len(batches) > 0 { // alone, since the first batch joins the parts of the dictionaries
		err = read(0)
	}
	if err == nil {
		err = exec.For(ctx, max(len(batches)-1, 0), func(_ *exec.Context, _, i int) error { return read(i + 1) })
	}
	return reader.Schema(), batches, err
}

func readStream(ctx *exec.Context, from io.Reader) (_ *arrow.Schema, batches []arrow.RecordBatch, err error) {
	reader, err := framing.NewReader(from, MostNesting)
	if err != nil {
		return nil, nil, err
	}
	defer reader.Release()
	var held atomic.Int64
	for err == nil && reader.Next() {
		batches = append(batches, mem.Retained(reader.RecordBatch()))
		err = cmp.Or(ctx.Err(), admit(reader.RecordBatch(), &held))
	}
	return reader.Schema(), batches, cmp.Or(err, reader.Err())
}

// admit checks a batch, and that there is memory for all that are held and for their table.
func admit(batch arrow.RecordBatch, held *atomic.Int64) error {
	for _, a := range batch.Columns() {
		if held.Add(int64(a.Data().SizeInBytes())); int64(a.Len()) != batch.NumRows() {
			return fault.Input("a column has %d rows, and its batch %d", a.Len(), batch.NumRows())
		}
	}
	return cmp.Or(mem.Check(int(held.Load()), 2), array.ValidateRecordFull(batch))
}

// Write saves the table's rows now. The codec is empty, LZ4 or ZSTD.
func Write(ctx *exec.Context, t *table.Table, path, codec string, progress *files.Progress) error {
	options, known := map[string][]ipc.Option{"": nil, "UNCOMPRESSED": nil, "LZ4": {ipc.WithLZ4()}, "ZSTD": {ipc.WithZstd()}}[strings.ToUpper(codec)]
	if !known {
		return fault.Input("unknown compression %q: use UNCOMPRESSED, LZ4 or ZSTD", codec)
	}
	all, err := arrowio.Export(ctx, t, arrowio.ExportOptions{})
	if err != nil {
		return err
	}
	defer all.Release()
	progress.Expect(all.NumRows())
	return files.Replace(path, func(out io.Writer) error {
		writer, err := ipc.NewFileWriter(out, append(options, ipc.WithSchema(all.Schema()))...)
		if err != nil {
			return err
		}
		for lo := int64(0); lo < all.NumRows() && err == nil; lo += batchRows {
			batch := all.NewSlice(lo, min(lo+batchRows, all.NumRows()))
			err = cmp.Or(writer.Write(batch), ctx.Err())
			progress.Advance(batch.NumRows())
			batch.Release()
		}
		return cmp.Or(err, writer.Close())
	})
}
