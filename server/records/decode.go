package records

import (
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/arrowio/framing"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/server/wire"
)

const mostNesting = 32

// Receiver is the reading side of a gRPC stream.
type Receiver interface{ RecvMsg(message any) error }

// Reader reads record batches from a stream of Flight data that it does not trust.
type Reader struct {
	// OnFrame, if set, sees each message before it is decoded.
	OnFrame func(frame *wire.Incoming)

	messages messages
	reader   *ipc.Reader
}

// NewReader returns a reader that has read nothing yet. Close it when done.
func NewReader(stream Receiver) *Reader {
	r := &Reader{}
	r.messages = messages{stream: stream, owner: r}
	return r
}

// Schema reads the stream's schema. Call it first.
func (r *Reader) Schema() (schema *arrow.Schema, err error) {
	err = r.guarded(func() (err error) {
		r.reader, err = ipc.NewReaderFromMessageReader(&r.messages, ipc.WithAllocator(arrowio.Allocator{}))
		return err
	})
	if err != nil {
		return nil, err
	}
	return r.reader.Schema(), nil
}

// Next returns a valid batch for the caller to release, or io.EOF.
func (r *Reader) Next() (batch arrow.RecordBatch, err error) {
	err = r.guarded(func() error {
		if !r.reader.Next() {
			return errors.Join(r.reader.Err(), io.ErrUnexpectedEOF)
		}
		return validate(r.reader.RecordBatch())
	})
	if err != nil {
		return nil, err
	}
	return mem.Retained(r.reader.RecordBatch()), nil
}

func validate(batch arrow.RecordBatch) error {
	for _, values := range batch.Columns() {
		if batch.NumRows() < 0 || int64(values.Len()) != batch.NumRows() {
			return fault.Input("a column has %d rows, and its record batch %d", values.Len(), batch.NumRows())
		}
	}
	return array.ValidateRecordFull(batch)
}

// guarded blames the input for a failure of the Arrow library, unless the stream failed first.
func (r *Reader) guarded(read func() error) error {
	err := arrowio.Guarded(read)
	if err != nil && r.messages.err != nil {
		return r.messages.err
	}
	return err
}

// Close frees what the reader holds.
func (r *Reader) Close() {
	if r.reader != nil {
		r.reader.Release()
	}
	r.messages.drop()
}

// messages is the ipc.MessageReader of a stream.
type messages struct {
	stream  Receiver
	owner   *Reader
	current *ipc.Message
	err     error
}

func (m *messages) Retain()  {}
func (m *messages) Release() {}

func (m *messages) drop() {
	if m.current != nil {
		m.current.Release()
		m.current = nil
	}
}

func (m *messages) Message() (*ipc.Message, error) {
	for m.drop(); m.current == nil && m.err == nil; {
		m.err = m.receive()
	}
	return m.current, m.err
}

func (m *messages) receive() error {
	frame := wire.Incoming{}
	if err := m.stream.RecvMsg(&frame); err != nil {
		return err
	}
	if m.owner.OnFrame != nil {
		m.owner.OnFrame(&frame)
	}
	if len(frame.Header) == 0 {
		return nil
	}
	if err := framing.CheckHeader(frame.Header, mostNesting); err != nil {
		return err
	}
	m.current = ipc.NewMessage(memory.NewBufferBytes(frame.Header), memory.NewBufferBytes(frame.Body))
	return nil
}

type oneHeader []byte

func (h *oneHeader) RecvMsg(message any) error {
	if len(*h) == 0 {
		return fault.Input("there is no Arrow schema")
	}
	message.(*wire.Incoming).Header, *h = *h, nil
	return nil
}

// ParseSchema reads a schema in the form that Schema gives.
func ParseSchema(message []byte) (*arrow.Schema, error) {
	r := NewReader(new(oneHeader(Unprefixed(message))))
	defer r.Close()
	return r.Schema()
}
