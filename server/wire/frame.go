package wire

import (
	"encoding/binary"
	"io"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"

	"deephavengo/engine/fault"
)

// The fields of Flight's FlightData.
const (
	descriptorField = 1
	headerField     = 2
	metadataField   = 3
	bodyField       = 1000
)

// Outgoing is a FlightData message whose body is sent from where it lies.
type Outgoing struct {
	Header, Metadata []byte
	// Body is sent, even if it is empty, unless it is nil. Sending adds its own references to the buffers.
	Body mem.BufferSlice
}

func (f *Outgoing) marshal() mem.BufferSlice {
	head := make([]byte, 0, len(f.Header)+len(f.Metadata)+24)
	if len(f.Header) > 0 {
		head = protowire.AppendBytes(protowire.AppendTag(head, headerField, protowire.BytesType), f.Header)
	}
	if len(f.Metadata) > 0 {
		head = protowire.AppendBytes(protowire.AppendTag(head, metadataField, protowire.BytesType), f.Metadata)
	}
	if f.Body != nil {
		head = protowire.AppendVarint(protowire.AppendTag(head, bodyField, protowire.BytesType), uint64(f.Body.Len()))
	}
	f.Body.Ref()
	return append(append(make(mem.BufferSlice, 0, len(f.Body)+1), mem.SliceBuffer(head)), f.Body...)
}

// Incoming is a FlightData message. Each part has memory of its own, so the body is aligned.
type Incoming struct {
	Descriptor, Header, Metadata, Body []byte
	// Allocate, if set, gives the memory for the body.
	Allocate func(size int) ([]byte, error)
}

var errFrame = fault.Input("a Flight data message is malformed")

func (f *Incoming) unmarshal(data mem.BufferSlice) error {
	reader := data.Reader()
	defer func() { _ = reader.Close() }()
	for reader.Remaining() > 0 {
		tag, tagErr := binary.ReadUvarint(reader)
		size, sizeErr := binary.ReadUvarint(reader)
		field, kind := protowire.DecodeTag(tag)
		if tagErr != nil || sizeErr != nil || kind != protowire.BytesType || size > uint64(reader.Remaining()) {
			return errFrame
		}
		part, err := f.reserve(field, int(size))
		if err != nil {
			return err
		}
		if _, err := io.ReadFull(reader, part); err != nil {
			return errFrame
		}
	}
	return nil
}

func (f *Incoming) reserve(field protowire.Number, size int) (part []byte, err error) {
	if field == bodyField && f.Allocate != nil {
		f.Body, err = f.Allocate(size)
		return f.Body, err
	}
	switch part = make([]byte, size); field {
	case descriptorField:
		f.Descriptor = part
	case headerField:
		f.Header = part
	case metadataField:
		f.Metadata = part
	case bodyField:
		f.Body = part
	}
	return part, nil
}
