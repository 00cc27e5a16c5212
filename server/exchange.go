package server

import (
	"errors"
	"io"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/server/barrage"
	"deephavengo/server/feed"
	"deephavengo/server/records"
	"deephavengo/server/wire"
)

// Feeds follows live tables for the server's subscribers, within its limits. A page can take its viewports from it.
func (s *Server) Feeds() *feed.Hub { return s.feeds }

// nextRequest skips frames without metadata, such as the descriptor that opens an exchange.
func (c *Call) nextRequest() (barrage.Request, error) {
	for {
		var frame wire.Incoming
		if err := c.RecvMsg(&frame); err != nil {
			return barrage.Request{}, err
		}
		if len(frame.Metadata) > 0 {
			if err := mem.Check(len(frame.Metadata), 64); err != nil { // a byte can stand for a range of rows
				return barrage.Request{}, err
			}
			return barrage.ReadRequest(frame.Metadata)
		}
	}
}

// OnExchange serves the exchanges whose header wire.ExchangeHeader has that name, in place of Barrage.
func (s *Server) OnExchange(name string, handler Handler) { s.exchanges.Store(name, handler) }

// doExchange serves one Barrage snapshot or subscription.
func (c *Call) doExchange() error {
	if names := metadata.ValueFromIncomingContext(c.Context(), wire.ExchangeHeader); len(names) > 0 {
		handler, known := c.server.exchanges.Load(names[0])
		if !known {
			return status.Errorf(codes.Unimplemented, "this port does not serve %.64q", names[0])
		}
		return handler.(Handler)(c)
	}
	request, err := c.nextRequest()
	if errors.Is(err, io.EOF) {
		return fault.Input("an exchange needs a Barrage request")
	} else if err != nil {
		return err
	}
	entry, err := c.open(request.Ticket)
	if err != nil {
		return err
	}
	defer entry.release()
	subscription, err := c.server.feeds.Subscribe(c.Ctx, entry.Table, request)
	if err != nil {
		return err
	}
	defer subscription.Close()
	if err := c.send(&wire.Outgoing{Header: records.Unprefixed(entry.schema(request.AsLists))}); err != nil {
		return err
	}
	if err := subscription.Send(c.Ctx, c.send); err != nil || request.Snapshot {
		return err
	}
	if err := c.follow(subscription, request.Interval); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// follow sends updates until the subscriber ends its side of the stream.
func (c *Call) follow(subscription feed.Subscription, interval time.Duration) error {
	requests, ended := make(chan barrage.Request), make(chan error, 1)
	go func() { ended <- c.forwardRequests(requests) }()
	var rested <-chan time.Time
	for changed := subscription.Changed(); ; {
		select {
		case err := <-ended:
			return err
		case <-c.login.ended:
			return errNoLogin
		case <-rested:
			changed = subscription.Changed()
			continue
		case request := <-requests:
			if err := subscription.Amend(request); err != nil {
				return err
			}
		case <-changed:
		}
		if err := subscription.Send(c.Ctx, c.send); err != nil {
			return err
		}
		if rest := max(interval, subscription.Rest()); rest > barrage.AtOnce {
			changed, rested = nil, time.After(rest)
		}
	}
}

func (c *Call) forwardRequests(requests chan<- barrage.Request) (err error) {
	defer fault.Recover(&err)
	for {
		request, err := c.nextRequest()
		if err != nil {
			return err
		}
		select {
		case requests <- request:
		case <-c.Context().Done():
			return c.Context().Err()
		}
	}
}
