package server

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/server/wire"
)

// The first byte of a ticket says what kind it is.
const (
	exportTicket = 'e'
	sharedTicket = 'h'

	mostTicketBytes = 1024
)

func exportID(ticket []byte) (id int32, ok bool) {
	if len(ticket) != 5 || ticket[0] != exportTicket {
		return 0, false
	}
	return int32(binary.LittleEndian.Uint32(ticket[1:])), true
}

// ticketOf returns the ticket of a Flight descriptor. A path of one part is a table's name, and a command is a ticket.
func ticketOf(descriptor *flight.FlightDescriptor) ([]byte, error) {
	switch path := descriptor.GetPath(); {
	case len(descriptor.GetCmd()) > 0:
		return descriptor.Cmd, nil
	case len(path) == 1, len(path) == 2 && path[0] == "scope":
		return []byte(namePrefix + path[len(path)-1]), nil
	case len(path) == 2 && path[0] == "export":
		if id, err := strconv.ParseInt(path[1], 10, 32); err == nil {
			return binary.LittleEndian.AppendUint32([]byte{exportTicket}, uint32(id)), nil
		}
	case len(path) == 2 && path[0] == "shared":
		if id, err := hex.DecodeString(path[1]); err == nil {
			return append([]byte{sharedTicket}, id...), nil
		}
	}
	return nil, fault.Input("a descriptor's path is [scope, NAME], [export, NUMBER] or [shared, HEX]")
}

// Open returns the table of a ticket, for the caller to release.
func (c *Call) Open(ticket []byte) (*table.Table, error) {
	entry, err := c.open(ticket)
	return entry.Table, err
}

func (c *Call) open(ticket []byte) (Entry, error) {
	if id, ok := exportID(ticket); ok {
		return c.login.exports.get(c.Context(), id)
	}
	if len(ticket) == 0 {
		return Entry{}, fault.Input("a table's ticket is missing")
	}
	if entry, ok := c.server.scope.get(string(ticket)); ok {
		return entry, nil
	}
	if name, ok := strings.CutPrefix(string(ticket), namePrefix); ok && len(ticket) <= mostTicketBytes {
		names, _ := c.server.Names()
		return Entry{}, status.Errorf(codes.NotFound, "there is no table %q.%s", name, fault.DidYouMean(name, names))
	}
	return Entry{}, status.Errorf(codes.NotFound, "there is no table with the ticket %.64q", ticket)
}

// reserve readies a ticket for a result. Call settle once, with a reference that it takes over, or with an error.
// Without a ticket the result is dropped.
func (c *Call) reserve(ticket []byte) (settle func(Entry, error) error, err error) {
	if id, ok := exportID(ticket); ok {
		return c.login.exports.reserve(id)
	}
	name, named := strings.CutPrefix(string(ticket), namePrefix)
	if len(ticket) > mostTicketBytes || len(ticket) > 0 && (!named || name == "" || strings.ToValidUTF8(name, "") != name) {
		return nil, fault.Input("a result needs an export's ticket or a name, not %.64q", ticket)
	}
	return func(entry Entry, err error) error {
		defer entry.release()
		if err == nil && named {
			_, err = c.server.scope.bind(string(ticket), entry, c.server.config.Console != nil)
		}
		return err
	}, nil
}

// rename gives a table another ticket. A shared one lasts as long as the export that it was made from.
func (c *Call) rename(request *wire.TwoTickets) (*wire.Nothing, error) {
	from, to := request.First.GetName(), request.Second.GetName()
	if len(to) == 0 || to[0] != sharedTicket || len(to) > mostTicketBytes {
		settle, err := c.reserve(to)
		if err != nil {
			return nil, err
		}
		return &wire.Nothing{}, settle(c.open(from))
	}
	entry, err := c.open(from)
	if err != nil {
		return nil, err
	}
	defer entry.release()
	undo, err := c.server.scope.bind(string(to), entry, false)
	if id, ok := exportID(from); ok && err == nil {
		c.login.exports.tie(id, undo)
	}
	return &wire.Nothing{}, err
}

func (c *Call) release(request *wire.OneTicket) (*wire.Nothing, error) {
	id, ok := exportID(request.Ticket.GetName())
	if !ok {
		return nil, fault.Input("only an export can be released")
	}
	c.login.exports.release(id)
	return &wire.Nothing{}, nil
}
