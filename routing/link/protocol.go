// Package link carries locations between processes: the protocol, the writer that reaches every server that accepts a
// location, and the reader that takes it from any that holds it. All of them follow the routing configuration.
package link

import (
	"encoding/json"
	"errors"
	"io"

	grpcmem "google.golang.org/grpc/mem"

	"deephavengo/engine/fault"
	"deephavengo/routing/block"
	"deephavengo/routing/store"
	"deephavengo/server"
	"deephavengo/server/wire"
)

// Each call is one Flight exchange, but appends may follow each other in one. Requests and statuses are JSON in a
// frame's metadata, and blocks are frames' bodies.
const (
	watchCall  = "routing.1.watch"
	surveyCall = "routing.1.survey"
	readCall   = "routing.1.read"
	appendCall = "routing.1.append"
	settleCall = "routing.1.settle"

	// callBytes of blocks share one sync.
	callBytes = 8 << 20
)

type stream interface {
	SendMsg(message any) error
	RecvMsg(message any) error
}

// appendRequest shares its frame with the first of its blocks.
type appendRequest struct {
	store.Location
	Blocks int `json:"blocks"`
}

func send(to stream, value any) error { return sendWith(to, value, nil) }

func sendWith(to stream, value any, body grpcmem.BufferSlice) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return to.SendMsg(&wire.Outgoing{Metadata: encoded, Body: body})
}

func receive[T any](from stream) (T, error) { return receiveIn[T](from, new(wire.Incoming)) }

func receiveIn[T any](from stream, frame *wire.Incoming) (value T, err error) {
	if err := from.RecvMsg(frame); err != nil {
		return value, err
	}
	if err := json.Unmarshal(frame.Metadata, &value); err != nil {
		return value, fault.Input("a routing message is malformed: %w", err)
	}
	return value, nil
}

func bodyOf(b block.Block) grpcmem.BufferSlice { return grpcmem.BufferSlice{grpcmem.SliceBuffer(b)} }

func sendBlock(to stream, b block.Block) error { return to.SendMsg(&wire.Outgoing{Body: bodyOf(b)}) }

func sendAppend(to stream, l store.Location, blocks []block.Block) error {
	request := appendRequest{l, len(blocks)}
	if len(blocks) == 0 {
		return send(to, request)
	}
	err := sendWith(to, request, bodyOf(blocks[0]))
	for i := 1; i < len(blocks) && err == nil; i++ {
		err = sendBlock(to, blocks[i])
	}
	return err
}

// receiveBlocks reads to the end of the stream.
func receiveBlocks(from stream, each func(block.Block) error) error {
	for {
		var frame wire.Incoming
		if err := from.RecvMsg(&frame); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		b, err := block.Parse(frame.Body)
		if err == nil {
			err = each(b)
		}
		if err != nil {
			return err
		}
	}
}

func handle[Request any](s *server.Server, name string, answer func(*server.Call, Request) error) {
	s.OnExchange(name, func(c *server.Call) error {
		request, err := receive[Request](c)
		if err != nil {
			return err
		}
		return answer(c, request)
	})
}

// ServeReads lets the server's clients watch, survey and read a holder's locations.
func ServeReads(s *server.Server, holder store.Holder, surveyor Surveyor) {
	handle(s, surveyCall, func(c *server.Call, l store.Location) error {
		survey, err := surveyor.Survey(c.Context(), l.Namespace, l.Table)
		if err != nil {
			return err
		}
		return send(c, survey)
	})
	handle(s, watchCall, func(c *server.Call, l store.Location) error {
		return holder.Watch(c.Context(), l.Namespace, l.Table, func(statuses []store.Status) error { return send(c, statuses) })
	})
	handle(s, readCall, func(c *server.Call, r store.Range) error {
		return holder.Read(c.Context(), r, func(b block.Block) error { return sendBlock(c, b) })
	})
}

// ServeWrites lets the server's clients append to locations, and close them. The acceptor must not keep blocks.
func ServeWrites(s *server.Server, acceptor store.Acceptor) {
	s.OnExchange(appendCall, func(c *server.Call) error {
		for in := new(inbox); ; in.release() {
			l, blocks, err := in.receive(c)
			if err != nil {
				return err
			}
			status, err := acceptor.Append(c.Context(), l, blocks)
			if err != nil {
				return err
			}
			if err := send(c, status); err != nil {
				return err
			}
		}
	})
	handle(s, settleCall, func(c *server.Call, to store.Status) error {
		status, err := acceptor.Settle(c.Context(), to)
		if err != nil {
			return err
		}
		return send(c, status)
	})
}
