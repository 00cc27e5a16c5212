package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/engine/waits"
	"deephavengo/server/barrage"
	"deephavengo/server/wire"
)

// The wait before a new attempt to connect doubles from firstRetry to lastRetry.
const (
	firstRetry = 50 * time.Millisecond
	lastRetry  = time.Second
)

// passing has the failures that waiting may cure. A server that has just restarted may not have the table yet.
var passing = []codes.Code{codes.Unavailable, codes.Canceled, codes.DeadlineExceeded, codes.NotFound, codes.Unauthenticated}

// sink is a local table that takes a subscription's changes.
type sink interface {
	push(ctx *exec.Context, changes []change) error
	fail(cause error)
}

// Subscription keeps a local table equal to a remote one, for as long as the local one lives.
type Subscription struct {
	// Table is for the subscription's maker to release.
	Table *table.Table

	client *Client
	ticket []byte
	label  string
	stale  atomic.Bool
	life   context.Context
	stop   context.CancelFunc
	sink   sink
	def    definition
}

// Stale reports whether the table has lost touch with its server, and shows the rows that it last heard of.
func (s *Subscription) Stale() bool { return s.stale.Load() }

// Subscribe returns once the table has all rows. The copy of a static table is static.
func (c *Client) Subscribe(ctx *exec.Context, ticket []byte) (*Subscription, error) {
	var described wire.Created
	err := c.call(ctx, func(call context.Context) error {
		return c.invoke(call, wire.Tables+"GetExportedTableCreationResponse", &wire.Ticket{Name: ticket}, &described)
	})
	if err != nil {
		return nil, err
	}
	s := &Subscription{client: c, ticket: ticket, label: fmt.Sprintf("%s, %.80q", c.config.Address, ticket)}
	if described.Static {
		s.Table, err = c.Snapshot(ctx, ticket)
		return s, err
	}
	s.life, s.stop = context.WithCancel(c.life)
	var first *connection
	err = c.call(ctx, func(call context.Context) (err error) {
		defer context.AfterFunc(call, s.stop)()
		first, err = s.connect()
		return err
	})
	if err == nil {
		err = s.makeTable(ctx, first)
	}
	if err != nil {
		s.stop()
		first.close()
		return nil, err
	}
	c.Retain()
	go s.run(first)
	return s, nil
}

// connection is one stream, and the snapshot that it began with until the table takes that.
type connection struct {
	*updates
	ctx      *exec.Context
	snapshot []change
	cancel   func()
}

func (c *connection) close() {
	if c != nil {
		c.cancel()
		c.reader.Close()
		releaseChanges(c.take())
	}
}

func (c *connection) take() (snapshot []change) {
	snapshot, c.snapshot = c.snapshot, nil
	return snapshot
}

func (s *Subscription) connect() (*connection, error) {
	call, cancel := context.WithCancel(s.life)
	unwatch := context.AfterFunc(s.client.streams(), cancel)
	c := &connection{ctx: exec.From(call), cancel: func() { unwatch(); cancel() }}
	request := barrage.Request{Ticket: s.ticket, AsLists: true, Interval: barrage.AtOnce}
	stream, err := s.client.open(call, "DoExchange", &wire.Outgoing{Metadata: request.Encode()})
	if err == nil {
		c.updates, err = newUpdates(stream)
	}
	if err != nil {
		c.cancel()
		return nil, err
	}
	if c.snapshot, err = c.updates.snapshot(c.ctx); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (s *Subscription) makeTable(ctx *exec.Context, c *connection) (err error) {
	if s.def = c.definition; c.traits.Blink {
		s.sink, s.Table, err = newBlinker(s.client.graph, s.def, s.label, s.stop)
		return err
	}
	var traits table.Traits // after a reconnection any row may be different
	if s.client.config.NoReconnect {
		traits = c.traits
	}
	s.sink, s.Table, err = newMirror(ctx, s.client.graph, s.def, traits, table.Describe("subscribe", s.label), c.take(), s.stop)
	return err
}

func (s *Subscription) run(c *connection) {
	defer s.client.Release()
	defer s.stop()
	err := s.follow(c)
	if s.stale.Store(true); errors.Is(err, io.EOF) {
		err = fault.Input("the server ended the subscription")
	}
	s.sink.fail(fmt.Errorf("the subscription to %s failed: %w", s.label, s.client.explain(err)))
}

// follow returns the error that ends the subscription.
func (s *Subscription) follow(c *connection) (err error) {
	defer fault.Recover(&err)
	for err = s.relay(c); s.mayPass(err); err = s.relay(c) {
		if s.def.traits.Blink {
			return fault.Input("the connection dropped, and a blink table would miss the rows in between; subscribe again: %w", err)
		}
		s.stale.Store(true)
		slog.Warn("a subscribed table is stale until it reconnects", "table", s.label, "cause", err)
		for wait := firstRetry; err != nil; wait = min(2*wait, lastRetry) {
			if !waits.Sleep(s.life, wait) {
				return err
			}
			if c, err = s.connect(); err != nil && (!s.mayPass(err) || status.Code(err) == codes.Unauthenticated) {
				return err
			}
		}
	}
	return err
}

func (s *Subscription) mayPass(err error) bool {
	lost := slices.Contains(passing, status.Code(err)) || errors.Is(err, io.EOF) || errors.Is(err, fault.ErrCancelled)
	return lost && s.client.life.Err() == nil && s.life.Err() == nil && !s.client.config.NoReconnect
}

// relay passes on one connection's changes until it fails.
func (s *Subscription) relay(c *connection) error {
	defer c.close()
	if !c.equal(s.def) {
		return fault.Input("the remote table now has other columns, or is of another kind")
	}
	if snapshot := c.take(); snapshot != nil {
		if err := s.sink.push(c.ctx, snapshot); err != nil {
			return err
		}
		if err := s.client.graph.Flush(c.ctx); err != nil {
			return err
		}
		s.stale.Store(false)
	}
	for {
		next, _, err := c.next(c.ctx)
		if err == nil {
			err = s.sink.push(c.ctx, []change{next})
		}
		if err != nil {
			return err
		}
	}
}
