package server

import (
	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/server/feed"
	"deephavengo/server/records"
	"deephavengo/server/wire"
)

func (c *Call) doAction() error {
	var request flight.Action
	if err := c.RecvMsg(&request); err != nil {
		return err
	}
	return status.Errorf(codes.Unimplemented, "there is no action %.64q", request.Type)
}

func (e Entry) schema(asLists bool) []byte {
	layout := records.Layout{AsLists: asLists, Writable: e.Writer != nil}
	if layout.Writable {
		layout.Keys = e.Writer.KeyColumns()
	}
	return records.Schema(e.Table, layout)
}

func (c *Call) listFlights() error {
	names, _ := c.server.Names()
	for _, name := range names {
		info, err := c.flightInfo(&flight.FlightDescriptor{Type: flight.DescriptorPATH, Path: []string{"scope", name}})
		if err != nil {
			continue // unpublished meanwhile
		}
		if err := c.SendMsg(info); err != nil {
			return err
		}
	}
	return nil
}

func (c *Call) flightInfo(descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	ticket, err := ticketOf(descriptor)
	if err != nil {
		return nil, err
	}
	entry, err := c.open(ticket)
	if err != nil {
		return nil, err
	}
	defer entry.release()
	info := &flight.FlightInfo{
		Schema: entry.schema(false), FlightDescriptor: descriptor, TotalRecords: -1, TotalBytes: -1,
		Endpoint: []*flight.FlightEndpoint{{Ticket: &flight.Ticket{Ticket: ticket}}},
	}
	if !entry.Table.Live() {
		info.TotalRecords = int64(entry.Table.Size())
	}
	return info, nil
}

func (c *Call) flightSchema(descriptor *flight.FlightDescriptor) (*flight.SchemaResult, error) {
	info, err := c.flightInfo(descriptor)
	return &flight.SchemaResult{Schema: info.GetSchema()}, err
}

func (c *Call) doGet() error {
	var ticket flight.Ticket
	if err := c.RecvMsg(&ticket); err != nil {
		return err
	}
	entry, err := c.open(ticket.Ticket)
	if err != nil {
		return err
	}
	defer entry.release()
	if err := c.SendMsg(&wire.Outgoing{Header: records.Unprefixed(entry.schema(false))}); err != nil {
		return err
	}
	return feed.Download(c.Ctx, entry.Table, c.send)
}

func (c *Call) send(frame *wire.Outgoing) error { return c.SendMsg(frame) }

// doPut acknowledges the schema and each batch, since clients wait for that before they end the upload.
func (c *Call) doPut() (err error) {
	reader := records.NewReader(c)
	defer reader.Close()
	var descriptor flight.FlightDescriptor
	reader.OnFrame = func(frame *wire.Incoming) {
		if size := len(frame.Descriptor); size > 4*mostTicketBytes || size > 0 && proto.Unmarshal(frame.Descriptor, &descriptor) != nil {
			descriptor.Reset()
		}
	}
	schema, err := reader.Schema()
	if err != nil {
		return err
	}
	ticket, err := ticketOf(&descriptor)
	if err != nil {
		return err
	}
	settle, err := c.reserve(ticket)
	if err != nil {
		return err
	}
	var entry Entry
	defer func() { err = settle(entry, err) }()
	defer fault.Recover(&err)
	acknowledge := func(bytes int) error {
		if err := mem.Check(bytes, 1); err != nil {
			return err
		}
		return c.SendMsg(&flight.PutResult{})
	}
	if err = acknowledge(0); err == nil {
		entry.Table, err = reader.ReadTable(c.Ctx, schema, acknowledge)
	}
	return err
}
