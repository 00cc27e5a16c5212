// Package wire holds what travels over gRPC: the messages of Deephaven's services, Flight's data frames, and the
// codec for both. `make proto` generates the .pb.go files.
package wire

import (
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
)

// A method's full name is one of these and its own.
const (
	Flight       = "/arrow.flight.protocol.FlightService/"
	Config       = "/io.deephaven.proto.backplane.grpc.ConfigService/"
	Sessions     = "/io.deephaven.proto.backplane.grpc.SessionService/"
	Tables       = "/io.deephaven.proto.backplane.grpc.TableService/"
	InputTables  = "/io.deephaven.proto.backplane.grpc.InputTableService/"
	Applications = "/io.deephaven.proto.backplane.grpc.ApplicationService/"
	Console      = "/io.deephaven.proto.backplane.script.grpc.ConsoleService/"
)

const (
	// KeyLogin is the type of a login with a pre-shared key.
	KeyLogin = "io.deephaven.authentication.psk.PskAuthenticationHandler"
	// ExchangeHeader names the protocol of a Flight exchange that is not Barrage.
	ExchangeHeader = "deephaven-go-exchange"
	// LifetimeSetting names the milliseconds for which an unused login lasts.
	LifetimeSetting = "http.session.durationMs"
	// WindowBytes is the flow-control window of a stream: enough for a few record batches in flight.
	WindowBytes = 8 << 20
	// SocketBytes is how much one system call reads or writes.
	SocketBytes = 256 << 10
)

// Codec is gRPC's protobuf codec, which also takes *Outgoing and *Incoming.
type Codec struct{}

// Name implements encoding.CodecV2.
func (Codec) Name() string { return protocodec.Name }

// Marshal implements encoding.CodecV2.
func (Codec) Marshal(message any) (mem.BufferSlice, error) {
	if frame, ok := message.(*Outgoing); ok {
		return frame.marshal(), nil
	}
	return encoding.GetCodecV2(protocodec.Name).Marshal(message)
}

// Unmarshal implements encoding.CodecV2.
func (Codec) Unmarshal(data mem.BufferSlice, message any) error {
	if frame, ok := message.(*Incoming); ok {
		return frame.unmarshal(data)
	}
	return encoding.GetCodecV2(protocodec.Name).Unmarshal(data, message)
}
