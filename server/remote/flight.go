package remote

import (
	"context"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
	"deephavengo/server/records"
	"deephavengo/server/wire"
)

// open starts a Flight call with its first message. The call ends with its context.
func (c *Client) open(call context.Context, method string, first any) (grpc.ClientStream, error) {
	if _, err := c.ping(call); err != nil {
		return nil, err
	}
	kind := &grpc.StreamDesc{ServerStreams: true, ClientStreams: method == "DoExchange"}
	stream, err := c.connection.NewStream(c.authorized(call), kind, wire.Flight+method)
	if err != nil {
		return nil, err
	}
	if err := stream.SendMsg(first); err != nil && !errors.Is(err, io.EOF) { // after EOF, receiving gives the cause
		return nil, err
	}
	return stream, nil
}

// Snapshot returns a static copy of the table of a ticket.
func (c *Client) Snapshot(ctx *exec.Context, ticket []byte) (t *table.Table, err error) {
	err = c.call(ctx, func(call context.Context) error {
		stream, err := c.open(call, "DoGet", &flight.Ticket{Ticket: ticket})
		if err != nil {
			return err
		}
		reader := records.NewReader(stream)
		defer reader.Close()
		schema, err := reader.Schema()
		if err != nil {
			return err
		}
		t, err = reader.ReadTable(exec.From(call), schema, func(bytes int) error { return mem.Check(bytes, 1) })
		return err
	})
	if err != nil && t != nil {
		t.Release()
		return nil, err
	}
	return t, err
}

// Exchange runs work on a Flight exchange that a server's OnExchange serves. Its errors are gRPC's own.
func (c *Client) Exchange(ctx context.Context, name string, work func(grpc.ClientStream) error) error {
	call, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.streams(), cancel)()
	call = metadata.AppendToOutgoingContext(c.authorized(call), wire.ExchangeHeader, name)
	stream, err := c.connection.NewStream(call, &grpc.StreamDesc{ServerStreams: true, ClientStreams: true}, wire.Flight+"DoExchange")
	if err != nil {
		return err
	}
	return work(stream)
}
