package main

// #include "arrow.h"
import "C"

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
)

func init() {
	register("from_arrow", fromArrow)
	register("to_arrow", toArrow)
}

func streamOf(capsule object) (*cdata.CArrowArrayStream, error) {
	stream := C.dh_stream_of(capsule)
	if stream == nil {
		return nil, takeException()
	}
	if C.dh_stream_is_released(stream) != 0 {
		return nil, fault.Input("the Arrow stream has already been read")
	}
	if C.dh_mend_stream(stream) == 0 {
		return nil, fault.Memory("cannot allocate an Arrow stream")
	}
	return (*cdata.CArrowArrayStream)(stream), nil
}

func fromArrow(c *call) (any, error) {
	stream, columns, ownership := argument(c, 0, streamOf), c.texts(1), arrowio.Ownership(c.flag(2))
	return compute(c, func(ctx *exec.Context) (*table.Table, error) {
		opened, err := cdata.ImportCRecordReader(stream, nil)
		if err != nil {
			return nil, fault.Input("cannot read the Arrow stream: %w", err)
		}
		reader := opened.(array.RecordReader)
		defer reader.Release()
		return arrowio.ImportStream(ctx, reader, columns, ownership)
	})
}

func toArrow(c *call) (any, error) {
	t, options := c.table(0), arrowio.ExportOptions{Columns: c.texts(1), Date64: c.flag(2)}
	batch, err := compute(c, func(ctx *exec.Context) (arrow.RecordBatch, error) { return arrowio.Export(ctx, t, options) })
	if err != nil {
		return nil, err
	}
	defer batch.Release()
	reader, err := array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch})
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	capsule, err := checked(C.dh_new_stream())
	if err != nil {
		return nil, err
	}
	stream := C.dh_stream_of(capsule)
	cdata.ExportRecordReader(reader, (*cdata.CArrowArrayStream)(stream))
	C.dh_guard_stream(stream)
	return capsule, nil
}
