package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/server/feed"
	"deephavengo/server/wire"
)

// Call is one gRPC call of a client that has logged in.
type Call struct {
	grpc.ServerStream
	// Ctx stops when the client goes away.
	Ctx    *exec.Context
	server *Server
	login  *login
	gate   *gate
	// keyless is set while the call counts among its connection's keyless ones.
	keyless bool
}

// Handler answers a call. An error from package fault becomes the matching status.
type Handler func(c *Call) error

// open has the methods that need no login.
var open = map[string]bool{wire.Flight + "Handshake": true, wire.Config + "GetAuthenticationConstants": true}

func methods() map[string]Handler {
	all := map[string]Handler{
		wire.Config + "GetAuthenticationConstants": unary((*Call).loginTypes),
		wire.Config + "GetConfigurationConstants":  unary((*Call).settings),
		wire.Sessions + "NewSession":               unary((*Call).describeLogin),
		wire.Sessions + "RefreshSessionToken":      unary((*Call).describeLogin),
		wire.Sessions + "CloseSession":             unary((*Call).logOut),
		wire.Sessions + "Release":                  unary((*Call).release),
		wire.Sessions + "ExportFromTicket":         unary((*Call).rename),
		wire.Sessions + "PublishFromTicket":        unary((*Call).rename),

		wire.Flight + "Handshake":     (*Call).handshake,
		wire.Flight + "ListFlights":   (*Call).listFlights,
		wire.Flight + "GetFlightInfo": unary((*Call).flightInfo),
		wire.Flight + "GetSchema":     unary((*Call).flightSchema),
		wire.Flight + "DoGet":         (*Call).doGet,
		wire.Flight + "DoPut":         (*Call).doPut,
		wire.Flight + "DoExchange":    (*Call).doExchange,
		wire.Flight + "DoAction":      (*Call).doAction,
		wire.Flight + "ListActions":   func(*Call) error { return nil },

		wire.Tables + "Batch":                            (*Call).batch,
		wire.Tables + "GetExportedTableCreationResponse": unary((*Call).describeTicket),
		wire.InputTables + "AddTableToInputTable":        unary((*Call).addRows),
		wire.InputTables + "DeleteTableFromInputTable":   unary((*Call).deleteRows),

		wire.Applications + "ListFields":     (*Call).listFields,
		wire.Console + "GetConsoleTypes":     unary((*Call).consoleTypes),
		wire.Console + "StartConsole":        unary((*Call).startConsole),
		wire.Console + "ExecuteCommand":      unary((*Call).runScript),
		wire.Console + "BindTableToVariable": unary((*Call).bindVariable),
	}
	for method, field := range operationFields {
		all[wire.Tables+method] = func(c *Call) error { return c.operation(field) }
	}
	return all
}

func unary[Request any, Response proto.Message](answer func(*Call, *Request) (Response, error)) Handler {
	return func(c *Call) error {
		request := new(Request)
		if err := c.receive(any(request).(proto.Message)); err != nil {
			return err
		}
		response, err := answer(c, request)
		if err != nil {
			return err
		}
		return c.SendMsg(response)
	}
}

// receive reads a request, unless its decoded form might not fit in memory.
func (c *Call) receive(request proto.Message) error {
	const mostGrowth = 256 // two bytes make an empty operation of a batch
	var raw wire.Nothing
	if err := c.RecvMsg(&raw); err != nil {
		return err
	}
	encoded := raw.ProtoReflect().GetUnknown()
	if err := mem.Check(len(encoded), mostGrowth); err != nil {
		return fmt.Errorf("a request of %d bytes is too large: %w", len(encoded), err)
	}
	if err := proto.Unmarshal(encoded, request); err != nil {
		return fault.Input("the request is malformed: %w", err)
	}
	return nil
}

// handle checks the login before any message is read.
func (s *Server) handle(_ any, stream grpc.ServerStream) (err error) {
	method, _ := grpc.MethodFromServerStream(stream)
	defer func() { err = statusOf(method, err) }()
	defer fault.Recover(&err)
	client, _ := peer.FromContext(stream.Context())
	c := &Call{ServerStream: stream, Ctx: exec.From(stream.Context()), server: s, gate: client.LocalAddr.(gateAddress).gate}
	defer func() { s.logins.leave(c.login); c.uncount() }()
	if err := c.logInByHeaders(); err != nil {
		return err
	}
	if c.login == nil {
		if !open[method] {
			return errNoLogin
		}
		if c.keyless = true; c.gate.keyless.Add(1) > strangerCalls {
			return status.Errorf(codes.ResourceExhausted, "a connection runs at most %d calls without a login", strangerCalls)
		}
	}
	handler, known := s.methods[method]
	if !known {
		return status.Errorf(codes.Unimplemented, "this server has no method %s", method)
	}
	if c.login != nil {
		if err := c.SetHeader(metadata.Pairs("authorization", "Bearer "+c.login.token)); err != nil {
			return err
		}
	}
	return handler(c)
}

func (c *Call) uncount() {
	if c.keyless {
		c.keyless = false
		c.gate.keyless.Add(-1)
	}
}

func statusOf(method string, err error) error {
	if _, isStatus := status.FromError(err); isStatus {
		return err
	}
	code := codes.Internal
	switch {
	case errors.Is(err, fault.ErrMemory), errors.Is(err, feed.ErrLimit):
		code = codes.ResourceExhausted
	case errors.Is(err, fault.ErrInput), errors.Is(err, io.EOF):
		code = codes.InvalidArgument
	case errors.Is(err, fault.ErrCancelled), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		code = codes.Canceled
	case errors.Is(err, fault.ErrBug):
		slog.Error("a client's call failed", "method", method, "cause", err)
	}
	return status.Error(code, messageOf(err))
}

// messageOf keeps within the 8 KB that clients accept of headers, and leaves a bug's stack to the log.
func messageOf(err error) string {
	const mostBytes = 2000
	message := err.Error()
	if errors.Is(err, fault.ErrBug) {
		message, _, _ = strings.Cut(message, "\n")
	}
	return strings.ToValidUTF8(message[:min(len(message), mostBytes)], "")
}
