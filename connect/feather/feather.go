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

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"deephavengo/connect/files"
	"deephavengo/engine/arrowio"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
)

const batchRows = 64 << 10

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

func readBatches(ctx *exec.Context, opened *os.File, progress *files.Progress) (_ *arrow.Schema, batches []arrow.RecordBatch, err error) {
	var reader interface {
		Schema() *arrow.Schema
		Read() (arrow.RecordBatch, error)
	}
	buffered, allocator := bufio.NewReader(opened), ipc.WithAllocator(arrowio.Allocator{})
	switch magic, _ := buffered.Peek(4); string(magic) {
	case "ARRO":
		var whole *ipc.FileReader
		if whole, err = ipc.NewFileReader(opened, allocator); err == nil {
			reader = whole
			progress.Expect(int64(whole.NumRecords()))
		}
	case "\xFF\xFF\xFF\xFF":
		reader, err = ipc.NewReader(buffered, allocator)
	default:
		err = errors.New("it is neither Feather version 2 nor an Arrow stream")
	}
	for held := 0; err == nil; {
		var batch arrow.RecordBatch
		if batch, err = reader.Read(); errors.Is(err, io.EOF) {
			return reader.Schema(), batches, nil
		} else if err == nil {
			batches = append(batches, mem.Retained(batch))
			for _, a := range batch.Columns() {
				held += int(a.Data().SizeInBytes())
			}
			progress.Advance(1)
			err = cmp.Or(ctx.Err(), mem.Check(held, 2), array.ValidateRecordFull(batch))
		}
	}
	return nil, batches, err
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
